//===- InlinePTX.cpp - What a piece of inline PTX does --------------------===//
//
// One walk through the statements, which keeps for each register the operand
// that it came from, and for each predicate the test of operands that it holds.
// Whatever is written in any other way, or on only some of the paths that lead
// to a statement, is forgotten.
//
//===----------------------------------------------------------------------===//

#include "InlinePTX.h"
#include "Statements.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::ptx;

namespace {
/// Tests that must all hold; nothing if they are not known.
using Condition = std::optional<SmallVector<Guard, 1>>;

struct Register {
  Term Value;
  Condition Truth;
  /// The statement that wrote it, counting from 1; 0 for an operand.
  unsigned Written = 0;
  /// The predicate under which that statement ran.
  SmallVector<Guard, 1> Under;
};

/// A forward branch whose label has not come yet.
struct Skip {
  StringRef Label;
  Condition NotTaken;
  unsigned From;
};

class Reader {
public:
  explicit Reader(CallBase &Call);
  void run(SmallVectorImpl<Access> &Out);
  /// What the first output holds, once run() is done.
  Term result();
  /// If set, run() adds each instruction that may run, less bra and trap.
  SmallVectorImpl<Step> *Steps = nullptr;

private:
  const Register *read(StringRef Name) const;
  Term evaluate(StringRef Text) const;
  Condition truthOf(StringRef Name) const;
  Condition compare(const Statement &S, ArrayRef<StringRef> Words) const;
  Register compute(const Statement &S) const;
  void write(const Statement &S);
  void access(const Statement &S, SmallVectorImpl<Access> &Out) const;
  void branch(const Statement &S);
  void arrive(StringRef Label);

  /// Bounds the time spent on each statement.
  static constexpr unsigned MaxGuards = 8;

  CallBase &Call;
  std::string Text;
  SmallVector<std::string, 4> OperandNames;
  SmallVector<Statement, 4> Statements;
  SmallDenseMap<StringRef, Register, 8> Registers;
  SmallDenseMap<StringRef, unsigned, 8> LastWrite, LastBranch;
  SmallDenseSet<StringRef, 4> Passed;
  SmallVector<Skip, 2> Skips;
  /// The registers written in the open blocks, with "" where each one starts.
  /// Outside its block a name may stand for another register.
  SmallVector<StringRef> Scoped;
  /// By statement: whether some path to the present one went around it.
  SmallVector<bool, 16> Bypassed;
  unsigned Now = 0, LoopStart = 0;
  /// The predicate of the present statement.
  Condition Predicate;
  /// Control flow was too tangled to follow.
  bool Tangled = false;
};
} // namespace

static StringRef templateOf(const CallBase &Call) {
  return cast<InlineAsm>(Call.getCalledOperand())->getAsmString();
}

static Condition negate(Condition C) {
  if (!C || C->size() != 1)
    return std::nullopt;
  unsigned &P = C->front().Predicate;
  P = CmpInst::getInversePredicate(CmpInst::Predicate(P));
  return C;
}

static Condition both(Condition A, const Condition &B, unsigned Limit) {
  if (!A || !B || A->size() + B->size() > Limit)
    return std::nullopt;
  append_range(*A, *B);
  return A;
}

static bool leaves(const Statement &S) {
  return is_contained({"bra", "brx", "exit", "ret", "trap"}, S.mnemonic());
}

/// The registers that \p S writes.
static SmallVector<StringRef, 4> destinations(const Statement &S) {
  if (S.K != Statement::Instruction || S.Operands.empty() ||
      S.Operands[0].starts_with("[") || leaves(S) ||
      (is_contained({"bar", "barrier", "nanosleep"}, S.mnemonic()) &&
       !is_contained(wordsOf(S.Opcode), "red")))
    return {};
  return namesIn(S.Operands[0]);
}

