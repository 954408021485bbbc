//===- HostExpressions.cpp - The host's expressions as formulas -----------===//

#include "HostRun.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace smemguard;

/// A long sum or chain of << is as deep as it is long.
static constexpr unsigned MaxDepth = 64;

/// Less the nodes around \p E that leave its value as it is.
static const Expr *bare(const Expr *E) {
  for (const Expr *Last = nullptr; E != Last;) {
    Last = E;
    E = E->IgnoreParens();
    if (const auto *Cast = dyn_cast<CastExpr>(E)) {
      if (llvm::is_contained(
              {CK_NoOp, CK_LValueToRValue, CK_ConstructorConversion},
              Cast->getCastKind()))
        E = Cast->getSubExpr();
    } else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E)) {
      E = Default->getExpr();
    } else if (const auto *Initial = dyn_cast<CXXDefaultInitExpr>(E)) {
      E = Initial->getExpr();
    } else if (isa<FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr,
                   SubstNonTypeTemplateParmExpr>(E)) {
      E = cast<Expr>(*E->child_begin());
    }
  }
  return E;
}

std::optional<HostPlace> HostRun::placeOf(const Expr *E) {
  E = bare(E);
  auto Pointee = [&](const Expr *Pointer) -> std::optional<HostPlace> {
    Pointer = Pointer->IgnoreParenImpCasts();
    if (isa<CXXThisExpr>(Pointer))
      return Frames.back().This;
    std::optional<HostPlace> Place = placeOf(Pointer);
    if (!Place || Pointer->getType()->isArrayType())
      return Place;
    return Place->pointee();
  };
  if (const auto *Ref = dyn_cast<DeclRefExpr>(E)) {
    const auto *Var = dyn_cast<VarDecl>(Ref->getDecl());
    if (auto It = References.find(Var); It != References.end())
      return It->second;
    return Var ? std::optional(HostPlace::of(*Var)) : std::nullopt;
  }
  if (const auto *Member = dyn_cast<MemberExpr>(E)) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    if (!Field || Field->isBitField() || Field->getParent()->isUnion() ||
        Field->getType()->isReferenceType() || !Field->getIdentifier())
      return std::nullopt;
    std::optional<HostPlace> Whole = Member->isArrow()
                                         ? Pointee(Member->getBase())
                                         : placeOf(Member->getBase());
    std::string Path = "." + Field->getNameAsString();
    return Whole ? std::optional(Whole->part(Path)) : std::nullopt;
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
    std::optional<llvm::APSInt> Index =
        Element->getIdx()->getIntegerConstantExpr(Ctx);
    std::optional<HostPlace> Whole = Pointee(Element->getBase());
    if (!Index || !Whole)
      return std::nullopt;
    std::string Path = "[" + std::to_string(Index->getLimitedValue()) + "]";
    return Whole->part(Path);
  }
  const auto *Op = dyn_cast<UnaryOperator>(E);
  return Op && Op->getOpcode() == UO_Deref ? Pointee(Op->getSubExpr())
                                           : std::nullopt;
}

HostValue HostRun::opaque(const Expr &E, std::vector<TermId> Inputs) {
  QualType Type = E.getType();
  if (Type.isNull() || !(Type->isArithmeticType() || isFlag(Type)))
    return {};
  llvm::erase(Inputs, 0U);
  TermId Id =
      Pool.add({isFlag(Type) ? Term::Flag : Term::Variable, std::move(Inputs)});
  Unnamed[Id] = &E;
  return {{"", Id}};
}

void HostRun::store(const HostPlace &Place, const HostValue &Value) {
  // A name of a helper's own would mean nothing to its caller.
  const CallExpr *Caller = Frames.back().Caller;
  if (!Caller ||
      Launchers.contains(Caller->getCalleeDecl()->getCanonicalDecl()))
    for (const auto &[Path, Id] : Value)
      if (Unnamed.erase(Id) ||
          (Pool[Id].K > Term::Flag && Pool[Id].Name.empty()))
        Pool.Terms[Id].Name = Place.Name + Path;
  Memory.write(Place, Value);
}

void HostRun::assign(const Expr &To, const HostValue &Value) {
  if (std::optional<HostPlace> Place = placeOf(&To)) {
    UnseenCalls += Place->isOpen();
    return store(*Place, Value);
  }
  forgetChanges(&To);
  // An element of an array of samples is no size.
  if (!To.getType()->isFloatingType()) {
    ++UnseenCalls;
    Memory.forgetOpen();
  }
}

TermId HostRun::negate(TermId Test) {
  return Pool.apply(Term::Equal, {Test, Pool.number(0)});
}

TermId HostRun::testOf(const Expr *E) {
  TermId Id = termOf(E);
  return E->getType()->isBooleanType() ? Id : negate(negate(Id));
}

