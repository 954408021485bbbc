//===- InlinePTXFuzzer.cpp - libFuzzer target for the inline-PTX reader ---===//
//
// The input is the text of an asm statement with a fixed set of operands.
//
//===----------------------------------------------------------------------===//

// As one unit the reader compiles three times as fast.
#include "../../../lib/Analysis/PTX/Descriptors.cpp"
#include "../../../lib/Analysis/PTX/Footprints.cpp"
#include "../../../lib/Analysis/PTX/InlinePTX.cpp"
#include "../../../lib/Analysis/PTX/Opcodes.cpp"
#include "../../../lib/Analysis/PTX/Statements.cpp"
#include "../../../lib/Analysis/PTX/Sums.cpp"
#include "../../../lib/IR/SourceLoc.cpp"
#include "../../../lib/Support/Target.cpp"
#include "llvm/IR/Module.h"

static void require(bool Holds, const char *What) {
  if (!Holds)
    report_fatal_error(What);
}

static void check(const Access &A, const CallBase &Call) {
  require(A.I == &Call && !A.Name.empty(), "an access has no name or call");
  require(A.Address || !A.Unknown.empty(), "an address is missing in silence");
  require(A.Address || (!A.Bytes && !A.Count), "bytes have no address");
  for (Value *V : {A.Address, A.Count})
    require(!V || (is_contained(Call.args(), V) && V->getType()->isIntOrPtrTy()), "a value is not an operand");
  require(A.Lanes && A.Lanes <= 32, "lanes are out of range");
  for (const Guard &G : A.Guards)
    require(G.Operand->getType() == G.Against->getType() && G.Operand->getType()->isIntegerTy() &&
                CmpInst::isIntPredicate(CmpInst::Predicate(G.Predicate)),
            "a guard is no comparison");
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  LLVMContext Ctx;
  Module M("fuzz", Ctx);
  Type *Word = Type::getInt32Ty(Ctx);
  SmallVector<Type *> Types = {Word, Word, PointerType::get(Ctx, 0), Type::getInt64Ty(Ctx), Type::getInt1Ty(Ctx), Type::getFloatTy(Ctx), Word, Word, Word};
  auto *Signature = FunctionType::get(Word, Types, false);
  Function *F = Function::Create(Signature, Function::ExternalLinkage, "f", M);
  SmallVector<Value *> Operands(make_pointer_range(F->args()));
  Operands[6] = ConstantInt::get(Word, 16);
  Operands[7] = ConstantInt::get(Word, 0);
  StringRef Text(reinterpret_cast<const char *>(Data), Size);
  auto *Call = CallInst::Create(InlineAsm::get(Signature, Text, "=r,r,r,l,l,b,f,n,r,0", true), Operands, "", BasicBlock::Create(Ctx, "", F));

  SmallVector<Access> Accesses;
  addInlineAccesses(*Call, Accesses);
  for (const Access &A : Accesses)
    check(A, *Call);
  Value *From = inlineConversion(*Call).Base;
  require(!From || is_contained(Operands, From), "a conversion of no operand");
  for (auto [A, B] : summedArguments(*Call))
    require(A != B && std::max(A, B) < Operands.size(), "a sum of no operands");
  inlineFallsThrough(*Call);
  return 0;
}
