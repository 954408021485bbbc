//===- AdaptLaunches.cpp - Routes launches through the host runtime -------===//
//
//   call @cudaLaunchKernel(...)  ->  call @__smemguard_cudaLaunchKernel(...)
//
// With bounds checks the runtime also wants each launch's line. That is seldom
// the line of the CUDA call, which sits in a stub or a library's header, so the
// user's own call leaves it in a thread-local:
//
//   store @site, @__smemguard_launch_site_v1
//   call @__device_stub__kernel(...)
//   store null, @__smemguard_launch_site_v1
//
//===----------------------------------------------------------------------===//

#include "smemguard/ABI.h"
#include "smemguard/Support/SourceLoc.h"
#include "smemguard/Support/Unit.h"
#include "smemguard/Transforms/LinkRuntime.h"
#include "smemguard/Transforms/Steps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral AdaptedMark = "smemguard.launches";

static bool isStub(const Function &F) {
  return F.getName().contains("__device_stub__");
}

static bool isInUserFile(const Instruction &I) {
  const DILocation *Loc = I.getDebugLoc();
  return Loc && Loc->getLine() &&
         isUserFile(*I.getModule(), Loc->getFilename());
}

/// The calls in the user's files that launch a kernel, themselves or through
/// library code.
static SetVector<CallBase *> findLaunches(Module &M,
                                          ArrayRef<Function *> Wrapped) {
  SetVector<CallBase *> Launches;
  SetVector<Function *> Launchers;
  for (Function *F : Wrapped)
    if (F->getName().starts_with("cudaLaunch") ||
        F->getName().starts_with("cudaGraph"))
      Launchers.insert(F);
  for (Function &F : M)
    if (isStub(F))
      Launchers.insert(&F);

  // `pointer<<<...>>>(...)` shows only as a configuration and an indirect call.
  if (Function *Configure = M.getFunction("__cudaPushCallConfiguration")) {
    DenseSet<std::pair<const Function *, unsigned>> Lines;
    SetVector<Function *> Configuring;
    for (User *U : Configure->users())
      if (auto *Call = dyn_cast<CallBase>(U)) {
        Lines.insert({Call->getFunction(), locate(*Call).Line});
        Configuring.insert(Call->getFunction());
      }
    for (Function *F : Configuring)
      for (Instruction &I : instructions(F)) {
        auto *Call = dyn_cast<CallBase>(&I);
        if (!Call || !Call->isIndirectCall())
          continue;
        if (!isInUserFile(I))
          Launchers.insert(F);
        else if (Lines.contains({F, locate(I).Line}))
          Launches.insert(Call);
      }
  }

  for (unsigned I = 0; I != Launchers.size(); ++I)
    for (Use &U : Launchers[I]->uses()) {
      auto *Call = dyn_cast<CallBase>(U.getUser());
      if (!Call || !Call->isCallee(&U) || isStub(*Call->getFunction()))
        continue;
      if (isInUserFile(*Call))
        Launches.insert(Call);
      else
        Launchers.insert(Call->getFunction());
    }
  return Launches;
}

static void markLaunches(Module &M, ArrayRef<Function *> Wrapped) {
  IRBuilder<> B(M.getContext());
  Constant *Null = Constant::getNullValue(B.getPtrTy());
  // Not hidden: the stub, and so the wrapper, may be in another library.
  auto *Current = new GlobalVariable(M, B.getPtrTy(), /*isConstant=*/false,
                                     GlobalValue::WeakAnyLinkage, Null,
                                     SMEMGUARD_LAUNCH_SITE_SYMBOL, nullptr,
                                     GlobalValue::GeneralDynamicTLSModel);
  auto Set = [&](BasicBlock::iterator Before, Constant *Site) {
    B.SetInsertPoint(Before);
    B.CreateStore(Site, B.CreateThreadLocalAddress(Current));
  };

  StringMap<Constant *> Files;
  for (CallBase *Call : findLaunches(M, Wrapped)) {
    if (Call->isMustTailCall())
      continue;
    SourceLoc Loc = locate(*Call);
    Constant *&File = Files[Loc.File];
    if (!File)
      File = B.CreateGlobalString(Loc.File, "__smemguard_file", 0, &M);
    Constant *Fields = ConstantStruct::getAnon({File, B.getInt32(Loc.Line)});
    Set(Call->getIterator(),
        new GlobalVariable(M, Fields->getType(), /*isConstant=*/true,
                           GlobalValue::PrivateLinkage, Fields,
                           "__smemguard_site"));
    if (!Call->isTerminator())
      Set(std::next(Call->getIterator()), Null);
    else
      for (BasicBlock *After : successors(Call))
        Set(After->getFirstInsertionPt(), Null);
  }
}

