//===- Context.cpp - What a function's shape tells of its values ----------===//

#include "smemguard/Analysis/Proof/Context.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace smemguard;

static constexpr unsigned MaxConditions = 24;

static ConstantRange between(uint64_t Low, uint64_t High) {
  return {APInt(32, Low), APInt(32, High + 1)};
}

BinaryOperator *smemguard::disjointOperands(const Condition &C) {
  return C.Predicate == CmpInst::ICMP_EQ && match(C.Right, m_Zero()) &&
                 match(C.Left, m_And(m_Value(), m_Unless(m_Constant())))
             ? cast<BinaryOperator>(C.Left)
             : nullptr;
}

ArrayRef<Intrinsic::ID> ProofContext::launchRegisters() {
  using namespace Intrinsic;
  static constexpr ID Ids[] = {
      nvvm_read_ptx_sreg_ntid_x,           nvvm_read_ptx_sreg_tid_x,
      nvvm_read_ptx_sreg_ctaid_x,          nvvm_read_ptx_sreg_nctaid_x,
      nvvm_read_ptx_sreg_ntid_y,           nvvm_read_ptx_sreg_tid_y,
      nvvm_read_ptx_sreg_ctaid_y,          nvvm_read_ptx_sreg_nctaid_y,
      nvvm_read_ptx_sreg_ntid_z,           nvvm_read_ptx_sreg_tid_z,
      nvvm_read_ptx_sreg_ctaid_z,          nvvm_read_ptx_sreg_nctaid_z,
      nvvm_read_ptx_sreg_laneid,           nvvm_read_ptx_sreg_warpsize,
      nvvm_read_ptx_sreg_dynamic_smem_size};
  return Ids;
}

void ProofContext::findRegisters() {
  DenseMap<Intrinsic::ID, Value *> Reads;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Call = dyn_cast<IntrinsicInst>(&I))
      Reads.try_emplace(Call->getIntrinsicID(), Call);
  ArrayRef<Intrinsic::ID> Ids = launchRegisters();
  enum Varies { ByThread, ByBlock, Never };
  auto Next = [&](uint64_t Low, uint64_t High, Varies How) {
    Value *Read = Reads.lookup(Ids.consume_front());
    if (Read)
      RegisterRanges.try_emplace(Read, between(Low, High));
    if (Read && How != ByThread)
      Uniform[Read] = How == ByBlock;
    return Read;
  };
  // A launch bound limits the product of the dimensions, not each.
  uint64_t Threads = 1;
  SmallVector<uint64_t, 3> Most = blockDimensions(F, "nvvm.maxntid"),
                           Exact = blockDimensions(F, "nvvm.reqntid");
  for (uint64_t N : Most)
    Threads *= N;
  Threads = Most.empty() ? 1024 : std::min<uint64_t>(Threads, 1024);
  if (!Exact.empty())
    Exact.resize(3, 1);

  for (unsigned Axis : {0, 1, 2}) {
    uint64_t Block = Exact.empty()
                         ? std::min<uint64_t>(Threads, Axis == 2 ? 64 : 1024)
                         : Exact[Axis];
    uint64_t Grid = Axis ? 65535 : INT32_MAX;
    Value *BlockDim = Next(Exact.empty() ? 1 : Block, Block, Never);
    if ((ThreadIndex[Axis] = Next(0, Block - 1, ByThread)))
      Extents[ThreadIndex[Axis]] = BlockDim;
    Next(0, Grid - 1, ByBlock);
    Next(1, Grid, Never);
  }
  Next(0, 31, ByThread);
  Next(32, 32, Never);
  DynamicSize = Next(0, 1 << 22, Never);
  assert(Ids.empty() && "a register has no range");
}

