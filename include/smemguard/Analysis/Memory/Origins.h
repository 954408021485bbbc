//===- Origins.h - Which variable an address came from ----------*- C++ -*-===//
//
// A whole-module, flow-insensitive fixpoint over pointers and integers. It
// follows arithmetic, phis, selects, arguments and results, and the members of
// aggregates and stack objects.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_MEMORY_ORIGINS_H
#define SMEMGUARD_ANALYSIS_MEMORY_ORIGINS_H

#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/Analysis/Memory/Objects.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace llvm {
class CallBase;
class User;
} // namespace llvm

namespace smemguard {

class Origins {
public:
  /// Which stack objects and aggregates are looked into.
  enum class Depth {
    /// Those that only their own function's loads and stores touch.
    LocalSlots,
    AllObjects,
  };
  Origins(llvm::Module &M, const SharedVariables &Vars,
          const Reachability &Graph, Depth Into);
  Origins(const Origins &) = delete;

  Origin of(const llvm::Value *V) const;
  /// The origin of an address that \p At uses, with no flags but Other and
  /// Unknown.
  Origin ofAddress(const llvm::Value *V, AddressForm Form,
                   const llvm::Instruction &At) const;
  /// Whether \p V, or a member of it, may be an address in a known variable.
  bool namesVariable(const llvm::Value *V) const;

  /// The one operand whose variable \p U, an instruction or a constant
  /// expression, keeps. Null for phis, selects, loads and calls of functions.
  llvm::Value *carrier(llvm::User &U) const;

  const Objects &objects() const { return Memory; }
  bool isRecursive(const llvm::Function &F) const {
    return Recursive.contains(&F);
  }
  /// Notes that \p New has taken the place of \p Old, a value or a function.
  void replace(const llvm::Value &Old, const llvm::Value &New);

  /// The function that \p Call is sure to run, if addresses can be followed in.
  static llvm::Function *followedCallee(const llvm::CallBase &Call);
  /// Whether \p F may have callers other than its direct calls in this module.
  static bool hasUnseenCallers(const llvm::Function &F);

private:
  void seedArguments(llvm::Function &F);
  Origin convert(llvm::User &U) const;
  Origin transferArithmetic(llvm::User &U) const;
  Origin transfer(llvm::Instruction &I);
  Origin readAt(const Origin &Place, llvm::Instruction &Reader);
  void writeAt(const Origin &Place, llvm::Value &Stored,
               llvm::Instruction &Writer);
  void visitCall(llvm::CallBase &Call);
  void visit(llvm::Instruction &I);
  void widen(llvm::Value &V, Origin O);
  bool isTracked(const llvm::Type *Ty) const;
  bool letsAddressEscape(llvm::Instruction &I) const;
  void findOpenFunctions(llvm::Module &M, const Reachability &Graph);

  const SharedVariables &Vars;
  Depth Into;
  llvm::DenseMap<const llvm::Value *, Origin> Known, Results;
  llvm::SetVector<llvm::Instruction *> Work;
  Objects Memory{Work};
  llvm::DenseSet<const llvm::Function *> Recursive;
  /// Functions that may run after a shared address has escaped.
  llvm::DenseSet<const llvm::Function *> Open;
};

} // namespace smemguard

#endif
