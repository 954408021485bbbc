//===- Copies.cpp - Which copy of a kernel a launch runs ------------------===//

#include "Copies.h"
#include "Threads.h"
#include <stdlib.h>

namespace smemguard::rt {

static Atomic<bool> AnyRoomy;
static Mutex Mirroring;

void Copies::find(cuda::Handle Function) {
  const cuda::Driver &D = *cuda::driver();
  *this = {};
  Own = Function;
  cuda::Handle Module, Found;
  const char *Symbol;
  if (D.cuFuncGetModule(&Module, Own) || D.cuFuncGetName(&Symbol, Own))
    return;
  auto Has = [&](const char *Prefix) {
    return !D.cuModuleGetFunction(&Found, Module,
                                  cuda::Prefixed(Prefix, Symbol));
  };
  if (Has(SMEMGUARD_ROOMY_PREFIX))
    AnyRoomy = true;
  else if (Has(SMEMGUARD_SPARE_PREFIX))
    IsSpare = true;
  else
    return;
  Copy = Found;
  D.cuFuncGetAttribute(&RoomyThreads, cuda::MaxThreads, roomy());
  cuda::DevicePointer Record = cuda::findGlobal(
      Module, cuda::Prefixed(SMEMGUARD_COOPERATIVE_PREFIX, Symbol),
      sizeof Cooperation);
  if (int Device;
      Record &&
      (cuda::copy(cuda::Direction::ToHost, Record, &Cooperation,
                  sizeof Cooperation) ||
       D.cuCtxGetDevice(&Device) ||
       D.cuDeviceGetAttribute(&CooperatesOn, cuda::DeviceProcessors, Device)))
    Copy = nullptr;
}

const void *Copies::keyOfCopy(const void *InLibrary) const {
  // A graph's node takes a cudaKernel_t, but no cudaFunction_t.
  const cuda::Driver &D = *cuda::driver();
  cuda::Handle Library, Key;
  const char *Name;
  return !Copy || !InLibrary || D.cuFuncGetName(&Name, Copy) ||
                 D.cuKernelGetLibrary(&Library, InLibrary) ||
                 D.cuLibraryGetKernel(&Key, Library, Name)
             ? Copy
             : Key;
}

bool Copies::fitsRoomy(const Demand &Wanted) const {
  if (Wanted.Threads > size_t(RoomyThreads))
    return false;
  if (!CooperatesOn ||
      !(Wanted.IsCooperative || Cooperation & abi::InAnyLaunch))
    return true;
  auto AtOnce = [&](cuda::Handle Function) {
    int Each = 0;
    cuda::driver()->cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &Each, Function, Wanted.Threads, Wanted.Bytes);
    return size_t(Each) * CooperatesOn;
  };
  size_t OfRoomy = AtOnce(roomy()), OfTight = AtOnce(IsSpare ? Copy : Own);
  // A cluster needs its multiprocessors side by side, so some are left over.
  size_t Sure = Cooperation & abi::InClusters ? OfRoomy / 2 : OfRoomy;
  // A grid that is too large for either cannot have been meant to run at once.
  return Wanted.Blocks <= Sure ||
         (OfRoomy && (OfRoomy >= OfTight || Wanted.Blocks > OfTight));
}

bool Copies::choosesCopy(const Demand &Wanted) const {
  if (!Copy)
    return false;
  Locked Guard(Mirroring);
  const cuda::Driver &D = *cuda::driver();
  for (int Which = cuda::MaxDynamicBytes; Which <= cuda::ClusterScheduling;
       ++Which)
    if (int Theirs, Has; !D.cuFuncGetAttribute(&Theirs, Which, Own) &&
                         !D.cuFuncGetAttribute(&Has, Which, Copy) &&
                         Has != Theirs &&
                         D.cuFuncSetAttribute(Copy, Which, Theirs))
      return false;
  return fitsRoomy(Wanted) != IsSpare;
}

RoomyNodes::RoomyNodes(cuda::Handle Graph) {
  if (!AnyRoomy)
    return;
  cuda::OutsideCapture Relaxed;
  visitGraph(Graph);
}

void RoomyNodes::visitGraph(cuda::Handle Graph) {
  const cuda::Driver &D = *cuda::driver();
  size_t Count;
  if (D.cuGraphGetNodes(Graph, nullptr, &Count))
    return;
  auto *Nodes =
      static_cast<cuda::Handle *>(calloc(Count, sizeof(cuda::Handle)));
  if (Nodes && !D.cuGraphGetNodes(Graph, Nodes, &Count))
    for (size_t I = 0; I != Count; ++I)
      visitNode(Nodes[I]);
  free(Nodes);
}

void RoomyNodes::visitNode(cuda::Handle Node) {
  const cuda::Driver &D = *cuda::driver();
  if (cuda::Handle Child; !D.cuGraphChildGraphNodeGetGraph(Node, &Child))
    return visitGraph(Child);
  cuda::DriverNode Has{};
  if (D.cuGraphKernelNodeGetParams(Node, &Has))
    return;
  auto *Own = const_cast<void *>(Has.Function);
  Copies Both;
  Both.find(Own);
  cuda::LaunchAttribute::Value Cooperative{};
  D.cuGraphKernelNodeGetAttribute(Node, cuda::CooperativeAttribute,
                                  &Cooperative);
  if (Both.isSpare() ||
      !Both.choosesCopy({cuda::volume(Has.Grid), cuda::volume(Has.Block),
                         Has.DynamicBytes, Cooperative.Number != 0}))
    return;
  auto *Made = static_cast<Change *>(malloc(sizeof(Change)));
  if (!Made)
    return;
  *Made = {Changes, Node, Own};
  Changes = Made;
  Has.Function = Both.copy();
  D.cuGraphKernelNodeSetParams(Node, &Has);
}

RoomyNodes::~RoomyNodes() {
  while (Change *Made = Changes) {
    const cuda::Driver &D = *cuda::driver();
    if (cuda::DriverNode Has{};
        !D.cuGraphKernelNodeGetParams(Made->Node, &Has)) {
      Has.Function = Made->Function;
      D.cuGraphKernelNodeSetParams(Made->Node, &Has);
    }
    Changes = Made->Next;
    free(Made);
  }
}

} // namespace smemguard::rt
