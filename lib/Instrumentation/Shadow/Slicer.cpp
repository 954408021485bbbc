//===- Slicer.cpp - Traces values back to a kernel's inputs ---------------===//

#include "Slicer.h"
#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "smemguard/Support/Debug.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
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

Slicer::Slicer(Function &Kernel, BasicBlock &Scratch) : Scratch(Scratch) {
  PostDominatorTree Post(Kernel);
  for (BasicBlock &Block : Kernel)
    for (BasicBlock *Next : successors(&Block))
      for (DomTreeNode *Node = Post[Next]; Node != Post[&Block]->getIDom();
           Node = Node->getIDom())
        Deciders[Node->getBlock()].push_back(&Block);
  for (auto [Own, Other] : zip(Kernel.args(), Scratch.getParent()->args()))
    Copies[&Own] = &Other;
}

void Slicer::add(ArrayRef<Value *> Values) {
  for (Value *V : Values)
    if (V && !isa<Constant>(V)) {
      Reached.insert(V);
      if (Visiting)
        Dependents[V].push_back(Visiting);
    }
}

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
    return Copies.lookup_or(V, V);
  Instruction *Copy = I->clone();
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUBImplyingAttrsAndMetadata();
  for (Use &Operand : Copy->operands())
    Operand = copy(Operand);
  Copy->insertInto(&Scratch, Scratch.getTerminator()->getIterator());
  Copy->setDebugLoc({});
  return Copies[V] = Copy;
}

bool Slicer::avoidsData(LoadInst &Load, Value *Address, unsigned Depth) {
  auto Avoids = [&](Value *Next) {
    return Depth < MaxChoices && avoidsData(Load, Next, Depth + 1);
  };
  if (isInParameter(*Address)) {
    Inputs.Values.push_back(
        new LoadInst(Load.getType(), copy(Address), "",
                     /*isVolatile=*/false, Load.getAlign(),
                     Scratch.getTerminator()->getIterator()));
    return fitsKey(Load.getType());
  }
  if (auto *Select = dyn_cast<SelectInst>(Address)) {
    add(Select->getCondition());
    return Avoids(Select->getTrueValue()) && Avoids(Select->getFalseValue());
  }
  if (auto *Phi = dyn_cast<PHINode>(Address)) {
    for (BasicBlock *From : Phi->blocks())
      addChoice(From);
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
  Inputs.Optional.push_back(copy(Array));
  return true;
}

bool Slicer::visit(Value &V) {
  if (isa<BasicBlock>(V)) {
    for (BasicBlock *From : Deciders[&V])
      addChoice(From);
    return true;
  }
  StringRef Register = registerOf(V);
  // Many blocks share a blockIdx.z, which often chooses a slice of a long sum.
  if (isa<Argument>(V) || readsParameter(V) || Register == "nctaid" ||
      PatternMatch::match(
          &V,
          PatternMatch::m_Intrinsic<Intrinsic::nvvm_read_ptx_sreg_ctaid_z>())) {
    Inputs.Values.push_back(copy(&V));
    return fitsKey(V.getType());
  }
  if (!Register.empty())
    return !sourcesOf(&V);
  auto &I = cast<Instruction>(V);
  if (isa<CmpInst>(I) && I.getType()->isIntegerTy() &&
      sourcesOf(&I) == BlockIndex) {
    Inputs.Conditions.push_back(copy(&I));
    return Inputs.Conditions.size() <= MaxConditions;
  }
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return avoidsData(*Load, Load->getPointerOperand());
  if (auto *Phi = dyn_cast<PHINode>(&I))
    for (BasicBlock *From : Phi->blocks())
      addChoice(From);
  for (Value *Operand : I.operands())
    if (!isa<InlineAsm, BasicBlock>(Operand))
      add(Operand);
  if (isCollective(I))
    add(I.getParent());
  return isFunctionOfOperands(I) || computesWithinWarp(I) ||
         (I.getNumOperands() == 2 && convertedAddress(I));
}

bool Slicer::run() {
  for (unsigned N = 0; N != Reached.size(); ++N)
    if (Visiting = Reached[N]; !visit(*Visiting)) {
      LLVM_DEBUG(dbgs() << "loose: " << *Visiting << '\n');
      Loose.insert(Visiting);
    }
  for (unsigned N = 0; N != Loose.size(); ++N)
    Loose.insert_range(Dependents[Loose[N]]);
  return Loose.empty();
}
