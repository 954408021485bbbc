//===- Groups.cpp - Let accesses share a test -----------------------------===//

#include "Instrumentation/Prepare/Lines.h"
#include "PlaceTests.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace smemguard;

/// How many earlier groups of a family may be found to cover a new site.
static constexpr unsigned MaxCovers = 8;

bool smemguard::canTestAcross(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return true;
  return fallsThrough(I) || (!Call->isInlineAsm() && !Call->isConvergent() &&
                             isGuaranteedToTransferExecutionToSuccessor(&I));
}

static bool canShare(const BoundsSite &S) {
  return S.Family && (!S.Bytes || S.A.TensorMap) && S.A.Guards.empty() &&
         !S.Size && !S.IsRank;
}

void smemguard::joinPieces(std::vector<BoundsSite> &Sites) {
  std::vector<BoundsSite> Split = std::exchange(Sites, {});
  for (ArrayRef<BoundsSite> Rest = Split; !Rest.empty();) {
    const BoundsSite &First = Rest.front();
    BoundsSite Whole = First;
    uint64_t Bytes = canShare(First) ? sourceBytes(*First.A.I) : 0;
    size_t Count = 1;
    for (; Whole.A.Bytes < Bytes && Count != Rest.size(); ++Count) {
      const BoundsSite &Piece = Rest[Count];
      if (Piece.Family != First.Family || Piece.A.Kind != First.A.Kind ||
          Piece.A.I->getParent() != First.A.I->getParent() ||
          Piece.A.I->getDebugLoc() != First.A.I->getDebugLoc() ||
          Piece.Distance != First.Distance + int64_t(Whole.A.Bytes) ||
          Piece.A.Alignment > commonAlignment(First.A.Alignment, Whole.A.Bytes))
        break;
      Whole.A.Bytes += Piece.A.Bytes;
      Whole.Range = std::max(Whole.Range, Piece.Range);
    }
    bool IsWhole = Whole.A.Bytes == Bytes;
    Sites.push_back(IsWhole ? Whole : First);
    Rest = Rest.drop_front(IsWhole ? Count : 1);
  }
}

static std::pair<int64_t, int64_t> span(const Group &G) {
  int64_t Low = INT64_MAX, High = INT64_MIN;
  for (const BoundsSite &S : G) {
    Low = std::min(Low, S.Distance);
    High = std::max(High, S.Distance + int64_t(S.width()));
  }
  return {Low, High};
}

/// Whether passing the test of \p Earlier makes \p S safe.
static bool covers(const Group &Earlier, const BoundsSite &S,
                   const DominatorTree &DT) {
  auto [Low, High] = span(Earlier);
  return Low <= S.Distance && S.Distance + int64_t(S.width()) <= High &&
         Earlier.front().A.Lanes >= S.A.Lanes &&
         any_of(Earlier,
                [&](const BoundsSite &E) {
                  return S.Alignment == Verdict::Proved ||
                         (E.A.Alignment >= S.A.Alignment &&
                          isAligned(S.A.Alignment, S.Distance - E.Distance));
                }) &&
         DT.dominates(Earlier.front().A.I, S.A.I);
}

std::vector<Group> smemguard::groupSites(ArrayRef<BoundsSite> Sites,
                                         Verdict From, const DominatorTree &DT,
                                         bool Recover) {
  constexpr unsigned MaxGroup = 128;
  std::vector<Group> Groups;
  DenseMap<unsigned, SmallVector<unsigned>> OfFamily;
  // Groups from this one on can still be joined.
  unsigned FirstOpen = 0;
  Instruction *Last = nullptr;
  for (BoundsSite S : Sites) {
    if (S.verdict() < From)
      continue;
    if (S.Alignment < From)
      S.Alignment = Verdict::Proved;
    if (!Last || Last->getParent() != S.A.I->getParent() ||
        !all_of(make_range(Last->getIterator(), S.A.I->getIterator()),
                canTestAcross))
      FirstOpen = Groups.size();
    Last = S.A.I;

    // A thread that goes on after a fault needs a test at every access.
    if (!Recover && canShare(S)) {
      SmallVector<unsigned> &Family = OfFamily[S.Family];
      if (any_of(ArrayRef(Family).take_back(MaxCovers),
                 [&](unsigned G) { return covers(Groups[G], S, DT); }))
        continue;
      if (!Family.empty() && Family.back() >= FirstOpen) {
        Group &Open = Groups[Family.back()];
        if (Open.front().A.Lanes == S.A.Lanes && Open.size() < MaxGroup) {
          Open.push_back(std::move(S));
          continue;
        }
      }
      Family.push_back(Groups.size());
    }
    Groups.push_back({std::move(S)});
  }
  return Groups;
}
