//===- Constants.cpp - Host expressions that always have one value --------===//

#include "Constants.h"
#include "Frontend.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace smemguard;
using llvm::APSInt;

static constexpr unsigned MaxLookups = 200;

void ConstantFolder::findChanges(const Stmt &Body) {
  SmallVector<const Stmt *> Work{&Body};
  while (!Work.empty()) {
    const Stmt *S = Work.pop_back_val();
    if (!S || onlyReads(*S))
      continue;
    if (const auto *Ref = dyn_cast<DeclRefExpr>(S))
      Changed.insert(Ref->getDecl());
    llvm::append_range(Work, S->children());
  }
}

/// The expression that gave the variable \p E its only value.
const Expr *ConstantFolder::definition(const Expr &E) {
  const auto *Ref = dyn_cast<DeclRefExpr>(&E);
  const auto *Var = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
  if (!Var || !Lookups || Var->getType().isVolatileQualified() ||
      Var->getType()->isReferenceType())
    return nullptr;
  --Lookups;
  const auto *Owner = dyn_cast<FunctionDecl>(Var->getDeclContext());
  if (!Var->getType().isConstQualified() &&
      !(Fresh && llvm::is_contained(Fresh->decls(), Var))) {
    // A constructor's initialisers are outside its body.
    if (!Owner || !Owner->getBody() || !Var->hasLocalStorage() ||
        (isa<ParmVarDecl>(Var) && isa<CXXConstructorDecl>(Owner)))
      return nullptr;
    if (Scanned.insert(Owner).second)
      findChanges(*Owner->getBody());
    if (Changed.contains(Var))
      return nullptr;
  }
  const auto *Parameter = dyn_cast<ParmVarDecl>(Var);
  if (!Parameter)
    return Var->getInit();
  if (!Bound || !declaresSameEntity(Bound->getDirectCallee(), Owner) ||
      Parameter->getFunctionScopeIndex() >= Bound->getNumArgs())
    return nullptr;
  return Bound->getArg(Parameter->getFunctionScopeIndex());
}

std::optional<APSInt> ConstantFolder::binary(const BinaryOperator &Op) {
  std::optional<APSInt> A = integer(*Op.getLHS());
  if (A && Op.isLogicalOp() && A->getBoolValue() == (Op.getOpcode() == BO_LOr))
    return A;
  std::optional<APSInt> B = A ? integer(*Op.getRHS()) : std::nullopt;
  if (!B)
    return std::nullopt;
  // Clang knows what each operator does, given operands that it can see.
  auto Literal = [&](const APSInt &Value, const Expr &Like) {
    return IntegerLiteral::Create(Ctx, Value, Like.getType(), {});
  };
  Expr::EvalResult Result;
  if (Op.isAssignmentOp() || !Op.getLHS()->getType()->isBuiltinType() ||
      !Op.getRHS()->getType()->isBuiltinType() ||
      !BinaryOperator::Create(Ctx, Literal(*A, *Op.getLHS()),
                              Literal(*B, *Op.getRHS()), Op.getOpcode(),
                              Op.getType(), VK_PRValue, OK_Ordinary, {}, {})
           ->EvaluateAsInt(Result, Ctx))
    return std::nullopt;
  return Result.Val.getInt();
}

