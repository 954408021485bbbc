//===- Copies.h - Which copy of a kernel a launch runs ----------*- C++ -*-===//
//
// A checked kernel is held to so few registers that any launch fits. If that
// may make it spill, it has a roomy copy, which is the faster where it fits.
// An object may also hold the two the other way round, with a spare.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_RUNTIME_HOST_COPIES_H
#define SMEMGUARD_RUNTIME_HOST_COPIES_H

#include "Cuda.h"

namespace smemguard::rt {

/// What of a launch bears on the choice.
struct Demand {
  size_t Blocks, Threads, Bytes;
  bool IsCooperative;
};

class Copies {
public:
  /// Finds the copy of \p Function, if it has one.
  void find(cuda::Handle Function);

  /// Null if there is none.
  cuda::Handle copy() const { return Copy; }
  cuda::Handle roomy() const { return IsSpare ? Own : Copy; }
  bool isSpare() const { return IsSpare; }
  /// What the CUDA runtime takes for the copy of the kernel \p InLibrary.
  const void *keyOfCopy(const void *InLibrary) const;

  /// Whether a launch is to run the copy. Gives that the kernel's attributes.
  bool choosesCopy(const Demand &Wanted) const;

private:
  bool fitsRoomy(const Demand &Wanted) const;

  cuda::Handle Own, Copy;
  bool IsSpare;
  int RoomyThreads;
  /// If its blocks may have to run at once, the multiprocessors; otherwise 0.
  int CooperatesOn;
  uint32_t Cooperation;
};

/// While it lives, the nodes of a graph run roomy copies. At other times they
/// must name the program's own kernels, since any code may read them.
class RoomyNodes {
public:
  explicit RoomyNodes(cuda::Handle Graph);
  ~RoomyNodes();

private:
  void visitGraph(cuda::Handle Graph);
  void visitNode(cuda::Handle Node);

  struct Change {
    Change *Next;
    cuda::Handle Node, Function;
  } *Changes = nullptr;
};

} // namespace smemguard::rt

#endif
