//===- Intrinsics.cpp - NVVM intrinsics as the PTX that they become -------===//

#include "llvm/IR/Intrinsics.h"
#include "Footprints.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::ptx;

namespace {
/// An intrinsic whose name or order of addresses is not PTX's own.
struct Spelling {
  StringLiteral Intrinsic, Opcode;
  /// If not 0, this address changes places with the one before it.
  unsigned Swapped = 0;
};
} // namespace

static constexpr Spelling Spellings[] = {
    {"cp.async.bulk.tensor.g2s", "cp.async.bulk.tensor.shared.global", 2},
    {"cp.async.bulk.tensor.s2g", "cp.async.bulk.tensor.global.shared", 1},
    {"cp.async.bulk.tensor.reduce", "cp.reduce.async.bulk.tensor", 1},
    {"cp.async.bulk.global.to", "cp.async.bulk.shared.global", 2},
    {"cp.async.bulk.shared.cta.to.cluster", "cp.async.bulk", 2},
    {"cp.async.bulk.shared.cta.to.global", "cp.async.bulk.global.shared"},
    // The "global" in some of these names is a field, not a state space.
    {"tensormap.replace", "tensormap.replace"},
};

void ptx::addIntrinsicAccesses(CallBase &Call, SmallVectorImpl<Access> &Out) {
  StringRef Name = Intrinsic::getBaseName(Call.getIntrinsicID());
  if (!Name.consume_front("llvm.nvvm.") || Call.doesNotAccessMemory() ||
      Name.starts_with("compiler."))
    return;

  Operation Op{Name};
  for (Value *Arg : Call.args()) {
    Term T = Term::of(Arg);
    if (!Arg->getType()->isPointerTy()) {
      Op.Values.push_back(T);
      continue;
    }
    T.Form = formOf(*Arg);
    T.Elsewhere = !T.Form;
    Op.Addresses.push_back(T);
  }
  if (Op.Addresses.empty())
    return;

  SmallVector<StringRef, 8> Words = wordsOf(Name);
  std::string Built;
  const Spelling *S = find_if(Spellings, [&](const Spelling &S) {
    return startsWithWords(Name, S.Intrinsic);
  });
  if (S != std::end(Spellings)) {
    Op.Opcode = S->Opcode;
    if (S->Swapped)
      std::swap(Op.Addresses[S->Swapped], Op.Addresses[S->Swapped - 1]);
  } else if (Words[0] == "atomic") {
    uint64_t Bits = Call.getDataLayout().getTypeSizeInBits(Call.getType());
    Op.Opcode = Built = "atom.b" + std::to_string(Bits);
  } else if (Words[0] == "wmma") {
    // PTX has the shape after the verb, and the fragment as one operand.
    Op.Opcode = Built = ("wmma." + Words[2] + "." + Name).str();
    Term Stride = Term::of(Call.getArgOperand(Call.arg_size() - 1));
    Op.Values.assign(is_contained(Words, "stride") ? 2 : 0, Stride);
  } else if (unsigned Bytes = 0; Words[0] == "cp" && Words.size() > 5 &&
                                 !Words[5].getAsInteger(10, Bytes)) {
    Op.Values = {Term::literal(Bytes)}; // cp.async.ca.shared.global.16
  }
  addAccesses(Call, Op, Out);
}