Reader::Reader(CallBase &Call) : Call(Call) {
  SmallVector<Value *> Inputs;
  SmallVector<std::optional<int64_t>> Immediates;
  auto Constraints =
      cast<InlineAsm>(Call.getCalledOperand())->ParseConstraints();
  unsigned Next = 0;
  for (const InlineAsm::ConstraintInfo &C : Constraints) {
    Value *Arg = C.hasArg() ? Call.getArgOperand(Next++) : nullptr;
    auto *N = dyn_cast_or_null<ConstantInt>(Arg);
    bool Printed = N && N->getBitWidth() <= 64 && C.Codes.size() == 1 &&
                   (C.Codes[0] == "n" || C.Codes[0] == "i");
    Immediates.emplace_back();
    if (Printed)
      Immediates.back() =
          N->getBitWidth() == 1 ? N->isOne() : N->getSExtValue();
    Inputs.push_back(C.isIndirect ? nullptr : Arg);
    OperandNames.push_back('$' + utostr(OperandNames.size()));
  }
  for (auto [N, C] : enumerate(Constraints)) {
    Value *V = Inputs[C.hasMatchingInput() ? C.MatchingInput : N];
    if (!V)
      continue;
    Register &R = Registers[OperandNames[N]] = {Term::of(V)};
    if (V->getType()->isIntegerTy(1))
      R.Truth = {{V, CmpInst::ICMP_NE, ConstantInt::getFalse(V->getType())}};
  }

  Text = expand(templateOf(Call), [&](unsigned N) {
    return N < Immediates.size() ? Immediates[N] : std::nullopt;
  });
  Statements = parse(Text);
  Bypassed.resize(Statements.size() + 1);
  if (none_of(Statements, [](auto &S) { return S.K == Statement::Label; }))
    return;
  for (auto [N, S] : enumerate(Statements)) {
    for (StringRef Name : destinations(S))
      LastWrite[Name] = N + 1;
    if (S.mnemonic() == "bra" && !S.Operands.empty())
      LastBranch[S.Operands[0]] = N + 1;
  }
}

const Register *Reader::read(StringRef Name) const {
  auto It = Registers.find(Name);
  if (It == Registers.end())
    return nullptr;
  const Register &R = It->second;
  if (Bypassed[R.Written] || (Tangled && R.Written) ||
      (R.Written < LoopStart && LastWrite.lookup(Name) > LoopStart))
    return nullptr;
  auto Same = [](const Guard &A, const Guard &B) {
    return A.Operand == B.Operand && A.Predicate == B.Predicate &&
           A.Against == B.Against;
  };
  return R.Under.empty() || (Predicate && equal(R.Under, *Predicate, Same))
             ? &R
             : nullptr;
}

/// A + B * Scale, where at most one of them is not a constant.
static Term sum(Term A, Term B, int64_t Scale) {
  if (Scale == 1 && (!B.constant() || (A.Known && !A.Base)))
    std::swap(A, B);
  std::optional<int64_t> N = B.constant();
  if (!A.Known || !N || MulOverflow(*N, Scale, *N) ||
      AddOverflow(A.Offset, *N, A.Offset))
    return {};
  return A;
}

/// Reads a sum of products of registers and integers.
Term Reader::evaluate(StringRef Text) const {
  Term Total = Term::literal(0), Product = Term::literal(1);
  for (;;) {
    Text = Text.ltrim();
    int64_t Sign = Text.consume_front("-") ? -1 : 1;
    Text = Text.ltrim();
    StringRef Name = takeName(Text);
    Term Factor;
    if (uint64_t N = 0; !Name.rtrim('U').getAsInteger(0, N))
      Factor = Term::literal(N);
    else if (const Register *R = read(Name))
      Factor = R->Value;
    int64_t Scale = 0;
    if (!Product.constant() || MulOverflow(*Product.constant(), Sign, Scale))
      return {};
    Product = sum(Term::literal(0), Factor, Scale);
    if (Text.consume_front("*"))
      continue;
    Total = sum(Total, std::exchange(Product, Term::literal(1)), 1);
    if (Text.empty())
      return Total;
    if (!Total.Known || (!Text.consume_front("+") && Text.front() != '-'))
      return {};
  }
}

Condition Reader::truthOf(StringRef Name) const {
  bool Negated = Name.consume_front("!");
  const Register *R = read(Name.ltrim());
  if (!R)
    return std::nullopt;
  return Negated ? negate(R->Truth) : R->Truth;
}

