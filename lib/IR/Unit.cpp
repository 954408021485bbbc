//===- Unit.cpp - What Clang knew of the translation unit -----------------===//

#include "smemguard/IR/Unit.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

static StringRef spell(UnitFlag Flag) {
  static constexpr StringLiteral Names[] = {
      "clang",         "rdc",
      "sized-externs", "tracked-locations",
      "no-warnings",   "warnings-are-errors"};
  return Names[static_cast<unsigned>(Flag)];
}

static MDNode *entry(const Module &M, StringRef Text) {
  return MDNode::get(M.getContext(), MDString::get(M.getContext(), Text));
}

static bool isListed(const Module &M, StringRef List, StringRef Text) {
  const NamedMDNode *Node = M.getNamedMetadata(List);
  return Node && is_contained(Node->operands(), entry(M, Text));
}

static void addToList(Module &M, StringRef List, StringRef Text) {
  if (!isListed(M, List, Text))
    M.getOrInsertNamedMetadata(List)->addOperand(entry(M, Text));
}

bool smemguard::hasFlag(const Module &M, UnitFlag Flag) {
  return isListed(M, names::UnitFlags, spell(Flag));
}

void smemguard::setFlag(Module &M, UnitFlag Flag) {
  addToList(M, names::UnitFlags, spell(Flag));
}

bool smemguard::isWholeProgram(const Module &M) {
  return hasFlag(M, UnitFlag::FromClang) && !hasFlag(M, UnitFlag::Relocatable);
}

bool smemguard::isUserFile(const Module &M, StringRef File) {
  return !M.getNamedMetadata(names::UserFiles) ||
         isListed(M, names::UserFiles, File);
}

void smemguard::addUserFile(Module &M, StringRef File) {
  addToList(M, names::UserFiles, File);
}
