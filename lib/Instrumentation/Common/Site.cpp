//===- Site.cpp - An access that needs a verdict --------------------------===//

#include "Site.h"
#include "Exemptions.h"
#include "Instrumentation/Prepare/Lines.h"
#include "Instrumentation/Prepare/Markers.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

DebugLoc Site::location() const {
  const DebugLoc &Own = A.I->getDebugLoc();
  DISubprogram *Scope = A.I->getFunction()->getSubprogram();
  const SourceLoc &Loc = Where.front().Loc;
  if ((Own && Own.getLine() == Loc.Line) || !Scope)
    return Own;
  LLVMContext &Ctx = Scope->getContext();
  return DILocation::get(
      Ctx, Loc.Line, Loc.Column,
      DILexicalBlockFile::get(
          Ctx, Scope, DIFile::get(Ctx, Loc.File, Scope->getDirectory()), 0));
}

DenseSet<const Value *> smemguard::computedFromBlockIndex(Module &M) {
  DenseSet<const Value *> Found;
  SmallVector<const Value *> Work;
  auto Add = [&](const Value *V) {
    if (!V->getType()->isIntegerTy(1) && Found.insert(V).second)
      Work.push_back(V);
  };
  for (const Function &F : M)
    if (is_contained({Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                      Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                      Intrinsic::nvvm_read_ptx_sreg_ctaid_z},
                     F.getIntrinsicID()))
      for_each(F.users(), Add);
  while (!Work.empty())
    for (const Use &U : Work.pop_back_val()->uses()) {
      auto *By = dyn_cast<Instruction>(U.getUser());
      auto *Call = dyn_cast_or_null<CallBase>(By);
      if (Function *Callee = Call ? Origins::followedCallee(*Call) : nullptr)
        Add(Callee->getArg(U.getOperandNo()));
      else if (isa_and_nonnull<ReturnInst>(By))
        for_each(By->getFunction()->users(), Add);
      else if (By && !By->mayReadOrWriteMemory())
        Add(By);
    }
  return Found;
}

static SmallVector<Site, 2> sitesOf(Instruction &I) {
  SmallVector<Site, 2> Sites;
  if (std::optional<SubscriptMarker> Marker = SubscriptMarker::match(I)) {
    Site &S = Sites.emplace_back();
    S.A.I = &I;
    S.A.Kind = AccessKind(Marker->accessKind());
    S.A.Name = "subscript";
    S.A.Address = Marker->address();
    S.A.Bytes = Marker->elementSize();
    S.IsSubscript = true;
    S.Size = Marker->count();
  } else if (!I.hasMetadata(LLVMContext::MD_nosanitize)) {
    for (Access &A : accessesOf(I))
      Sites.push_back({std::move(A)});
  }
  return Sites;
}

/// Fills in the values that the check of \p S is made of.
static void measure(Site &S, ProvenanceBuilder &Tracker) {
  S.At = Tracker.of(S.A.Address, *S.A.I);
  assert(S.At.Id->getType()->isIntegerTy(32) &&
         S.At.Offset->getType()->isIntegerTy(64) &&
         "an address has the provenance of an aggregate");
  IRBuilder<> B(S.A.I);
  if (S.IsSubscript)
    S.Position =
        std::exchange(S.At.Offset, SubscriptMarker::match(*S.A.I)->index());
  else if (S.A.Displacement)
    S.At.Offset = B.CreateAdd(S.At.Offset, B.getInt64(S.A.Displacement));
  if (!S.A.Count)
    return;
  S.Bytes = B.CreateZExtOrTrunc(S.A.Count, B.getInt64Ty());
  if (S.A.Scale != 1)
    S.Bytes = B.CreateMul(S.Bytes, B.getInt64(S.A.Scale));
  if (S.A.Bytes)
    S.Bytes = B.CreateAdd(S.Bytes, B.getInt64(S.A.Bytes));
}

std::vector<Site> smemguard::collectSites(Function &F,
                                          const SharedVariables &Vars,
                                          ProvenanceBuilder &Tracker,
                                          const Exemptions &Exempt,
                                          std::vector<Coverage::Gap> &Gaps,
                                          OptimizationRemarkEmitter &Remarks) {
  std::vector<Site> Sites;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      for (Site &S : sitesOf(I)) {
        if (S.A.Address) {
          S.From = Tracker.origins().ofAddress(S.A.Address, S.A.Form, I);
          if (S.From.Variables.empty() && !S.mayBeUnknown())
            continue;
        }
        S.Where = originalPlace(S.A, Tracker.origins());
        auto Gap = [&](StringRef Reason) {
          Gaps.push_back({S.Where.front().Loc, Reason.str()});
          Remarks.emit([&] {
            return OptimizationRemarkMissed("smemguard", "Unchecked",
                                            S.location(), Block)
                   << S.A.Name << " is unchecked: " << Reason;
          });
        };
        bool OptedOut =
            Exempt.covers(I) || any_of(S.From.Variables, [&](unsigned Id) {
              return Exempt.covers(Vars[Id]);
            });
        if (OptedOut && !S.IsSubscript)
          Gap("opted out");
        else if (!OptedOut && !S.A.Unknown.empty())
          Gap(S.A.Unknown);
        if (!OptedOut && S.A.Address && (S.A.Bytes || S.A.Count))
          Sites.push_back(std::move(S));
      }
  for (Site &S : Sites)
    measure(S, Tracker);
  return Sites;
}
