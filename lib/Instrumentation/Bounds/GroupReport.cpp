//===- GroupReport.cpp - The report of a group that failed ----------------===//

#include "GroupTest.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace smemguard;

Fault GroupTest::describePart() {
  const PartBounds &P = S.Part;
  Fault F{abi::Scope::Part};
  F.Part = P.Info.get();
  F.PartOf = S.From.Variables.front();
  F.Bytes = S.Bytes;
  Value *Offset = offsetForReport(), *Start = clamped(P.Start),
        *End = P.End ? clamped(P.End) : size();
  F.Address = B.CreateTrunc(Offset, B.getInt32Ty());
  F.Offset = B.CreateSub(Offset, P.Start);
  F.Limit = B.CreateSub(End, B.CreateTrunc(P.Start, B.getInt32Ty()));
  F.Variable = B.CreateSub(P.EndAfter ? clamped(P.EndAfter) : size(), End);
  if (P.HasFloor && P.StartBefore)
    F.Variable = B.CreateSelect(
        isBelowPart(), B.CreateSub(Start, clamped(P.StartBefore)), F.Variable);
  return F;
}

Fault GroupTest::describe(abi::Scope Kind) {
  if (Kind == abi::Scope::Part)
    return describePart();
  Fault F{Kind};
  F.Bytes = S.Bytes;
  if (Kind == abi::Scope::Cluster) {
    F.Offset = B.CreateZExt(S.Rank, B.getInt64Ty());
    F.Limit = clusterSize();
    F.Address = B.getInt32(0);
    F.Variable = S.At.Id;
    return F;
  }
  if (Kind != abi::Scope::Block)
    F.Offset = offsetForReport();
  F.Address = Kind == abi::Scope::Subobject
                  ? B.CreateTrunc(S.Position, B.getInt32Ty())
                  : sharedAddress(F.Offset);
  if (Kind == abi::Scope::Block) {
    std::tie(F.Offset, F.Limit) = blockPosition();
    return F;
  }
  F.Variable = S.At.Id;
  F.Limit = size();
  return F;
}

void GroupTest::report(FaultReporter &Reporter, bool Recover) {
  SmallVector<FaultSite> Sites;
  for (const BoundsSite &Member : G)
    Sites.push_back({Member.Where, Member.A.Kind, Member.A.Name,
                     Member.Distance - S.Distance,
                     Member.Bytes ? 0 : Member.A.Bytes, Member.A.Alignment,
                     Member.FromBlockIndex});
  // Leaves the builder where the condition is false.
  auto If = [&](Value *Condition, function_ref<void()> Then) {
    Instruction *Holds, *Otherwise;
    SplitBlockAndInsertIfThenElse(Condition, B.GetInsertPoint(), &Holds,
                                  &Otherwise);
    B.SetInsertPoint(Holds);
    Then();
    B.SetInsertPoint(Otherwise);
  };
  auto Report = [&](abi::Scope Kind) {
    B.SetCurrentDebugLocation(S.A.I->getDebugLoc());
    Fault F = describe(Kind);
    F.Sites = Sites;
    F.Recover = Recover;
    Reporter.emit(B, F);
  };
  if (S.IsRank)
    return Report(abi::Scope::Cluster);
  if (S.IsSubscript)
    return Report(abi::Scope::Subobject);
  if (InPart) {
    SaveAndRestore InVariableAlone(InPart, false);
    If(B.CreateNot(failsAgain()), [&] { Report(abi::Scope::Part); });
  }
  auto ReportBounds = [&] {
    if (!S.From.Variables.empty() && S.mayBeUnknown())
      If(B.CreateIsNeg(S.At.Id), [&] { Report(abi::Scope::Block); });
    Report(S.From.Variables.empty() ? abi::Scope::Block : abi::Scope::Variable);
  };
  // A site's alignment is in the tables, so each period has its own.
  for (unsigned Period = 256; S.Period && Period <= 1024; Period *= 2)
    If(B.CreateICmpEQ(S.Period, B.getInt32(Period)), [&] {
      SaveAndRestore Swizzled(Sites.front().Alignment, Align(Period));
      ReportBounds();
    });
  ReportBounds();
}
