//===- Estimates.cpp - Offsets as the programmer meant them ---------------===//

#include "Estimates.h"
#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/Analysis/Proof/Describe.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace smemguard;

static constexpr unsigned MaxDepth = 100;

static Intrinsic::ID intrinsicOf(const Value *V) {
  const auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

static bool isBlockIndex(const Value *V) {
  using namespace Intrinsic;
  return is_contained({nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y,
                       nvvm_read_ptx_sreg_ctaid_z},
                      intrinsicOf(V));
}

bool Estimates::isThreadIndex(const Value *V) {
  using namespace Intrinsic;
  return is_contained({nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y,
                       nvvm_read_ptx_sreg_tid_z, nvvm_read_ptx_sreg_laneid},
                      intrinsicOf(V));
}

bool Estimates::varies(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return false;
  if (auto [It, New] = Varying.try_emplace(V, true); !New || Depth > MaxDepth)
    return It->second;
  SaveAndRestore Deeper(Depth, Depth + 1);
  auto Compute = [&] {
    if (auto *Call = dyn_cast<CallBase>(I); Call && !convertedAddress(*I))
      return isThreadIndex(V) || !Call->doesNotAccessMemory() ||
             !isa<IntrinsicInst>(I) || Call->isConvergent();
    if (auto *Load = dyn_cast<LoadInst>(I))
      return !Load->isSimple() ||
             !isa<Argument>(getUnderlyingObject(Load->getPointerOperand()));
    if (!isa<PHINode>(I))
      return I->mayReadOrWriteMemory() || isa<AllocaInst>(I);
    DomTreeNode *Fork = Ctx.dominators().getNode(I->getParent())->getIDom();
    auto *Branch = dyn_cast<BranchInst>(Fork->getBlock()->getTerminator());
    return Ctx.loops().isLoopHeader(I->getParent()) || !Branch ||
           (Branch->isConditional() && varies(Branch->getCondition()));
  };
  bool Result = Compute() || any_of(I->operand_values(), [&](Value *Operand) {
                  return varies(Operand);
                });
  return Varying[V] = Result;
}

bool Estimates::varies(const Polynomial &P) const {
  return !P.isValid() ||
         any_of(P.atoms(), [&](AtomId Id) { return varies(Id); });
}

bool Estimates::hasThreadTerm(const Polynomial &P) const {
  return any_of(P.atoms(), [&](AtomId Id) {
    return intrinsicOf(Atoms[Id - 1].V) == Intrinsic::nvvm_read_ptx_sreg_tid_x;
  });
}

std::optional<int> Estimates::sign(const Polynomial &P) const {
  if (varies(P))
    return std::nullopt;
  long Degree = -1;
  std::optional<int> Sign = 0;
  for (const Polynomial::Term &T : P.terms()) {
    long Own = T.Atoms.size() - count(T.Atoms, 0);
    int OwnSign = T.Coefficient < 0 ? -1 : 1;
    if (Own > Degree)
      Sign = OwnSign;
    else if (Own == Degree && Sign != OwnSign)
      Sign.reset();
    Degree = std::max(Degree, Own);
  }
  return Sign;
}

Polynomial Estimates::atom(Value *V, bool Varies, uintptr_t Tag,
                           const Polynomial &L, const Polynomial &R) {
  auto [It, New] = Ids.try_emplace({Tag, L, R}, Atoms.size() + 1);
  if (New)
    Atoms.push_back({V, Varies});
  return Polynomial::atom(It->second);
}

Polynomial Estimates::evaluate(Value *V, bool First) {
  if (auto *C = dyn_cast<ConstantInt>(V); C && C->getValue().isSignedIntN(40))
    return C->getBitWidth() == 1 ? C->isOne() : C->getSExtValue();
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !V->getType()->isIntegerTy() || Depth > MaxDepth)
    return opaque(V);
  if (auto It = Done[First].find(V); It != Done[First].end())
    return It->second;
  SaveAndRestore Deeper(Depth, Depth + 1);
  Polynomial P = compute(*I, First);
  return Done[First][V] = P.isValid() ? P : opaque(V);
}

/// A phi that goes round the stages of a buffer keeps its stride in sight.
Polynomial Estimates::toggle(const Recurrence &R) {
  Value *Next = R.Next, *Stride = nullptr, *T = nullptr, *F = nullptr;
  if (match(Next, m_Select(m_Value(), m_Value(T), m_Value(F))))
    Next = isa<Constant>(T) ? F : T;
  auto Phi = m_Specific(R.Phi);
  if ((match(Next, m_c_Xor(Phi, m_Value(Stride))) ||
       match(Next, m_Sub(m_Value(Stride), Phi)) ||
       (T && match(Next, m_c_Add(Phi, m_Value(Stride))))) &&
      !varies(Stride))
    return opaque(R.Phi) * any(Stride);
  return opaque(R.Phi);
}

