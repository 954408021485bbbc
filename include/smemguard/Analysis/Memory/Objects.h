//===- Objects.h - What stack objects and aggregates hold -------*- C++ -*-===//
//
// The memory side of Origins.h. Objects that one value may point into are
// merged into a class, as in Steensgaard's analysis, so a helper with a
// thousand callers costs no more than a thousand steps. Members are told apart
// by their offsets.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_MEMORY_OBJECTS_H
#define SMEMGUARD_ANALYSIS_MEMORY_OBJECTS_H

#include "smemguard/Analysis/Memory/Origin.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/ValueHandle.h"

namespace smemguard {

/// Whether a value of type \p Ty is wide enough to be an address.
bool canHoldAddress(const llvm::Type *Ty);

class Objects {
public:
  /// A number of bytes, unless it is known only at run time.
  using Length = std::optional<uint64_t>;

  /// Instructions whose answer may have changed are added to \p Work.
  explicit Objects(llvm::SetVector<llvm::Instruction *> &Work) : Work(Work) {}

  /// The start of the object of \p Owner: an alloca, a byval argument or an
  /// aggregate value.
  Origin startOf(llvm::Value &Owner);
  /// Adds \p From to \p Into, and returns whether that changed.
  bool join(Origin &Into, const Origin &From);
  Origin read(const Origin &Place, llvm::Instruction &Reader);
  void write(const Origin &Place, const llvm::Value &Stored, const Origin &Of,
             const llvm::DataLayout &DL);
  void copy(const Origin &To, const Origin &From, Length Bytes,
            llvm::Instruction &Reader);
  /// Notes that unseen code may read and write the object of \p Place.
  void escape(const Origin &Place);
  /// Carries out the merges and escapes that the calls above have asked for.
  void settle();

  /// Whether \p Place is always in an object that has not escaped.
  bool isPrivate(const Origin &Place) const;
  /// Whether the object of \p Place may hold a shared address.
  bool holdsShared(const Origin &Place) const;
  /// Whether it holds addresses of known variables and has not escaped.
  bool holdsVariable(const Origin &Place) const;
  /// Whether \p Reader takes the bits of a shared address for something else.
  bool reinterprets(const llvm::Instruction &Reader) const {
    return Reinterpreting.contains(&Reader);
  }
  /// The same number for all places whose objects have been merged.
  unsigned classOf(const Origin &Place) const { return find(Place.Object); }
  /// The owners of those objects.
  llvm::ArrayRef<llvm::WeakTrackingVH> ownersOf(const Origin &Place) const {
    return Classes[classOf(Place)].Owners;
  }

private:
  /// Bytes of an object that may hold values of one kind.
  struct Cell {
    int64_t Begin, End;
    /// Of each value; 0 if they are too narrow or wide to be addresses.
    unsigned Width;
    bool IsPointer;
    Origin Held;
  };
  struct Class {
    unsigned Parent;
    bool IsAggregateValue = false, Escaped = false;
    llvm::SmallVector<llvm::WeakTrackingVH, 1> Owners;
    llvm::SmallVector<Cell, 0> Cells;
    llvm::SmallSetVector<llvm::Instruction *, 2> Readers;
  };

  static Cell cellAt(const Origin &Place, Length Bytes);
  unsigned find(unsigned Object) const;
  Class *enter(const Origin &Place);
  void store(const Origin &Place, Cell New);
  void add(Class &To, Cell New);
  void merge(unsigned A, unsigned B);

  llvm::SetVector<llvm::Instruction *> &Work;
  /// The first stands for no object.
  std::vector<Class> Classes{1};
  llvm::DenseMap<const llvm::Value *, unsigned> Numbers;
  llvm::SmallVector<std::pair<unsigned, unsigned>> ToMerge;
  llvm::SmallVector<unsigned> ToEscape;
  llvm::DenseSet<const llvm::Instruction *> Reinterpreting;
};

} // namespace smemguard

#endif
