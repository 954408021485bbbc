//===- Fallbacks.cpp - The note that an entry test has failed -------------===//

#include "SecondBody.h"
#include "smemguard/IR/Names.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace smemguard;

void smemguard::announceFallback(BasicBlock &Checked, StringRef Test) {
  Function &F = *Checked.getParent();
  Module &M = *F.getParent();
  IRBuilder<> B(&Checked.front());
  auto *Said = new GlobalVariable(M, B.getInt32Ty(), /*isConstant=*/false,
                                  GlobalValue::InternalLinkage, B.getInt32(0),
                                  names::SaidFallback);
  auto IfUnset = [&](Value *Flag) {
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateIsNull(Flag), B.GetInsertPoint(), /*Unreachable=*/false));
  };
  IfUnset(B.CreateLoad(B.getInt32Ty(), Said, /*isVolatile=*/true));
  IfUnset(B.CreateAtomicRMW(AtomicRMWInst::Xchg, Said, B.getInt32(1), Align(4),
                            AtomicOrdering::Monotonic));

  SourceLoc Loc = locate(F);
  SmallVector<Value *> Values;
  for (const std::string &Text :
       {SourceLoc{Loc.File, Loc.Line}.str(), sourceName(F), Test.str()})
    Values.push_back(B.CreateGlobalString(Text));
  for (Intrinsic::ID ID : {Intrinsic::nvvm_read_ptx_sreg_ntid_x,
                           Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                           Intrinsic::nvvm_read_ptx_sreg_ntid_z,
                           Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size})
    Values.push_back(B.CreateIntrinsic(ID, {}));
  auto *Fields = StructType::get(
      M.getContext(), map_to_vector(Values, std::mem_fn(&Value::getType)));
  Value *Arguments =
      IRBuilder<>(&F.getEntryBlock().front()).CreateAlloca(Fields);
  for (auto [N, V] : enumerate(Values))
    B.CreateStore(V, B.CreateStructGEP(Fields, Arguments, N));
  Value *Format = B.CreateGlobalString(
      "smemguard: note: %s: %s runs its slower, fully checked body\n"
      "  its entry test is %s\n"
      "  the block is (%u,%u,%u), with %u dynamic bytes\n");
  B.CreateCall(M.getOrInsertFunction("vprintf", B.getInt32Ty(), B.getPtrTy(),
                                     B.getPtrTy()),
               {Format, Arguments});
}