TermId HostRun::operate(BinaryOperatorKind Op, TermId A, TermId B) {
  static constexpr std::pair<BinaryOperatorKind, Term::Kind> Table[] = {
      {BO_Add, Term::Add}, {BO_Sub, Term::Sub}, {BO_Mul, Term::Mul},
      {BO_Div, Term::Div}, {BO_Rem, Term::Rem}, {BO_Shl, Term::Shl},
      {BO_Shr, Term::Shr}, {BO_And, Term::And}, {BO_Or, Term::Or},
      {BO_Xor, Term::Xor}, {BO_LT, Term::Less}, {BO_EQ, Term::Equal}};
  for (auto [Written, Meant] : Table)
    if (Op == Written)
      return Pool.apply(Meant, {A, B});
  if (Op == BO_GT)
    return operate(BO_LT, B, A);
  return BinaryOperator::isRelationalOp(Op) || Op == BO_NE
             ? negate(operate(BinaryOperator::negateComparisonOp(Op), A, B))
             : 0;
}

HostValue HostRun::binary(const BinaryOperator &Op) {
  BinaryOperatorKind Code = Op.getOpcode();
  const Expr *Left = Op.getLHS(), *Right = Op.getRHS();
  if (Op.isLogicalOp()) {
    TermId A = testOf(Left), B = 0;
    auto Goes = [] { return true; };
    branch(
        Code == BO_LAnd ? A : negate(A),
        [&] { return B = testOf(Right), true; }, Goes);
    TermId Short = Pool.number(Code == BO_LOr);
    return {{"", Pool.apply(Term::Select, {A, Code == BO_LOr ? Short : B,
                                           Code == BO_LOr ? B : Short})}};
  }
  HostValue A = Code == BO_Assign ? HostValue() : valueOf(Left);
  HostValue B = valueOf(Right);
  if (Op.isCompoundAssignmentOp())
    Code = BinaryOperator::getOpForCompoundAssignment(Code);
  if (Code != BO_Assign && Code != BO_Comma)
    B = Left->getType()->isIntegralOrEnumerationType() &&
                Right->getType()->isIntegralOrEnumerationType()
            ? HostValue{{"", operate(Code, A[""], B[""])}}
            : opaque(Op, {A[""], B[""]});
  if (Op.isAssignmentOp())
    assign(*Left, !B.empty() && Architecture.affects(Op) ? HostValue() : B);
  return B;
}

HostValue HostRun::unary(const UnaryOperator &Op) {
  const Expr *Operand = Op.getSubExpr();
  if (Op.getOpcode() == UO_AddrOf) {
    forgetChanges(Operand, /*Escapes=*/true);
    return {};
  }
  TermId A = termOf(Operand);
  bool IsInteger = Operand->getType()->isIntegralOrEnumerationType();
  if (Op.isIncrementDecrementOp()) {
    TermId Next =
        operate(Op.isIncrementOp() ? BO_Add : BO_Sub, A, Pool.number(1));
    assign(*Operand, IsInteger ? HostValue{{"", Next}} : HostValue());
    A = Op.isPrefix() ? Next : A;
  }
  if (!IsInteger)
    return opaque(Op, {A});
  if (Op.getOpcode() == UO_LNot)
    A = negate(A);
  else if (Op.getOpcode() == UO_Minus || Op.getOpcode() == UO_Not)
    A = operate(BO_Sub, Pool.number(-(Op.getOpcode() == UO_Not)), A);
  return {{"", A}};
}

HostValue HostRun::convert(const CastExpr &Cast) {
  const Expr *From = Cast.getSubExpr();
  if (Cast.getCastKind() == CK_ArrayToPointerDecay || Cast.isGLValue()) {
    if (!From->getType().isConstQualified())
      forgetChanges(From, /*Escapes=*/true);
    return opaque(Cast, {});
  }
  TermId A = termOf(From);
  if (Cast.getCastKind() == CK_IntegralToBoolean)
    return {{"", negate(negate(A))}};
  if (Cast.getCastKind() == CK_IntegralCast) {
    unsigned Bits = Ctx.getIntWidth(Cast.getType());
    Formulas::Result Value = Pool.constant(A);
    bool Fits = Cast.getType()->isSignedIntegerOrEnumerationType()
                    ? Value && llvm::isIntN(Bits, *Value)
                    : Value >= 0 && llvm::isUIntN(Bits, *Value);
    if (Value ? Fits : Bits >= 32)
      return {{"", A}};
    if (Expr::EvalResult Result; Cast.EvaluateAsInt(Result, Ctx))
      return {{"", Pool.number(Result.Val.getInt().getLimitedValue())}};
  }
  return opaque(Cast, {A});
}

