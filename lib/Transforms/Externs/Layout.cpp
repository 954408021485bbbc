//===- Layout.cpp - Where each kernel keeps its sized externs -------------===//
//
// A kernel lays out only what it reaches. The targets of indirect calls cannot
// be cloned for each kernel, so what they reach comes first, at the same
// offsets in every kernel that makes such a call. Functions that other units
// may call likewise agree on one layout.
//
//===----------------------------------------------------------------------===//

#include "Layout.h"
#include "Externs.h"
#include "smemguard/IR/Unit.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::externs;

static bool isSized(const SharedVariable *Var) {
  return Var && Var->K == SharedVariable::SizedExtern;
}

/// Sizes that no GPU has must not wrap around to ones that it has.
static uint64_t capped(uint64_t Bytes) {
  return std::min(Bytes, uint64_t(1) << 48);
}

ArrayRef<const SharedVariable *> LayoutPlan::uses(const Function &F) const {
  auto It = Uses.find(&F);
  if (It == Uses.end())
    return {};
  return It->second;
}

void LayoutPlan::findUses(Module &M, const Reachability &Graph) {
  DenseMap<const Function *, SmallVector<Function *, 2>> Callers;
  MapVector<const SharedVariable *, SetVector<Function *>> Users;
  SetVector<Function *> Indirect;
  for (Function &F : M) {
    for (Function *Callee : Graph.calledIn(F))
      Callers[Callee].push_back(&F);
    for (const SharedVariable *Var : Graph.namedIn(F))
      if (isUnplaced(*Var))
        Users[Var].insert(&F);
    if (any_of(instructions(F), readsDynamicSize))
      Users[nullptr].insert(&F);
    if (Graph.callsIndirectly(F))
      Indirect.insert(&F);
  }
  auto WithCallers = [&](SetVector<Function *> &Set) -> auto & {
    for (unsigned N = 0; N != Set.size(); ++N)
      Set.insert_range(Callers[Set[N]]);
    return Set;
  };
  for (auto &[Var, Functions] : Users)
    for (Function *F : WithCallers(Functions))
      Uses[F].push_back(Var);
  CallIndirectly.insert_range(WithCallers(Indirect));
}

Layout &LayoutPlan::layOut(const Layout &Start, ArrayRef<Function *> Roots) {
  Layout &L = Layouts.emplace_back(Start);
  SmallVector<const SharedVariable *> Sized;
  for (Function *F : Roots)
    for (const SharedVariable *Var : uses(*F)) {
      if (isSized(Var)) {
        Sized.push_back(Var);
        continue;
      }
      L.HasRest = true;
      if (Var)
        L.RestAlignment = std::max(L.RestAlignment, Var->Alignment);
    }
  // The strictest alignment first leaves the least padding.
  sort(Sized, [](const SharedVariable *A, const SharedVariable *B) {
    return std::tie(B->Alignment, A->Id) < std::tie(A->Alignment, B->Id);
  });
  for (const SharedVariable *Var : Sized)
    if (uint64_t Offset = alignTo(L.End, Var->Alignment);
        L.Offsets.try_emplace(Var, Offset).second)
      L.End = capped(Offset + capped(Var->Size));
  L.Rest = alignTo(L.End, L.RestAlignment);
  return L;
}

LayoutPlan::LayoutPlan(Module &M, const Reachability &Graph) {
  findUses(M, Graph);
  Layout &Targets = layOut(Layout(), Graph.addressTaken());
  SmallVector<Layout *> Agreeing = {&Targets};
  SetVector<Function *> Reached;
  auto Enter = [&](Function *F, Layout &L) {
    Entries.push_back({F, &L});
    unsigned N = Reached.size();
    for (Reached.insert(F); N != Reached.size(); ++N)
      Reached.insert_range(Graph.calledIn(*Reached[N]));
  };
  auto EnterWithOwnLayout = [&](ArrayRef<Function *> Roots) {
    bool Indirect =
        any_of(Roots, [&](Function *F) { return CallIndirectly.contains(F); });
    Layout &L = layOut(Indirect ? Targets : Layout(), Roots);
    if (Indirect)
      Agreeing.push_back(&L);
    for (Function *F : Roots)
      Enter(F, L);
  };

  for (Function *F : Graph.addressTaken())
    Enter(F, Targets);
  for (Function *Kernel : Graph.kernels())
    EnterWithOwnLayout(Kernel);

  // Without -fgpu-rdc no other unit can call what Clang leaves external, and a
  // unit that calls an inline function has a copy of its own.
  bool Linkable = !isWholeProgram(M);
  DenseSet<Function *> Taken(from_range, Graph.addressTaken());
  SmallVector<Function *> WithSized, Without;
  for (Function &F : M) {
    bool Exported = Linkable && !F.isDiscardableIfUnused();
    if (uses(F).empty() || isKernel(F) || Taken.contains(&F))
      continue;
    if (any_of(uses(F), isSized)) {
      if (Exported || !Reached.contains(&F))
        WithSized.push_back(&F);
    } else if (Exported) {
      Without.push_back(&F);
    }
  }
  EnterWithOwnLayout(WithSized);
  for (Function *F : Without)
    EnterWithOwnLayout(F);

  if (Targets.HasRest) {
    uint64_t Rest = 0;
    Align Alignment;
    for (Layout *L : Agreeing) {
      Rest = std::max(Rest, L->End);
      Alignment = std::max(Alignment, L->RestAlignment);
    }
    for (Layout *L : Agreeing)
      L->Rest = alignTo(Rest, Alignment);
  }
}