/// `setp.ne.u32 p, a, b` and `setp.ne.and.u32 p, a, b, q`.
Condition Reader::compare(const Statement &S, ArrayRef<StringRef> Words) const {
  bool Combines = Words.size() == 4 && Words[2] == "and";
  unsigned Bits = 0;
  if (Words.size() != 3u + Combines || S.Operands.size() != Words.size() ||
      !is_contained({'b', 'u', 's'}, Words.back().front()) ||
      Words.back().drop_front().getAsInteger(10, Bits))
    return std::nullopt;
  auto P = StringSwitch<CmpInst::Predicate>(Words[1])
               .Case("eq", CmpInst::ICMP_EQ)
               .Case("ne", CmpInst::ICMP_NE)
               .Cases({"lt", "lo"}, CmpInst::ICMP_ULT)
               .Cases({"le", "ls"}, CmpInst::ICMP_ULE)
               .Cases({"gt", "hi"}, CmpInst::ICMP_UGT)
               .Cases({"ge", "hs"}, CmpInst::ICMP_UGE)
               .Default(CmpInst::BAD_ICMP_PREDICATE);
  if (P == CmpInst::BAD_ICMP_PREDICATE || !is_contained({16, 32, 64}, Bits))
    return std::nullopt;
  if (Words.back().front() == 's')
    P = ICmpInst::getSignedPredicate(P);

  Term Left = evaluate(S.Operands[1]), Right = evaluate(S.Operands[2]);
  Type *Ty = Type::getIntNTy(Call.getContext(), Bits);
  // A narrower operand, such as a bool, is zero however it is widened.
  if (Left.integer() && Right.constant() == 0 && CmpInst::isEquality(P) &&
      Left.Base->getType()->getIntegerBitWidth() < Bits)
    Ty = Left.Base->getType();
  auto AsValue = [&](const Term &T) -> Value * {
    if (T.integer())
      return T.Base->getType() == Ty ? T.Base : nullptr;
    std::optional<int64_t> N = T.constant();
    return N ? ConstantInt::get(Ty,
                                APInt(64, *N).trunc(Ty->getIntegerBitWidth()))
             : nullptr;
  };
  Guard G{AsValue(Left), P, AsValue(Right)};
  if (!G.Operand || !G.Against)
    return std::nullopt;
  Condition Result = SmallVector<Guard, 1>{G};
  return Combines ? both(Result, truthOf(S.Operands[3]), MaxGuards) : Result;
}

/// What \p S puts in its first destination.
Register Reader::compute(const Statement &S) const {
  SmallVector<StringRef, 8> Words = wordsOf(S.Opcode);
  if (Words.size() < 2 || S.Operands.size() < 2 ||
      S.Operands[0].starts_with("{"))
    return {};
  StringRef Name = Words[0];
  if (Name == "setp")
    return {{}, compare(S, Words)};
  if (Words[1] == "pred") {
    Condition First = truthOf(S.Operands[1]);
    if (Name == "and")
      return {{}, both(First, truthOf(S.Operands.back()), MaxGuards)};
    return {{},
            Name == "mov"   ? First
            : Name == "not" ? negate(First)
                            : std::nullopt};
  }

  auto IsWide = [](StringRef Type) {
    return is_contained({"b32", "u32", "s32", "b64", "u64", "s64"}, Type);
  };
  if (!IsWide(Words.back()))
    return {};
  Term T = evaluate(S.Operands[1]);
  if (Name == "mov")
    return {T};
  if ((Name == "add" || Name == "sub") && Words.size() == 2 &&
      S.Operands.size() == 3)
    return {sum(T, evaluate(S.Operands[2]), Name == "add" ? 1 : -1)};

  T.Converted = true;
  if (Name == "cvt" && Words.size() == 3 && IsWide(Words[1]))
    return {T};
  if (Name != "cvta" && Name != "mapa")
    return {};
  if (Name == "mapa") {
    Term Rank = evaluate(S.Operands.back());
    std::optional<int64_t> Fixed = Rank.constant();
    T.Rank =
        Fixed ? ConstantInt::get(Call.getContext(), APInt(32, uint32_t(*Fixed)))
              : Rank.integer();
  }
  StringRef Space = Words[Words.size() - 2];
  AddressForm From = AddressForm::Generic;
  if (!Space.starts_with("shared"))
    T.Elsewhere |= Name == "cvta";
  else if (Words[1] != "to")
    From =
        Space == "shared::cluster" ? AddressForm::Cluster : AddressForm::Shared;
  T.Form = T.Form.value_or(From);
  return {T};
}

void Reader::write(const Statement &S) {
  SmallVector<StringRef, 4> Names = destinations(S);
  if (Names.empty())
    return;
  Register R = compute(S);
  for (StringRef Name : Names)
    Registers.erase(Name);
  if (!Predicate || (!R.Value.Known && !R.Truth))
    return;
  R.Written = Now;
  R.Under = *Predicate;
  Registers[Names[0]] = std::move(R);
  if (!Names[0].starts_with("$"))
    Scoped.push_back(Names[0]);
}

