//===- EntryTest.cpp - The code of an entry test --------------------------===//

#include "EntryTest.h"
#include "smemguard/Analysis/Proof/Describe.h"
#include "smemguard/IR/InlineAsm.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace smemguard;

namespace {

/// Computes uniform values and polynomials afresh at the entry.
class Evaluator {
public:
  Evaluator(Instruction &Before, Prover &Proof)
      : B(&Before), Terms(Proof.symbols()), Ctx(Proof.context()) {}

  Value *value(Value *V);
  Value *isIn(Value *V, const ConstantRange &Range);
  Value *isNotNegative(const Polynomial &P);
  IRBuilder<> B;

private:
  Type *typeFor(const Polynomial &P) {
    return B.getIntNTy(Terms.range(P).fitsSigned(32)   ? 32
                       : Terms.range(P).fitsSigned(64) ? 64
                                                       : 128);
  }
  Value *atom(AtomId Id, Type *Ty);
  Value *derived(const Atom &A);
  Value *polynomial(const Polynomial &P, Type *Ty);

  Symbols &Terms;
  const ProofContext &Ctx;
  DenseMap<Value *, Value *> Values;
  DenseMap<AtomId, Value *> Atoms;
};

} // namespace

/// The copy runs although the original might not, so it must not trap, and it
/// loses the flags that promise things about its operands.
Value *Evaluator::value(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || isa<AllocaInst>(I) || I->getParent() == B.GetInsertBlock())
    return V;
  if (Value *Done = Values.lookup(V))
    return Done;
  if (Ctx.isOutside(V))
    return Values[V] = V->getType()->isIntegerTy() ? B.CreateFreeze(V) : V;
  Instruction *Copy = I->clone();
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUBImplyingAttrsAndMetadata();
  for (Use &Operand : Copy->operands())
    Operand.set(value(Operand));
  if (Copy->isIntDivRem()) {
    Value *N = Copy->getOperand(0), *D = Copy->getOperand(1);
    Type *Ty = D->getType();
    Value *Traps = B.CreateIsNull(D);
    if (is_contained({Instruction::SDiv, Instruction::SRem}, Copy->getOpcode()))
      Traps = B.CreateOr(
          Traps,
          B.CreateAnd(B.CreateICmpEQ(D, Constant::getAllOnesValue(Ty)),
                      B.CreateICmpEQ(N, B.getInt(APInt::getSignedMinValue(
                                            Ty->getIntegerBitWidth())))));
    Copy->setOperand(1, B.CreateSelect(Traps, ConstantInt::get(Ty, 1), D));
  }
  B.Insert(Copy);
  return Values[V] =
             Copy->getType()->isIntegerTy() ? B.CreateFreeze(Copy) : Copy;
}

Value *Evaluator::isIn(Value *V, const ConstantRange &Range) {
  CmpInst::Predicate Predicate;
  APInt Bound, Shift;
  Range.getEquivalentICmp(Predicate, Bound, Shift);
  V = value(V);
  return B.CreateICmp(Predicate,
                      Shift.isZero() ? V : B.CreateAdd(V, B.getInt(Shift)),
                      B.getInt(Bound));
}

Value *Evaluator::derived(const Atom &A) {
  Type *Ty = std::max(typeFor(A.A), typeFor(A.B), [](Type *L, Type *R) {
    return L->getIntegerBitWidth() < R->getIntegerBitWidth();
  });
  Value *L = polynomial(A.A, Ty), *R = polynomial(A.B, Ty);
  if (A.K == Atom::Maximum)
    return B.CreateBinaryIntrinsic(Intrinsic::smax, L, R);
  if (A.K == Atom::Ones) {
    // Two shifts, since one by the full width would be poison.
    Value *Zeros = B.CreateBinaryIntrinsic(Intrinsic::ctlz, L, B.getFalse());
    return B.CreateLShr(B.getInt32(INT32_MAX),
                        B.CreateAnd(B.CreateSub(Zeros, B.getInt32(1)), 31));
  }
  // If an assumption fails the divisor may be anything, and the result is moot.
  R = B.CreateBinaryIntrinsic(Intrinsic::smax, R, ConstantInt::get(Ty, 1));
  Value *Quotient;
  if (int64_t By = A.B.asConstant().value_or(0); isPowerOf2_64(By)) {
    Quotient = B.CreateAShr(L, Log2_64(By));
  } else {
    // floor(L / R) is ~(~L / R) for a negative L.
    Value *Sign = B.CreateAShr(L, Ty->getIntegerBitWidth() - 1);
    Quotient = B.CreateXor(B.CreateUDiv(B.CreateXor(L, Sign), R), Sign);
  }
  return A.K == Atom::Quotient ? Quotient
                               : B.CreateSub(L, B.CreateMul(Quotient, R));
}