/// Whether \p U, a use of a CUDA call, may be given a kernel that needs us.
static bool mayNeedRuntime(const Use &U, bool OwnKernelsDo) {
  auto *Call = dyn_cast<CallBase>(U.getUser());
  return OwnKernelsDo || !Call || none_of(Call->args(), [](const Value *Arg) {
           auto *Kernel = dyn_cast<Function>(Arg);
           return Kernel && !Kernel->isDeclaration();
         });
}

/// Whether the device code that \p M carries shows a sized extern, as it does
/// for one that `#ifdef __CUDA_ARCH__` hides from the host's compiler.
static bool carriesNeed(const Module &M) {
  return any_of(M.globals(), [](const GlobalVariable &GV) {
    const auto *Image =
        GV.getSection().contains("fatbin") && GV.hasInitializer()
            ? dyn_cast<ConstantDataArray>(GV.getInitializer())
            : nullptr;
    return Image && Image->getRawDataValues().contains(SMEMGUARD_NEED_PREFIX);
  });
}

/// Spares most modules the loading of the runtime.
static bool mayTakeKernel(const Function &F) {
  StringRef Name = F.getName();
  return F.isDeclaration() &&
         any_of(ArrayRef<StringRef>{"cudaLaunch", "cudaGraph", "cudaOccupancy",
                                    "cudaFunc", "cudaDeviceReset",
                                    "cudaLibraryUnload", "cuLibraryUnload",
                                    "cuModuleUnload"},
                [&](StringRef Family) { return Name.starts_with(Family); });
}

/// Whether \p F takes no kernel, but matters once kernels of ours have run.
static bool followsKernels(const Function &F) {
  // Code that is not CUDA may not be linked to the CUDA runtime.
  return F.isDeclaration() &&
         (F.getName() == "cudaDeviceSetLimit" ||
          (is_contained({"_exit", "_Exit", "quick_exit"}, F.getName()) &&
           hasFlag(*F.getParent(), UnitFlag::FromClang)));
}

bool smemguard::adaptLaunches(Module &M, const Options &Opts) {
  if (M.getNamedMetadata(AdaptedMark))
    return false;
  bool Reports = Opts.checksBounds();
  bool OwnKernelsDo = Reports || hasFlag(M, UnitFlag::HasSizedExterns) ||
                      !hasFlag(M, UnitFlag::FromClang) || carriesNeed(M);
  auto Needed = [&](const Use &U) { return mayNeedRuntime(U, OwnKernelsDo); };

  SmallVector<Function *> Wrapped;
  for (Function &F : M)
    if ((mayTakeKernel(F) || (OwnKernelsDo && followsKernels(F))) &&
        any_of(F.uses(), Needed))
      Wrapped.push_back(&F);
  // A unit may do no more than launch kernels whose stubs are elsewhere.
  bool HasLaunches = Reports && M.getFunction("__cudaPushCallConfiguration");
  if (Wrapped.empty() && !HasLaunches)
    return false;

  HostRuntime Runtime(M, Reports);
  erase_if(Wrapped, [&](Function *F) { return !Runtime.wraps(*F); });
  if (Wrapped.empty() && !HasLaunches)
    return false;
  if (!Runtime.suitsTarget()) {
    if (OwnKernelsDo)
      M.getContext().diagnose(DiagnosticInfoGeneric(
          M.getSourceFileName() + ": this SmemGuard has no host runtime for " +
              M.getTargetTriple().str() +
              ", so launches must pay for sized externs themselves, and the "
              "device prints its own reports",
          DS_Warning));
    return false;
  }

  M.getOrInsertNamedMetadata(AdaptedMark);
  if (Reports)
    markLaunches(M, Wrapped);
  if (Wrapped.empty())
    return true;
  for (Function *F : Wrapped)
    F->replaceUsesWithIf(Runtime.declare(F->getName()), Needed);
  if (Reports)
    appendToGlobalCtors(M, Runtime.declare("start"), /*Priority=*/65535);
  Runtime.link();
  return true;
}
