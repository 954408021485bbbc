//===- Pattern.cpp - What decides a block's accesses ----------------------===//

#include "Pattern.h"
#include "smemguard/Support/Debug.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

#define DEBUG_TYPE "shadow"

using namespace llvm;
using namespace smemguard;

/// Each takes a bit of the key.
static constexpr unsigned MaxConditions = 32;
static constexpr unsigned MaxDepth = 32, MaxChoices = 3;

/// "tid" for a read of %tid.x; empty if \p V reads no special register.
static StringRef registerOf(const Value &V) {
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  StringRef Name = Call ? Intrinsic::getBaseName(Call->getIntrinsicID()) : "";
  return Name.consume_front("llvm.nvvm.read.ptx.sreg.") ? Name.split('.').first
                                                        : "";
}

static bool isInParameter(const Value &Address) {
  const auto *Struct =
      dyn_cast<Argument>(Address.stripInBoundsConstantOffsets());
  return Struct && Struct->hasByValAttr() && Struct->onlyReadsMemory();
}

static bool readsParameter(const Value &V) {
  const auto *Load = dyn_cast<LoadInst>(&V);
  return Load && isInParameter(*Load->getPointerOperand());
}

static bool fitsKey(Type *Ty) {
  return Ty->isPointerTy() ||
         (Ty->isSingleValueType() && Ty->getPrimitiveSizeInBits() <= 64 &&
          !Ty->isVectorTy());
}

/// Whether the result of \p I is decided by its operands.
static bool isFunctionOfOperands(Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->doesNotAccessMemory() &&
           !Intrinsic::isTargetIntrinsic(Call->getIntrinsicID());
  return !isa<CallBase, AllocaInst>(I) && !I.mayReadOrWriteMemory();
}

namespace smemguard {
/// Goes back from the events, through operands and the branches that lead to
/// them.
class Slicer {
public:
  Slicer(AccessPattern &Out, PostDominatorTree &Post) : Out(Out), Post(Post) {}
  void add(Value *V) {
    if (V && !isa<Constant, BasicBlock>(V))
      Values.insert(V);
  }
  void add(ArrayRef<Guard> Guards) {
    for (const Guard &G : Guards)
      add(G.Operand), add(G.Against);
  }
  void reach(BasicBlock *Block) {
    if (Blocks.insert(Block).second)
      NewBlocks.insert(Block);
  }
  bool run();

private:
  enum Source { Unknown = 1, BlockIndex = 2 };
  /// The Sources of \p V, if it were computed at the entry.
  unsigned sourcesOf(Value *V, unsigned Depth = 0);
  Value *copy(Value *V);
  void addChoice(PHINode &Phi) {
    for (BasicBlock *From : Phi.blocks())
      reach(From), add(From->getTerminator());
  }
  /// Whether \p Load, if it is from \p Address, reads a parameter or else goes
  /// through an optional pointer, as in `scale ? *scale : params.scale`.
  bool avoidsData(LoadInst &Load, Value *Address, unsigned Depth = 0);
  bool visit(Value &V);

  AccessPattern &Out;
  PostDominatorTree &Post;
  SetVector<Value *> Values;
  SmallPtrSet<BasicBlock *, 16> Blocks, NewBlocks;
  DenseMap<Value *, unsigned> Sources;
  DenseMap<Value *, Value *> Copies;
};
} // namespace smemguard

unsigned Slicer::sourcesOf(Value *V, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || readsParameter(*I))
    return 0;
  if (StringRef Name = registerOf(*I); !Name.empty())
    return Name == "ctaid" ? BlockIndex
           : is_contained({"tid", "ntid", "nctaid", "laneid", "warpsize",
                           "dynamic_smem_size"},
                          Name)
               ? 0
               : Unknown;
  if (isa<PHINode>(I) || Depth == MaxDepth || !isFunctionOfOperands(*I) ||
      !isSafeToSpeculativelyExecute(I))
    return Unknown;
  if (auto Known = Sources.find(V); Known != Sources.end())
    return Known->second;
  unsigned All = 0;
  for (Value *Operand : I->operands())
    All |= sourcesOf(Operand, Depth + 1);
  return Sources[V] = All;
}

Value *Slicer::copy(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Copies.contains(V))
    return I ? Copies[V] : V;
  Instruction *Copy = I->clone();
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUBImplyingAttrsAndMetadata();
  for (Use &Operand : Copy->operands())
    Operand = copy(Operand);
  Out.Code.push_back(Copy);
  return Copies[V] = Copy;
}

