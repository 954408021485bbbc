//===- AdaptLaunches.cpp - Routes launches through the host runtime -------===//
//
//   call @cudaLaunchKernel(...)  ->  call @__smemguard_cudaLaunchKernel(...)
//
//===----------------------------------------------------------------------===//

#include "MarkLaunches.h"
#include "smemguard/ABI.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Unit.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/Transforms/LinkRuntime.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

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
         any_of(ArrayRef<StringRef>{"cudaLaunch", "__cudaLaunch",
                                    "cudaGraphAdd", "cudaGraphKernelNode",
                                    "cudaGraphNode", "cudaGraphExecKernelNode",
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
          (is_contained({"_exit", "_Exit", "quick_exit"}, F.getName()) &&
           hasFlag(*F.getParent(), UnitFlag::FromClang)));
}

/// Whether \p F encodes a tensor map, or finds a function that does.
static bool leadsToTensorMap(const Function &F) {
  StringRef Name = F.getName();
  return F.isDeclaration() && (Name.starts_with("cuTensorMapEncode") ||
                               Name.starts_with("cudaGetDriverEntryPoint") ||
                               Name.starts_with("cuGetProcAddress"));
}

/// Whether \p F starts a kernel or puts one in a graph.
static bool isLaunchRoute(const Function &F) {
  static const Regex Routes("^(__)?cuda(Launch.*Kernel|Graph(Add(Kernel)?Node|."
                            "*NodeSetParams)($|_))"),
      OtherNodes("Mem|Host|Child|Semaphore");
  return Routes.match(F.getName()) && !OtherNodes.match(F.getName());
}

static void warnUnwrapped(const Module &M, const Twine &Reason) {
  M.getContext().diagnose(DiagnosticInfoGeneric(
      M.getSourceFileName() + ": this SmemGuard " + Reason +
          ", so launches must pay for sized externs themselves, and the device "
          "prints its own reports",
      DS_Warning));
}

bool smemguard::adaptLaunches(Module &M, const Options &Opts) {
  if (M.getNamedMetadata(names::LaunchesAdapted))
    return false;
  bool Reports = Opts.checksBounds();
  bool OwnKernelsDo = Reports || hasFlag(M, UnitFlag::HasSizedExterns) ||
                      !hasFlag(M, UnitFlag::FromClang) || carriesNeed(M);
  auto Needed = [&](const Use &U) { return mayNeedRuntime(U, OwnKernelsDo); };

  SmallVector<Function *> Wrapped;
  for (Function &F : M)
    if ((mayTakeKernel(F) || (OwnKernelsDo && followsKernels(F)) ||
         (Reports && leadsToTensorMap(F))) &&
        any_of(F.uses(), Needed))
      Wrapped.push_back(&F);
  // A unit may do no more than launch kernels whose stubs are elsewhere.
  bool HasLaunches = Reports && M.getFunction("__cudaPushCallConfiguration");
  if (Wrapped.empty() && !HasLaunches)
    return false;

  HostRuntime Runtime(M, Reports);
  for (Function *F : Wrapped)
    if (OwnKernelsDo && !Runtime.wrapperOf(*F) && isLaunchRoute(*F))
      warnUnwrapped(M, "cannot wrap " + F->getName() + " with " +
                           Twine(F->arg_size()) + " arguments");
  erase_if(Wrapped, [&](Function *F) { return !Runtime.wrapperOf(*F); });
  if (Wrapped.empty() && !HasLaunches)
    return false;
  if (!Runtime.suitsTarget()) {
    if (OwnKernelsDo)
      warnUnwrapped(M, "has no host runtime for " + M.getTargetTriple().str());
    return false;
  }

  M.getOrInsertNamedMetadata(names::LaunchesAdapted);
  if (Reports)
    markLaunches(M, Wrapped);
  if (Wrapped.empty())
    return true;
  for (Function *F : Wrapped)
    F->replaceUsesWithIf(Runtime.declare(*Runtime.wrapperOf(*F)), Needed);
  // A unit that only encodes maps may not be linked to the CUDA runtime.
  if (Reports &&
      !all_of(Wrapped, [](Function *F) { return leadsToTensorMap(*F); })) {
    appendToGlobalCtors(M, Runtime.declare("start"), /*Priority=*/65535);
    appendToGlobalDtors(M, Runtime.declare("finalise"), /*Priority=*/65535);
    appendToGlobalDtors(M, Runtime.declare("finish"), /*Priority=*/101);
  }
  Runtime.link();
  return true;
}
