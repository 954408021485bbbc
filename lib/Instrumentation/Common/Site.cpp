//===- Site.cpp - An access that needs a verdict --------------------------===//

#include "Site.h"
#include "Exemptions.h"
#include "Instrumentation/Parts/Parts.h"
#include "Instrumentation/Prepare/Lines.h"
#include "Instrumentation/Prepare/Markers.h"
#include "Matrices.h"
#include "TensorMaps.h"
#include "smemguard/IR/Unit.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

const SourceLoc &Site::usersPlace() const {
  for (const SourceFrame &Frame : Where)
    if (isUserFile(*A.I->getModule(), Frame.Loc.File))
      return Frame.Loc;
  return Where.back().Loc;
}

const SharedVariable *
Site::nameableVariable(const SharedVariables &Vars) const {
  // For a function that kernels share, to name a variable is to put it in each.
  if (!From.isOneVariable() || !isKernel(*A.I->getFunction()))
    return nullptr;
  // To name the symbol that a variable was placed in is to use all of it.
  const SharedVariable &Var = Vars[From.Variables.front()];
  return Var.Placed ? nullptr : &Var;
}

std::string Site::sourceKey() const {
  // Without lines, each instruction stands for itself.
  return (usersPlace() ? usersPlace().str() : std::to_string(uintptr_t(A.I))) +
         nameOf(A.Kind) + A.Name.str();
}

DebugLoc Site::locationOf(const SourceLoc &Loc) const {
  const DebugLoc &Own = A.I->getDebugLoc();
  DISubprogram *Scope = A.I->getFunction()->getSubprogram();
  if (!Scope || !Loc || (Own && locate(*Own).str() == Loc.str()))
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

/// The rank that a mapa gave \p Address, on all paths; or null.
static Value *rankOf(Value *Address, const Origins &Where) {
  constexpr unsigned MaxSteps = 32;
  SmallSetVector<Value *, 8> Seen;
  Seen.insert(Address);
  Value *Rank = nullptr;
  for (unsigned N = 0; N != Seen.size(); ++N) {
    auto *I = dyn_cast<Instruction>(Seen[N]);
    if (!I || N == MaxSteps)
      return nullptr;
    if (Value *Own = mapaRank(*I)) {
      if (std::exchange(Rank, Own))
        return nullptr;
    } else if (isa<PHINode>(I)) {
      Seen.insert_range(I->operand_values());
    } else if (Value *From = Where.carrier(*I);
               From && !I->isBitwiseLogicOp()) {
      Seen.insert(From);
    } else {
      return nullptr;
    }
  }
  return Rank;
}

static void findRank(Site &S, const Origins &Where) {
  IRBuilder<> B(S.A.I);
  Value *Rank = S.A.Rank ? S.A.Rank : rankOf(S.A.Address, Where);
  if (S.A.Ranks)
    Rank = B.CreateSub(B.getInt16(15),
                       B.CreateBinaryIntrinsic(Intrinsic::ctlz,
                                               B.CreateOr(S.A.Ranks, 1),
                                               B.getFalse()));
  // Every cluster has a first block.
  if (Rank && !(isa<Constant>(Rank) && cast<Constant>(Rank)->isNullValue()))
    S.Rank = B.CreateZExtOrTrunc(Rank, B.getInt32Ty());
}

/// Fills in the values that the check of \p S is made of.
static void measure(Site &S, ProvenanceBuilder &Tracker,
                    MatrixSites &Matrices) {
  if (S.Source == S.A.Address)
    S.At = Tracker.of(S.A.Address, *S.A.I);
  else
    Matrices.place(S);
  if (!S.IsSubscript && !S.A.Shape)
    findRank(S, Tracker.origins());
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
  MatrixSites Matrices(Tracker);
  StringSet<> Said;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      for (Site &S : sitesOf(I)) {
        if (S.A.TensorMap)
          S.A.Unknown = "";
        if (S.A.Shape) {
          Matrices.describe(S);
        } else if ((S.Source = S.A.Address)) {
          S.From = Tracker.origins().ofAddress(S.A.Address, S.A.Form, I);
          if (S.From.Variables.empty() && !S.mayBeUnknown())
            continue;
        }
        S.Where = originalPlace(S.A, Tracker.origins());
        auto Gap = [&](StringRef Reason) {
          Gaps.push_back({S.usersPlace(), Reason.str()});
          if (Said.insert(S.sourceKey() + Reason.str()).second)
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
    measure(S, Tracker, Matrices);
  findParts(F, Sites, Tracker);
  findBoxes(F, Sites, Tracker.origins());
  return Sites;
}
