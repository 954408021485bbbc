//===- SourceLoc.cpp - Places and names in the user's source --------------===//

#include "smemguard/IR/SourceLoc.h"
#include "smemguard/IR/Names.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace smemguard;

std::string SourceLoc::str() const {
  std::string Text = File;
  if (Line)
    Text += ":" + std::to_string(Line);
  if (Line && Column)
    Text += ":" + std::to_string(Column);
  return Text;
}

/// Clang splits an absolute name where it parts from the working directory, and
/// what is left of it then leads nowhere.
static std::string fileName(const DILocalScope &Scope) {
  const DICompileUnit *Unit = Scope.getSubprogram()->getUnit();
  SmallString<128> Name(Scope.getFilename());
  if (Unit && Unit->getDirectory() != Scope.getDirectory() &&
      sys::path::is_absolute(Scope.getDirectory()))
    sys::path::make_absolute(Scope.getDirectory(), Name);
  return std::string(Name);
}

SourceLoc smemguard::locate(const DILocation &Loc) {
  return {fileName(*Loc.getScope()), Loc.getLine(), Loc.getColumn()};
}

SourceLoc smemguard::locate(const Function &F) {
  if (const DISubprogram *SP = F.getSubprogram())
    return {fileName(*SP), SP->getLine()};
  return {F.getParent()->getSourceFileName()};
}

SourceLoc smemguard::locate(const Instruction &I) {
  const DILocation *Loc = I.getDebugLoc();
  return Loc && Loc->getLine() ? locate(*Loc) : locate(*I.getFunction());
}

StringRef smemguard::sourceSymbol(const Function &F) {
  // -fgpu-rdc adds the second to the symbol of a static kernel.
  return F.getName().split(names::CopySuffix).first.split("__intern__").first;
}

std::string smemguard::sourceName(const Function &F) {
  return demangle(sourceSymbol(F));
}

bool smemguard::isOurs(const Function &F) {
  return F.getName().starts_with(names::Prefix);
}

SourceChain smemguard::inliningChain(const Instruction &I) {
  SourceChain Chain;
  const DILocation *Loc = I.getDebugLoc();
  for (; Loc && Loc->getInlinedAt(); Loc = Loc->getInlinedAt()) {
    const DISubprogram *SP = Loc->getScope()->getSubprogram();
    StringRef Linkage = SP->getLinkageName();
    Chain.push_back({locate(*Loc), Linkage.empty() ? SP->getName().str()
                                                   : demangle(Linkage)});
  }
  const Function &F = *I.getFunction();
  Chain.push_back({Loc ? locate(*Loc) : locate(F), sourceName(F)});
  return Chain;
}