bool Slicer::avoidsData(LoadInst &Load, Value *Address, unsigned Depth) {
  auto Avoids = [&](Value *Next) {
    return Depth < MaxChoices && avoidsData(Load, Next, Depth + 1);
  };
  if (isInParameter(*Address)) {
    auto *Field = new LoadInst(Load.getType(), copy(Address), "",
                               /*isVolatile=*/false, Load.getAlign());
    Out.Code.push_back(Field);
    Out.Inputs.push_back(Field);
    return fitsKey(Load.getType());
  }
  if (auto *Select = dyn_cast<SelectInst>(Address)) {
    add(Select->getCondition());
    return Avoids(Select->getTrueValue()) && Avoids(Select->getFalseValue());
  }
  if (auto *Phi = dyn_cast<PHINode>(Address)) {
    addChoice(*Phi);
    return all_of(Phi->incoming_values(), Avoids);
  }
  Value *Array = getUnderlyingObject(Address);
  if (isa<LoadInst>(Array) && !readsParameter(*Array))
    Array = getUnderlyingObject(getLoadStorePointerOperand(Array));
  if (!(isa<Argument>(Array) || readsParameter(*Array)) ||
      !Array->getType()->isPointerTy() || none_of(Array->users(), [](User *U) {
        return isa<ICmpInst>(U) && isa<ConstantPointerNull>(U->getOperand(1));
      }))
    return false;
  add(Array);
  Out.Optional.insert(copy(Array));
  return true;
}

bool Slicer::visit(Value &V) {
  StringRef Register = registerOf(V);
  // Many blocks share a blockIdx.z, which often chooses a slice of a long sum.
  if (isa<Argument>(V) || readsParameter(V) || Register == "nctaid" ||
      PatternMatch::match(
          &V,
          PatternMatch::m_Intrinsic<Intrinsic::nvvm_read_ptx_sreg_ctaid_z>())) {
    Out.Inputs.push_back(copy(&V));
    return fitsKey(V.getType());
  }
  if (!Register.empty())
    return !sourcesOf(&V);
  auto &I = cast<Instruction>(V);
  if (isa<CmpInst>(I) && I.getType()->isIntegerTy() &&
      sourcesOf(&I) == BlockIndex) {
    Out.Conditions.push_back(copy(&I));
    return Out.Conditions.size() <= MaxConditions;
  }
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return avoidsData(*Load, Load->getPointerOperand());
  if (auto *Phi = dyn_cast<PHINode>(&I))
    addChoice(*Phi);
  for (Value *Operand : I.operands())
    if (!isa<InlineAsm>(Operand))
      add(Operand);
  if (isCollective(I))
    reach(I.getParent());
  return isFunctionOfOperands(I) || computesWithinWarp(I) ||
         (I.getNumOperands() == 2 && convertedAddress(I));
}

bool Slicer::run() {
  for (unsigned Done = 0; Done != Values.size() || !NewBlocks.empty();) {
    for (; Done != Values.size(); ++Done)
      if (!visit(*Values[Done])) {
        LLVM_DEBUG(dbgs() << "no pattern, for " << *Values[Done] << '\n');
        return false;
      }
    SmallVector<BasicBlock *> Deciding;
    ReverseIDFCalculator Frontier(Post);
    Frontier.setDefiningBlocks(NewBlocks);
    Frontier.calculate(Deciding);
    NewBlocks.clear();
    for (BasicBlock *Block : Deciding)
      reach(Block), add(Block->getTerminator());
  }
  return true;
}

std::unique_ptr<AccessPattern>
AccessPattern::of(Function &Kernel, const Notes &Users, bool ForTaints) {
  Body Whole;
  Whole.F = &Kernel;
  append_range(Whole.Blocks, make_pointer_range(Kernel));
  for (Instruction &I : instructions(Kernel))
    if (Event E = Users.eventOf(I); !E.isEmpty())
      Whole.At[&I] = &Whole.Events.emplace_back(std::move(E));
  findIntervals(Whole, asynchronousVariables(Whole));
  bool CountsAll = ForTaints || any_of(Whole.Events, [](const Event &E) {
                     return !E.Matrices.empty();
                   });
  auto Pattern = std::make_unique<AccessPattern>();
  PostDominatorTree Post(Kernel);
  Slicer Slice(*Pattern, Post);
  for (Event &E : Whole.Events) {
    if (!CountsAll)
      erase_if(E.Accesses, [](const DataAccess &A) { return !isStamped(A); });
    erase_if(E.Orderings, [](const Ordering &O) {
      return is_contained({Ordering::Release, Ordering::Acquire}, O.K);
    });
    if (!E.isEmpty())
      Slice.reach(E.I->getParent());
    for (const DataAccess &A : E.Accesses) {
      // The bytes of a bulk copy may be in a tensor map.
      if (A.Async && A.By != shadow::Agent::Copy)
        return nullptr;
      Slice.add(A.Address), Slice.add(A.Count), Slice.add(A.Guards);
    }
    for (const Ordering &O : E.Orderings) {
      if (O.Object)
        return nullptr;
      Slice.add(O.Operand ? O.Operand->Base : nullptr), Slice.add(O.Guards);
    }
    for (const Matrix &M : E.Matrices)
      Slice.add(M.Descriptor);
  }
  return Slice.run() ? std::move(Pattern) : nullptr;
}

AccessPattern::~AccessPattern() {
  for (Instruction *I : reverse(Code))
    I->deleteValue();
}

void AccessPattern::emit(IRBuilderBase &B) {
  for (Instruction *I : std::exchange(Code, {}))
    B.Insert(I);
}
