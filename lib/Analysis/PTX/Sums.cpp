//===- Sums.cpp - Operands that inline PTX only adds together -------------===//

#include "Statements.h"
#include "smemguard/Analysis/Memory/Accesses.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::ptx;

SmallVector<std::pair<unsigned, unsigned>, 1>
smemguard::summedArguments(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  if (!Asm || !Asm->getAsmString().contains('['))
    return {};

  InlineAsm::ConstraintInfoVector Constraints = Asm->ParseConstraints();
  SmallVector<unsigned> Mentions(Constraints.size());
  std::string Text = expand(Asm->getAsmString(), [&](unsigned N) {
    if (N < Mentions.size())
      ++Mentions[N];
    return std::nullopt;
  });
  auto ArgumentFor = [&](StringRef Name,
                         unsigned Bits) -> std::optional<unsigned> {
    unsigned N = 0;
    if (!Name.consume_front("$") || Name.getAsInteger(10, N) ||
        N >= Mentions.size() || Mentions[N] != 1 ||
        Constraints[N].Type != InlineAsm::isInput ||
        Constraints[N].Codes.size() != 1 ||
        Constraints[N].Codes[0] != (Bits == 32 ? "r" : "l"))
      return std::nullopt;
    unsigned Number = count_if(ArrayRef(Constraints).take_front(N),
                               [](auto &C) { return C.hasArg(); });
    Type *Ty = Call->getArgOperand(Number)->getType();
    if (!Ty->isIntOrPtrTy() || I.getDataLayout().getTypeSizeInBits(Ty) != Bits)
      return std::nullopt;
    return Number;
  };

  SmallVector<std::pair<unsigned, unsigned>, 1> Pairs;
  for (const Statement &S : parse(Text)) {
    bool Narrow = is_contained({"add.u32", "add.s32"}, S.Opcode);
    if (S.Operands.size() != 3 ||
        !(Narrow || is_contained({"add.u64", "add.s64"}, S.Opcode)))
      continue;
    std::optional<unsigned> A = ArgumentFor(S.Operands[1], Narrow ? 32 : 64);
    std::optional<unsigned> B = ArgumentFor(S.Operands[2], Narrow ? 32 : 64);
    if (A && B)
      Pairs.emplace_back(*A, *B);
  }
  return Pairs;
}
