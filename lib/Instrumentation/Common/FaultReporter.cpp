//===- FaultReporter.cpp - The call that a failed check makes -------------===//
//
//   call void @__smemguard_report(ptr <a group in @__smemguard_tables>,
//       i64 %offset, i32 %limit, i32 %address, i32 %variable, i64 %bytes)
//
// All that is constant is in the table, and an operand that is not needed is
// poison, for which the backend emits nothing.
//
// ptxas serialises all the wgmma of a kernel that can call printf or, in a
// relocatable unit, any function. Such a kernel reports to the host side alone,
// from one inlined copy of the runtime.
//
//===----------------------------------------------------------------------===//

#include "FaultReporter.h"
#include "FaultTables.h"
#include "Warpgroups.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/IR/InlineAsm.h"
#include "smemguard/IR/Names.h"
#include "smemguard/Support/Target.h"
#include "smemguard/Transforms/LinkRuntime.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

struct FaultReporter::Tables {
  Module &M;
  const SharedVariables &Vars;
  std::optional<FaultTables> Contents;
  /// Stands for the tables until their size is known.
  GlobalVariable *Placeholder = nullptr;
  /// The functions that run in a kernel with wgmma.
  DenseSet<const Function *> MustNotPrint;
  DenseSet<const Function *> Recursive = recursiveFunctions(M);
};

FaultReporter::FaultReporter(Module &M, ModuleAnalysisManager &AM)
    : T(new Tables{M, AM.getResult<SharedVariablesAnalysis>(M)}) {
  const Reachability &Graph = AM.getResult<ReachabilityAnalysis>(M);
  for (Function &F : M)
    if (!F.isDeclaration() && (isKernel(F) || !F.hasLocalLinkage()))
      if (Reach R = Graph.from(F); usesWarpgroups(R))
        T->MustNotPrint.insert_range(R.Functions);
}

FaultReporter::~FaultReporter() = default;

/// A module that was linked from checked and unchecked parts holds a runtime
/// already, which goes with other tables.
static void retireEarlierRuntime(Module &M) {
  static constexpr StringLiteral Data[] = {names::Tables, names::Sites};
  for (StringRef Name : concat<const StringLiteral>(names::Reports, Data))
    if (GlobalValue *Old = M.getNamedValue(Name))
      Old->setName(Name + "_earlier");
}

Constant *FaultReporter::tables() {
  Module &M = T->M;
  if (!T->Contents) {
    retireEarlierRuntime(M);
    T->Contents.emplace(M, T->Vars);
    T->Placeholder = new GlobalVariable(M, Type::getInt8Ty(M.getContext()),
                                        /*isConstant=*/true,
                                        GlobalValue::ExternalLinkage, nullptr);
  }
  return T->Placeholder;
}

abi::Ref<abi::Group> FaultReporter::describe(const FaultSite &Site,
                                             const Function &In) {
  tables();
  return T->Contents->add({abi::Scope::Variable, Site}, In);
}

void FaultReporter::emit(IRBuilderBase &B, const Fault &F) {
  assert(!F.Sites.empty() && F.Offset && F.Limit && F.Address &&
         "a fault is not fully described");
  Module &M = T->M;
  Constant *Start = tables();
  const Function &In = *B.GetInsertBlock()->getParent();
  uint32_t At = T->Contents->add(F, In).At;
  Value *Operands[] = {B.CreatePtrAdd(Start, B.getInt64(At)),
                       F.Offset,
                       F.Limit,
                       F.Address,
                       F.Variable ? F.Variable : B.getInt32(abi::NoVariable),
                       F.Bytes ? F.Bytes : PoisonValue::get(B.getInt64Ty())};
  Type *I32 = B.getInt32Ty(), *I64 = B.getInt64Ty();
  CallInst *Call = B.CreateCall(
      M.getOrInsertFunction(
          names::Reports[F.Recover + 2 * T->MustNotPrint.contains(&In)],
          B.getVoidTy(), B.getPtrTy(), I64, I32, I32, I32, I64),
      Operands);
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::Cold);
  // ptxas takes even a noreturn call to fall into the next block in the text,
  // and keeps that block's registers alive across it.
  // An exit will not do in a recursion, where each frame would have to save one
  // more convergence barrier.
  if (!F.Recover && T->Recursive.contains(&In))
    emitPTX(B, "{ stay: bra.uni stay; }");
  else if (!F.Recover)
    B.CreateIntrinsic(Intrinsic::nvvm_exit, {});
}