Polynomial Estimates::compute(Instruction &I, bool First) {
  auto Operand = [&](unsigned N) { return evaluate(I.getOperand(N), First); };
  if (First && isThreadIndex(&I))
    return 0;
  if (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(I))
    return Operand(0);
  if (std::optional<Recurrence> R = Ctx.recurrence(&I))
    return First ? first(R->First) : toggle(*R);
  if (isa<SelectInst>(I) && varies(I.getOperand(0))) {
    auto *Test = dyn_cast<ICmpInst>(I.getOperand(0));
    if (std::optional<bool> Holds =
            First && Test
                ? holdsFirst({Test->getPredicate(), Test->getOperand(0),
                              Test->getOperand(1)})
                : std::nullopt)
      return Operand(*Holds ? 1 : 2);
    return Operand(2) + (Operand(1) - Operand(2)) * opaque(I.getOperand(0));
  }
  if (isa<BinaryOperator, MinMaxIntrinsic>(I))
    return combine(I, Operand(0), Operand(1));
  Intrinsic::ID Id = intrinsicOf(&I);
  if (First && Id == Intrinsic::nvvm_shfl_sync_idx_i32)
    return Operand(1);
  // Each read of a special register gives the same.
  if (Id && cast<CallBase>(I).arg_empty())
    return atom(&I, varies(&I), Id, -1, -1);
  return opaque(&I);
}

Polynomial Estimates::combine(Instruction &I, Polynomial L, Polynomial R) {
  unsigned Opcode = I.getOpcode();
  std::optional<int64_t> A = L.asConstant(), B = R.asConstant();
  if (I.isShift() && B && *B >= 0 && *B <= 32) {
    Opcode = Opcode == Instruction::Shl ? Instruction::Mul : Instruction::SDiv;
    R = *(B = int64_t(1) << *B);
  }
  switch (Opcode) {
  case Instruction::Add:
    return L + R;
  case Instruction::Sub:
    return L - R;
  case Instruction::Mul:
    return L * R;
  case Instruction::Xor:
    if (B == -1)
      return -L - 1;
    [[fallthrough]];
  case Instruction::Or:
    if (A == 0 || B == 0 || match(&I, m_DisjointOr(m_Value(), m_Value())))
      return L + R;
    break;
  case Instruction::And:
    if (A && B)
      return *A & *B;
    // Rounding, perhaps with a mask that drops what could have wrapped.
    if (B && (*B < 0 || *B > int64_t(1) << 24) && !varies(L))
      return L - std::clamp<int64_t>(L.constantTerm(), 0, (*B & -*B) - 1);
    break;
  case Instruction::SDiv:
  case Instruction::UDiv:
    Opcode = Instruction::SDiv;
    if (A && B > 0)
      return *A / *B;
    if (std::optional<Polynomial> Exact =
            B > 0 ? L.dividedBy(*B) : std::nullopt)
      return *Exact;
    break;
  default:
    break;
  }
  if (A == 0 && isa<BinaryOperator>(I))
    return 0;
  return atom(&I, varies(L) || varies(R),
              isa<CallBase>(I) ? intrinsicOf(&I) << 8 : Opcode, L, R);
}

std::optional<bool> Estimates::holdsFirst(const Condition &C) {
  Polynomial L = first(C.Left), R = first(C.Right);
  std::optional<int> Sign = sign(L - R);
  // Of two sizes, or of a size and blockIdx, either may be the larger.
  if (!Sign || (!L.asConstant() && !R.asConstant() && !(L - R).asConstant()) ||
      any_of((L - R).atoms(),
             [&](AtomId Id) { return isBlockIndex(Atoms[Id - 1].V); }))
    return std::nullopt;
  if (CmpInst::isUnsigned(C.Predicate) && (sign(L) == -1) != (sign(R) == -1))
    Sign = -*Sign;
  return ICmpInst::compare(APInt(8, *Sign, /*isSigned=*/true), APInt(8, 0),
                           ICmpInst::getSignedPredicate(C.Predicate));
}

/// The conditions on \p Block, but not those that end the loops before it.
SmallVector<Condition, 8> Estimates::guardsOf(BasicBlock &Block) const {
  SmallVector<Condition, 8> Guards = Ctx.conditionsAt({&Block});
  auto IsOver = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    Loop *L = I ? Ctx.loops().getLoopFor(I->getParent()) : nullptr;
    return L && !L->contains(&Block);
  };
  erase_if(Guards, [&](const Condition &C) {
    return IsOver(C.Left) || IsOver(C.Right);
  });
  return Guards;
}

bool Estimates::firstSkips(BasicBlock &Block) {
  return any_of(guardsOf(Block), [&](const Condition &C) {
    return (varies(C.Left) || varies(C.Right)) && holdsFirst(C) == false;
  });
}

bool Estimates::picksThreads(BasicBlock &Block) {
  // The guard of a loop that all threads share out is no such condition.
  return !Ctx.loops().getLoopFor(&Block) &&
         any_of(guardsOf(Block), [&](const Condition &C) {
           Polynomial P = any(C.Left) - any(C.Right);
           return varies(P) && all_of(P.atoms(), [&](AtomId Id) {
                    const Value *V = Atoms[Id - 1].V;
                    return isThreadIndex(V) ||
                           (!varies(Id) && !isBlockIndex(V));
                  });
         });
}

std::string Estimates::describe(const Polynomial &P) const {
  std::string Text;
  for (const Polynomial::Term &T : reverse(P.terms())) {
    Text += T.Coefficient < 0 ? " - " : " + ";
    SmallVector<std::string, 3> Factors;
    if (uint64_t Size = AbsoluteValue(T.Coefficient); Size != 1 || !T.Atoms[0])
      Factors.push_back(utostr(Size));
    for (AtomId Id : T.Atoms)
      if (Value *V = Id ? Atoms[Id - 1].V : nullptr)
        Factors.push_back(isa<BinaryOperator>(V)
                              ? "(" + smemguard::describe(*V) + ")"
                              : smemguard::describe(*V));
    Text += join(Factors, " * ");
  }
  return Text.empty() ? "0" : Text.substr(Text[1] == '+' ? 3 : 1);
}
