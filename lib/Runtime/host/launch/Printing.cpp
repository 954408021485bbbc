//===- Printing.cpp - Hides that our kernels can call printf --------------===//

#include "Printing.h"
#include <stdio.h>
#include <stdlib.h>

namespace smemguard::rt {
namespace {
struct Prepared {
  Prepared *Next;
  unsigned long long ContextId;
};
} // namespace

static GrowingList<Prepared> PreparedContexts;
static Mutex Preparing;
/// The kernels whose WillPrint is set.
static int Expected;
static Atomic<bool> LoadsEagerly, FixedBuffer;

/// A kernel that could print, and given null does not.
static constexpr char Primer[] = R"(.version 6.3
.target sm_70
.address_size 64
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 list);
.visible .entry smemguard_primer(.param .b64 text) {
  .reg .b64 format;
  .reg .b32 count;
  .reg .pred given;
  ld.param.b64 format, [text];
  setp.ne.b64 given, format, 0;
  @given call (count), vprintf, (format, format);
})";

void noteLoaded(Kernel &K) {
  const cuda::Driver &D = *cuda::driver();
  int Mode = 0, Stack = 0;
  D.cuModuleGetLoadingMode(&Mode);
  LoadsEagerly = Mode == cuda::EagerLoading;
  // The arguments of printf are on the stack.
  D.cuFuncGetAttribute(&Stack, cuda::LocalBytes, K.Function);
  K.WillPrint = Stack && (K.Need.Bytes || K.mailboxPointer());
  __atomic_fetch_add(&Expected, K.WillPrint, __ATOMIC_RELEASE);
}

static void launchPrimer() {
  cuda::OutsideCapture Relaxed;
  const cuda::Driver &D = *cuda::driver();
  cuda::Handle Module, Function, Stream;
  // To unload the module would be to wait, so it goes with the context.
  if (D.cuModuleLoadData(&Module, Primer) ||
      D.cuModuleGetFunction(&Function, Module, "smemguard_primer") ||
      D.cuStreamCreate(&Stream, cuda::NonBlockingStream))
    return;
  void *Null = nullptr, *Arguments[] = {&Null};
  D.cuLaunchKernel(Function, 1, 1, 1, 1, 1, 1, 0, Stream, Arguments, nullptr);
  D.cuStreamDestroy(Stream);
  FixedBuffer = true;
}

void preparePrinting(Kernel &K) {
  bool Prints = acquire(K.WillPrint) &&
                __atomic_exchange_n(&K.WillPrint, false, __ATOMIC_ACQ_REL);
  if (Prints) {
    __atomic_fetch_sub(&Expected, 1, __ATOMIC_RELEASE);
    FixedBuffer = true;
  }
  // A kernel that is yet to be loaded waits for the others in any case.
  if (K.ContextPrints || !(Prints || LoadsEagerly || acquire(Expected)))
    return;
  Locked Guard(Preparing);
  Prepared *Found = PreparedContexts.first();
  while (Found && Found->ContextId != K.ContextId)
    Found = Found->Next;
  if (!Found && (Found = static_cast<Prepared *>(malloc(sizeof(Prepared))))) {
    if (LoadsEagerly || acquire(Expected))
      launchPrimer();
    Found->ContextId = K.ContextId;
    PreparedContexts.push(Found);
  }
  K.ContextPrints = true;
}

bool excuseBufferSize(size_t Bytes) {
  const cuda::Driver *D = cuda::driver();
  size_t Has;
  if (!FixedBuffer ||
      D->cuCtxSetLimit(cuda::PrintfBufferLimit, Bytes) != cuda::InvalidValue ||
      D->cuCtxGetLimit(&Has, cuda::PrintfBufferLimit))
    return false;
  if (Has < Bytes)
    fprintf(stderr,
            "smemguard: the printf buffer stays at %zu bytes; to have %zu, set "
            "cudaLimitPrintfFifoSize before the first launch\n",
            Has, Bytes);
  return true;
}

} // namespace smemguard::rt