std::optional<ConstantRange> ProofContext::registerRange(const Value *V) const {
  if (auto It = RegisterRanges.find(V); It != RegisterRanges.end())
    return It->second;
  // Libraries read the lane through inline PTX.
  auto *Call = dyn_cast<CallInst>(V);
  auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  if (!Asm || !V->getType()->isIntegerTy(32))
    return std::nullopt;
  std::string Text = Asm->getAsmString().str();
  erase_if(Text, isSpace);
  if (Text == "mov.u32$0,%laneid;")
    return between(0, 31);
  return Call->getRange();
}

/// Whether \p Load reads a field of a kernel's parameter that nothing changes.
static bool readsParameter(const LoadInst &Load) {
  auto *Arg = dyn_cast<Argument>(
      Load.getPointerOperand()->stripInBoundsConstantOffsets());
  return Load.isSimple() && Arg && Arg->hasByValAttr() &&
         Arg->onlyReadsMemory() && isKernel(*Arg->getParent());
}

void ProofContext::findUniform(Instruction &I) {
  if (!I.getType()->isIntegerTy())
    return;
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && readsParameter(*Load))
    Uniform[&I] = false;
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!isa<BinaryOperator, CastInst, ICmpInst, SelectInst, FreezeInst>(I) &&
      !(Call && ConstantRange::isIntrinsicSupported(Call->getIntrinsicID())))
    return;
  bool ByBlock = false;
  for (Value *Operand : Call ? Call->args() : I.operands()) {
    if (!isa<ConstantInt>(Operand) && !isUniform(Operand))
      return;
    ByBlock |= dependsOnBlock(Operand);
  }
  Uniform[&I] = ByBlock;
}

/// Adds \p C and, where the optimiser has merged the tests of two values into
/// one such as `(a | b) <u 8`, those tests too.
static void addComparison(Condition C, SmallVectorImpl<Condition> &Out,
                          unsigned Depth) {
  Out.push_back(C);
  auto *Pick = dyn_cast<MinMaxIntrinsic>(C.Left);
  bool IsMerged = Pick ? CmpInst::getStrictPredicate(C.Predicate) ==
                             CmpInst::getSwappedPredicate(Pick->getPredicate())
                       : match(C.Left, m_Or(m_Value(), m_Value())) &&
                             (CmpInst::getStrictPredicate(C.Predicate) ==
                                  CmpInst::ICMP_ULT ||
                              (C.Predicate == CmpInst::ICMP_SGT &&
                               match(C.Right, m_AllOnes())) ||
                              (C.Predicate == CmpInst::ICMP_SGE &&
                               match(C.Right, m_Zero())));
  if (Depth && IsMerged && !isa<Constant>(cast<User>(C.Left)->getOperand(1)))
    for (unsigned N : {0, 1})
      addComparison({C.Predicate, cast<User>(C.Left)->getOperand(N), C.Right},
                    Out, Depth - 1);
}

static void decompose(Value *Test, bool Holds, SmallVectorImpl<Condition> &Out,
                      unsigned Depth = 10) {
  Value *L, *R;
  if (Out.size() >= MaxConditions)
    return;
  if (auto *Compare = dyn_cast<ICmpInst>(Test)) {
    Type *Ty = Compare->getOperand(0)->getType();
    if (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64)
      addComparison(
          {Holds ? Compare->getPredicate() : Compare->getInversePredicate(),
           Compare->getOperand(0), Compare->getOperand(1)},
          Out, Depth);
  } else if (Depth && match(Test, m_Not(m_Value(L)))) {
    decompose(L, !Holds, Out, Depth - 1);
  } else if (Depth &&
             (Holds ? match(Test, m_LogicalAnd(m_Value(L), m_Value(R)))
                    : match(Test, m_LogicalOr(m_Value(L), m_Value(R))))) {
    decompose(L, Holds, Out, Depth - 1);
    decompose(R, Holds, Out, Depth - 1);
  }
}

