//===- Origins.h - Which variable an address came from ----------*- C++ -*-===//
//
// A whole-module, flow-insensitive fixpoint over pointers and integers. It
// follows arithmetic, phis, selects, stack slots, arguments and results.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_ORIGINS_H
#define SMEMGUARD_ANALYSIS_ORIGINS_H

#include "smemguard/Analysis/Accesses.h"
#include "smemguard/Analysis/SharedVariables.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace llvm {
class AllocaInst;
class CallBase;
class User;
} // namespace llvm

namespace smemguard {

/// Everything that a value may be.
struct Origin {
  enum Flag : unsigned {
    /// Not a shared address.
    Other = 1,
    /// Read from memory or made of an integer: shared only if a shared address
    /// has escaped.
    Hidden = 2,
    /// A shared address, of no known variable.
    Lost = 4,
    /// An integer that mixes addresses, such as the distance between two
    /// variables. Adding it to an address may change the variable.
    Mixed = 8,
  };
  llvm::SmallVector<unsigned, 2> Variables; ///< Sorted Ids.
  unsigned Flags = 0;

  bool empty() const { return Variables.empty() && !Flags; }
  bool isOneVariable() const { return Variables.size() == 1 && !Flags; }
  /// Returns whether anything was added.
  bool add(const Origin &O);
};

class Origins {
public:
  Origins(llvm::Module &M, const SharedVariables &Vars);

  Origin of(const llvm::Value *V) const;
  /// The origin of an address that \p At uses, with no flags but Other and
  /// Lost.
  Origin ofAddress(const llvm::Value *V, AddressForm Form,
                   const llvm::Instruction &At) const;
  bool namesVariable(const llvm::Value *V) const {
    return !of(V).Variables.empty();
  }

  /// The one operand whose variable \p U, an instruction or a constant
  /// expression, keeps. Null for phis, selects, loads and calls of functions.
  llvm::Value *carrier(llvm::User &U) const;

  /// The stack slot that \p Pointer points into, if all its uses are in sight.
  llvm::AllocaInst *slotOf(const llvm::Value *Pointer) const {
    return Slots.lookup(Pointer);
  }

  /// The function that \p Call is sure to run, if addresses can be followed in.
  static llvm::Function *followedCallee(const llvm::CallBase &Call);
  /// Whether \p F may have callers other than its direct calls in this module.
  static bool hasUnseenCallers(const llvm::Function &F);

private:
  void findSlot(llvm::AllocaInst &Slot);
  Origin transfer(llvm::User &U) const;
  Origin transferArithmetic(llvm::User &U) const;
  void visit(llvm::Instruction &I);
  void widen(llvm::Value &V, Origin O);
  bool letsAddressEscape(llvm::Instruction &I) const;
  void findOpenFunctions(llvm::Module &M);

  const SharedVariables &Vars;
  llvm::DenseMap<const llvm::Value *, Origin> Known, Results;
  llvm::DenseMap<const llvm::Value *, llvm::AllocaInst *> Slots;
  struct Contents {
    Origin Pointers, Integers;
    llvm::SmallVector<llvm::Instruction *, 2> Loads;
  };
  llvm::DenseMap<const llvm::AllocaInst *, Contents> SlotContents;
  llvm::SetVector<llvm::Instruction *> Work;
  /// Functions that may run after a shared address has escaped.
  llvm::DenseSet<const llvm::Function *> Open;
};

} // namespace smemguard

#endif
