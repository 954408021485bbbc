//===- Wrappers.cpp - Stand-ins for the CUDA calls that take a kernel -----===//
//
// The pass replaces a call of NAME by one of __smemguard_NAME wherever this
// file defines that. The program goes on counting bytes as it would if sized
// externs were static; the wrappers convert to and from what CUDA must see.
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

static bool isCapturing(Handle Stream) {
  int Status;
  return driver()->cuStreamIsCapturing(Stream, &Status) || Status;
}

static bool isCooperative(const LaunchConfig &Config) {
  for (unsigned I = 0; Config.Attributes && I != Config.AttributeCount; ++I)
    if (Config.Attributes[I].Id == CooperativeAttribute &&
        Config.Attributes[I].Is.Number)
      return true;
  return false;
}

/// What a launch is for: a stream, a graph's node, or an executable graph.
struct Destination {
  Handle Stream;
  bool IsNode, MayCooperate;

  bool becomesNode() const { return IsNode || (Stream && isCapturing(Stream)); }
};

static Destination onStream(Handle Stream, uintptr_t Default,
                            bool IsCooperative) {
  return {Stream ? Stream : reinterpret_cast<Handle>(Default), false,
          IsCooperative};
}

[[gnu::noinline]] static Launch begin(const void *Key, Dim3 Grid, Dim3 Block,
                                      size_t Asked, Destination To) {
  Kernel *K = findKernel(Key);
  if (!K)
    return {K, Grid, Block, Asked, Asked, Key};
  preparePrinting(*K);
  Launch L{K, Grid, Block, Asked, K->provide(Asked), Key};
  // A node gets its roomy copy later, from RoomyNodes.
  if (K->Both.copy() && (K->Both.isSpare() || !To.becomesNode()))
    L.Key = K->keyFor({volume(Grid), volume(Block), L.Given, To.MayCooperate});
  if (noteLaunch)
    noteLaunch(L);
  return L;
}

[[gnu::noinline]] static Error end(const Launch &L, Error E) {
  if ((E == InvalidValue || E == InvalidConfiguration || E == OutOfResources) &&
      L.K && L.Given > L.K->allowedDynamicBytes())
    (explainRefusal ? explainRefusal : sayTooLarge)(L);
  return E;
}

#define WRAP_LAUNCH(Name, Default, IsCooperative)                              \
  WRAP(Name, (const void *Key, Dim3 Grid, Dim3 Block, void **Arguments,        \
              size_t Bytes, Handle Stream)) {                                  \
    Launch L = begin(Key, Grid, Block, Bytes,                                  \
                     onStream(Stream, Default, IsCooperative));                \
    return end(L, Name(L.Key, Grid, Block, Arguments, L.Given, Stream));       \
  }
WRAP_LAUNCH(cudaLaunchKernel, LegacyStream, false)
WRAP_LAUNCH(cudaLaunchKernel_ptsz, PerThreadStream, false)
WRAP_LAUNCH(cudaLaunchCooperativeKernel, LegacyStream, true)
WRAP_LAUNCH(cudaLaunchCooperativeKernel_ptsz, PerThreadStream, true)

#define WRAP_LAUNCH_EX(Name, Default)                                          \
  WRAP(Name,                                                                   \
       (const LaunchConfig *Config, const void *Key, void **Arguments)) {      \
    if (!Config)                                                               \
      return Name(Config, Key, Arguments);                                     \
    LaunchConfig Ours = *Config;                                               \
    Launch L = begin(Key, Ours.Grid, Ours.Block, Ours.DynamicBytes,            \
                     onStream(Ours.Stream, Default, isCooperative(Ours)));     \
    Ours.DynamicBytes = L.Given;                                               \
    return end(L, Name(&Ours, L.Key, Arguments));                              \
  }
WRAP_LAUNCH_EX(cudaLaunchKernelExC, LegacyStream)
WRAP_LAUNCH_EX(cudaLaunchKernelExC_ptsz, PerThreadStream)

// Graphs.

constexpr Destination ToNode{nullptr, true, true},
    ToExecutable{nullptr, false, true};

template <typename Call>
static Error withNode(const KernelNode *Node, Destination To, Call Real) {
  if (!Node)
    return Real(Node);
  KernelNode Ours = *Node;
  Launch L = begin(Ours.Function, Ours.Grid, Ours.Block, Ours.DynamicBytes, To);
  Ours.Function = L.Key;
  Ours.DynamicBytes = L.Given;
  return end(L, Real(&Ours));
}

template <typename Call>
static Error withNode(GraphNode *Node, Destination To, Call Real) {
  if (!Node || Node->Type != KernelNodeType)
    return Real(Node);
  GraphNode Ours = *Node;
  return withNode(&Node->Kernel, To, [&](const KernelNode *Charged) {
    Ours.Kernel = *Charged;
    return Real(&Ours);
  });
}

WRAP(cudaGraphAddKernelNode, (Handle * Added, Handle Graph, const Handle *After,
                              size_t Count, const KernelNode *Node)) {
  return withNode(Node, ToNode, [&](auto *Ours) {
    return cudaGraphAddKernelNode(Added, Graph, After, Count, Ours);
  });
}

#define WRAP_ADD_NODE(Name)                                                    \
  WRAP(Name, (Handle * Added, Handle Graph, const Handle *After,               \
              const void *Edges, size_t Count, GraphNode *Node)) {             \
    return withNode(Node, ToNode, [&](auto *Ours) {                            \
      return Name(Added, Graph, After, Edges, Count, Ours);                    \
    });                                                                        \
  }