/// The edge by which \p Flag must have been reached, if it is \p Holds.
static std::optional<Point> onlyWay(PHINode &Flag, bool Holds) {
  auto Ways = make_filter_range(Flag.incoming_values(), [&](Value *In) {
    return In != ConstantInt::getBool(Flag.getContext(), !Holds);
  });
  if (!hasSingleElement(Ways))
    return std::nullopt;
  return Point{Flag.getIncomingBlock(*Ways.begin()), Flag.getParent()};
}

static SmallVector<Condition, 8> branchConditions(Point Edge) {
  SmallVector<Condition, 8> Found;
  Instruction *Exit = Edge.Block->getTerminator();
  if (auto *Branch = dyn_cast<BranchInst>(Exit)) {
    if (Branch->isConditional() &&
        Branch->getSuccessor(0) != Branch->getSuccessor(1))
      decompose(Branch->getCondition(), Branch->getSuccessor(0) == Edge.To,
                Found);
  } else if (auto *Switch = dyn_cast<SwitchInst>(Exit);
             Switch && Switch->getNumCases() <= MaxConditions) {
    if (ConstantInt *Case = Switch->findCaseDest(Edge.To);
        Case && Case->getBitWidth() <= 64)
      Found.push_back({CmpInst::ICMP_EQ, Switch->getCondition(), Case});
  }
  return Found;
}

/// In `if (a) ...; __syncthreads(); if (!a && b)`, the barrier keeps the
/// optimiser from joining the branches, and it passes a flag instead.
SmallVector<Condition, 8> ProofContext::edgeConditions(Point Edge) const {
  auto *Branch = dyn_cast<BranchInst>(Edge.Block->getTerminator());
  auto *Flag = Branch && Branch->isConditional() &&
                       Branch->getSuccessor(0) != Branch->getSuccessor(1)
                   ? dyn_cast<PHINode>(Branch->getCondition())
                   : nullptr;
  bool Holds = Flag && Branch->getSuccessor(0) == Edge.To;
  std::optional<Point> Way = Flag ? onlyWay(*Flag, Holds) : std::nullopt;
  if (!Way)
    return branchConditions(Edge);
  SmallVector<Condition, 8> Found = branchConditions(*Way);
  decompose(Flag->getIncomingValueForBlock(Way->Block), Holds, Found);
  // Any other value may have changed since.
  erase_if(Found, [&](const Condition &C) {
    return !DT.dominates(C.Left, Flag) || !DT.dominates(C.Right, Flag);
  });
  return Found;
}

ProofContext::ProofContext(Function &F, DominatorTree &DT, LoopInfo &LI)
    : F(F), DT(DT), LI(LI) {
  findRegisters();
  if (isKernel(F))
    for (Argument &Arg : F.args())
      if (Arg.getType()->isIntegerTy())
        Uniform[&Arg] = false;
  append_range(Order, ReversePostOrderTraversal<Function *>(&F));
  for (BasicBlock *Block : Order) {
    DomTreeNode *Parent = DT.getNode(Block)->getIDom();
    int Link = Parent ? Nearest[Parent->getBlock()] : -1;
    // An edge into a loop from its only entry is as good as the only edge.
    Loop *L = LI.isLoopHeader(Block) ? LI.getLoopFor(Block) : nullptr;
    if (BasicBlock *From =
            L ? L->getLoopPredecessor() : Block->getUniquePredecessor())
      for (Condition C : edgeConditions({From, Block})) {
        Links.emplace_back(C, Link);
        Link = Links.size() - 1;
      }
    Nearest[Block] = Link;
    for (Instruction &I : *Block) {
      Positions.try_emplace(&I, Positions.size() + 1);
      findUniform(I);
    }
  }
}

