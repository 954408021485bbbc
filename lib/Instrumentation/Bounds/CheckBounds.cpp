//===- CheckBounds.cpp - Prove or check every access ----------------------===//
//
// A site that is proved costs nothing. Sites that are safe for every launch
// that passes a test are covered by running that test once:
//
//   fork:    br (blockDim.x * 4 <= %dynamic_smem_size), label %fast, %checked
//   fast:    the body, with tests only where nothing could be proved
//   checked: a copy of the body, with a test for every site that is not proved
//
// All threads of a block go the same way, so barriers and shuffles still meet.
// Failing the entry test is no fault: the copy finds the bad access, or none.
// A loop whose bounds are known only on entering it gets a test and a copy too.
//
//===----------------------------------------------------------------------===//

#include "Instrumentation/Common/Checkers.h"
#include "Instrumentation/Common/Warpgroups.h"
#include "Instrumentation/Prepare/Expose.h"
#include "SecondBody.h"
#include "SecondLoops.h"
#include "smemguard/Support/Debug.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/Dominators.h"

#define DEBUG_TYPE "bounds"

using namespace llvm;
using namespace smemguard;

/// A larger function gets its tests in place.
static constexpr unsigned MaxDuplicatedInstructions = 40000;

STATISTIC(NumProved, "Accesses that are proved safe");
STATISTIC(NumAtEntry, "Accesses that an entry test covers");
STATISTIC(NumAtLoop, "Accesses that the test before a loop covers");
STATISTIC(NumInPlace, "Accesses that are tested in place");
STATISTIC(NumEntryTests, "Functions with an entry test and a second body");

/// Counts the verdicts, and gives each access in the source one remark, with
/// the worst verdict of its copies.
static void remark(ArrayRef<BoundsSite> Sites, const SharedVariables &Vars,
                   const LoopInfo &LI, Coverage &Covered,
                   OptimizationRemarkEmitter &Remarks) {
  static constexpr StringLiteral Names[] = {"Proved", "CheckedAtEntry",
                                            "CheckedAtLoop", "Checked"};
  static constexpr StringLiteral Texts[] = {
      " is proved safe", " is checked once, at entry",
      " is checked once, at entry to its loop", " is checked in place"};
  unsigned *Counts[] = {&Covered.Proved, &Covered.CheckedAtEntry,
                        &Covered.CheckedAtEntry, &Covered.CheckedInPlace};
  using Key = std::pair<std::string, std::string>;
  MapVector<Key, std::pair<const BoundsSite *, unsigned>,
            std::map<Key, unsigned>>
      Worst;
  for (const BoundsSite &S : Sites) {
    // What is only partly known counts as unchecked, whatever that part gets.
    if (!S.A.Unknown.empty())
      continue;
    auto Index = static_cast<unsigned>(S.Rank ? Verdict::InPlace : S.verdict());
    if (!S.IsSubscript)
      ++*Counts[Index];
    ++*std::array{&NumProved, &NumAtEntry, &NumAtLoop, &NumInPlace}[Index];
    LLVM_DEBUG(dbgs() << Names[Index] << ':' << *S.A.I << "\n  offset "
                      << *S.At.Offset << "\n  at " << S.usersPlace().str()
                      << ", in " << LI.getLoopDepth(S.A.I->getParent())
                      << " loops\n");
    if (!Remarks.enabled())
      continue;
    SmallVector<std::string, 1> Arrays;
    for (unsigned Id : S.From.Variables)
      Arrays.push_back("'" + Vars[Id].Decl.Name + "'");
    if (S.mayBeUnknown())
      Arrays.push_back("memory of unknown origin");
    auto &[First, Verdict] = Worst[{
        S.sourceKey(), (S.A.Name + " of " + join(Arrays, " or ")).str()}];
    First = First ? First : &S;
    Verdict = std::max(Verdict, Index);
  }
  for (auto &[Key, Found] : Worst) {
    auto [S, Index] = Found;
    Remarks.emit(OptimizationRemark("smemguard", Names[Index], S->location(),
                                    S->A.I->getParent())
                 << Key.second << Texts[Index]);
  }
}

static void listParts(ArrayRef<BoundsSite> Sites, const SharedVariables &Vars,
                      Coverage &Covered, OptimizationRemarkEmitter &Remarks) {
  // A part whose neighbours take turns is listed with its end, if it has one.
  StringSet<> Seen;
  for (bool WithEnd : {true, false})
    for (const BoundsSite &S : Sites) {
      const PartInfo *P = S.Part.Info.get();
      if (!P || (WithEnd && !S.Part.End) ||
          !Seen.insert(P->Own.Loc.str() + P->Own.Name).second)
        continue;
      const std::string &Variable = Vars[S.From.Variables.front()].Decl.Name;
      Covered.Parts.push_back({P->Own.Name, Variable, P->Extent, P->Own.Loc});
      Remarks.emit([&] {
        OptimizationRemarkAnalysis R(
            "smemguard", "Part", S.locationOf(P->Own.Loc), S.A.I->getParent());
        R << "'" << P->Own.Name << "' is a part of '" << Variable << "'";
        if (!P->Extent.empty())
          R << ", of " << P->Extent << " bytes";
        if (!P->Before.Name.empty())
          R << ", above '" << P->Before.Name << "'";
        if (!P->After.Name.empty())
          R << ", below '" << P->After.Name << "'";
        return R;
      });
    }
}

