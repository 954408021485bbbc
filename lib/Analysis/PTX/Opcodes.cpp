//===- Opcodes.cpp - What inline PTX does, whatever its operands ----------===//

#include "InlinePTX.h"
#include "Statements.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::ptx;

static std::string textOf(const CallBase &Call) {
  return expand(cast<InlineAsm>(Call.getCalledOperand())->getAsmString(),
                [](unsigned) { return std::nullopt; });
}

SmallVector<std::string, 1> ptx::inlineOpcodes(const CallBase &Call) {
  std::string Text = textOf(Call);
  SmallVector<std::string, 1> Opcodes;
  for (const Statement &S : parse(Text))
    if (S.K == Statement::Instruction)
      Opcodes.emplace_back(S.Opcode);
  return Opcodes;
}

bool ptx::inlineFallsThrough(CallBase &Call) {
  std::string Text = textOf(Call);
  SmallDenseSet<StringRef, 4> Ahead, Passed;
  for (const Statement &S : parse(Text)) {
    if (S.K == Statement::Label) {
      Ahead.erase(S.Opcode);
      Passed.insert(S.Opcode);
    } else if (S.mnemonic() == "bra" && !S.Operands.empty()) {
      if (Passed.contains(S.Operands[0]))
        return false;
      Ahead.insert(S.Operands[0]);
    } else if (S.K == Statement::Instruction &&
               syncOfOpcode(S.Opcode).mayStall()) {
      return false;
    }
  }
  return Ahead.empty();
}
