//===- Arithmetic.cpp - Operations on integers and addresses --------------===//

#include "smemguard/Analysis/Interpreter/State.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace smemguard;

static unsigned widthOf(const Type &Ty) {
  return Ty.isIntegerTy() ? Ty.getIntegerBitWidth() : Ty.isPointerTy() ? 64 : 1;
}

Datum Datum::unknown(const Type &Ty, unsigned Taints) {
  return {KnownBits(widthOf(Ty)), nullptr, 0, Taints};
}

Datum Datum::integer(const Type &Ty, uint64_t N, unsigned Taints) {
  return {KnownBits::makeConstant(APInt(64, N).zextOrTrunc(widthOf(Ty))),
          nullptr, 0, Taints};
}

/// KnownBits::isConstant counts bits, which without POPCNT is a library call.
static bool isWhole(const KnownBits &Bits) {
  return (Bits.Zero | Bits.One).isAllOnes();
}

std::optional<int64_t> Datum::offset() const {
  return isWhole(Bits) ? Bits.One.trySExtValue() : std::nullopt;
}

std::optional<uint64_t> Datum::number() const {
  return !isAddress() && isWhole(Bits) ? Bits.One.tryZExtValue() : std::nullopt;
}

Datum smemguard::resize(Datum Value, const Type &Ty, bool Signed) {
  unsigned Width = widthOf(Ty);
  if (!Ty.isIntOrPtrTy() || (Value.Object && !Ty.isPointerTy()) ||
      (Value.Var && Width < 32))
    return Datum::unknown(Ty, Value.Taints);
  Value.Bits = Signed || Value.isAddress() ? Value.Bits.sextOrTrunc(Width)
                                           : Value.Bits.zextOrTrunc(Width);
  return Value;
}

/// KnownBits is slow on constants, and does not always fold them.
static KnownBits fold(unsigned Opcode, const APInt &A, const APInt &B) {
  auto Known = KnownBits::makeConstant;
  bool Shifts = Instruction::isShift(Opcode);
  if ((Shifts && B.uge(A.getBitWidth())) ||
      (Instruction::isIntDivRem(Opcode) && B.isZero()))
    return KnownBits(A.getBitWidth());
  switch (Opcode) {
  case Instruction::Add:
    return Known(A + B);
  case Instruction::Sub:
    return Known(A - B);
  case Instruction::Mul:
    return Known(A * B);
  case Instruction::UDiv:
    return Known(A.udiv(B));
  case Instruction::SDiv:
    return Known(A.sdiv(B));
  case Instruction::URem:
    return Known(A.urem(B));
  case Instruction::SRem:
    return Known(A.srem(B));
  case Instruction::Shl:
    return Known(A.shl(B));
  case Instruction::LShr:
    return Known(A.lshr(B));
  default:
    return Known(A.ashr(B));
  }
}

static KnownBits arithmetic(unsigned Opcode, const KnownBits &A,
                            const KnownBits &B) {
  if (Instruction::isBitwiseLogicOp(Opcode))
    return Opcode == Instruction::And  ? A & B
           : Opcode == Instruction::Or ? A | B
                                       : A ^ B;
  if (isWhole(A) && isWhole(B))
    return fold(Opcode, A.One, B.One);
  if (Opcode == Instruction::Add)
    return KnownBits::add(A, B);
  if (Opcode == Instruction::Sub)
    return KnownBits::sub(A, B);
  if (Opcode == Instruction::Mul)
    return KnownBits::mul(A, B);
  if (Opcode == Instruction::Shl && isWhole(B) && B.One.ult(A.getBitWidth()))
    return KnownBits::shl(A, B);
  return KnownBits(A.getBitWidth());
}

/// Whether applying \p Mask to an address in \p Var is the same as applying it
/// to the offset: it touches no bit that the variable's own address may have.
static bool keepsBase(unsigned Opcode, const KnownBits &Mask,
                      const SharedVariable &Var) {
  unsigned Kept = Opcode == Instruction::And ? Mask.countMinLeadingOnes()
                                             : Mask.countMinLeadingZeros();
  return Kept + Log2(Var.Alignment) >= Mask.getBitWidth();
}

