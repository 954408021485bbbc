//===- Need.h - The dynamic memory that a kernel needs ----------*- C++ -*-===//

#ifndef SMEMGUARD_CHECKERS_NEED_H
#define SMEMGUARD_CHECKERS_NEED_H

#include "smemguard/IR/SourceFacts.h"
#include "llvm/ADT/DenseMap.h"
#include <memory>

namespace llvm {
class Function;
} // namespace llvm

namespace smemguard {

/// The bytes that keep a kernel's unsized externs in bounds, in terms of its
/// block, its grid and its arguments.
struct DynamicNeed {
  struct Input {
    enum Kind { Block, Grid, Argument } K;
    /// The axis, or the argument's number.
    unsigned Number;
    /// Of a member, in an argument that is a struct.
    uint64_t Offset = 0;
  };
  Formulas Terms;
  /// 0 if no access has a bound.
  TermId Bytes = 0;
  /// What each variable stands for.
  llvm::DenseMap<TermId, Input> Inputs;
  /// False if some access has no bound, as when data choose its index.
  bool Complete = true;
};

/// Works on a copy of the module, which it makes when it is first asked.
class NeedFinder {
public:
  explicit NeedFinder(const llvm::Module &M);
  ~NeedFinder();

  /// Takes as long as optimising the kernel would.
  const DynamicNeed &of(const llvm::Function &Kernel);

private:
  struct Workshop;
  const llvm::Module &M;
  std::unique_ptr<Workshop> Copy;
};

/// "4 * cols + 8", multiplied out as the remarks on entry tests are.
std::string describe(const Formulas &Terms, TermId Id);

} // namespace smemguard

#endif
