//===- Declarations.cpp - Declarations that do not mean what they seem ----===//

#include "Verifier.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;

static void checkZeroLength(Verifier &V, const SharedVariable &Var) {
  if (Var.Size || !Var.Global->getValueType()->isArrayTy())
    return;
  V.Diags.report({Check::ZeroLength,
                  Var.Decl.Loc,
                  "shared array " + quoted(Var) +
                      " has no elements, and gets 1 byte whatever the launch "
                      "gives",
                  {{Var.Decl.Loc, "give it a size, or make it extern and "
                                  "unsized to use dynamic shared memory"}}});
}

static void checkPointer(Verifier &V, const SharedVariable &Var) {
  if (Var.Placed || !Var.Global->getValueType()->isPointerTy())
    return;
  Usage Uses = usageOf(*Var.Global);
  if (!Uses.Read || Uses.Written || Uses.Escapes)
    return;
  ArrayRef<const VariableFact *> Declared = V.declarationsOf(Var);
  V.Diags.report(
      {Check::ExternPointer,
       Var.Decl.Loc,
       quoted(Var) + " is one pointer, kept in shared memory and never set; it "
                     "does not point to dynamic shared memory",
       {{Var.Decl.Loc, "declare it as an array, '" + Var.Decl.Name + "[]'",
         Declared.empty() ? Edit() : Declared.front()->Fix}}});
}

static void warnKept(Verifier &V, const SharedVariable &Var) {
  V.Diags.report(
      {Check::SizedExternRdc,
       Var.Decl.Loc,
       "under -fgpu-rdc, sized extern " + quoted(Var) + ", " +
           sizeText(Var.Size, Var.Decl) +
           ", is kept as a reference to another unit's definition",
       {{Var.Decl.Loc,
         "pass -mllvm -smemguard-sized-extern=keep if another unit defines it, "
         "or -mllvm -smemguard-sized-extern=dynamic to give it a place"}}});
}

static std::string alignmentFix(uint64_t Bytes) {
  return formatv("declare each with __align__({0})",
                 std::max(Bytes, DynamicAlignment.value()));
}

/// One symbol has one alignment: that of whichever declaration is used first.
static void checkRedeclarations(Verifier &V, const SharedVariable &Var) {
  const VariableFact *Least = nullptr, *Most = nullptr;
  for (const VariableFact *D : V.declarationsOf(Var)) {
    if (!D->Alignment)
      continue;
    if (!Least || D->Alignment < Least->Alignment)
      Least = D;
    if (!Most || D->Alignment > Most->Alignment)
      Most = D;
  }
  if (!Most)
    return;
  uint64_t Other = Least->Alignment;
  if (Most->Alignment > std::max(Var.Alignment, DynamicAlignment).value())
    Other = Var.Alignment.value();
  if (Other != Most->Alignment)
    V.Diags.report(
        {Check::ExternAlignment,
         Most->Loc,
         formatv("extern shared {0} is declared with alignments of {1} and {2} "
                 "bytes, but it is one variable and gets {3}",
                 quoted(Var), Other, Most->Alignment, Var.Alignment.value()),
         {{Least->Loc, alignmentFix(Most->Alignment) +
                           ", whatever the template's arguments"}}});
}

static void checkAlignments(Verifier &V, const Root &R) {
  auto Externs = R.variables(SharedVariable::Dynamic);
  erase_if(Externs, [](auto *Var) { return Var->Placed; });
  if (Externs.empty())
    return;
  auto [Least, Most] =
      std::minmax_element(Externs.begin(), Externs.end(), [](auto *A, auto *B) {
        return A->Alignment < B->Alignment;
      });
  const SharedVariable &A = **Least, &B = **Most;
  if (B.Alignment > std::max(A.Alignment, DynamicAlignment))
    V.Diags.report(
        {Check::ExternAlignment,
         B.Decl.Loc,
         formatv("{0} uses {1}, aligned to {2} bytes, and {3}, aligned to {4}; "
                 "without SmemGuard they may start at different addresses",
                 quoted(R.F), quoted(B), B.Alignment.value(), quoted(A),
                 A.Alignment.value()),
         {{A.Decl.Loc, alignmentFix(B.Alignment.value())}}});
}

void smemguard::checkDeclarations(Verifier &V) {
  for (const SharedVariable &Var : V.Vars) {
    if (Var.K == SharedVariable::Static) {
      checkZeroLength(V, Var);
      continue;
    }
    checkRedeclarations(V, Var);
    if (Var.K != SharedVariable::SizedExtern || Var.Placed)
      continue;
    if (!V.keepsExterns())
      checkPointer(V, Var);
    else if (V.Opts.SizedExtern == SizedExternMode::Default)
      warnKept(V, Var);
  }
  for (const Root &R : V.Roots)
    checkAlignments(V, R);
}