std::optional<std::pair<Recurrence, Condition>>
ProofContext::endOf(const Loop &L) const {
  if (!L.getLoopLatch() || L.getExitingBlock() != L.getLoopLatch() ||
      !L.getLatchCmpInst())
    return std::nullopt;
  for (Condition C : edgeConditions({L.getLoopLatch(), L.getHeader()})) {
    if (L.isLoopInvariant(C.Left))
      C = {CmpInst::getSwappedPredicate(C.Predicate), C.Right, C.Left};
    for (PHINode &Phi : L.getHeader()->phis())
      if (Phi.getType() == C.Left->getType() && L.isLoopInvariant(C.Right))
        if (std::optional<Recurrence> R = recurrence(&Phi);
            R && isa_and_nonnull<ConstantInt>(R->Step) &&
            (C.Left == R->Phi || C.Left == R->Next))
          return {{*R, C}};
  }
  return std::nullopt;
}

ProofContext ProofContext::within(Loop &L) const {
  ProofContext Inner = *this;
  Inner.Scope = &L;
  Inner.Uniform.clear();
  erase_if(Inner.Order, [&](BasicBlock *Block) { return !L.contains(Block); });
  for (BasicBlock *Block : Inner.Order)
    for (Instruction &I : *Block)
      Inner.findUniform(I);
  if (auto End = endOf(L); End && End->second.Predicate == CmpInst::ICMP_NE) {
    auto &[Counter, Goes] = *End;
    auto Near = cast<ConstantInt>(Counter.Step)->isNegative()
                    ? CmpInst::ICMP_SGT
                    : CmpInst::ICMP_SLT;
    Inner.Premise = {
        Goes.Left == Counter.Phi ? CmpInst::getNonStrictPredicate(Near) : Near,
        Counter.First, Goes.Right};
  }
  return Inner;
}

bool ProofContext::isOutside(const Value *V) const {
  return Scope && !isa<Constant>(V) && Scope->isLoopInvariant(V);
}

SmallVector<Condition, 8> ProofContext::conditionsAt(Point P) const {
  SmallVector<Condition, 8> Found;
  if (P.To)
    Found = edgeConditions(P);
  if (Premise && P.To == Scope->getHeader() && !Scope->contains(P.Block))
    Found.push_back(*Premise);
  for (int Link = Nearest.lookup_or(P.Block, -1);
       Link >= 0 && Found.size() < MaxConditions; Link = Links[Link].second)
    Found.push_back(Links[Link].first);
  return Found;
}

bool ProofContext::runsEveryIteration(const Instruction &I,
                                      const Recurrence &R) const {
  return R.L->contains(&I) && DT.dominates(I.getParent(), R.Back.Block);
}

bool ProofContext::isInvariant(Value *V, const Loop &L, unsigned Depth) const {
  return L.isLoopInvariant(V) || isUniform(V) ||
         (Depth && isa<BinaryOperator, CastInst>(V) &&
          all_of(cast<User>(V)->operand_values(), [&](Value *Operand) {
            return isInvariant(Operand, L, Depth - 1);
          }));
}

std::optional<Recurrence> ProofContext::recurrence(Value *V) const {
  auto *Phi = dyn_cast<PHINode>(V);
  BasicBlock *Header = Phi ? Phi->getParent() : nullptr, *Entry, *Latch;
  if (!Header || isOutside(V) || !LI.isLoopHeader(Header) ||
      !LI.getLoopFor(Header)->getIncomingAndBackEdge(Entry, Latch))
    return std::nullopt;
  Recurrence R{Phi,
               LI.getLoopFor(Header),
               Phi->getIncomingValueForBlock(Entry),
               Phi->getIncomingValueForBlock(Latch),
               {Entry, Header},
               {Latch, Header}};
  Value *Base = R.Next, *Step;
  APInt Sum(Phi->getType()->getIntegerBitWidth(), 0);
  const APInt *C;
  for (unsigned Left = 64;
       Left && match(Base, m_Add(m_Value(Step), m_APInt(C))); --Left)
    Base = Step, Sum += *C;
  if (Base == Phi)
    R.Step = ConstantInt::get(Phi->getType(), Sum);
  else if (match(R.Next, m_c_Add(m_Specific(Phi), m_Value(Step))) &&
           isInvariant(Step, *R.L))
    R.Step = Step;
  return R;
}
