//===- Wrappers.cpp - Stand-ins for the CUDA calls that take a kernel -----===//
//
// The pass replaces a call of NAME by one of __smemguard_NAME if this file
// defines that and AdaptLaunches.cpp lists the name. The program goes on
// counting bytes as it would if sized externs were static; the wrappers convert
// to and from what CUDA must see.
//
//===----------------------------------------------------------------------===//

#include "Printing.h"
#include <stdio.h>
#include <stdlib.h>

using namespace smemguard::cuda;
using namespace smemguard::rt;

/// Declares the CUDA call, and begins the definition of its wrapper.
#define WRAP(Name, Parameters)                                                 \
  extern "C" Error Name Parameters;                                            \
  extern "C" Error __smemguard_##Name Parameters

static void sayTooLarge(const Launch &L) {
  Kernel &K = *L.K;
  if (!K.Need.Bytes || L.Given <= K.mostDynamicBytes() ||
      __atomic_exchange_n(&K.SaidTooLarge, true, __ATOMIC_RELAXED))
    return;
  char *Name = sourceName(K.Symbol);
  fprintf(stderr,
          "smemguard: launch-limit: %s needs %zu bytes of shared memory, %u of "
          "them for sized extern arrays, and this device gives a block at most "
          "%d\n",
          Name, K.StaticBytes + L.Given, K.Need.Bytes, K.DeviceLimit);
  free(Name);
}

[[gnu::noinline]] static Launch charge(const void *Key, Dim3 Grid, Dim3 Block,
                                       size_t Asked) {
  Kernel *K = findKernel(Key);
  if (K) {
    preparePrinting(*K);
    sendBoxes(*K);
  }
  return {K, Grid, Block, Asked, K ? K->provide(Asked) : Asked};
}

static Launch note(const Launch &L) {
  if (L.K && noteLaunch)
    noteLaunch(L);
  return L;
}

[[gnu::noinline]] static Error end(const Launch &L, Error E) {
  if ((E == InvalidValue || E == InvalidConfiguration || E == OutOfResources) &&
      L.K && L.Given > L.K->allowedDynamicBytes())
    (explainRefusal ? explainRefusal : sayTooLarge)(L);
  return E;
}

#define WRAP_LAUNCH(Name)                                                      \
  WRAP(Name, (const void *Key, Dim3 Grid, Dim3 Block, void **Arguments,        \
              size_t Bytes, Handle Stream)) {                                  \
    Launch L = note(charge(Key, Grid, Block, Bytes));                          \
    return end(L, Name(Key, Grid, Block, Arguments, L.Given, Stream));         \
  }
WRAP_LAUNCH(cudaLaunchKernel)
WRAP_LAUNCH(cudaLaunchKernel_ptsz)
WRAP_LAUNCH(__cudaLaunchKernel)
WRAP_LAUNCH(__cudaLaunchKernel_ptsz)
WRAP_LAUNCH(cudaLaunchCooperativeKernel)
WRAP_LAUNCH(cudaLaunchCooperativeKernel_ptsz)

#define WRAP_LAUNCH_EX(Name)                                                   \
  WRAP(Name,                                                                   \
       (const LaunchConfig *Config, const void *Key, void **Arguments)) {      \
    if (!Config)                                                               \
      return Name(Config, Key, Arguments);                                     \
    LaunchConfig Ours = *Config;                                               \
    Launch L = note(charge(Key, Ours.Grid, Ours.Block, Ours.DynamicBytes));    \
    Ours.DynamicBytes = L.Given;                                               \
    return end(L, Name(&Ours, Key, Arguments));                                \
  }
WRAP_LAUNCH_EX(cudaLaunchKernelExC)
WRAP_LAUNCH_EX(cudaLaunchKernelExC_ptsz)

// Graphs.

/// \p Which holds the node's handle once \p Real has succeeded.
template <typename Call>
static Error withNode(const Handle *Which, const KernelNode *Node, Call Real) {
  if (!Node)
    return Real(Node);
  KernelNode Ours = *Node;
  Launch L = charge(Ours.Function, Ours.Grid, Ours.Block, Ours.DynamicBytes);
  Ours.DynamicBytes = L.Given;
  Error E = Real(&Ours);
  if (!E && (L.Node = *Which))
    note(L);
  return end(L, E);
}

template <typename Call>
static Error withNode(const Handle *Which, GraphNode *Node, Call Real) {
  if (!Node || Node->Type != KernelNodeType)
    return Real(Node);
  GraphNode Ours = *Node;
  return withNode(Which, &Node->Kernel, [&](const KernelNode *Charged) {
    Ours.Kernel = *Charged;
    return Real(&Ours);
  });
}

WRAP(cudaGraphAddKernelNode, (Handle * Added, Handle Graph, const Handle *After,
                              size_t Count, const KernelNode *Node)) {
  return withNode(Added, Node, [&](auto *Ours) {
    return cudaGraphAddKernelNode(Added, Graph, After, Count, Ours);
  });
}

#define WRAP_ADD_NODE(Name)                                                    \
  WRAP(Name, (Handle * Added, Handle Graph, const Handle *After,               \
              const void *Edges, size_t Count, GraphNode *Node)) {             \
    return withNode(Added, Node, [&](auto *Ours) {                             \
      return Name(Added, Graph, After, Edges, Count, Ours);                    \
    });                                                                        \
  }
WRAP_ADD_NODE(cudaGraphAddNode)
WRAP_ADD_NODE(cudaGraphAddNode_v2)

