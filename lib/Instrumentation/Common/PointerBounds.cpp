//===- PointerBounds.cpp - Where a site points, as code -------------------===//

#include "PointerBounds.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

Value *smemguard::genericPointer(IRBuilderBase &B, Value *Address) {
  return Address->getType()->isPointerTy()
             ? B.CreateAddrSpaceCast(Address, B.getPtrTy())
             : B.CreateIntToPtr(Address, B.getPtrTy());
}

Value *smemguard::windowAddress(IRBuilderBase &B, Value *Address,
                                bool IsGeneric, int64_t Offset) {
  if (IsGeneric)
    Address = B.CreateAddrSpaceCast(genericPointer(B, Address),
                                    B.getPtrTy(NVPTXAS::ADDRESS_SPACE_SHARED));
  Address = Address->getType()->isPointerTy()
                ? B.CreatePtrToInt(Address, B.getInt32Ty())
                : B.CreateZExtOrTrunc(Address, B.getInt32Ty());
  return Offset ? B.CreateAdd(Address, B.getInt32(uint32_t(Offset))) : Address;
}

SmallVector<Value *, 8> PointerBounds::inputs() const {
  SmallVector<Value *, 8> Inputs{
      S.At.Id, S.At.Offset, S.Bytes,
      S.Size,  S.Position,  S.nameableVariable(Vars) ? nullptr : S.A.Address};
  Inputs.append({S.Period, S.Rank, S.Part.Start, S.Part.End, S.Part.StartBefore,
                 S.Part.EndAfter});
  for (const Guard &Test : S.A.Guards)
    Inputs.append({Test.Operand, Test.Against});
  return Inputs;
}

Value *PointerBounds::sharedAddress(Value *Offset) {
  if (const SharedVariable *Var = S.nameableVariable(Vars))
    return B.CreateAdd(
        B.CreateTrunc(Offset ? Offset : S.At.Offset, B.getInt32Ty()),
        B.CreatePtrToInt(Var->Global, B.getInt32Ty()));
  return windowAddress(B, S.A.Address, S.A.Form == AddressForm::Generic,
                       S.A.Displacement);
}

Value *PointerBounds::isShared() {
  if (S.A.Form != AddressForm::Generic)
    return nullptr;
  return B.CreateIntrinsic(Intrinsic::nvvm_isspacep_shared,
                           genericPointer(B, S.A.Address));
}

Value *PointerBounds::size() {
  constexpr uint64_t Most = 1U << 30;
  if (S.Size)
    return B.CreateSelect(B.CreateICmpULT(S.Size, B.getInt64(Most)),
                          B.CreateTrunc(S.Size, B.getInt32Ty()),
                          B.getInt32(Most));
  assert(!S.From.Variables.empty() && "an unknown array has no size");
  Value *Result = nullptr;
  for (unsigned Id : S.From.Variables) {
    const SharedVariable &Var = Vars[Id];
    Value *Size = B.getInt32(std::min<uint64_t>(Var.Size, Most));
    if (Var.K == SharedVariable::Dynamic) {
      Size = readRegister(Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size);
      if (Var.Offset)
        Size = B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Size,
                                       B.getInt32(Var.Offset));
    }
    Result = Result && Result != Size
                 ? B.CreateSelect(B.CreateICmpEQ(S.At.Id, B.getInt32(Id)), Size,
                                  Result)
                 : Size;
  }
  return Result;
}

/// The offset of the access in all that the block owns, and the size of that.
/// No symbol is named: that would change the layout of kernels that share this
/// function.
std::pair<Value *, Value *> PointerBounds::blockPosition() {
  // PTX also runs on later cards than it was built for. There the top byte is
  // the block's rank in its cluster, and the total leaves out reserved bytes.
  Value *Address = B.CreateAnd(sharedAddress(), abi::WindowMask);
  Value *Size =
      B.CreateAdd(readRegister(Intrinsic::nvvm_read_ptx_sreg_total_smem_size),
                  B.getInt32(abi::ReservedBytes));
  return {B.CreateSExt(Address, B.getInt64Ty()), Size};
}

/// A cluster address may have been moved to another block by any arithmetic on
/// its rank, which is no part of the offset.
Value *PointerBounds::offset() {
  if (S.IsSubscript ||
      (S.A.Form != AddressForm::Cluster && !S.From.ThroughRecursion))
    return S.At.Offset;
  constexpr unsigned RankBits = 32 - abi::WindowBits;
  Value *Shifted =
      B.CreateShl(B.CreateTrunc(S.At.Offset, B.getInt32Ty()), RankBits);
  return B.CreateSExt(B.CreateAShr(Shifted, RankBits), B.getInt64Ty());
}
