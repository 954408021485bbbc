// As much of CUDA as the host runtime calls. The program is linked under the
// driver's soname, so that the runtime finds these.
#pragma once
#include "host/launch/Cuda.h"
#include "host/launch/Threads.h"
#include "smemguard/ShadowABI.h"
#include <stdlib.h>
#include <string.h>

namespace mock {
using namespace smemguard;
using cuda::DevicePointer;
using cuda::Dim3;
using cuda::Error;
using cuda::Handle;

constexpr int Devices = 2, DefaultLimit = 48 * 1024;
constexpr int OptInLimits[Devices] = {227 * 1024, 99 * 1024};

/// Its address is the kernel's stub, function and module.
struct Kernel {
  const char *Symbol;
  int StaticBytes;
  abi::Need Need;
  /// Where the module's pointer to the mailbox is; null if it has no checks.
  void *Mailbox;
  int OptedIn[Devices];

  bool prints() const { return Mailbox || Need.Bytes; }
  int allowed(int Device) {
    int Bytes = rt::acquire(OptedIn[Device]);
    return Bytes ? Bytes : DefaultLimit - StaticBytes;
  }
};

inline thread_local int Device;
inline unsigned long long ContextIds[Devices] = {1, 2};
inline bool NoCard, Eager, MissesTraps;
inline rt::Atomic<bool> Printed;
inline int Primers;
/// Whether the modules have race checks, in kernels that recurse.
inline bool Recurses;
inline shadow::Setup ShadowSetup;
constexpr size_t DeepestStack = 100000;
inline size_t Stack = 1024;
/// The one graph has one node.
inline cuda::KernelNode Node;

// The program supplies these.
void run(Dim3 Grid, Dim3 Block, size_t Bytes);
bool isBusy(int Device);
void endContext();

inline Kernel &kernel(const void *Key) { return *(Kernel *)Key; }
template <typename T, typename U>
Error answer(T *Out, U Value) {
  *Out = (T)Value;
  return 0;
}

inline Error launch(const void *Key, Dim3 Grid, Dim3 Block, size_t Bytes) {
  if (NoCard)
    return 100;
  if (Bytes > size_t(kernel(Key).allowed(Device)) || Block.X > 1024)
    return cuda::InvalidValue;
  if (kernel(Key).prints())
    Printed = true;
  run(Grid, Block, Bytes);
  return 0;
}

inline Error launchGraph() { return launch(Node.Function, Node.Grid, Node.Block, Node.DynamicBytes); }

// clang-format off
extern "C" {
Error cudaGetFuncBySymbol(Handle *Out, const void *Key) { return NoCard ? 100 : answer(Out, Key); }
Error cudaFuncSetAttribute(const void *Key, int, int Bytes) {
  if (kernel(Key).StaticBytes + Bytes > OptInLimits[Device])
    return cuda::InvalidValue;
  rt::release(kernel(Key).OptedIn[Device], Bytes);
  return 0;
}
Error cudaGetKernel(const void **Out, const void *Key) { return answer(Out, Key); }
Error cudaLaunchKernel(const void *Key, Dim3 Grid, Dim3 Block, void **, size_t Bytes, Handle) { return launch(Key, Grid, Block, Bytes); }
Error cudaLaunchKernelExC(const cuda::LaunchConfig *C, const void *Key, void **) { return launch(Key, C->Grid, C->Block, C->DynamicBytes); }
Error cudaGraphAddKernelNode(Handle *Added, Handle, const Handle *, size_t, const cuda::KernelNode *N) { Node = *N; return answer(Added, 0x1230); }
Error cudaGraphKernelNodeGetParams(Handle, cuda::KernelNode *Out) { return answer(Out, Node); }
Error cudaGraphKernelNodeSetParams(Handle, const cuda::KernelNode *New) { return answer(&Node, *New); }
Error cudaGraphNodeGetParams(Handle, cuda::GraphNode *Out) { Out->Type = cuda::KernelNodeType; return answer(&Out->Kernel, Node); }
Error cudaGraphNodeSetParams(Handle, cuda::GraphNode *New) { return answer(&Node, New->Kernel); }
// CUDA 12 has one parameter fewer, so the node is the fifth argument.
Error cudaGraphAddNode(Handle *Added, Handle, const Handle *, const void *, size_t Fifth, cuda::GraphNode *) { Node = ((cuda::GraphNode *)Fifth)->Kernel; return answer(Added, 0x1230); }
Error cudaDeviceReset() { endContext(); ContextIds[Device] += Devices; return 0; }

Error cudaDeviceSetLimit(int Which, size_t Bytes) {
  if (Which == cuda::StackLimit)
    return Bytes > DeepestStack ? 2 : answer(&Stack, Bytes);
  return Printed ? cuda::InvalidValue : 0;
}

Error cuCtxSetLimit(int Which, size_t Bytes) { return cudaDeviceSetLimit(Which, Bytes); }
Error cuCtxGetLimit(size_t *Out, int Which) { return answer(Out, Which == cuda::StackLimit ? Stack : 1000); }
Error cuCtxGetCurrent(Handle *Out) { return answer(Out, intptr_t(Device)); }
Error cuCtxGetDevice(int *Out) { return answer(Out, Device); }
Error cuCtxGetId(Handle, unsigned long long *Out) { return NoCard ? 3 : answer(Out, ContextIds[Device]); }
static thread_local int Outer;
Error cuCtxPushCurrent_v2(Handle Context) { Outer = Device; return answer(&Device, intptr_t(Context)); }
Error cuCtxPopCurrent_v2(Handle *) { return answer(&Device, Outer); }
Error cuCtxRecordEvent(Handle, Handle) { return 0; }
Error cuDeviceGetAttribute(int *Out, int, int Which) { return answer(Out, OptInLimits[Which]); }
Error cuDevicePrimaryCtxGetState(int, unsigned *, int *Active) { return answer(Active, 1); }
Error cuDevicePrimaryCtxRetain(Handle *Out, int Which) { return answer(Out, intptr_t(Which)); }
Error cuDevicePrimaryCtxRelease_v2(int) { return 0; }
Error cuEventCreate(Handle *Out, unsigned) { return answer(Out, malloc(1)); }
Error cuEventDestroy_v2(Handle Event) { free(Event); return 0; }
Error cuEventRecord(Handle, Handle) { return 0; }
Error cuStreamIsCapturing(Handle, int *Out) { return answer(Out, 0); }
Error cuEventQuery(Handle) { return isBusy(Device) ? cuda::NotReady : 0; }
Error cuFuncGetAttribute(int *Out, int Which, Handle F) {
  switch (Which) {
  case cuda::StaticSharedBytes: return answer(Out, kernel(F).StaticBytes);
  case cuda::LocalBytes: return answer(Out, kernel(F).prints());
  case cuda::MaxDynamicBytes: return answer(Out, kernel(F).allowed(Device));
  default: return answer(Out, 0);
  }
}
Error cuFuncSetAttribute(Handle F, int Which, int Bytes) { return cudaFuncSetAttribute(F, Which, Bytes); }
Error cuLaunchKernel(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void **, void **) { Printed = true; ++Primers; return 0; }
Error cuModuleGetFunction(Handle *, Handle, const char *) { return 0; }
Error cuModuleGetLoadingMode(int *Out) { return answer(Out, Eager ? cuda::EagerLoading : 2); }
Error cuModuleLoadData(Handle *Out, const void *) { return answer(Out, nullptr); }
Error cuFuncGetModule(Handle *Out, Handle F) { return answer(Out, F); }
Error cuFuncGetName(const char **Out, Handle F) { return answer(Out, kernel(F).Symbol); }
Error cuKernelSetAttribute(int Which, int Bytes, const void *Key, int) { return cudaFuncSetAttribute(Key, Which, Bytes); }
Error cuMemAlloc_v2(DevicePointer *Out, size_t) { static void *Start; return answer(Out, &Start); }
Error cuMemHostRegister_v2(void *, size_t, unsigned) { return 0; }
Error cuMemHostGetDevicePointer_v2(DevicePointer *Out, void *Host, unsigned) { return answer(Out, Host); }
Error cuMemcpyDtoHAsync_v2(void *To, DevicePointer From, size_t Bytes, Handle) { memcpy(To, (void *)From, Bytes); return 0; }
Error cuMemcpyHtoDAsync_v2(DevicePointer To, const void *From, size_t, Handle) { rt::release(*(void **)To, *(void **)From); return 0; }
Error cuModuleGetGlobal_v2(DevicePointer *Out, size_t *Bytes, Handle Module, const char *Name) {
  Kernel &K = kernel(Module);
  *Bytes = 8;
  if (Recurses && !strcmp(Name, SMEMGUARD_SETUP_SYMBOL))
    return *Bytes = sizeof ShadowSetup, answer(Out, &ShadowSetup);
  if (Recurses && !strcmp(Name, SMEMGUARD_RECURSES_SYMBOL))
    return *Bytes = 1, answer(Out, &Recurses);
  if (!strcmp(Name, SMEMGUARD_MAILBOX_SYMBOL))
    return K.Mailbox ? answer(Out, K.Mailbox) : 500;
  return K.Need.Bytes && !strcmp(Name + strlen(SMEMGUARD_NEED_PREFIX), K.Symbol) ? answer(Out, &K.Need) : 500;
}
Error cuStreamCreate(Handle *Out, unsigned) { return answer(Out, malloc(1)); }
Error cuStreamDestroy_v2(Handle Stream) { free(Stream); return 0; }
Error cuStreamSynchronize(Handle) { return 0; }
Error cuThreadExchangeStreamCaptureMode(int *) { return 0; }
}
// clang-format on

} // namespace mock