void Reader::access(const Statement &S, SmallVectorImpl<Access> &Out) const {
  if (S.mnemonic() == "call") {
    Out.push_back({&Call, AccessKind::Update, "PTX"});
    Out.back().Unknown = "inline PTX calls a function";
    if (Steps)
      Steps->push_back({S.Opcode.str()});
    return;
  }
  Operation Op{S.Opcode};
  for (StringRef Operand : S.Operands) {
    // `[a]`, `[map, {x, y}]`, or the rare `array[4]`.
    if (Operand.starts_with("[") && Operand.ends_with("]"))
      Op.Addresses.push_back(
          evaluate(Operand.drop_front().drop_back().split(',').first));
    else if (Operand.contains('['))
      Op.Addresses.emplace_back();
    else if (Operand.starts_with("{"))
      Op.Values.emplace_back().IsList = true;
    else
      Op.Values.push_back(evaluate(Operand));
  }

  Condition When = Tangled ? std::nullopt : Predicate;
  for (const Skip &Around : Skips)
    When = both(When, Around.NotTaken, MaxGuards);
  SmallVector<Guard, 1> Guards;
  for (const Guard &G : When.value_or(Guards)) {
    auto *A = dyn_cast<ConstantInt>(G.Operand);
    auto *B = dyn_cast<ConstantInt>(G.Against);
    if (!A || !B)
      Guards.push_back(G);
    else if (!ICmpInst::compare(A->getValue(), B->getValue(),
                                CmpInst::Predicate(G.Predicate)))
      return;
  }

  if (Steps)
    Steps->push_back({S.Opcode.str(), Op.Addresses, Op.Values,
                      When ? Condition(Guards) : std::nullopt});
  size_t First = Out.size();
  addAccesses(Call, Op, Out);
  for (Access &A : drop_begin(Out, First)) {
    A.Guards = Guards;
    if (When)
      continue;
    A.Bytes = 0;
    A.Count = A.TensorMap = nullptr;
    A.Shape.reset();
    A.Alignment = Align();
    A.Unknown = "whether it runs is decided inside inline PTX";
  }
}

void Reader::branch(const Statement &S) {
  StringRef Label =
      S.mnemonic() == "bra" && !S.Operands.empty() ? S.Operands[0] : "";
  if (Passed.contains(Label))
    return;
  if (S.mnemonic() == "brx" || Skips.size() == MaxGuards)
    Tangled = true;
  else
    Skips.push_back({Label, negate(Predicate), Now});
}

void Reader::arrive(StringRef Label) {
  // Two blocks may each have a label of this name.
  Tangled |= !Passed.insert(Label).second;
  // Paths that join here have not met the branches in between.
  bool Joined = LastBranch.lookup(Label) > Now;
  if (Joined)
    LoopStart = Now;
  for (Skip &Around : Skips) {
    if (Around.Label == Label) {
      std::fill(&Bypassed[Around.From], &Bypassed[Now], true);
      Joined = true;
    } else if (Joined) {
      Around.NotTaken.reset();
    }
  }
  erase_if(Skips, [&](const Skip &Around) { return Around.Label == Label; });
}

void Reader::run(SmallVectorImpl<Access> &Out) {
  for (const Statement &S : Statements) {
    ++Now;
    Predicate.emplace();
    switch (S.K) {
    case Statement::Open:
      Scoped.emplace_back();
      break;
    case Statement::Close:
      while (!Scoped.empty() && !Scoped.back().empty())
        Registers.erase(Scoped.pop_back_val());
      if (!Scoped.empty())
        Scoped.pop_back();
      break;
    case Statement::Directive:
      break;
    case Statement::Label:
      arrive(S.Opcode);
      break;
    case Statement::Instruction:
      if (!S.Predicate.empty())
        Predicate =
            S.Negated ? negate(truthOf(S.Predicate)) : truthOf(S.Predicate);
      if (!is_contained({"bra", "trap"}, S.mnemonic()))
        access(S, Out);
      if (leaves(S))
        branch(S);
      else
        write(S);
    }
  }
}

Term Reader::result() {
  Predicate.emplace();
  const Register *R = Skips.empty() ? read("$0") : nullptr;
  return R ? R->Value : Term();
}

void ptx::addInlineAccesses(CallBase &Call, SmallVectorImpl<Access> &Out) {
  // Only a descriptor or a callee gets at memory without square brackets.
  if (templateOf(Call).contains('[') ||
      any_of(inlineOpcodes(Call), [](StringRef Opcode) {
        return syncOfOpcode(Opcode).Effects & (Sync::Starts | Sync::Jumps);
      }))
    Reader(Call).run(Out);
}

SmallVector<Step, 1> ptx::inlineSteps(CallBase &Call) {
  SmallVector<Step, 1> Steps;
  SmallVector<Access, 1> Accesses;
  Reader R(Call);
  R.Steps = &Steps;
  R.run(Accesses);
  return Steps;
}

Term ptx::inlineConversion(CallBase &Call) {
  if (!Call.getType()->isIntOrPtrTy() || Call.arg_empty() ||
      templateOf(Call).contains('['))
    return {};
  SmallVector<Access, 1> Accesses;
  Reader R(Call);
  R.run(Accesses);
  Term T = R.result();
  return T.Known && T.Base && !T.Offset && !T.Elsewhere &&
                 T.Base->getType()->isIntOrPtrTy()
             ? T
             : Term();
}
