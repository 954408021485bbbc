//===- StaticLayout.cpp - Where ptxas puts static variables ---------------===//
//
// The backend declares an internal variable that one function names inside that
// function, and all others at the top of the file. ptxas then takes, each in
// the order of their first declaration: the visible variables, those inside
// visible functions, the other internal variables, and those inside internal
// functions.
//
//===----------------------------------------------------------------------===//

#include "smemguard/Analysis/Memory/StaticLayout.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// The functions in the order that the PTX first mentions them: one that is
/// used above its definition gets a prototype at the top.
static SetVector<const Function *> declarationOrder(const Module &M) {
  SetVector<const Function *> Order;
  SmallPtrSet<const Function *, 32> Above;
  for (const Function &F : M) {
    if (any_of(F.users(), [&](const User *U) {
          const auto *I = dyn_cast<Instruction>(U);
          return !I || Above.contains(I->getFunction());
        }))
      Order.insert(&F);
    Above.insert(&F);
  }
  Order.insert_range(make_pointer_range(M));
  return Order;
}

StaticLayouts::StaticLayouts(Module &M, const SharedVariables &Vars,
                             const Reachability &Calls)
    : Scopes(std::distance(Vars.begin(), Vars.end())) {
  const unsigned Visible = 1, Internal = M.size() + 2;
  unsigned Position = 0;
  for (const Function *F : declarationOrder(M)) {
    ++Position;
    for (const SharedVariable *Var : Calls.namedIn(*F)) {
      unsigned &Scope = Scopes[Var->Id];
      if (!Var->Global->hasLocalLinkage())
        Scope = Visible;
      else if (Scope)
        Scope = Internal;
      else
        Scope = (F->hasLocalLinkage() ? Internal : Visible) + Position;
    }
  }
  for (const SharedVariable &Var : Vars)
    if (Var.K != SharedVariable::Static)
      EndAlignment = std::max({EndAlignment, DynamicAlignment,
                               Var.Global->getAlign().valueOrOne()});
}

StaticLayout
StaticLayouts::of(ArrayRef<const SharedVariable *> Variables) const {
  StaticLayout Layout;
  for (const SharedVariable *Var : Variables)
    if (Var->K == SharedVariable::Static)
      Layout.Slots.push_back({Var, 0, 0});
  sort(Layout.Slots, [&](const auto &A, const auto &B) {
    return std::pair(Scopes[A.Var->Id], A.Var->Id) <
           std::pair(Scopes[B.Var->Id], B.Var->Id);
  });
  uint64_t End = 0;
  for (StaticLayout::Slot &S : Layout.Slots) {
    S.Offset = alignTo(End, S.Var->Alignment);
    S.Padding = S.Offset - End;
    // The backend gives an empty variable one byte. The cap keeps the sum of
    // absurd sizes from wrapping to a small one.
    End = S.Offset + std::clamp<uint64_t>(S.Var->Size, 1, uint64_t(1) << 48);
  }
  Layout.Bytes = alignTo(End, EndAlignment);
  return Layout;
}
