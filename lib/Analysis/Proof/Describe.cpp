//===- Describe.cpp - Values and conditions as CUDA spells them -----------===//

#include "smemguard/Analysis/Proof/Describe.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace smemguard;

static std::string describeRegister(StringRef Name) {
  auto [Register, Axis] = Name.split('.');
  return (StringSwitch<StringRef>(Register)
              .Case("tid", "threadIdx")
              .Case("ntid", "blockDim")
              .Case("ctaid", "blockIdx")
              .Case("nctaid", "gridDim")
              .Case("warpsize", "warpSize")
              .Case("dynamic_smem_size", "dynamic bytes")
              .Default(Register) +
          (Axis.empty() ? "" : ".") + Axis)
      .str();
}

/// \p Arg, or the member of it that lies at \p Offset.
static std::string describeArgument(const Argument &Arg,
                                    std::optional<uint64_t> Offset = {}) {
  std::string Name = Arg.getName().str();
  if (const MDNode *Names = Arg.getParent()->getMetadata(names::Parameters)) {
    TupleReader In(*Names);
    for (const Argument &Each : Arg.getParent()->args())
      if (std::string Own = In.text(); &Each == &Arg)
        Name = Own;
    while (!In.done()) {
      uint64_t Number = In.number(), At = In.number();
      if (std::string Member = In.text();
          Number == Arg.getArgNo() && At == Offset)
        return Member;
    }
  }
  return (Offset ? "a member of " : "") +
         (Name.empty() ? "argument " + utostr(Arg.getArgNo() + 1) : Name);
}

/// An operator is in parentheses, unless \p Depth is 0.
static std::string describeAt(const Value &V, unsigned Depth) {
  constexpr unsigned MaxDepth = 3;
  if (const auto *C = dyn_cast<ConstantInt>(&V))
    return toString(C->getValue(), 10, /*Signed=*/true);
  if (const auto *Arg = dyn_cast<Argument>(&V))
    return describeArgument(*Arg);
  const auto *I = dyn_cast<Instruction>(&V);
  if (isa_and_nonnull<CastInst, FreezeInst>(I))
    return describeAt(*I->getOperand(0), Depth);
  int64_t Offset = 0;
  if (const auto *Load = dyn_cast<LoadInst>(&V))
    if (const auto *Arg = dyn_cast<Argument>(GetPointerBaseWithConstantOffset(
            Load->getPointerOperand(), Offset, Load->getDataLayout())))
      return describeArgument(*Arg, Offset);
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  StringRef Name = Call ? Intrinsic::getBaseName(Call->getIntrinsicID())
                   : I  ? I->getOpcodeName()
                        : "";
  if (Name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return describeRegister(Name);
  if (!I || Depth == MaxDepth)
    return "...";
  SmallVector<std::string, 2> Operands;
  for (const Value *Operand : Call ? Call->args() : I->operands())
    Operands.push_back(describeAt(*Operand, Depth + 1));
  StringRef Operator = StringSwitch<StringRef>(Name)
                           .Case("add", " + ")
                           .Case("sub", " - ")
                           .Case("mul", " * ")
                           .Cases({"sdiv", "udiv"}, " / ")
                           .Cases({"srem", "urem"}, " % ")
                           .Case("shl", " << ")
                           .Cases({"lshr", "ashr"}, " >> ")
                           .Case("and", " & ")
                           .Case("or", " | ")
                           .Case("xor", " ^ ")
                           .Default("");
  if (!Operator.empty() && !Depth)
    return join(Operands, Operator);
  Name.consume_front("llvm.");
  return ((Operator.empty() ? Name : "") + "(" +
          join(Operands, Operator.empty() ? ", " : Operator) + ")")
      .str();
}

std::string smemguard::describe(const Value &V) { return describeAt(V, 0); }

static std::string describeAtom(const Symbols &Terms, const Atom &A) {
  if (A.V)
    return describeAt(*A.V, 1);
  auto Operand = [&](const Polynomial &P) {
    return P.terms().size() > 1 ? "(" + describe(Terms, P) + ")"
                                : describe(Terms, P);
  };
  if (A.K == Atom::Ones)
    return "(bit_ceil(" + describe(Terms, A.A + 1) + ") - 1)";
  if (A.isMinimum())
    return "min(" + describe(Terms, -A.A) + ", " + describe(Terms, -A.B) + ")";
  if (A.K == Atom::Maximum)
    return "max(" + describe(Terms, A.A) + ", " + describe(Terms, A.B) + ")";
  return "(" + Operand(A.A) + (A.K == Atom::Quotient ? " / " : " % ") +
         Operand(A.B) + ")";
}

/// The sum of the terms of \p P that are negative or are not, without signs.
static std::string describeSide(const Symbols &Terms, const Polynomial &P,
                                bool Negative, StringRef Between) {
  SmallVector<std::string> Products;
  for (const Polynomial::Term &T : reverse(P.terms())) {
    unsigned Signs = (T.Coefficient < 0) + count_if(T.Atoms, [&](AtomId Id) {
                       return Id && Terms[Id].isMinimum();
                     });
    if (Signs % 2 != Negative)
      continue;
    SmallVector<std::string, 3> Factors;
    if (uint64_t Size = AbsoluteValue(T.Coefficient); Size != 1 || !T.Atoms[0])
      Factors.push_back(utostr(Size));
    for (AtomId Id : T.Atoms)
      if (Id)
        Factors.push_back(describeAtom(Terms, Terms[Id]));
    Products.push_back(join(Factors, " * "));
  }
  return Products.empty() ? "0" : join(Products, Between);
}

std::string smemguard::describe(const Symbols &Terms, const Polynomial &P) {
  std::string Plus = describeSide(Terms, P, /*Negative=*/false, " + "),
              Minus = describeSide(Terms, P, /*Negative=*/true, " - ");
  return Minus == "0" ? Plus : Plus + " - " + Minus;
}

std::string smemguard::describeCondition(const Symbols &Terms,
                                         const Polynomial &P) {
  std::string More = describeSide(Terms, P, /*Negative=*/false, " + "),
              Less = describeSide(Terms, P, /*Negative=*/true, " + ");
  return all_of(More, isDigit) ? Less + " <= " + More : More + " >= " + Less;
}
