//===- Races.cpp - Stamps each access, and looks for races ----------------===//
//
// A run of accesses shares one branch to the runtime:
//
//   doubt = a last writer is recent            ; before it is replaced
//   if (!doubt) {
//     store each stamp
//     doubt = a writer is recent, or a reader of what is written
//   }
//   if (doubt || the block has seen rivals)
//     __smemguard_shadow_access(...) for each access, in order
//
//===----------------------------------------------------------------------===//

#include "ShadowCode.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::shadow;

namespace {
/// Accesses with no synchronisation between them.
struct Run {
  SmallVector<const DataAccess *> Stamped, Quiet;
  unsigned Granules = 0;
  Instruction *Before = nullptr;
};

class RaceChecker {
public:
  explicit RaceChecker(ShadowCode &B) : B(B) {}
  void check(Body &Of);

private:
  /// More would keep too many addresses and values alive.
  static constexpr unsigned MaxGranules = 8;

  Value *describe(const DataAccess &A);
  Value *written(const DataAccess &A, unsigned Bit, unsigned Bits);
  void keepValue(const DataAccess &A);
  void callRuntime(const DataAccess &A);
  void checkAlone(const DataAccess &A);
  Value *stampInLine(ArrayRef<const DataAccess *> Accesses);
  void emit(const Run &R);

  ShadowCode &B;
  /// What each write stores, as an integer.
  DenseMap<const DataAccess *, Value *> Values;
};
} // namespace

Value *RaceChecker::describe(const DataAccess &A) {
  return B.getInt32(
      B.K.site(A) | (A.writes() ? Writes : 0) | (A.Atomic ? IsAtomic : 0) |
      (A.Collective ? IsCollective : 0) | (Values.contains(&A) ? HasValue : 0) |
      uint32_t(A.By) << AgentShift);
}

void RaceChecker::keepValue(const DataAccess &A) {
  if (A.Kind != AccessKind::Write || A.Atomic || !A.Bytes || A.Bytes > 16)
    return;
  Type *Bits = B.getIntNTy(8 * A.Bytes);
  if (auto *Store = dyn_cast<StoreInst>(A.I)) {
    Value *V = Store->getValueOperand();
    B.SetInsertPoint(Store);
    if (V->getType()->isPointerTy() ||
        V->getType()->getPrimitiveSizeInBits() == 8 * A.Bytes)
      Values[&A] = B.CreateFreeze(B.CreateBitOrPointerCast(V, Bits));
  } else if (isa<MemIntrinsic>(A.I) && B.isFast(A)) {
    B.SetInsertPoint(A.I->getNextNode());
    Values[&A] =
        B.CreateFreeze(B.CreateAlignedLoad(Bits, A.Address, A.Alignment));
  }
}

Value *RaceChecker::written(const DataAccess &A, unsigned Bit, unsigned Bits) {
  Value *V = Values.lookup(&A);
  if (!V || Bit >= 8 * A.Bytes)
    return B.getIntN(Bits, 0);
  return B.CreateZExtOrTrunc(Bit ? B.CreateLShr(V, Bit) : V, B.getIntNTy(Bits));
}

void RaceChecker::callRuntime(const DataAccess &A) {
  B.call("access", {B.S.Block, B.clock(), describe(A), B.address(A), B.bytes(A),
                    written(A, 0, 64), written(A, 64, 64)});
}

void RaceChecker::checkAlone(const DataAccess &A) {
  B.SetInsertPoint(A.I);
  if (A.By == Agent::BulkWrite) {
    if (!A.Barrier.Base)
      return;
    B.enterIf(B.allOf(A.Guards));
    Value *Bytes = A.Address && !A.Note->OptedOut ? B.bytes(A) : B.getInt32(0);
    // Of a multicast, this block's own part is checked.
    if (std::optional<SyncOperand> Ranks = multicastRanks(*A.I))
      Bytes = B.CreateMul(
          Bytes,
          B.CreateAnd(B.CreateLShr(B.integer(*Ranks),
                                   B.CreateLShr(B.S.Low, abi::WindowBits)),
                      1));
    B.advance("bulk_write", {describe(A), A.Address ? B.address(A) : B.S.Low,
                             Bytes, B.address(A.Barrier)});
  } else if (A.Pieces == 1) {
    callRuntime(A);
  } else if (A.Collective) {
    B.call("access_rows", {B.S.Block, B.clock(), describe(A), B.address(A),
                           B.bytes(A), B.getInt32(A.Pieces), B.stride(A)});
  }
}