std::optional<APSInt> ConstantFolder::integer(const Expr &Written) {
  const Expr &E = *Written.IgnoreParens();
  if (E.isValueDependent() || !E.getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  if (Expr::EvalResult Result; E.EvaluateAsInt(Result, Ctx))
    return Result.Val.getInt();
  auto Convert = [&](std::optional<APSInt> Value) {
    if (Value && E.getType()->isBooleanType())
      Value = APSInt::get(Value->getBoolValue());
    if (Value)
      Value = APSInt(Value->extOrTrunc(Ctx.getIntWidth(E.getType())),
                     E.getType()->isUnsignedIntegerOrEnumerationType());
    return Value;
  };
  if (const auto *Cast = dyn_cast<CastExpr>(&E))
    return Convert(integer(*Cast->getSubExpr()));
  if (const auto *Op = dyn_cast<BinaryOperator>(&E))
    return Convert(binary(*Op));
  if (const auto *Not = dyn_cast<UnaryOperator>(&E);
      Not && Not->getOpcode() == UO_LNot)
    if (std::optional<APSInt> Value = integer(*Not->getSubExpr()))
      return Convert(APSInt::get(Value->isZero()));
  if (const auto *Choice = dyn_cast<ConditionalOperator>(&E))
    if (std::optional<APSInt> Test = integer(*Choice->getCond()))
      return integer(Test->isZero() ? *Choice->getFalseExpr()
                                    : *Choice->getTrueExpr());
  if (const auto *List = dyn_cast<InitListExpr>(&E);
      List && List->getNumInits())
    return Convert(integer(*List->getInit(0)));
  if (const auto *Member = dyn_cast<MemberExpr>(&E))
    if (const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
        Field && Field->getParent()->getName() == "dim3" &&
        Field->getFieldIndex() < 3)
      if (Fixed Size = sizes(*Member->getBase())[Field->getFieldIndex()])
        return Convert(APSInt::getUnsigned(*Size));
  const Expr *Defined = definition(E);
  return Defined ? integer(*Defined) : std::nullopt;
}

static Fixed toFixed(const std::optional<APSInt> &Value) {
  if (!Value || Value->getBitWidth() > 64)
    return std::nullopt;
  return Value->extOrTrunc(64).getZExtValue();
}

std::array<Fixed, 3> ConstantFolder::sizes(const Expr &Written) {
  const Expr &E = *Written.IgnoreParenCasts();
  if (const auto *Made = dyn_cast<CXXConstructExpr>(&E);
      Made && Made->getConstructor()->getParent()->getName() == "dim3") {
    if (Made->getNumArgs() == 3)
      return {toFixed(integer(*Made->getArg(0))),
              toFixed(integer(*Made->getArg(1))),
              toFixed(integer(*Made->getArg(2)))};
    if (Made->getConstructor()->isCopyOrMoveConstructor())
      return sizes(*Made->getArg(0));
  }
  if (const Expr *Defined = definition(E))
    return sizes(*Defined);
  if (Expr::EvalResult Result;
      !E.isValueDependent() && isa<CallExpr>(E) &&
      E.EvaluateAsRValue(Result, Ctx) && Result.Val.isStruct() &&
      E.getType()->getAsRecordDecl()->getName() == "dim3") {
    auto Field = [&](unsigned I) {
      return Result.Val.getStructField(I).getInt().getZExtValue();
    };
    return {Field(0), Field(1), Field(2)};
  }
  return {};
}

Fixed ConstantFolder::number(const Expr &E, const ForStmt *Entered) {
  llvm::SaveAndRestore First(
      Fresh,
      dyn_cast_or_null<DeclStmt>(Entered ? Entered->getInit() : nullptr));
  Lookups = MaxLookups;
  return toFixed(integer(E));
}

std::array<Fixed, 3> ConstantFolder::dim3(const Expr &E) {
  Lookups = MaxLookups;
  return sizes(E);
}

const FunctionDecl *ConstantFolder::function(const Expr &Written) {
  Lookups = MaxLookups;
  for (const Expr *E = &Written; E; E = definition(*E)) {
    E = E->IgnoreParenCasts();
    if (const auto *Address = dyn_cast<UnaryOperator>(E);
        Address && Address->getOpcode() == UO_AddrOf)
      E = Address->getSubExpr()->IgnoreParens();
    if (const auto *Ref = dyn_cast<DeclRefExpr>(E))
      if (const auto *Named = dyn_cast<FunctionDecl>(Ref->getDecl()))
        return Named->getCanonicalDecl();
  }
  return nullptr;
}