Value *Evaluator::atom(AtomId Id, Type *Ty) {
  const Atom &A = Terms[Id];
  if (!Atoms.contains(Id)) {
    Value *V = A.V ? value(A.V) : derived(A);
    Atoms[Id] = V;
  }
  return B.CreateIntCast(Atoms[Id], Ty, A.K != Atom::Unsigned);
}

/// Terms may wrap on the way: the sum is right if it fits.
Value *Evaluator::polynomial(const Polynomial &P, Type *Ty) {
  Value *Sum = nullptr;
  for (const Polynomial::Term &T : reverse(P.terms())) {
    Value *Product = B.getInt(APInt(64, T.Coefficient, /*isSigned=*/true)
                                  .sextOrTrunc(Ty->getIntegerBitWidth()));
    for (AtomId Id : T.Atoms)
      if (Id)
        Product = B.CreateMul(atom(Id, Ty), Product);
    Sum = Sum ? B.CreateAdd(Sum, Product) : Product;
  }
  return Sum ? Sum : Constant::getNullValue(Ty);
}

Value *Evaluator::isNotNegative(const Polynomial &P) {
  // The optimiser cannot see that `272 - x >= 0` is `x <= 272`.
  Type *Ty = typeFor(P);
  Polynomial Taken = Polynomial() - P.variablePart();
  if (typeFor(Taken) == Ty && isInt<32>(P.constantTerm()) &&
      all_of(Taken.terms(), [](auto &T) { return T.Coefficient > 0; }))
    return B.CreateICmpSLE(polynomial(Taken, Ty),
                           ConstantInt::getSigned(Ty, P.constantTerm()));
  return B.CreateIsNotNeg(polynomial(P, Ty));
}

/// The constraints of the empty inline PTX that a test's result goes through.
/// That of a function, unlike a loop's, is also `nomerge`.
static constexpr StringLiteral Hiding = "=b,0";

BasicBlock *EntryTest::checkedBodyOf(Function &F) {
  for (BasicBlock &Block : F) {
    auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    auto *Call = Branch && Branch->isConditional()
                     ? dyn_cast<CallInst>(Branch->getCondition())
                     : nullptr;
    auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
    if (!Asm || Asm->getConstraintString() != Hiding || !Call->cannotMerge())
      continue;
    BasicBlock *Start = Branch->getSuccessor(0);
    if (Start->getSinglePredecessor() && Start->phis().empty())
      return Start;
  }
  return nullptr;
}

Value *EntryTest::emit(Instruction &Before) const {
  assert(all_of(Conditions,
                [&](const Polynomial &P) {
                  return Proof->symbols().isUniform(P);
                }) &&
         "threads of one block could take different bodies");
  Evaluator E(Before, *Proof);
  SmallVector<Value *> Parts;
  if (std::optional<Condition> C = Proof->context().premise())
    Parts.push_back(
        E.B.CreateICmp(C->Predicate, E.value(C->Left), E.value(C->Right)));
  for (const auto &[V, Range] : Proof->assumptions())
    Parts.push_back(E.isIn(V, Range));
  for (const Polynomial &Condition : Conditions)
    Parts.push_back(E.isNotNegative(Condition));
  for (auto [Var, Wanted] : Starts)
    Parts.push_back(E.B.CreateIsNull(
        E.B.CreateAnd(E.B.CreatePtrToInt(Var->Global, E.B.getInt32Ty()),
                      Wanted.value() - 1)));
  if (Parts.empty())
    return E.B.getTrue();
  // What the optimiser learnt from the test would make it rewrite the fast
  // body, mostly for the worse: an index known not to be negative loses its
  // steps.
  CallInst *Hidden = emitPTX(
      E.B, "", Hiding, E.B.CreateNot(E.B.CreateAnd(Parts)), E.B.getInt1Ty());
  Hidden->setDoesNotAccessMemory();
  if (!Proof->context().isInLoop())
    Hidden->setCannotMerge();
  return E.B.CreateNot(Hidden);
}

std::string EntryTest::describe() const {
  std::string Text;
  raw_string_ostream OS(Text);
  ListSeparator And(" and ");
  for (const auto &[V, Range] : Proof->assumptions())
    OS << And << Range.getSignedMin() << " <= " << smemguard::describe(*V)
       << " <= " << Range.getSignedMax();
  for (const Polynomial &Condition : Conditions)
    OS << And << describeCondition(Proof->symbols(), Condition);
  for (auto [Var, Wanted] : Starts)
    OS << And << "'" << Var->Decl.Name << "' is aligned to " << Wanted.value();
  return Text;
}