static Datum binary(const Operator &Op, const Datum &A, const Datum &B) {
  unsigned Opcode = Op.getOpcode();
  Datum Result{arithmetic(Opcode, A.Bits, B.Bits), nullptr, 0,
               A.Taints | B.Taints};
  if (is_contained({Instruction::URem, Instruction::SRem, Instruction::And},
                   Opcode))
    Result.Taints &= ~Grows;
  Result.Taints &= isWhole(Result.Bits) ? ~(Global | Marks) : ~Global;
  if ((!A.Var && !B.Var) || (Opcode == Instruction::Sub && A.Var == B.Var))
    return Result;
  Result.Var = A.Var ? A.Var : B.Var;
  const Datum &Other = A.Var ? B : A;
  if (!Other.Var &&
      (Opcode == Instruction::Add || (Opcode == Instruction::Sub && A.Var) ||
       (Instruction::isBitwiseLogicOp(Opcode) &&
        keepsBase(Opcode, Other.Bits, *Result.Var))))
    return Result;
  return Datum::unknown(*Op.getType(), Result.Taints);
}

static Datum offsetBy(const GEPOperator &GEP, ArrayRef<Datum> Operands,
                      const DataLayout &DL) {
  Datum Result = Operands.consume_front();
  if (!Result.isAddress())
    return Datum::unknown(*GEP.getType(), Result.Taints & Global);
  unsigned Width = DL.getIndexTypeSizeInBits(GEP.getType());
  SmallMapVector<Value *, APInt, 4> Scales;
  APInt Fixed(Width, 0);
  if (!GEP.collectOffset(DL, Width, Scales, Fixed))
    return Datum::unknown(*GEP.getType());
  auto Constant = [](const APInt &N) {
    return KnownBits::makeConstant(N.sext(64));
  };
  Result.Bits = arithmetic(Instruction::Add, Result.Bits, Constant(Fixed));
  for (const auto &[V, Scale] : Scales) {
    const Datum &Index = Operands[find(GEP.indices(), V) - GEP.idx_begin()];
    KnownBits Delta(64);
    if (!Index.isAddress())
      Delta = arithmetic(Instruction::Mul, Index.Bits.sextOrTrunc(64),
                         Constant(Scale));
    Result.Bits = arithmetic(Instruction::Add, Result.Bits, Delta);
    Result.Taints |= Index.Taints;
    if (!isa<llvm::Constant>(V))
      Result.Taints |= Varying;
  }
  return Result;
}

static Datum compare(const ICmpInst &Cmp, const Datum &A, const Datum &B) {
  std::optional<bool> Holds;
  if (A.Var == B.Var && A.Object == B.Object) {
    Holds = ICmpInst::compare(A.Bits, B.Bits,
                              A.isAddress() && Cmp.isUnsigned()
                                  ? Cmp.getSignedPredicate()
                                  : Cmp.getPredicate());
  }
  unsigned Taints = (A.Taints | B.Taints) & ~Global;
  // A size is seldom tested for one value, as a mode is.
  if (Cmp.isEquality() && (Taints & (Guessed | FromThread)) == Guessed)
    Holds.reset();
  return Holds ? Datum::integer(*Cmp.getType(), *Holds, Taints)
               : Datum::unknown(*Cmp.getType(), Taints);
}

static Datum select(const Type &Ty, const Datum &Test, const Datum &A,
                    const Datum &B) {
  Datum Result = Datum::unknown(Ty);
  if (std::optional<uint64_t> Which = Test.number())
    Result = *Which ? A : B;
  Result.Taints |= Varying | (Test.Taints & ~Grows);
  return Result;
}

static Datum intrinsic(const IntrinsicInst &Call, ArrayRef<Datum> Operands) {
  const Type &Ty = *Call.getType();
  if (Call.getIntrinsicID() == Intrinsic::expect)
    return Operands[0];
  const auto *MinMax = dyn_cast<MinMaxIntrinsic>(&Call);
  if (!MinMax || Operands[0].isAddress() || Operands[1].isAddress())
    return Datum::unknown(Ty);
  std::optional<bool> First = ICmpInst::compare(
      Operands[0].Bits, Operands[1].Bits, MinMax->getPredicate());
  unsigned Taints = Operands[0].Taints | Operands[1].Taints;
  return select(Ty,
                First ? Datum::integer(Ty, *First, Taints)
                      : Datum::unknown(Ty, Taints),
                Operands[0], Operands[1]);
}