/// Returns whether the runtime has to look. It sees to it that the runtime can:
/// a writer's stamp that may matter is not replaced.
Value *RaceChecker::stampInLine(ArrayRef<const DataAccess *> Accesses) {
  Type *Pointer = B.getPtrTy(), *I32 = B.getInt32Ty(), *I64 = B.getInt64Ty();
  Value *Writers =
      B.call("inline_writers", Pointer, {B.S.Block, B.low(), B.plan()});
  Value *Readers = B.call("inline_readers", Pointer,
                          {B.S.Block, B.low(), B.high(), B.plan()});
  struct Granule {
    const DataAccess &A;
    Value *Access, *Writer, *Readers;
    unsigned Number;
  };
  SmallVector<Granule, MaxGranules> Granules;
  for (const DataAccess *A : Accesses) {
    Value *First = B.granule(*A);
    for (unsigned N = 0; N != B.granules(*A); ++N)
      Granules.push_back(
          {*A, describe(*A),
           B.CreateConstGEP1_32(I64, B.CreateGEP(I64, Writers, First), N),
           B.CreateConstGEP1_32(
               I64, B.CreateGEP(ArrayType::get(I64, 2), Readers, First), 2 * N),
           N});
  }

  Value *Clock = B.clock();
  Value *Doubt = B.CreateAnd(B.CreateExtractElement(Clock, Flags), SawRivals);
  auto Look = [&](StringRef Test, Value *Place, const Granule &G) {
    Doubt = B.CreateOr(Doubt,
                       B.call(Test, I32, {Place, Clock, B.plan(), G.Access}));
  };
  for (const Granule &G : Granules)
    if (G.A.writes())
      Look("inline_is_recent", G.Writer, G);
  Value *Before = Doubt;
  BasicBlock *Skipped = B.GetInsertBlock();
  Instruction *Next = B.enterIf(B.CreateIsNull(Before));
  unsigned Bits = 8 << B.K.shift();
  for (const Granule &G : Granules)
    if (G.A.writes())
      B.call("inline_stamp_write",
             {G.Writer, Clock, G.Access,
              B.CreateZExt(written(G.A, G.Number * Bits, Bits), I32)});
    else
      B.call("inline_stamp_read", {G.Readers, Clock, G.Access});
  for (const Granule &G : Granules) {
    Look("inline_is_recent", G.Writer, G);
    if (G.A.writes() && G.A.MeetsReads && B.K.keeps(KeepsReaders))
      Look("inline_is_read", G.Readers, G);
  }
  BasicBlock *Stamped = B.GetInsertBlock();
  B.SetInsertPoint(Next);
  PHINode *Either = B.CreatePHI(I32, 2);
  Either->addIncoming(Before, Skipped);
  Either->addIncoming(Doubt, Stamped);
  return Either;
}

void RaceChecker::emit(const Run &R) {
  B.SetInsertPoint(R.Before);
  Value *Doubt =
      R.Stamped.empty()
          ? B.CreateAnd(B.CreateExtractElement(B.clock(), Flags), SawRivals)
          : stampInLine(R.Stamped);
  B.enterIf(B.CreateIsNotNull(Doubt), /*IsRare=*/true);
  // Reads that adjoin make one call.
  MapVector<Value *, SmallVector<std::pair<int64_t, int64_t>>> Ranges;
  for (const DataAccess *A : R.Quiet) {
    int64_t Offset = 0;
    Value *Base = A->Address;
    if (B.isFast(*A) && A->Form == AddressForm::Generic &&
        Base->getType()->isPointerTy()) {
      Base =
          GetPointerBaseWithConstantOffset(Base, Offset, A->I->getDataLayout());
      Offset += A->Displacement;
      Ranges[Base].push_back({Offset, Offset + A->Bytes});
    } else {
      B.call("quiet_read", {B.S.Block, B.clock(), B.address(*A), B.bytes(*A)});
    }
  }
  for (auto &[Base, List] : Ranges) {
    sort(List);
    for (auto *It = List.begin(); It != List.end();) {
      auto [Begin, End] = *It;
      for (; It != List.end() && It->first <= End; ++It)
        End = std::max(End, It->second);
      B.call("quiet_read", {B.S.Block, B.clock(),
                            B.integer({Base, Begin, AddressForm::Generic}),
                            B.getInt32(End - Begin)});
    }
  }
  for (const DataAccess *A : R.Stamped)
    callRuntime(*A);
}

void RaceChecker::check(Body &Of) {
  std::vector<Run> Runs(1);
  SmallVector<const DataAccess *> Alone;
  auto EndRun = [&](Instruction *Before) {
    if (Runs.back().Stamped.empty() && Runs.back().Quiet.empty())
      return;
    Runs.back().Before = Before;
    Runs.emplace_back();
  };
  Instruction *AfterLast = nullptr;
  for (Event &E : Of.Events) {
    bool Interrupts = !E.Orderings.empty() || E.Callee || !E.Matrices.empty();
    if (AfterLast && (Interrupts || Runs.back().Granules >= MaxGranules ||
                      AfterLast->getParent() != E.I->getParent()))
      EndRun(AfterLast);
    for (const DataAccess &A : E.Accesses) {
      if (A.By != Agent::BulkWrite && (!A.Address || A.Note->OptedOut))
        continue;
      if (!isStamped(A) && A.Pieces == 1) {
        Runs.back().Quiet.push_back(&A);
      } else if (isStamped(A) && B.isFast(A)) {
        Runs.back().Stamped.push_back(&A);
        Runs.back().Granules += B.granules(A);
      } else if (isStamped(A)) {
        EndRun(E.I);
        Alone.push_back(&A);
      }
    }
    // What releases must have its stamp by then.
    if (Interrupts)
      EndRun(E.I);
    AfterLast = E.I->getNextNode();
  }
  EndRun(AfterLast);
  Runs.pop_back();

  for (Run &R : Runs)
    for (const DataAccess *A : R.Stamped)
      if (R.Before != A->I || isa<StoreInst>(A->I))
        keepValue(*A);
  for (const Run &R : Runs)
    emit(R);
  for (const DataAccess *A : Alone) {
    if (!A->Async)
      keepValue(*A);
    checkAlone(*A);
  }
  for (Event &E : Of.Events)
    for (const Matrix &M : E.Matrices) {
      B.SetInsertPoint(E.I);
      B.call("multiply", {B.S.Block, B.clock(),
                          B.getInt32(B.K.site(*E.I, "wgmma") | IsCollective |
                                     uint32_t(Agent::Multiply) << AgentShift),
                          M.Descriptor, B.getInt32(M.Transposed ? 0 : M.Rows)});
    }
}

void smemguard::checkRaces(Body &Of, ShadowCode &B) {
  RaceChecker(B).check(Of);
}
