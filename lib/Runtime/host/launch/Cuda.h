//===- Cuda.h - The part of CUDA that the host runtime uses -----*- C++ -*-===//
//
// Declared here so that building needs no toolkit. Our own calls go to the
// driver wherever they can, since it leaves cudaGetLastError() alone;
// cudaFuncSetAttribute() clears that even when it succeeds.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_RUNTIME_HOST_LAUNCH_CUDA_H
#define SMEMGUARD_RUNTIME_HOST_LAUNCH_CUDA_H

#include "smemguard/ABI.h"
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

namespace smemguard::cuda {

using abi::Dim3;
/// A cudaError_t or a CUresult.
using Error = int;
/// A context, module, function, stream, event, graph or node.
using Handle = void *;
using DevicePointer = unsigned long long;

enum : Error {
  InvalidValue = 1,
  InvalidConfiguration = 9,
  NotReady = 600,
  OutOfResources = 701,
};
enum FunctionAttribute : int {
  StaticSharedBytes = 1,
  LocalBytes = 3,
  MaxDynamicBytes = 8,
};
constexpr int EagerLoading = 1, StackLimit = 0, PrintfBufferLimit = 1;
constexpr int DeviceOptInBytes = 97, Multiprocessors = 16;
constexpr int RelaxedCapture = 2, KernelNodeType = 0;
constexpr unsigned NonBlockingStream = 1, MapToDevice = 2, UntimedEvent = 2;

struct LaunchConfig {
  Dim3 Grid, Block;
  size_t DynamicBytes;
  Handle Stream;
  const void *Attributes;
  unsigned AttributeCount;
};

struct KernelNode {
  const void *Function;
  Dim3 Grid, Block;
  unsigned DynamicBytes;
  void **Arguments, **Extra;
};

struct GraphNode {
  int Type, Reserved[3];
  union {
    KernelNode Kernel;
    long long Padding[30];
  };
};

/// The start of cudaFuncAttributes.
struct FunctionAttributes {
  size_t StaticBytes, ConstantBytes, LocalBytes;
  int MaxThreads, Registers, PtxVersion, BinaryVersion, CacheMode;
  int MaxDynamicBytes;
};

extern "C" {
Error cudaGetDevice(int *Device);
Error cudaSetDevice(int Device);
Error cudaGetFuncBySymbol(Handle *Function, const void *Stub);
/// From CUDA 12.1 on.
[[gnu::weak]] Error cudaGetKernel(const void **Kernel, const void *Stub);
}

/// X(name, suffix of the symbol, parameters)
#define SMEMGUARD_DRIVER_CALLS(X)                                              \
  X(cuCtxGetCurrent, "", (Handle *))                                           \
  X(cuCtxGetDevice, "", (int *))                                               \
  X(cuCtxGetId, "", (Handle, unsigned long long *))                            \
  X(cuCtxGetLimit, "", (size_t *, int))                                        \
  X(cuCtxPopCurrent, "_v2", (Handle *))                                        \
  X(cuCtxPushCurrent, "_v2", (Handle))                                         \
  X(cuCtxRecordEvent, "", (Handle, Handle))                                    \
  X(cuCtxSetLimit, "", (int, size_t))                                          \
  X(cuDeviceGetAttribute, "", (int *, int, int))                               \
  X(cuDevicePrimaryCtxGetState, "", (int, unsigned *, int *))                  \
  X(cuDevicePrimaryCtxRelease, "_v2", (int))                                   \
  X(cuDevicePrimaryCtxRetain, "", (Handle *, int))                             \
  X(cuEventCreate, "", (Handle *, unsigned))                                   \
  X(cuEventDestroy, "_v2", (Handle))                                           \
  X(cuEventQuery, "", (Handle))                                                \
  X(cuEventRecord, "", (Handle, Handle))                                       \
  X(cuFuncGetAttribute, "", (int *, int, Handle))                              \
  X(cuFuncGetModule, "", (Handle *, Handle))                                   \
  X(cuFuncGetName, "", (const char **, Handle))                                \
  X(cuFuncSetAttribute, "", (Handle, int, int))                                \
  X(cuKernelGetFunction, "", (Handle *, const void *))                         \
  X(cuKernelSetAttribute, "", (int, int, const void *, int))                   \
  X(cuLaunchKernel, "",                                                        \
    (Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,       \
     unsigned, Handle, void **, void **))                                      \
  X(cuMemAlloc, "_v2", (DevicePointer *, size_t))                              \
  X(cuMemHostGetDevicePointer, "_v2", (DevicePointer *, void *, unsigned))     \
  X(cuMemHostRegister, "_v2", (void *, size_t, unsigned))                      \
  X(cuMemcpyDtoHAsync, "_v2", (void *, DevicePointer, size_t, Handle))         \
  X(cuMemcpyHtoDAsync, "_v2", (DevicePointer, const void *, size_t, Handle))   \
  X(cuModuleGetFunction, "", (Handle *, Handle, const char *))                 \
  X(cuModuleGetGlobal, "_v2",                                                  \
    (DevicePointer *, size_t *, Handle, const char *))                         \
  X(cuModuleGetLoadingMode, "", (int *))                                       \
  X(cuModuleLoadData, "", (Handle *, const void *))                            \
  X(cuStreamCreate, "", (Handle *, unsigned))                                  \
  X(cuStreamDestroy, "_v2", (Handle))                                          \
  X(cuStreamIsCapturing, "", (Handle, int *))                                  \
  X(cuStreamSynchronize, "", (Handle))                                         \
  X(cuThreadExchangeStreamCaptureMode, "", (int *))

struct Driver {
#define SMEMGUARD_MEMBER(Name, Suffix, Parameters) Error(*Name) Parameters;
  SMEMGUARD_DRIVER_CALLS(SMEMGUARD_MEMBER)
#undef SMEMGUARD_MEMBER
};

/// Null until the CUDA runtime has loaded the driver. A call that this driver
/// is too old for fails.
const Driver *driver();

/// Lets this thread make any call, without harm to a stream capture.
class OutsideCapture {
public:
  OutsideCapture() { exchange(); }
  ~OutsideCapture() { exchange(); }

private:
  void exchange() {
    if (D)
      D->cuThreadExchangeStreamCaptureMode(&Mode);
  }
  const Driver *D = driver();
  int Mode = RelaxedCapture;
};

/// The address of a global of \p Module that has \p Bytes bytes, or 0.
DevicePointer findGlobal(Handle Module, const char *Name, size_t Bytes);

enum class Direction { ToDevice, ToHost };
/// Waits for the copy, and for none of the program's work.
Error copy(Direction Way, DevicePointer Device, void *Host, size_t Bytes);

} // namespace smemguard::cuda

#endif