/// \p E is a constructor's call, a list in braces or an implied zero.
HostValue HostRun::construct(const Expr &E) {
  ArrayRef<const Expr *> Parts;
  const CXXRecordDecl *Record = E.getType()->getAsCXXRecordDecl();
  HostValue Whole;
  if (const auto *Made = dyn_cast<CXXConstructExpr>(&E)) {
    Parts = {Made->getArgs(), Made->getNumArgs()};
    const CXXConstructorDecl *By = Made->getConstructor();
    if (By->isCopyOrMoveConstructor() && By->isTrivial())
      return valueOf(Parts.front());
    if (!Record || Record->getName() != "dim3" || Parts.size() != 3)
      Record = nullptr;
  } else if (const auto *List = dyn_cast<InitListExpr>(&E)) {
    Parts = List->inits();
    if (Parts.size() == 1 && List->isTransparent())
      return valueOf(Parts.front());
  } else {
    for (const HostField &Field : fieldsOf(Ctx, E.getType()))
      Whole[Field.Path] = Pool.number(0);
    return Whole;
  }
  if (!Record || Record->isUnion() || Record->getNumBases() ||
      llvm::any_of(Record->fields(), [](const FieldDecl *Field) {
        return Field->isBitField() || Field->getType()->isReferenceType();
      })) {
    pass(Parts, /*MayKeep=*/true);
    return {};
  }
  for (auto [Field, Part] : llvm::zip(Record->fields(), Parts))
    for (const auto &[Path, Id] : valueOf(Part))
      Whole["." + Field->getNameAsString() + Path] = Id;
  return Whole;
}

HostValue HostRun::valueOf(const Expr *E) {
  if (!E)
    return {};
  E = bare(E);
  ++Steps;
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  if (Depth > MaxDepth || E->isInstantiationDependent()) {
    forgetChanges(E);
    return {};
  }
  if (const auto *Op = dyn_cast<BinaryOperator>(E))
    return binary(*Op);
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return convert(*Cast);
  if (isa<CXXConstructExpr, InitListExpr, ImplicitValueInitExpr>(E))
    return construct(*E);

  // A local's own term may still show the type whose size it holds.
  const auto *Ref = dyn_cast<DeclRefExpr>(E);
  const auto *Var = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
  bool IsLocal = Var && Var->hasLocalStorage() &&
                 !Ref->refersToEnclosingVariableOrCapture() &&
                 !Ref->isNonOdrUse();
  if (Expr::EvalResult Result; !IsLocal &&
                               !isa<UnaryOperator, ConditionalOperator>(E) &&
                               E->getType()->isIntegralOrEnumerationType() &&
                               E->EvaluateAsInt(Result, Ctx)) {
    const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(E);
    return {{"", Pool.number(Result.Val.getInt().extOrTrunc(64).getZExtValue(),
                             Size && Size->getKind() == UETT_SizeOf
                                 ? Size->getTypeOfArgument().getAsString(
                                       Ctx.getPrintingPolicy())
                                 : "")}};
  }
  if (std::optional<HostPlace> Place = placeOf(E))
    return Memory.read(Ctx, *Place, E->getType(), Pool);
  if (const auto *Op = dyn_cast<UnaryOperator>(E))
    return unary(*Op);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return call(*Call);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    TermId Test = testOf(Choice->getCond());
    HostValue A, B;
    branch(
        Test, [&] { return A = valueOf(Choice->getTrueExpr()), true; },
        [&] { return B = valueOf(Choice->getFalseExpr()), true; });
    if (Formulas::Result Known = Pool.constant(Test))
      return *Known ? A : B;
    if (!Pool.find(Test, Term::Flag).empty())
      return opaque(*E, {A[""], B[""]});
    for (auto &[Path, Id] : A)
      Id = Pool.apply(Term::Select, {Test, Id, B[Path]});
    return A;
  }
  if (const auto *Member = dyn_cast<MemberExpr>(E);
      Member && isa<FieldDecl>(Member->getMemberDecl())) {
    HostValue Whole = valueOf(Member->getBase());
    TermId Id = Whole["." + Member->getMemberDecl()->getNameAsString()];
    return Id ? HostValue{{"", Id}} : opaque(*E, {});
  }
  if (isa<LambdaExpr>(E))
    forgetChanges(cast<LambdaExpr>(E)->getBody(), /*Escapes=*/true);
  if (isa<LambdaExpr, StmtExpr, CXXNewExpr>(E))
    forgetChanges(E);
  else if (!isa<UnaryExprOrTypeTraitExpr>(E))
    for (const Stmt *Child : E->children())
      run(Child);
  return opaque(*E, {});
}
