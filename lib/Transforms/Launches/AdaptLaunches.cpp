//===- AdaptLaunches.cpp - Routes launches through the host runtime -------===//
//
//   call @cudaLaunchKernel(...)  ->  call @__smemguard_cudaLaunchKernel(...)
//
//===----------------------------------------------------------------------===//

#include "MarkLaunches.h"
#include "smemguard/ABI.h"
#include "smemguard/Support/Unit.h"
#include "smemguard/Transforms/LinkRuntime.h"
#include "smemguard/Transforms/Steps.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral AdaptedMark = "smemguard.launches";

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
         any_of(ArrayRef<StringRef>{"cudaLaunch", "cudaGraphAdd",
                                    "cudaGraphKernelNode", "cudaGraphNode",
                                    "cudaGraphExecKernelNode",
                                    "cudaGraphExecNode", "cudaOccupancy",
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
          F.getName() == "cudaGraphExecUpdate" ||
          F.getName().starts_with("cudaGraphInstantiate") ||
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
