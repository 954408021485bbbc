//===- Lines.cpp - Keep each access at its line ---------------------------===//
//
// Accesses carry their line as the name of an otherwise unused alias scope.
// Hoisting, merging and narrowing drop a debug location, but keep those.
//
//===----------------------------------------------------------------------===//

#include "Lines.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;

unsigned smemguard::lineOf(const Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  return I && !isa<PHINode>(I) && I->getDebugLoc() ? I->getDebugLoc().getLine()
                                                   : 0;
}

static void note(Instruction &I, StringRef Domain, StringRef Text) {
  MDBuilder MD(I.getContext());
  MDNode *Scope = MD.createAliasScope(Text, MD.createAliasScopeDomain(Domain));
  I.setMetadata(LLVMContext::MD_alias_scope,
                MDNode::concatenate(I.getMetadata(LLVMContext::MD_alias_scope),
                                    MDNode::get(I.getContext(), Scope)));
}

void smemguard::noteSourceBytes(Instruction &I) {
  constexpr uint64_t LargestSplit = 128;
  auto *Copy = dyn_cast<MemIntrinsic>(&I);
  if (auto *Bytes = Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
      Bytes && Bytes->getValue().ule(LargestSplit) && !sourceBytes(I))
    note(I, names::SizeDomain, std::to_string(Bytes->getZExtValue()));
}

void smemguard::noteLine(Instruction &I) {
  SourceLoc Loc = locate(I);
  note(I, names::LineDomain,
       formatv("{0}:{1}:{2}", Loc.Line, Loc.Column, Loc.File).str());
  noteSourceBytes(I);
}

/// The names of the alias scopes of \p I that are in \p Domain.
static SmallVector<std::string, 1> notes(const Instruction &I,
                                         StringRef Domain) {
  SmallVector<std::string, 1> Found;
  if (const MDNode *Scopes = I.getMetadata(LLVMContext::MD_alias_scope))
    for (const MDOperand &Scope : Scopes->operands())
      if (const MDNode &Node = *cast<MDNode>(Scope);
          TupleReader(*AliasScopeNode(&Node).getDomain()).text() == Domain)
        Found.push_back(TupleReader(Node).text());
  return Found;
}

uint64_t smemguard::sourceBytes(const Instruction &I) {
  uint64_t Bytes = 0;
  for (StringRef Note : notes(I, names::SizeDomain))
    Note.getAsInteger(10, Bytes);
  return Bytes;
}

/// The first of the lines that \p I stands for, unless its own is among them.
static SourceLoc notedLine(const Instruction &I) {
  SourceLoc First;
  for (StringRef Rest : notes(I, names::LineDomain)) {
    SourceLoc Loc;
    for (unsigned *Field : {&Loc.Line, &Loc.Column}) {
      Rest.consumeInteger(10, *Field);
      Rest.consume_front(":");
    }
    Loc.File = Rest;
    if (Loc.Line == lineOf(&I))
      return {};
    if (!First || Loc.Line < First.Line)
      First = Loc;
  }
  return First;
}

/// Accesses that end two paths may become one, whose \p Address is made of
/// phis. Finds a part of that address on the path where it is shared.
static const Instruction *beforeMerging(Value &Address, const Origins &Where) {
  constexpr unsigned MaxParts = 16;
  Value *Base = &Address;
  while (isa<GetElementPtrInst>(Base))
    Base = cast<User>(Base)->getOperand(0);
  SmallVector<Value *> Parts{&Address};
  for (unsigned N = 0; N != Parts.size() && N != MaxParts; ++N) {
    if (isa<GetElementPtrInst, CastInst, BinaryOperator>(Parts[N]) &&
        !lineOf(Parts[N]))
      append_range(Parts, cast<User>(Parts[N])->operand_values());
    auto *Phi = dyn_cast<PHINode>(Parts[N]);
    if (!Phi)
      continue;
    for (auto [In, From] : zip(Phi->incoming_values(), Phi->blocks()))
      if (lineOf(In) &&
          Where.namesVariable(Base->DoPHITranslation(Phi->getParent(), From)))
        return cast<Instruction>(In);
  }
  return nullptr;
}

/// The instruction that best stands for \p A, which has no line of its own.
static const Instruction &standIn(const Access &A, const Origins &Where) {
  if (const Instruction *Before = A.Address && A.I->getDebugLoc()
                                      ? beforeMerging(*A.Address, Where)
                                      : nullptr)
    return *Before;
  // A load that was promoted out of a loop is at home where it is first used.
  const Instruction *Near = A.I;
  for (unsigned Steps = 0; Steps != 4 && !Near->use_empty(); ++Steps) {
    Near = cast<Instruction>(*min_element(Near->users(), [](auto *L, auto *R) {
      return lineOf(L) - 1 < lineOf(R) - 1;
    }));
    if (lineOf(Near))
      return *Near;
  }
  return A.Address && lineOf(A.Address) ? *cast<Instruction>(A.Address) : *A.I;
}

SourceChain smemguard::originalPlace(const Access &A, const Origins &Where) {
  SourceChain Chain = inliningChain(lineOf(A.I) ? *A.I : standIn(A, Where));
  if (SourceLoc Noted = notedLine(*A.I))
    Chain.front().Loc = Noted;
  if (!Chain.front().Loc)
    Chain.front().Loc = locate(*A.I);
  return Chain;
}
