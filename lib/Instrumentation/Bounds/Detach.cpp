//===- Detach.cpp - Leaves a kernel's two bodies nothing in common --------===//
//
// The backend hoists what both bodies compute into the entry. ptxas then sees
// an array's address as a register from another block, and compiles the fast
// body otherwise than the stock kernel. So the checked body gets its own:
//
//   %tile = call ptr addrspace(3) asm "mov.u64 $0, $1;", "=l,i"(@tile)
//
//===----------------------------------------------------------------------===//

#include "EntryTest.h"
#include "Outline.h"
#include "smemguard/IR/InlineAsm.h"
#include "smemguard/Passes/Steps.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

/// In inline PTX the backend spells the others `name$local`, which is no
/// symbol.
static bool isNamedPlainly(const GlobalVariable &Var) {
  return !Var.canBenefitFromLocalAlias();
}

namespace {
/// Computes, at one place, the constants that hold shared addresses.
struct OwnAddresses {
  explicit OwnAddresses(Instruction *Before) : B(Before) {}
  IRBuilder<> B;
  DenseMap<Constant *, Value *> Made;

  Value *of(Value *V) {
    if (!isa<GlobalVariable, ConstantExpr>(V))
      return V;
    auto *C = cast<Constant>(V);
    if (Value *Known = Made.lookup(C))
      return Known;
    if (auto *Expression = dyn_cast<ConstantExpr>(C)) {
      SmallVector<Value *> Operands;
      for (Value *Operand : C->operand_values())
        Operands.push_back(of(Operand));
      if (!equal(Operands, C->operand_values())) {
        Instruction *I = B.Insert(Expression->getAsInstruction());
        for (auto [N, Operand] : enumerate(Operands))
          I->setOperand(N, Operand);
        V = I;
      }
    } else if (auto *Var = cast<GlobalVariable>(C);
               Var->getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED &&
               isNamedPlainly(*Var)) {
      bool IsShort = Var->getDataLayout().getTypeSizeInBits(V->getType()) == 32;
      V = emitPTX(B, IsShort ? "mov.u32 $0, $1;" : "mov.u64 $0, $1;",
                  IsShort ? "=r,i" : "=l,i", V, V->getType());
    }
    return Made[C] = V;
  }
};
} // namespace

bool smemguard::detachSecondBodies(Module &M) {
  SmallVector<BasicBlock *> Bodies;
  for (Function &F : M)
    if (BasicBlock *Body = EntryTest::checkedBodyOf(F))
      Bodies.push_back(Body);
  if (Bodies.empty())
    return false;
  bool MayOutline = mayOutline(M);
  for (BasicBlock *Addresses : Bodies) {
    Function &F = *Addresses->getParent();
    BasicBlock *Start = Addresses->splitBasicBlock(Addresses->begin());
    DominatorTree DT(F);
    SmallVector<BasicBlock *> Blocks =
        filter_to_vector(make_pointer_range(F),
                         [&](BasicBlock *B) { return DT.dominates(Start, B); });
    // The fast body is to follow its branch, which spares it a jump.
    Addresses->moveAfter(&F.back());
    for (BasicBlock *Block : Blocks)
      Block->moveAfter(&F.back());
    OwnAddresses Own(Addresses->getTerminator());
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : *Block)
        // Inline PTX may need its operand to be a constant.
        if (!isa<CallBase>(I) || !cast<CallBase>(I).isInlineAsm())
          for (Use &Operand : I.operands())
            if (Value *New = Own.of(Operand); New != Operand)
              Operand = New;
    if (MayOutline) {
      std::iter_swap(Blocks.begin(), find(Blocks, Start));
      outlineBody(Blocks);
    }
  }
  return true;
}