/// In CUDA 12 the call of that name takes no edges.
extern "C" Error __smemguard_cudaGraphAddNode_5(Handle *Added, Handle Graph,
                                                const Handle *After,
                                                size_t Count, GraphNode *Node) {
  using Call = Error(Handle *, Handle, const Handle *, size_t, GraphNode *);
  // Volatile, or the optimiser would take the call for a mistake.
  void *volatile Real = reinterpret_cast<void *>(cudaGraphAddNode);
  return withNode(Added, Node, [&](auto *Ours) {
    return reinterpret_cast<Call *>(Real)(Added, Graph, After, Count, Ours);
  });
}

#define WRAP_SET_NODE(InGraph, InExecutable, Type)                             \
  WRAP(InGraph, (Handle Which, Type * Node)) {                                 \
    return withNode(&Which, Node,                                              \
                    [&](auto *Ours) { return InGraph(Which, Ours); });         \
  }                                                                            \
  WRAP(InExecutable, (Handle Graph, Handle Which, Type * Node)) {              \
    return withNode(&Which, Node, [&](auto *Ours) {                            \
      return InExecutable(Graph, Which, Ours);                                 \
    });                                                                        \
  }
WRAP_SET_NODE(cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
              const KernelNode)
WRAP_SET_NODE(cudaGraphNodeSetParams, cudaGraphExecNodeSetParams, GraphNode)

/// Parameters that are read, changed and set again must not be charged twice.
static void refund(KernelNode &Node) {
  if (const Kernel *K = findKernel(Node.Function))
    Node.DynamicBytes = K->discount(Node.DynamicBytes);
}

WRAP(cudaGraphKernelNodeGetParams, (Handle Which, KernelNode *Node)) {
  Error E = cudaGraphKernelNodeGetParams(Which, Node);
  if (!E)
    refund(*Node);
  return E;
}

WRAP(cudaGraphNodeGetParams, (Handle Which, GraphNode *Node)) {
  Error E = cudaGraphNodeGetParams(Which, Node);
  if (!E && Node->Type == KernelNodeType)
    refund(Node->Kernel);
  return E;
}

// Occupancy.

/// What a launch that asks for \p Bytes would give CUDA.
static size_t asLaunched(const void *Key, size_t Bytes) {
  Kernel *K = findKernel(Key);
  return K ? K->provide(Bytes) : Bytes;
}

WRAP(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
     (int *Blocks, const void *Key, int Threads, size_t Bytes)) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(Blocks, Key, Threads,
                                                       asLaunched(Key, Bytes));
}

WRAP(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     (int *Blocks, const void *Key, int Threads, size_t Bytes,
      unsigned Flags)) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      Blocks, Key, Threads, asLaunched(Key, Bytes), Flags);
}

#define WRAP_CLUSTER_QUERY(Name)                                               \
  WRAP(Name, (int *Answer, const void *Key, const LaunchConfig *Config)) {     \
    if (!Config)                                                               \
      return Name(Answer, Key, Config);                                        \
    LaunchConfig Ours = *Config;                                               \
    Ours.DynamicBytes = asLaunched(Key, Ours.DynamicBytes);                    \
    return Name(Answer, Key, &Ours);                                           \
  }
WRAP_CLUSTER_QUERY(cudaOccupancyMaxActiveClusters)
WRAP_CLUSTER_QUERY(cudaOccupancyMaxPotentialClusterSize)

WRAP(cudaOccupancyAvailableDynamicSMemPerBlock,
     (size_t *Bytes, const void *Key, int Blocks, int Threads)) {
  asLaunched(Key, 0);
  Error E =
      cudaOccupancyAvailableDynamicSMemPerBlock(Bytes, Key, Blocks, Threads);
  if (const Kernel *K = E ? nullptr : findKernel(Key))
    *Bytes = K->discount(*Bytes);
  return E;
}

// Attributes. A program that gives its unsized extern the device's maximum less
// the kernel's static bytes must still fit.

WRAP(cudaFuncGetAttributes, (FunctionAttributes * Out, const void *Key)) {
  Error E = cudaFuncGetAttributes(Out, Key);
  if (const Kernel *K = E ? nullptr : findKernel(Key)) {
    Out->StaticBytes += K->Need.Bytes;
    Out->MaxDynamicBytes = K->discount(Out->MaxDynamicBytes);
  }
  return E;
}

WRAP(cudaFuncSetAttribute, (const void *Key, int Attribute, int Value)) {
  bool IsLimit = Attribute == MaxDynamicBytes && Value >= 0;
  Kernel *K = IsLimit ? findKernel(Key) : nullptr;
  int Ours = Value;
  if (K && size_t(Value) <= K->mostDynamicBytes()) {
    size_t Given = K->charge(Value), Most = K->mostDynamicBytes();
    Ours = Given < Most ? Given : Most;
  }
  Error E = cudaFuncSetAttribute(Key, Attribute, Ours);
  if (K && !E && noteOptIn)
    noteOptIn(*K, Value);
  return E;
}

WRAP(cudaDeviceSetLimit, (int Limit, size_t Value)) {
  if (Limit == PrintfBufferLimit && excuseBufferSize(Value))
    return 0;
  Error E = cudaDeviceSetLimit(Limit, Value);
  if (!E && Limit == StackLimit && noteStackLimit)
    noteStackLimit();
  return E;
}

// After these, a handle can come to mean another kernel.

#define WRAP_UNLOAD(Name)                                                      \
  WRAP(Name, (Handle Code)) {                                                  \
    forgetHandles();                                                           \
    return Name(Code);                                                         \
  }
WRAP_UNLOAD(cudaLibraryUnload)
WRAP_UNLOAD(cuLibraryUnload)
WRAP_UNLOAD(cuModuleUnload)
