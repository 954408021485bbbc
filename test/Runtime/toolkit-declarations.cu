// What the host runtime declares by hand is what the toolkit's headers declare.
// REQUIRES: cuda
// RUN: clang++ -x c++ -std=c++17 -fsyntax-only -I%root/include -I%root/lib/Runtime -isystem %cuda/include %s

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stddef.h>
#include <type_traits>

// Ours have other types for their handles.
#define cudaGetDevice ourGetDevice
#define cudaSetDevice ourSetDevice
#define cudaGetKernel ourGetKernel
#define cudaGetFuncBySymbol ourGetFuncBySymbol
#include "host/launch/Cuda.h"

using namespace smemguard::cuda;

#define SAME(Ours, Member, Theirs, Their) static_assert(offsetof(Ours, Member) == offsetof(Theirs, Their) && sizeof(Ours::Member) == sizeof(Theirs::Their))

static_assert(sizeof(LaunchConfig) == sizeof(cudaLaunchConfig_t));
SAME(LaunchConfig, Grid, cudaLaunchConfig_t, gridDim);
SAME(LaunchConfig, Block, cudaLaunchConfig_t, blockDim);
SAME(LaunchConfig, DynamicBytes, cudaLaunchConfig_t, dynamicSmemBytes);

static_assert(sizeof(KernelNode) == sizeof(cudaKernelNodeParams));
#define SAME_NODE(Theirs)                    \
  SAME(KernelNode, Function, Theirs, func);  \
  SAME(KernelNode, Grid, Theirs, gridDim);   \
  SAME(KernelNode, Block, Theirs, blockDim); \
  SAME(KernelNode, DynamicBytes, Theirs, sharedMemBytes)
SAME_NODE(cudaKernelNodeParams);
SAME_NODE(cudaKernelNodeParamsV2);

static_assert(sizeof(GraphNode) == sizeof(cudaGraphNodeParams));
static_assert(offsetof(GraphNode, Kernel) == offsetof(cudaGraphNodeParams, kernel));
SAME(GraphNode, Type, cudaGraphNodeParams, type);

SAME(FunctionAttributes, StaticBytes, cudaFuncAttributes, sharedSizeBytes);
SAME(FunctionAttributes, MaxDynamicBytes, cudaFuncAttributes, maxDynamicSharedSizeBytes);

#define EQUAL(Ours, Theirs) static_assert(int(Ours) == int(Theirs))
EQUAL(InvalidValue, cudaErrorInvalidValue);
EQUAL(InvalidValue, CUDA_ERROR_INVALID_VALUE);
EQUAL(InvalidConfiguration, cudaErrorInvalidConfiguration);
EQUAL(NotReady, CUDA_ERROR_NOT_READY);
EQUAL(OutOfResources, cudaErrorLaunchOutOfResources);
EQUAL(StaticSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
EQUAL(LocalBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
EQUAL(MaxDynamicBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
EQUAL(MaxDynamicBytes, cudaFuncAttributeMaxDynamicSharedMemorySize);
EQUAL(EagerLoading, CU_MODULE_EAGER_LOADING);
EQUAL(PrintfBufferLimit, CU_LIMIT_PRINTF_FIFO_SIZE);
EQUAL(PrintfBufferLimit, cudaLimitPrintfFifoSize);
EQUAL(Multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
EQUAL(DeviceOptInBytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
EQUAL(RelaxedCapture, CU_STREAM_CAPTURE_MODE_RELAXED);
EQUAL(KernelNodeType, cudaGraphNodeTypeKernel);
EQUAL(NonBlockingStream, CU_STREAM_NON_BLOCKING);
EQUAL(MapToDevice, CU_MEMHOSTREGISTER_DEVICEMAP);
EQUAL(UntimedEvent, CU_EVENT_DISABLE_TIMING);

// Each call of the driver has parameters of the right sizes, under the right symbol.
template <class R, class... A, class S, class... B>
constexpr bool alike(R (*)(A...), S (*)(B...)) { return ((sizeof(A) == sizeof(B)) && ...); }
constexpr bool same(const char *A, const char *B) { return *A == *B && (!*A || same(A + 1, B + 1)); }
#define SPELL(Name) #Name
#define MATCHES(Name, Suffix, Parameters)                                 \
  static_assert(alike(static_cast<Error(*) Parameters>(nullptr), &Name)); \
  static_assert(same(SPELL(Name), #Name Suffix));
SMEMGUARD_DRIVER_CALLS(MATCHES)