WRAP_ADD_NODE(cudaGraphAddNode)
WRAP_ADD_NODE(cudaGraphAddNode_v2)

#define WRAP_SET_NODE(InGraph, InExecutable, Type)                             \
  WRAP(InGraph, (Handle Which, Type * Node)) {                                 \
    return withNode(Node, ToNode,                                              \
                    [&](auto *Ours) { return InGraph(Which, Ours); });         \
  }                                                                            \
  WRAP(InExecutable, (Handle Graph, Handle Which, Type * Node)) {              \
    return withNode(Node, ToExecutable, [&](auto *Ours) {                      \
      return InExecutable(Graph, Which, Ours);                                 \
    });                                                                        \
  }
WRAP_SET_NODE(cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
              const KernelNode)
WRAP_SET_NODE(cudaGraphNodeSetParams, cudaGraphExecNodeSetParams, GraphNode)

// Parameters that are read, changed and set again must not be charged twice.
WRAP(cudaGraphKernelNodeGetParams, (Handle Which, KernelNode *Node)) {
  // The CUDA runtime knows of no stub for a spare, and would fail.
  const Kernel *K = Node ? findSpared(Which, *Node) : nullptr;
  if (K)
    Node->Function = K->Key;
  else if (Error E = cudaGraphKernelNodeGetParams(Which, Node))
    return E;
  if (K || (K = findKernel(Node->Function)))
    Node->DynamicBytes = K->discount(Node->DynamicBytes);
  return 0;
}

#define WRAP_INSTANTIATE(Name, Executable, Last)                               \
  WRAP(Name, (Executable Made, Handle Graph, Last Options)) {                  \
    RoomyNodes Roomy(Graph);                                                   \
    return Name(Made, Graph, Options);                                         \
  }
WRAP_INSTANTIATE(cudaGraphInstantiate, Handle *, uint64_t)
WRAP_INSTANTIATE(cudaGraphInstantiateWithFlags, Handle *, uint64_t)
WRAP_INSTANTIATE(cudaGraphInstantiateWithParams, Handle *, void *)
WRAP_INSTANTIATE(cudaGraphInstantiateWithParams_ptsz, Handle *, void *)
WRAP_INSTANTIATE(cudaGraphExecUpdate, Handle, void *)

// Occupancy.

/// Turns \p Key and \p Bytes into what a launch would give CUDA.
static void asLaunched(const void *&Key, size_t Threads, size_t &Bytes) {
  if (Kernel *K = findKernel(Key)) {
    Bytes = K->provide(Bytes);
    Key = K->keyFor({/*Blocks=*/1, Threads, Bytes});
  }
}

WRAP(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
     (int *Blocks, const void *Key, int Threads, size_t Bytes)) {
  asLaunched(Key, Threads, Bytes);
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(Blocks, Key, Threads,
                                                       Bytes);
}

WRAP(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     (int *Blocks, const void *Key, int Threads, size_t Bytes,
      unsigned Flags)) {
  asLaunched(Key, Threads, Bytes);
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      Blocks, Key, Threads, Bytes, Flags);
}

#define WRAP_CLUSTER_QUERY(Name)                                               \
  WRAP(Name, (int *Answer, const void *Key, const LaunchConfig *Config)) {     \
    if (!Config)                                                               \
      return Name(Answer, Key, Config);                                        \
    LaunchConfig Ours = *Config;                                               \
    asLaunched(Key, volume(Ours.Block), Ours.DynamicBytes);                    \
    return Name(Answer, Key, &Ours);                                           \
  }
WRAP_CLUSTER_QUERY(cudaOccupancyMaxActiveClusters)
WRAP_CLUSTER_QUERY(cudaOccupancyMaxPotentialClusterSize)

WRAP(cudaOccupancyAvailableDynamicSMemPerBlock,
     (size_t *Bytes, const void *Key, int Blocks, int Threads)) {
  const void *Ours = Key;
  size_t None = 0;
  asLaunched(Ours, Threads, None);
  Error E =
      cudaOccupancyAvailableDynamicSMemPerBlock(Bytes, Ours, Blocks, Threads);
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
    // So that a program that fits its block to the kernel gets the faster copy.
    if (Handle Roomy = K->Both.roomy()) {
      driver()->cuFuncGetAttribute(&Out->MaxThreads, MaxThreads, Roomy);
      driver()->cuFuncGetAttribute(&Out->Registers, Registers, Roomy);
    }
  }
  return E;
}

WRAP(cudaFuncSetAttribute, (const void *Key, int Attribute, int Value)) {
  bool IsLimit = Attribute == MaxDynamicBytes && Value >= 0;
  const Kernel *K = IsLimit ? findKernel(Key) : nullptr;
  if (K && size_t(Value) <= K->mostDynamicBytes()) {
    size_t Given = K->charge(Value), Most = K->mostDynamicBytes();
    Value = Given < Most ? Given : Most;
  }
  return cudaFuncSetAttribute(Key, Attribute, Value);
}

WRAP(cudaFuncSetCacheConfig, (const void *Key, int Preference)) {
  Error E = cudaFuncSetCacheConfig(Key, Preference);
  if (const Kernel *K = E ? nullptr : findKernel(Key); K && K->Both.copy())
    driver()->cuFuncSetCacheConfig(K->Both.copy(), Preference);
  return E;
}

WRAP(cudaDeviceSetLimit, (int Limit, size_t Value)) {
  return Limit == PrintfBufferLimit && excuseBufferSize(Value)
             ? 0
             : cudaDeviceSetLimit(Limit, Value);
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