/// For an operation that is not worked out, such as one on floats.
static unsigned marksOf(const Operator &Op, ArrayRef<Datum> Operands) {
  unsigned Taints = 0;
  const auto *Call = dyn_cast<IntrinsicInst>(&Op);
  if (isa<SelectInst>(Op)) {
    if (std::optional<uint64_t> Which = Operands[0].number())
      Taints = Operands[*Which ? 1 : 2].Taints;
  } else if (Op.getType()->isFloatingPointTy() || isa<CastInst>(Op)) {
    if (Call ? !Call->isConvergent() : !isa<CallBase>(Op))
      for (const Datum &Operand : Operands)
        Taints |= Operand.Taints;
  }
  return Taints & (Marks | FromData);
}

/// Floats that come from integers are kept as their bits, for the sake of such
/// guards as `threadIdx.x < blockDim.x / 32.f`.
static std::optional<Datum>
foldFloats(const Operator &Op, ArrayRef<Datum> Operands, const DataLayout &DL) {
  const auto *I = dyn_cast<Instruction>(&Op);
  if (!isa_and_nonnull<BinaryOperator, CastInst, FCmpInst>(I) ||
      isa<BitCastInst>(I) || I->getType()->isVectorTy() ||
      !(I->getType()->isFloatingPointTy() ||
        I->getOperand(0)->getType()->isFloatingPointTy()))
    return std::nullopt;
  SmallVector<Constant *, 2> Known;
  unsigned Taints = 0;
  for (auto [V, Value] : zip(I->operand_values(), Operands)) {
    Type *Ty = V->getType();
    Taints |= Value.Taints;
    if (isa<ConstantFP>(V))
      Known.push_back(const_cast<ConstantFP *>(cast<ConstantFP>(V)));
    else if (!Value.number() ||
             Value.Bits.getBitWidth() != Ty->getPrimitiveSizeInBits())
      return std::nullopt;
    else if (Ty->isIntegerTy())
      Known.push_back(ConstantInt::get(Ty, Value.Bits.One));
    else
      Known.push_back(
          ConstantFP::get(Ty, APFloat(Ty->getFltSemantics(), Value.Bits.One)));
  }
  Constant *Result = ConstantFoldInstOperands(I, Known, DL);
  if (!isa_and_nonnull<ConstantInt, ConstantFP>(Result))
    return std::nullopt;
  return Datum{KnownBits::makeConstant(
                   isa<ConstantInt>(Result)
                       ? cast<ConstantInt>(Result)->getValue()
                       : cast<ConstantFP>(Result)->getValue().bitcastToAPInt()),
               nullptr, 0, Taints};
}

Datum smemguard::compute(const Operator &Op, ArrayRef<Datum> Operands,
                         const DataLayout &DL) {
  const Type &Ty = *Op.getType();
  if (std::optional<Datum> Value = foldFloats(Op, Operands, DL))
    return *Value;
  if (!Ty.isIntOrPtrTy())
    return Datum::unknown(Ty, marksOf(Op, Operands));
  if (Instruction::isBinaryOp(Op.getOpcode()))
    return binary(Op, Operands[0], Operands[1]);
  if (const auto *Call = dyn_cast<IntrinsicInst>(&Op))
    return intrinsic(*Call, Operands);
  switch (Op.getOpcode()) {
  case Instruction::GetElementPtr:
    return offsetBy(cast<GEPOperator>(Op), Operands, DL);
  case Instruction::ICmp:
    return compare(cast<ICmpInst>(Op), Operands[0], Operands[1]);
  case Instruction::Select:
    return select(Ty, Operands[0], Operands[1], Operands[2]);
  case Instruction::SExt:
    return resize(Operands[0], Ty, /*Signed=*/true);
  case Instruction::AddrSpaceCast:
    return Operands[0].isAddress()
               ? Operands[0]
               : Datum::unknown(Ty, Operands[0].Taints & Global);
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
  case Instruction::Freeze:
    return resize(Operands[0], Ty);
  default:
    return Datum::unknown(Ty, marksOf(Op, Operands));
  }
}
