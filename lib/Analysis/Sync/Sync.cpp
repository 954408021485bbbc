//===- Sync.cpp - What an instruction orders and waits for ----------------===//

#include "smemguard/Analysis/Sync/Sync.h"
#include "Analysis/PTX/InlinePTX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace smemguard;

/// The opcodes of inline PTX, or the name of an NVVM intrinsic.
static SmallVector<std::string, 1> opcodesOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (Call && Call->isInlineAsm())
    return ptx::inlineOpcodes(*Call);
  StringRef Name = Call && Call->getIntrinsicID()
                       ? Intrinsic::getBaseName(Call->getIntrinsicID())
                       : "";
  if (Name.consume_front("llvm.nvvm."))
    return {Name.str()};
  return {};
}

SmallVector<Sync, 1> smemguard::syncOf(const Instruction &I) {
  SmallVector<Sync, 1> Found;
  for (StringRef Opcode : opcodesOf(I))
    if (Sync S = ptx::syncOfOpcode(Opcode); S.Effects)
      Found.push_back(S);
  return Found;
}

bool smemguard::anySync(const Instruction &I, unsigned Effects,
                        Sync::Means By) {
  return any_of(syncOf(I), [&](const Sync &S) {
    return (S.Effects & Effects) && (By == Sync::Nothing || By == S.By);
  });
}

bool smemguard::hasOpcode(const Instruction &I, ArrayRef<StringRef> Starts) {
  return any_of(opcodesOf(I), [&](StringRef Opcode) {
    return any_of(Starts, [&](StringRef Start) {
      return ptx::startsWithWords(Opcode, Start);
    });
  });
}

bool smemguard::hasQualifier(const Instruction &I, ArrayRef<StringRef> Words) {
  return any_of(opcodesOf(I), [&](StringRef Opcode) {
    return any_of(Words,
                  [&](StringRef Word) { return ptx::hasWord(Opcode, Word); });
  });
}

bool smemguard::isCollective(const Instruction &I) {
  return any_of(opcodesOf(I), [](StringRef Opcode) {
    return ptx::syncOfOpcode(Opcode).Among != Sync::Thread;
  });
}

bool smemguard::fallsThrough(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || Call->doesNotReturn())
    return false;
  if (Call->isInlineAsm())
    return ptx::inlineFallsThrough(*Call);
  // Most NVVM intrinsics return, but few say so.
  if (Intrinsic::isTargetIntrinsic(Call->getIntrinsicID()))
    return none_of(syncOf(I), std::mem_fn(&Sync::mayStall));
  return isa<IntrinsicInst>(Call) && Call->willReturn();
}

bool smemguard::involvesOtherLanes(const Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !Call->isConvergent())
    return false;
  // Clang takes all inline PTX to be convergent, even the sum of two halves.
  return !Call->isInlineAsm() || !Call->doesNotAccessMemory() ||
         isCollective(I) || anySync(I, Sync::Jumps);
}

bool smemguard::computesWithinWarp(const Instruction &I) {
  static constexpr StringLiteral Computations[] = {
      "shfl", "vote", "mov", "add",  "sub",  "mul", "mad", "min",
      "max",  "and",  "or",  "xor",  "not",  "shl", "shr", "bfe",
      "bfi",  "bmsk", "cvt", "prmt", "setp", "selp"};
  const auto *Call = dyn_cast<CallBase>(&I);
  if (const auto *Asm =
          Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
      Asm &&
      Asm->getAsmString().count('%') != Asm->getAsmString().count("%lane"))
    return false;
  SmallVector<std::string, 1> Opcodes = opcodesOf(I);
  return !Opcodes.empty() && all_of(Opcodes, [](StringRef Opcode) {
    return is_contained(Computations, Opcode.split('.').first);
  });
}

bool smemguard::needsManyRegisters(const Instruction &I) {
  return any_of(opcodesOf(I), [](StringRef Opcode) {
    Sync S = ptx::syncOfOpcode(Opcode);
    return S.By == Sync::Multiply || S.By == Sync::TensorCore ||
           (S.Effects & Sync::Acquires) ||
           (ptx::startsWithWords(Opcode, "mma") && ptx::hasWord(Opcode, "f64"));
  });
}

void Sync::print(raw_ostream &OS) const {
  static constexpr StringLiteral
      Verbs[] = {"arrives", "waits",   "polls",     "orders",
                 "starts",  "commits", "completes", "acquires",
                 "exits",   "traps",   "jumps"},
      Scopes[] = {"",          " in warp",    " in warpgroup",
                  " in block", " in cluster", " in grid"},
      Carriers[] = {"",          " by mbarrier", " by copy", " by bulk copy",
                    " by wgmma", " by tcgen05"};
  ListSeparator Comma;
  for (auto [Bit, Verb] : enumerate(Verbs))
    if (Effects >> Bit & 1)
      OS << Comma << Verb;
  OS << Scopes[Among] << Carriers[By];
}