/// Replaces \p Calls, of \p Report in \p F, by one copy of its body.
static void inlineOnce(Function &F, Function &Report,
                       ArrayRef<CallInst *> Calls) {
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "smemguard.report", &F));
  SmallVector<Value *> Operands;
  for (Argument &Parameter : Report.args())
    Operands.push_back(B.CreatePHI(Parameter.getType(), Calls.size()));
  B.SetCurrentDebugLocation(Calls.front()->getDebugLoc());
  for (CallInst *Call : Calls) {
    BasicBlock *From = Call->getParent();
    for (auto [Phi, Operand] : zip(Operands, Call->args()))
      cast<PHINode>(Phi)->addIncoming(Operand, From);
    changeToUnreachable(Call);
    From->getTerminator()->eraseFromParent();
    BranchInst::Create(B.GetInsertBlock(), From);
  }
  CallInst *Call = B.CreateCall(&Report, Operands);
  B.CreateUnreachable();
  InlineFunctionInfo Info;
  InlineFunction(*Call, Info);
}

/// A copy of the report keeps alive the accumulators of every wgmma that may be
/// under way on reaching it. So each pipeline gets a copy of its own, and so do
/// warps that have given up registers.
static void inlineReports(Function &F, Function &Report) {
  SmallPtrSet<const BasicBlock *, 8> Lean = afterGivingUpRegisters(F);
  DenseMap<const BasicBlock *, const BasicBlock *> Pipeline = findPipelines(F);
  MapVector<std::pair<const BasicBlock *, unsigned>, SmallVector<CallInst *>>
      Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledFunction() == &Report)
      Calls[{Pipeline.lookup(I.getParent()), Lean.contains(I.getParent())}]
          .push_back(Call);
  for (ArrayRef<CallInst *> Sharing : make_second_range(Calls))
    inlineOnce(F, Report, Sharing);
}

/// Replaces \p Declared by a definition that only this unit sees.
static void define(GlobalVariable &Declared, Constant *Contents,
                   bool IsConstant) {
  auto *Defined =
      new GlobalVariable(*Declared.getParent(), Contents->getType(), IsConstant,
                         GlobalValue::InternalLinkage, Contents);
  Defined->setAlignment(Align(8));
  Defined->takeName(&Declared);
  Declared.replaceAllUsesWith(Defined);
  Declared.eraseFromParent();
}

void FaultReporter::finish(ModuleAnalysisManager &AM) {
  if (!T->Contents)
    return;
  Module &M = T->M;
  Type *Word = Type::getInt64Ty(M.getContext());
  StringRef Block = T->Contents->finish(AM);
  T->Placeholder->setName(names::Tables);
  M.getOrInsertGlobal(names::Sites, Word);
  linkDeviceRuntime(M);

  define(*M.getNamedGlobal(names::Tables),
         ConstantDataArray::getRaw(Block, Block.size() / 8, Word),
         /*IsConstant=*/true);
  uint64_t StateWords = T->Contents->sites() * sizeof(abi::SiteState) / 8;
  define(*M.getNamedGlobal(names::Sites),
         Constant::getNullValue(ArrayType::get(Word, StateWords)),
         /*IsConstant=*/false);
  for (StringRef Name : names::Reports) {
    Function *Report = M.getFunction(Name);
    if (!Report || Report->isDeclaration())
      continue;
    Report->setLinkage(GlobalValue::InternalLinkage);
    Report->addFnAttr(Attribute::Cold);
    // Or the exit after each call would be dropped.
    Report->removeFnAttr(Attribute::NoReturn);
    for (Argument &Parameter : Report->args())
      Parameter.removeAttr(Attribute::NoUndef);
  }
  if (Function *Find = M.getFunction(names::FindBox)) {
    for (User *Call : to_vector(Find->users())) {
      InlineFunctionInfo Info;
      InlineFunction(*cast<CallBase>(Call), Info);
    }
    Find->eraseFromParent();
    // Only the host writes it, and finds it by name.
    appendToUsed(M, M.getNamedGlobal(SMEMGUARD_BOXES_SYMBOL));
  }
  if (Function *Report = M.getFunction(names::Reports[2])) {
    while (!Report->use_empty())
      inlineReports(*cast<CallInst>(Report->user_back())->getFunction(),
                    *Report);
    Report->eraseFromParent();
  }
  T->Contents.reset();
}
