//===- Measure.cpp - Compiles a copy of the module with no checks ---------===//

#include "EntryPoints.h"
#include "Ptxas.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Managers.h"
#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "smemguard/Instrumentation/Registers.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/Support/Driver.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace smemguard;

FunctionSet smemguard::entryPoints(Module &M, ModuleAnalysisManager &AM,
                                   const Options &Opts) {
  const FunctionSet &Unaffected = AM.getResult<UnaffectedAnalysis>(M);
  FunctionSet Found;
  bool IsLinked = Opts.registerMode(M) == RegisterMode::All;
  // For the race checks no load is speculated, which changes every kernel.
  bool AffectsAll =
      Opts.Races && !AM.getResult<SharedVariablesAnalysis>(M).empty();
  for (Function &F : M)
    if (!F.isDeclaration() && !isOurs(F) &&
        (isKernel(F) ? !Unaffected.contains(&F) || AffectsAll
                     : IsLinked && Origins::hasUnseenCallers(F)))
      Found.insert(&F);
  return Found;
}

/// Unlike CloneModule, keeps the order of uses, which the optimiser heeds.
static std::unique_ptr<Module> copyInto(LLVMContext &Ctx, const Module &M) {
  SmallString<0> Bitcode;
  raw_svector_ostream OS(Bitcode);
  WriteBitcodeToFile(M, OS, /*ShouldPreserveUseListOrder=*/true);
  return cantFail(parseBitcodeFile(MemoryBufferRef(Bitcode, M.getName()), Ctx));
}

static bool anyInstruction(const Module &M,
                           function_ref<bool(const Instruction &)> Test) {
  return any_of(
      M, [&](const Function &F) { return any_of(instructions(F), Test); });
}

static std::unique_ptr<TargetMachine>
machineFor(const Module &M, const Function &F, unsigned Level) {
  std::string Ignored;
  const Target *NVPTX =
      TargetRegistry::lookupTarget(M.getTargetTriple(), Ignored);
  if (!NVPTX)
    return nullptr;
  TargetOptions Options;
  if (anyInstruction(M, [](const Instruction &I) {
        return isa<FPMathOperator>(I) && I.hasAllowContract();
      }))
    Options.AllowFPOpFusion = FPOpFusion::Fast;
  Architecture Arch = architectureOf(F);
  std::string Features(F.getFnAttribute("target-features").getValueAsString());
  // The oldest PTX that an architecture allows lacks many of its instructions.
  if (!StringRef(Features).contains("+ptx") && Arch.Version <= 90)
    Features += ",+ptx80";
  return std::unique_ptr<TargetMachine>(NVPTX->createTargetMachine(
      M.getTargetTriple(), Arch.Name, Features, Options, std::nullopt,
      std::nullopt, *CodeGenOpt::getLevel(Level)));
}

/// Adds a kernel that calls \p F, since the tools count registers by kernel.
static void addProbe(Function &F, const Twine &Name) {
  IRBuilder<> B(F.getContext());
  Function *Probe =
      Function::Create(FunctionType::get(B.getVoidTy(), /*isVarArg=*/false),
                       GlobalValue::ExternalLinkage, Name, F.getParent());
  Probe->setCallingConv(CallingConv::PTX_Kernel);
  B.SetInsertPoint(BasicBlock::Create(F.getContext(), "", Probe));
  SmallVector<Value *> Arguments;
  for (Argument &Arg : F.args())
    Arguments.push_back(Constant::getNullValue(Arg.getType()));
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
  B.CreateCall(&F, Arguments)->setAttributes(F.getAttributes());
  B.CreateRetVoid();
}

/// Lets the module link by itself. What another unit defines can only add to a
/// kernel's registers, so leaving it empty is safe.
static void defineMissing(Module &M, ModuleAnalysisManager &AM) {
  for (Function &F : M)
    if (F.isDeclaration() && !F.isIntrinsic() && !isSystemCall(F) &&
        F.getName() != "__nvvm_reflect") {
      F.setSubprogram(nullptr);
      F.setLinkage(GlobalValue::WeakAnyLinkage);
      IRBuilder<> B(BasicBlock::Create(M.getContext(), "", &F));
      Type *Result = F.getReturnType();
      Result->isVoidTy() ? B.CreateRetVoid()
                         : B.CreateRet(PoisonValue::get(Result));
    }
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  for (GlobalVariable &GV : M.globals())
    if (const SharedVariable *Var = Vars.lookup(&GV);
        GV.isDeclaration() && GV.getValueType()->isSized() &&
        !(Var && Var->K == SharedVariable::Dynamic))
      GV.setInitializer(UndefValue::get(GV.getValueType()));
}