/// Puts a site for its rank before each of \p Sites that has one.
static void addRankSites(std::vector<BoundsSite> &Sites) {
  for (BoundsSite &S : std::exchange(Sites, {})) {
    if (S.Rank) {
      BoundsSite &Rank = Sites.emplace_back(S);
      Rank.IsRank = true;
      Rank.Range = Verdict::InPlace;
    }
    Sites.push_back(std::move(S));
  }
}

/// A loop that `#pragma unroll` has not undone by now has no fixed length. With
/// a test in it, it cannot be unrolled at all, and Clang would warn of that.
static void dropUnrollRequests(ArrayRef<Group> Groups, const LoopInfo &LI) {
  SmallPtrSet<Loop *, 8> Seen;
  for (const Group &G : Groups) {
    Loop *L = LI.getLoopFor(G.front().A.I->getParent());
    if (isCoveredAtLoop(G))
      L = L->getParentLoop();
    for (; L && Seen.insert(L).second; L = L->getParentLoop())
      if (MDNode *Id = L->getLoopID())
        L->setLoopID(makePostTransformationMetadata(
            Id->getContext(), Id,
            {"llvm.loop.unroll.enable", "llvm.loop.unroll.full"}, {}));
  }
}

/// The tests that are left in the body beside \p Checked may count on what the
/// entry test assumes.
static void trustEntryTest(MutableArrayRef<Group> Groups, BasicBlock &Checked) {
  BasicBlock *Start = *succ_begin(Checked.getSinglePredecessor());
  DenseSet<BasicBlock *> Fast(from_range, depth_first(Start));
  for (Group &G : Groups)
    if (BoundsSite &S = G.front(); Fast.contains(S.A.I->getParent()))
      S.Reach = std::min(S.Reach, S.ReachIfPassed);
}

static bool mayCopy(const Function &F) {
  return !F.hasOptNone() && !F.hasOptSize() && canDuplicateBody(F) &&
         F.getInstructionCount() <= MaxDuplicatedInstructions;
}

bool smemguard::checkBounds(Subject &Work, Instrumentation &Unit) {
  Function &F = *Work.F;
  const SharedVariables &Vars = Unit.Vars;
  const Options &Opts = Unit.Opts;
  std::vector<BoundsSite> Sites(Work.Sites.begin(), Work.Sites.end());
  OptimizationRemarkEmitter Remarks(&F, nullptr);
  listParts(Sites, Vars, Work.Covered, Remarks);
  // The box of a map that the host has not seen is at least the smallest.
  DenseMap<Value *, Value *> Boxes;
  for (BoundsSite &S : Sites)
    if (S.A.TensorMap) {
      Value *&Box = Boxes[S.Bytes];
      if (!Box)
        Box = IRBuilder<>(S.A.I).CreateBinaryIntrinsic(
            Intrinsic::umax, S.Bytes,
            ConstantInt::get(S.Bytes->getType(), S.A.Bytes));
      S.Bytes = Box;
    }
  SmallVector<Instruction *, 16> Registers = gatherRegisters(F);
  scope_exit EraseUnused([&] {
    for (Instruction *Read : Registers)
      if (Read->use_empty())
        Read->eraseFromParent();
  });
  const ProofContext &Ctx = Unit.FAM.getResult<ProofAnalysis>(F);
  const DominatorTree &DT = Ctx.dominators();
  const LoopInfo &LI = Ctx.loops();
  Plan Planned = planChecks(Sites, Vars, Ctx, mayCopy(F), !Opts.Recover);
  const std::optional<EntryTest> &Test = Planned.AtEntry;
  remark(Sites, Vars, LI, Work.Covered, Remarks);
  // A thread that goes on after a fault needs a test at every instruction.
  if (!Opts.Recover)
    joinPieces(Sites);
  addRankSites(Sites);

  std::vector<Group> Groups =
      groupSites(Sites, Verdict::AtLoop, DT, Opts.Recover);
  if (Groups.empty() && !Test)
    return false;
  dropUnrollRequests(Groups, LI);
  if (Test) {
    ++NumEntryTests;
    Remarks.emit([&] {
      return OptimizationRemarkAnalysis("smemguard", "EntryTest", &F)
             << "the entry test is " << Test->describe();
    });
    std::vector<Group> All =
        groupSites(Sites, Verdict::AtEntry, DT, Opts.Recover);
    ArmSplitter Arms;
    BasicBlock &Checked = duplicateBody(F, *Test, Ctx, All, Arms);
    Arms.update(Groups);
    trustEntryTest(Groups, Checked);
    if (Opts.Fallbacks)
      announceFallback(Checked, Test->describe());
    append_range(Groups, All);
  }
  std::vector<TestedLoop> Loops = emitLoopTests(Planned.Loops, Groups);
  DenseSet<const BasicBlock *> Old(from_range, make_pointer_range(F));
  emitChecks(Groups, Vars, Unit.Reporter, Opts.Recover);
  restoreFences(F, Old);
  duplicateLoops(F, Loops);
  return true;
}
