//===- Slicer.h - Traces values back to a kernel's inputs -------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_SLICER_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_SLICER_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueHandle.h"

namespace smemguard {

/// What tells blocks apart, as values that can be worked out at the entry.
/// The handles follow a parameter of the scratch function into the kernel.
struct BlockInputs {
  /// The parameters that matter, and the launch's registers.
  llvm::SmallVector<llvm::WeakTrackingVH> Values;
  /// The conditions that depend on blockIdx.
  llvm::SmallVector<llvm::Value *> Conditions;
  /// Pointers to data which would matter. Blocks repeat only where these are
  /// all null.
  llvm::SmallVector<llvm::WeakTrackingVH, 2> Optional;
};

/// Goes back from values, through their operands, and from basic blocks,
/// through the branches that lead to them.
class Slicer {
public:
  /// The code for the inputs goes into \p Scratch, an empty block of a function
  /// with the parameters of \p Kernel.
  Slicer(llvm::Function &Kernel, llvm::BasicBlock &Scratch);
  /// Leaves out those that are null.
  void add(llvm::ArrayRef<llvm::Value *> Values);
  /// Returns whether nothing is loose.
  bool run();
  /// Whether more than the inputs decides \p V or, for a block, that it runs.
  bool isLoose(llvm::Value *V) const { return Loose.contains(V); }
  /// Whether \p V has been traced, and is not loose.
  bool isFixed(llvm::Value *V) const {
    return Reached.contains(V) && !isLoose(V);
  }

  BlockInputs Inputs;

private:
  enum Source { Unknown = 1, BlockIndex = 2 };
  /// The Sources of \p V, if it were computed at the entry.
  unsigned sourcesOf(llvm::Value *V, unsigned Depth = 0);
  llvm::Value *copy(llvm::Value *V);
  void addChoice(llvm::BasicBlock *From) { add({From, From->getTerminator()}); }
  /// Whether \p Load, if it is from \p Address, reads a parameter or else goes
  /// through an optional pointer, as in `scale ? *scale : params.scale`.
  bool avoidsData(llvm::LoadInst &Load, llvm::Value *Address,
                  unsigned Depth = 0);
  /// Adds what \p V depends on. Returns false if there is more than that.
  bool visit(llvm::Value &V);

  llvm::BasicBlock &Scratch;
  /// For each block, those whose branches decide whether it runs.
  llvm::DenseMap<llvm::Value *, llvm::SmallVector<llvm::BasicBlock *, 1>>
      Deciders;
  llvm::SetVector<llvm::Value *> Reached, Loose;
  llvm::Value *Visiting = nullptr;
  llvm::DenseMap<llvm::Value *, llvm::SmallVector<llvm::Value *, 2>> Dependents;
  llvm::DenseMap<llvm::Value *, unsigned> Sources;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Copies;
};

} // namespace smemguard

#endif