/// The registers of each of \p Entries; 0 for one that the optimiser removes.
static Expected<SmallVector<unsigned>> measure(const Module &M,
                                               const FunctionSet &Entries,
                                               const Options &Opts,
                                               StockPipeline &Stock) {
  Ptxas Assembler(Opts);
  if (!Assembler.exists())
    return createStringError("ptxas was not found");
  const Function &First = *Entries.front();
  if (!architectureOf(First).Version)
    return createStringError("the module names no architecture");
  std::unique_ptr<TargetMachine> Machine =
      machineFor(M, First, Stock.Level.value_or(2));
  if (!Machine)
    return createStringError("the NVPTX backend is not loaded");

  LLVMContext Ctx;
  Ctx.setDiscardValueNames(M.getContext().shouldDiscardValueNames());
  // The user hears all that there is to say from the real compile.
  Ctx.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  std::unique_ptr<Module> Copy = copyInto(Ctx, M);
  Copy->setDataLayout(Machine->createDataLayout());
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation OptNone(/*DebugLogging=*/false);
  OptNone.registerCallbacks(Callbacks);
  PassBuilder PB(Machine.get(), {}, std::nullopt, &Callbacks);
  AnalysisManagers Managers(PB);
  ModuleAnalysisManager &AM = Managers.Modules;
  placeSizedExterns(*Copy, AM, Opts);
  forgetAnalyses(*Copy, AM);
  if (hasFlag(M, UnitFlag::TrackedLocations))
    StripDebugInfo(*Copy);
  if (Stock.Level || anyInstruction(M, [](const Instruction &I) {
        return isa<AllocaInst>(I) && !I.getFunction()->hasOptNone() &&
               isAllocaPromotable(cast<AllocaInst>(&I));
      }))
    Stock.Passes.run(*Copy, AM);
  forgetAnalyses(*Copy, AM);

  // Entry points are renamed, because the backend respells some symbols.
  for (auto [N, Entry] : enumerate(Entries))
    if (Function *F = Copy->getFunction(Entry->getName()); F && isKernel(*F))
      F->setName(names::ProbePrefix + Twine(N));
    else if (F)
      addProbe(*F, names::ProbePrefix + Twine(N));
  auto IsNeedless = [](Constant *C) {
    auto *F = dyn_cast<Function>(C);
    return F && isKernel(*F) && !isOurs(*F);
  };
  removeFromUsedLists(*Copy, IsNeedless);
  for (Function &F : make_early_inc_range(*Copy))
    if (F.removeDeadConstantUsers(); IsNeedless(&F) && F.use_empty())
      F.eraseFromParent();
  bool Relocatable =
      hasFlag(M, UnitFlag::Relocatable) ||
      Opts.registerMode(M) == RegisterMode::All ||
      anyInstruction(*Copy, [](const Instruction &I) {
        return isa<CallBase>(I) && callsOtherUnit(cast<CallBase>(I));
      });
  if (Relocatable)
    defineMissing(*Copy, AM);

  SmallString<0> PTX;
  raw_svector_ostream OS(PTX);
  legacy::PassManager Backend;
  Machine->addPassesToEmitFile(Backend, OS, nullptr,
                               CodeGenFileType::AssemblyFile);
  Backend.run(*Copy);
  unsigned Level = DriverCommand::get().RunsPtxas ? Stock.Level.value_or(3) : 3;
  Expected<StringMap<unsigned>> Counts =
      Assembler.measure({PTX, architectureOf(First).Name, Level, Relocatable});
  if (!Counts)
    return Counts.takeError();
  return map_to_vector(seq(Entries.size()), [&](size_t N) {
    return Counts->lookup((names::ProbePrefix + Twine(N)).str());
  });
}

bool smemguard::measureRegisters(Module &M, ModuleAnalysisManager &AM,
                                 const Options &Opts, StockPipeline &Stock) {
  if (Opts.registerMode(M) == RegisterMode::None || isChecked(M) ||
      M.getNamedMetadata(names::Measured))
    return false;
  M.getOrInsertNamedMetadata(names::Measured);
  FunctionSet Entries = entryPoints(M, AM, Opts);
  if (Entries.empty())
    return true;
  Expected<SmallVector<unsigned>> Counts = measure(M, Entries, Opts, Stock);
  bool Known = bool(Counts);
  std::string Reason = Known ? "the unchecked build does not keep it"
                             : toString(Counts.takeError());
  for (auto [N, F] : enumerate(Entries))
    F->setMetadata(names::Registers, (TupleWriter(M.getContext())
                                      << (Known ? (*Counts)[N] : 0) << Reason)
                                         .node());
  return true;
}
