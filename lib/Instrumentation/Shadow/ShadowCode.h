//===- ShadowCode.h - Emits calls of the shadow runtime ---------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_SHADOWCODE_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_SHADOWCODE_H

#include "Events.h"
#include "Instrumentation/Common/FaultReporter.h"
#include "llvm/ADT/StringMap.h"

namespace smemguard {

/// What holds for one kernel and all that it calls.
struct KernelShadow {
  KernelShadow(llvm::Function &Kernel, FaultReporter &Reporter)
      : Kernel(Kernel), Reporter(Reporter) {}

  uint32_t site(const SourceChain &Where, llvm::StringRef Name,
                AccessKind Kind = AccessKind::Read, uint64_t Bytes = 0);
  uint32_t site(const DataAccess &A) {
    return site(A.Note->Where, A.Name, A.Kind, A.Bytes);
  }
  uint32_t site(const llvm::Instruction &I, llvm::StringRef Name) {
    return site(inliningChain(I), Name);
  }
  /// The shadow::Unit with all the sites so far.
  llvm::Constant *unit();

  unsigned shift() const { return Plan & shadow::ShiftMask; }
  bool keeps(shadow::Plan Part) const { return Plan & Part; }

  llvm::Function &Kernel;
  /// The second is for blocks whose pattern has been checked, if they need one.
  uint32_t Plan = 0, KnownPlan = 0;
  bool InCluster = false, HasFence = false, CallsUnknown = false;
  /// Whether a bad access may run, or be skipped.
  bool Recovers = false;

private:
  FaultReporter &Reporter;
  llvm::StringMap<uint32_t> Numbers;
  std::vector<uint32_t> Groups;
};

/// Builds in one function, which has the block's shadow at hand.
class ShadowCode : public llvm::IRBuilder<> {
public:
  struct State {
    llvm::Value *Block;
    /// Points to the thread's shadow::Clock, and one more word.
    llvm::Value *Clock;
    /// The block's variables lie between these shared addresses.
    llvm::Value *Low, *High;
  };
  ShadowCode(KernelShadow &K, const State &S)
      : IRBuilder(K.Kernel.getContext()), K(K), S(S) {}

  /// \p Name is an entry of the runtime, or `inline_` and the name of one.
  llvm::CallInst *call(llvm::StringRef Name, llvm::Type *Result,
                       llvm::ArrayRef<llvm::Value *> Arguments);
  void call(llvm::StringRef Name, llvm::ArrayRef<llvm::Value *> Arguments) {
    call(Name, getVoidTy(), Arguments);
  }
  /// Calls an entry that takes the block and the clock, and returns the clock.
  void advance(llvm::StringRef Name, llvm::ArrayRef<llvm::Value *> Arguments);
  llvm::Type *clockType() {
    return llvm::FixedVectorType::get(getInt32Ty(), 4);
  }
  llvm::Value *clock();
  void setClock(llvm::Value *Clock);
  /// Where a function leaves the taint of its result, if there is one.
  llvm::Value *returnedTaint() {
    return CreateConstGEP1_32(getInt32Ty(), S.Clock, 4);
  }
  llvm::Value *plan() { return getInt32(K.Plan); }
  llvm::Value *low() { return CreateAnd(S.Low, abi::WindowMask); }
  llvm::Value *high() { return CreateAnd(S.High, abi::WindowMask); }

  /// Whether \p A may be checked by code in line.
  bool isFast(const DataAccess &A) const {
    return A.isSimple() && !K.InCluster && !K.Recovers;
  }
  /// i32: \p A as the runtime takes it.
  llvm::Value *describe(const DataAccess &A, bool HasValue);
  /// What a plain store writes, as an integer.
  llvm::Value *stored(const DataAccess &A);
  /// Some \p Bits of \p Integer, from \p First on. Zero if it is null.
  llvm::Value *bitsOf(llvm::Value *Integer, unsigned First, unsigned Bits);
  llvm::Value *flag(shadow::ClockFlag Which) {
    return CreateAnd(CreateExtractElement(clock(), shadow::Flags), Which);
  }
  llvm::Value *integer(const SyncOperand &Operand);
  /// i32: an address in the cluster's window.
  llvm::Value *address(const SyncOperand &Address);
  llvm::Value *address(const DataAccess &A) {
    return address({A.Address, A.Displacement, A.Form, A.Rank});
  }
  /// i64: the first granule of a fast access, as a sum with a constant.
  llvm::Value *granule(const DataAccess &A);
  /// How many granules a fast access touches for sure.
  unsigned granules(const DataAccess &A) const {
    return llvm::divideCeil(A.Bytes, 1u << K.shift());
  }
  /// i32: 0 if this thread does not make the access, or not in shared memory.
  /// For one in pieces, the bytes of each.
  llvm::Value *bytes(const DataAccess &A);
  /// Whether some bytes of \p A are not known.
  llvm::Value *isUnknown(const DataAccess &A);
  /// i32: from the start of one piece to the next.
  llvm::Value *stride(const DataAccess &A);
  llvm::Value *allOf(llvm::ArrayRef<Guard> Guards);

  /// Goes on in a new block that runs if \p Condition holds. Returns the
  /// instruction after it.
  llvm::Instruction *enterIf(llvm::Value *Condition, bool IsRare = false);

  KernelShadow &K;
  const State S;
};

bool hasTaintUses(Body &B, const Notes &Users);
/// These run in this order, with checkPossible after checkRaces.
void checkTaints(Body &B, const Notes &Users, ShadowCode &Code);
void checkRaces(Body &B, ShadowCode &Code);
/// Follows synchronisation if \p Races is set, and exits in any case.
void followOrder(Body &B, ShadowCode &Code, bool Races);

} // namespace smemguard

#endif
