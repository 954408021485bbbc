//===- InsertChecks.cpp - Prove or check every access ---------------------===//
//
// A site that is proved costs nothing. Sites that are safe for every launch
// that passes a test are covered by running that test once:
//
//   entry:   br (blockDim.x * 4 <= %dynamic_smem_size), label %fast, %checked
//   fast:    the body, with tests only where nothing could be proved
//   checked: a copy of the body, with a test for every site that is not proved
//
// All threads of a block go the same way, so barriers and shuffles still meet.
// Failing the entry test is no fault: the copy finds the bad access, or none.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "Exemptions.h"
#include "Expose.h"
#include "Markers.h"
#include "Plan.h"
#include "SecondBody.h"
#include "Unread.h"
#include "Warpgroups.h"
#include "smemguard/Support/Target.h"
#include "smemguard/Transforms/Registers.h"
#include "smemguard/Transforms/Steps.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral CheckedMark = "smemguard.checked";
/// A larger function gets its tests in place.
static constexpr unsigned MaxDuplicatedInstructions = 12000;

bool smemguard::isChecked(const Module &M) {
  return M.getNamedMetadata(CheckedMark);
}

static void remark(const Site &S, const SharedVariables &Vars,
                   Coverage &Covered, OptimizationRemarkEmitter &Remarks) {
  static constexpr StringLiteral Names[] = {"Proved", "CheckedAtEntry",
                                            "Checked"};
  static constexpr StringLiteral Texts[] = {
      "is proved safe", "is checked once, at entry", "is checked in place"};
  unsigned *Counts[] = {&Covered.Proved, &Covered.CheckedAtEntry,
                        &Covered.CheckedInPlace};
  auto Index = static_cast<unsigned>(S.verdict());
  if (!S.Elements)
    ++*Counts[Index];
  Remarks.emit([&] {
    OptimizationRemark R("smemguard", Names[Index], S.location(),
                         S.A.I->getParent());
    R << S.A.Name << " of ";
    ListSeparator Or(" or ");
    for (unsigned Id : S.From.Variables)
      R << StringRef(Or) << "'" << Vars[Id].Decl.Name << "'";
    if (S.mayBeLost())
      R << StringRef(Or) << "memory of unknown origin";
    return R << " " << Texts[Index];
  });
}

/// A loop that `#pragma unroll` has not undone by now has no fixed length. With
/// a test in it, it cannot be unrolled at all, and Clang would warn of that.
static void dropUnrollRequests(ArrayRef<Group> Groups, const LoopInfo &LI) {
  SmallPtrSet<Loop *, 8> Seen;
  for (const Group &G : Groups)
    for (Loop *L = LI.getLoopFor(G.front().A.I->getParent());
         L && Seen.insert(L).second; L = L->getParentLoop())
      if (MDNode *Id = L->getLoopID())
        L->setLoopID(makePostTransformationMetadata(
            Id->getContext(), Id,
            {"llvm.loop.unroll.enable", "llvm.loop.unroll.full"}, {}));
}

static void checkFunction(Function &F, MutableArrayRef<Site> Sites,
                          Coverage &Covered, const SharedVariables &Vars,
                          FaultReporter &Reporter, const Options &Opts) {
  DominatorTree DT(F);
  LoopInfo LI(DT);
  ProofContext Ctx(F, DT, LI);
  std::optional<EntryTest> Test =
      planChecks(Sites, Vars, Ctx, LI,
                 !F.hasOptNone() && !F.hasOptSize() && canDuplicateBody(F) &&
                     F.getInstructionCount() <= MaxDuplicatedInstructions,
                 !Opts.Recover);
  OptimizationRemarkEmitter Remarks(&F, nullptr);
  // What is only partly known counts as unchecked, whatever that part gets.
  for (const Site &S : Sites)
    if (S.A.Unknown.empty())
      remark(S, Vars, Covered, Remarks);

  std::vector<Group> Groups =
      groupSites(Sites, Verdict::InPlace, DT, Opts.Recover);
  if (Groups.empty() && !Test)
    return;
  dropUnrollRequests(Groups, LI);
  if (Test) {
    Remarks.emit([&] {
      return OptimizationRemarkAnalysis("smemguard", "EntryTest", &F)
             << "the entry test is " << Test->describe();
    });
    std::vector<Group> All =
        groupSites(Sites, Verdict::AtEntry, DT, Opts.Recover);
    duplicateBody(F, *Test, LI, All);
    append_range(Groups, All);
  }
  DenseSet<const BasicBlock *> Old(from_range, make_pointer_range(F));
  emitChecks(Groups, Vars, Reporter, Opts.Recover);
  restoreFences(F, Old);
}

/// A function that may now report is no longer known to return, or to leave
/// memory alone; nor are its callers.
static void forgetPurity(Function &F, SmallPtrSetImpl<Function *> &Done) {
  if (!Done.insert(&F).second)
    return;
  AttributeMask Promises;
  for (auto Kind : {Attribute::Memory, Attribute::WillReturn, Attribute::NoSync,
                    Attribute::Speculatable})
    Promises.addAttribute(Kind);
  F.removeFnAttrs(Promises);
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U)) {
      Call->removeFnAttrs(Promises);
      forgetPurity(*Call->getFunction(), Done);
    }
}

bool smemguard::insertChecks(Module &M, ModuleAnalysisManager &AM,
                             const Options &Opts) {
  if (isChecked(M))
    return false;
  M.getOrInsertNamedMetadata(CheckedMark);
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  FunctionSet Unaffected = exposeAddresses(M, FAM);
  FAM.clear();

  SharedVariables Vars(M);
  ProvenanceBuilder Tracker(M, Vars);
  Exemptions Exempt(M, Opts);
  Exempt.forget();
  // A callee's provenance reaches into its callers, so all come before any
  // copying.
  std::vector<std::tuple<Function *, std::vector<Site>, Coverage>> Work;
  for (Function &F : M) {
    if (F.isDeclaration() || isOurs(F))
      continue;
    if (Unaffected.contains(&F)) {
      recordCoverage(F, {});
      continue;
    }
    OptimizationRemarkEmitter Remarks(&F, nullptr);
    Coverage Covered;
    std::vector<Site> Sites =
        collectSites(F, Vars, Tracker, Exempt, Covered.Unchecked, Remarks);
    Work.emplace_back(&F, std::move(Sites), std::move(Covered));
  }

  DenseSet<const Value *> FromBlockIndex = computedFromBlockIndex(M);
  for (auto &[F, Sites, Covered] : Work)
    for (Site &S : Sites)
      S.FromBlockIndex = FromBlockIndex.contains(S.At.Offset);

  FaultReporter Reporter(M, Vars);
  SmallPtrSet<Function *, 16> Impure;
  for (auto &[F, Sites, Covered] : Work) {
    if (!Sites.empty())
      checkFunction(*F, Sites, Covered, Vars, Reporter, Opts);
    if (any_of(Sites, [](Site &S) { return S.verdict() != Verdict::Proved; }))
      forgetPurity(*F, Impure);
    recordCoverage(*F, Covered);
  }
  SubscriptMarker::eraseAll(M);
  Tracker.eraseUnused();
  dropNeverRead(Vars);
  Reporter.finish();
  limitRegisters(M, Opts);
  return true;
}
