//===- Bodies.cpp - The copies that shadow checks go into -----------------===//

#include "Bodies.h"
#include "smemguard/IR/Names.h"
#include "smemguard/Support/Target.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace smemguard;

void smemguard::discourageUnrolling(Body &Copy) {
  LLVMContext &Ctx = Copy.F->getContext();
  // The accumulators of wgmma have to get into registers.
  bool Multiplies =
      any_of(Copy.Events, [](const Event &E) { return !E.Matrices.empty(); });
  MDNode *Hint = MDNode::get(
      Ctx, MDString::get(Ctx, Multiplies ? "llvm.loop.unroll.runtime.disable"
                                         : "llvm.loop.unroll.disable"));
  DominatorTree Tree(*Copy.F);
  LoopInfo Loops(Tree);
  for (Loop *L : Loops.getLoopsInPreorder())
    L->setLoopID(makePostTransformationMetadata(Ctx, L->getLoopID(),
                                                {"llvm.loop.unroll."}, Hint));
}

/// Whether the address \p V serves only to read what is there.
static bool isOnlyRead(const Value &V) {
  return all_of(V.uses(), [](const Use &U) {
    const User *By = U.getUser();
    return isa<GetElementPtrInst, AddrSpaceCastInst>(By)
               ? isOnlyRead(*By)
               : isa<LoadInst>(By) ||
                     (isa<MemTransferInst>(By) && U.getOperandNo() == 1);
  });
}

/// Makes an ordinary function of a kernel's copy. It gets the address of a
/// struct that the kernel takes by value, since a tensor map must not move.
static void demote(Function &Copy) {
  Copy.setCallingConv(CallingConv::C);
  Copy.setComdat(nullptr);
  for (Attribute A : Copy.getAttributes().getFnAttrs())
    if (A.isStringAttribute() && A.getKindAsString().starts_with("nvvm."))
      Copy.removeFnAttr(A.getKindAsString());
  Copy.removeFnAttr(Attribute::AlwaysInline);
  Copy.addFnAttr(Attribute::NoInline);
  for (Argument &Parameter : Copy.args()) {
    Parameter.removeAttr(Attribute::ByVal);
    Copy.removeParamAttr(Parameter.getArgNo(), "nvvm.grid_constant");
  }
}

Function &smemguard::copyWithState(Function &F) {
  IRBuilder<> B(F.getContext());
  SmallVector<Type *> Types(F.getFunctionType()->params());
  Types.append({B.getPtrTy(), B.getPtrTy(), B.getInt32Ty(), B.getInt32Ty()});
  Function &Copy = *Function::Create(
      FunctionType::get(F.getReturnType(), Types, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, F.getName() + names::CopySuffix,
      F.getParent());
  ValueToValueMapTy Map;
  for (auto [Old, New] : zip(F.args(), Copy.args()))
    Map[&Old] = &New;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(&Copy, &F, Map, CloneFunctionChangeType::LocalChangesOnly,
                    Returns);
  Copy.setLinkage(GlobalValue::InternalLinkage);
  Copy.eraseMetadataIf(
      [](unsigned Kind, MDNode *) { return Kind != LLVMContext::MD_dbg; });
  if (isKernel(F))
    demote(Copy);
  return Copy;
}

ShadowCode::State smemguard::stateOf(Function &Copy) {
  Argument *End = Copy.arg_end();
  return {End - 4, End - 3, End - 2, End - 1};
}

ShadowCode::State smemguard::startClock(KernelShadow &K, Function &Copy) {
  ShadowCode::State S = stateOf(Copy);
  S.Clock = new AllocaInst(ArrayType::get(S.Low->getType(), 5), 0, "",
                           Copy.front().begin());
  ShadowCode B(K, S);
  B.SetInsertPointPastAllocas(&Copy);
  B.CreateAssumption(
      B.CreateIntrinsic(Intrinsic::nvvm_isspacep_global, S.Block));
  B.setClock(B.call("inline_start_clock", B.clockType(), {S.Block}));
  return S;
}

void smemguard::callWithState(CallBase &Call, Function &Copy,
                              const ShadowCode::State &S) {
  SmallVector<Value *> Arguments(Call.args());
  Arguments.append({S.Block, S.Clock, S.Low, S.High});
  CallInst *New = IRBuilder<>(&Call).CreateCall(&Copy, Arguments);
  New->setCallingConv(Call.getCallingConv());
  New->setAttributes(
      Call.getAttributes().removeFnAttributes(Call.getContext()));
  New->setConvergent();
  Call.replaceAllUsesWith(New);
  Call.eraseFromParent();
}

void smemguard::finishWith(ShadowCode &B, Function &Copy,
                           const ShadowCode::State &S) {
  Function &Kernel = B.K.Kernel;
  SmallVector<Value *> Arguments;
  for (Argument &Parameter : Kernel.args()) {
    Arguments.push_back(&Parameter);
    // Once its address is passed on, the backend copies a struct for every
    // block, at the entry.
    if (!Parameter.hasByValAttr() || !isOnlyRead(Parameter))
      continue;
    Align Alignment = Parameter.getParamAlign().valueOrOne();
    Arguments.back() = new AllocaInst(Parameter.getParamByValType(), 0, nullptr,
                                      Alignment, "", Kernel.front().begin());
    B.CreateMemCpy(
        Arguments.back(), Alignment, &Parameter, Alignment,
        Parameter.getPassPointeeByValueCopySize(Kernel.getDataLayout()));
  }
  Arguments.append({S.Block, S.Clock, S.Low, S.High});
  B.CreateCall(&Copy, Arguments)->setConvergent();
  B.CreateRetVoid();
}
