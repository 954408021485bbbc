//===- NeverRead.cpp - Arrays that are written and never read -------------===//

#include "Verifier.h"
#include "smemguard/IR/Unit.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

void smemguard::checkNeverRead(Verifier &V) {
  for (const SharedVariable &Var : V.Vars) {
    if (Var.K != SharedVariable::Static || Var.Decl.Dims.empty() ||
        !(isWholeProgram(V.M) || Var.Global->hasLocalLinkage()) ||
        any_of(V.declarationsOf(Var), [](auto *D) { return D->MayBeUnused; }))
      continue;
    Usage Uses = usageOf(*Var.Global);
    if (Uses.Written && !Uses.Read && !Uses.Escapes)
      V.Diags.report(
          {Check::NeverRead,
           Var.Decl.Loc,
           "shared array " + quoted(Var) + ", " + sizeText(Var.Size, Var.Decl) +
               ", is written but never read",
           {{Var.Decl.Loc,
             "the optimiser may remove it, and a debugger then cannot show it; "
             "read it, remove it, or make it volatile to keep it"}}});
  }
}
