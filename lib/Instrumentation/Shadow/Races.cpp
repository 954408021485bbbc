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
//     __smemguard_shadow_access_list(<the accesses, in order>)
//
//===----------------------------------------------------------------------===//

#include "AccessList.h"
#include "ReadBack.h"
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
  RaceChecker(ShadowCode &B, AccessList &List) : B(B), List(List) {}
  void check(Body &Of);

private:
  /// More would keep too many addresses and values alive.
  static constexpr unsigned MaxGranules = 8;

  Value *describe(const DataAccess &A) {
    return B.describe(A, Values.contains(&A));
  }
  Value *written(const DataAccess &A, unsigned Bit, unsigned Bits) {
    return B.bitsOf(Values.lookup(&A), Bit, Bits);
  }
  void keepValue(const DataAccess &A);
  void checkAlone(const DataAccess &A);
  Value *stampInLine(ArrayRef<const DataAccess *> Accesses);
  void listQuiet(ArrayRef<const DataAccess *> Reads);
  void emit(const Run &R);

  ShadowCode &B;
  AccessList &List;
  /// What each write stores, as an integer.
  DenseMap<const DataAccess *, Value *> Values;
};
} // namespace

void RaceChecker::keepValue(const DataAccess &A) {
  if (A.isPlainStore()) {
    B.SetInsertPoint(A.I);
    Values[&A] = B.stored(A);
  } else if (A.Kind == AccessKind::Write && !A.Atomic &&
             isa<MemIntrinsic>(A.I) && B.isFast(A)) {
    B.SetInsertPoint(A.I->getNextNode());
    Values[&A] = B.CreateFreeze(
        B.CreateAlignedLoad(B.getIntNTy(8 * A.Bytes), A.Address, A.Alignment));
  }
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
    B.call("access", {B.S.Block, B.clock(), describe(A), B.address(A),
                      B.bytes(A), written(A, 0, 64), written(A, 64, 64)});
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
  /// One granule, or an aligned pair.
  struct Piece {
    const DataAccess &A;
    Value *Access, *Writer, *Readers;
    unsigned Number, Count;
  };
  SmallVector<Piece, MaxGranules> Pieces;
  for (const DataAccess *A : Accesses) {
    Value *First = B.granule(*A);
    unsigned Granules = B.granules(*A),
             Count = Granules % 2 || Log2(A->Alignment) <= B.K.shift() ? 1 : 2;
    for (unsigned N = 0; N != Granules; N += Count)
      Pieces.push_back(
          {*A, describe(*A),
           B.CreateConstGEP1_32(I64, B.CreateGEP(I64, Writers, First), N),
           B.CreateConstGEP1_32(
               I64, B.CreateGEP(ArrayType::get(I64, 2), Readers, First), 2 * N),
           N, Count});
  }

  Value *Clock = B.clock(), *Doubt = B.flag(SawRivals);
  auto Look = [&](Value *Place, unsigned Count, const Piece &P) {
    Doubt = B.CreateOr(
        Doubt, B.call("inline_is_recent", I32,
                      {Place, B.getInt32(Count), Clock, B.plan(), P.Access}));
  };
  auto ReadersOf = [&](const Piece &P, unsigned N) {
    return B.CreateConstGEP1_32(I64, P.Readers, 2 * N);
  };
  for (const Piece &P : Pieces)
    if (P.A.writes())
      Look(P.Writer, P.Count, P);
  Value *Before = Doubt;
  BasicBlock *Skipped = B.GetInsertBlock();
  Instruction *Next = B.enterIf(B.CreateIsNull(Before));
  unsigned Bits = 8 << B.K.shift();
  for (const Piece &P : Pieces) {
    auto Part = [&](unsigned N) {
      return B.CreateZExt(written(P.A, (P.Number + N) * Bits, Bits), I32);
    };
    if (P.A.writes())
      B.call("inline_stamp_write", {P.Writer, B.getInt32(P.Count), Clock,
                                    P.Access, Part(0), Part(1)});
    else
      for (unsigned N = 0; N != P.Count; ++N)
        B.call("inline_stamp_read", {ReadersOf(P, N), Clock, P.Access});
  }
  for (const Piece &P : Pieces) {
    Look(P.Writer, P.Count, P);
    if (P.A.writes() && P.A.MeetsReads && B.K.keeps(KeepsReaders))
      for (unsigned N = 0; N != P.Count; ++N)
        Look(ReadersOf(P, N), 2, P);
  }
  BasicBlock *Stamped = B.GetInsertBlock();
  B.SetInsertPoint(Next);
  PHINode *Either = B.CreatePHI(I32, 2);
  Either->addIncoming(Before, Skipped);
  Either->addIncoming(Doubt, Stamped);
  return Either;
}

/// Reads that adjoin make one.
void RaceChecker::listQuiet(ArrayRef<const DataAccess *> Reads) {
  Value *Quiet = B.getInt32(IsQuiet);
  MapVector<Value *, SmallVector<std::pair<int64_t, int64_t>>> Ranges;
  for (const DataAccess *A : Reads) {
    int64_t Offset = 0;
    Value *Base = A->Address;
    if (B.isFast(*A) && A->Form == AddressForm::Generic &&
        Base->getType()->isPointerTy()) {
      Base =
          GetPointerBaseWithConstantOffset(Base, Offset, A->I->getDataLayout());
      Offset += A->Displacement;
      Ranges[Base].push_back({Offset, Offset + A->Bytes});
    } else {
      List.add({Quiet, B.address(*A), B.bytes(*A)});
    }
  }
  for (auto &[Base, Parts] : Ranges) {
    sort(Parts);
    for (auto *It = Parts.begin(); It != Parts.end();) {
      auto [Begin, End] = *It;
      for (; It != Parts.end() && It->first <= End; ++It)
        End = std::max(End, It->second);
      List.add({Quiet, B.integer({Base, Begin, AddressForm::Generic}),
                B.getInt32(End - Begin)});
    }
  }
}

void RaceChecker::emit(const Run &R) {
  B.SetInsertPoint(R.Before);
  if (!R.Stamped.empty() && R.Stamped.front()->Repeats)
    B.enterIf(B.CreateIsNull(B.flag(SkipsRepeats)));
  Value *Doubt = R.Stamped.empty() ? B.flag(SawRivals) : stampInLine(R.Stamped);
  B.enterIf(B.CreateIsNotNull(Doubt), /*IsRare=*/true);
  listQuiet(R.Quiet);
  for (const DataAccess *A : R.Stamped) {
    Value *Address = B.address(*A);
    List.add(*A, Address, B.bytes(*A), Values.lookup(A));
  }
  List.flush();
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
      if ((E.IsReadBack && isStamped(A)) ||
          (A.By != Agent::BulkWrite && (!A.Address || A.Note->OptedOut)))
        continue;
      if (!isStamped(A) && A.Pieces == 1) {
        Runs.back().Quiet.push_back(&A);
      } else if (isStamped(A) && B.isFast(A)) {
        if (any_of(Runs.back().Stamped,
                   [&](auto *Other) { return Other->Repeats != A.Repeats; }))
          EndRun(E.I);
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
  AccessList List(B, *Of.F);
  RaceChecker(B, List).check(Of);
  readBack(Of, B, List);
}
