//===- Aliases.cpp - What a protected array cannot alias ------------------===//
//
// LLVM knows that no other pointer is to an internal variable whose address
// goes nowhere, and so keeps global data in registers across accesses to it.
// protectAccesses takes the linkage away, and alias scopes say so in its place.
//
//===----------------------------------------------------------------------===//

#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "smemguard/Passes/Steps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace smemguard;

static StringRef calleeName(const User &U) {
  const auto *Call = dyn_cast<CallInst>(&U);
  return Call ? Call->getCalledOperand()->getName() : "";
}

static bool isPlainAccess(const User &U) {
  return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst,
             MemIntrinsic>(U);
}

/// Whether the user of \p Address does no more than access what is there.
static bool onlyAccesses(const Use &Address) {
  const User &By = *Address.getUser();
  if (isa<MemIntrinsic>(By) || calleeName(By) == names::Pin)
    return true;
  return isPlainAccess(By) && Address.getOperandNo() == isa<StoreInst>(By);
}

/// The accesses of \p F to \p GV, unless its address may be anywhere else.
static std::optional<SmallVector<Instruction *>> accessesTo(GlobalVariable &GV,
                                                            Function &F) {
  SmallVector<Instruction *> Accesses;
  SmallSetVector<Value *, 8> Addresses;
  Addresses.insert(&GV);
  for (unsigned N = 0; N != Addresses.size(); ++N)
    for (Use &U : Addresses[N]->uses()) {
      User *By = U.getUser();
      if (isa<GEPOperator, AddrSpaceCastOperator>(By) ||
          (calleeName(*By) == names::Part && !U.getOperandNo()))
        Addresses.insert(By);
      else if (calleeName(*By) == names::Subscript)
        continue;
      else if (!onlyAccesses(U))
        return std::nullopt;
      else if (cast<Instruction>(By)->getFunction() == &F)
        Accesses.push_back(cast<Instruction>(By));
    }
  return Accesses;
}

static void addScopes(Instruction &I, unsigned Kind, MDNode *Scopes) {
  I.setMetadata(Kind, MDNode::concatenate(I.getMetadata(Kind), Scopes));
}

bool smemguard::noteUnaliased(Function &F) {
  SmallSetVector<GlobalVariable *, 4> Named;
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operand_values())
      if (auto *GV = isa<Constant>(Operand) ? dyn_cast<GlobalVariable>(
                                                  getUnderlyingObject(Operand))
                                            : nullptr)
        Named.insert(GV);

  LLVMContext &Ctx = F.getContext();
  MDBuilder MD(Ctx);
  SmallVector<Metadata *> Scopes;
  SmallPtrSet<Instruction *, 32> Inside;
  for (GlobalVariable *GV : Named) {
    const MDNode *Saved = GV->getMetadata(names::Linkage);
    if (!Saved || !GlobalValue::isLocalLinkage(
                      GlobalValue::LinkageTypes(TupleReader(*Saved).number())))
      continue;
    std::optional<SmallVector<Instruction *>> Accesses = accessesTo(*GV, F);
    if (!Accesses)
      continue;
    Scopes.push_back(MD.createAliasScope(
        GV->getName(), MD.createAliasScopeDomain(names::ArrayDomain)));
    Inside.insert_range(*Accesses);
    for (Instruction *I : *Accesses)
      // A copy touches other memory too.
      if (!isa<MemTransferInst>(I))
        addScopes(*I, LLVMContext::MD_alias_scope,
                  MDNode::get(Ctx, Scopes.back()));
  }
  if (Scopes.empty())
    return false;
  MDNode *All = MDNode::get(Ctx, Scopes);
  for (Instruction &I : instructions(F))
    if (isPlainAccess(I) && !Inside.contains(&I))
      addScopes(I, LLVMContext::MD_noalias, All);
  return true;
}
