//===- Wording.cpp - Names, sizes and places as findings give them --------===//

#include "Verifier.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

std::string smemguard::quoted(const SharedVariable &Var) {
  return "'" + Var.Decl.Name + "'";
}

std::string smemguard::quoted(const Function &F) {
  std::string Symbol = sourceSymbol(F).str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Symbol.c_str()) || !Demangler.isFunction())
    return "'" + sourceName(F) + "'";
  std::unique_ptr<char, void (*)(void *)> Name(
      Demangler.getFunctionName(nullptr, nullptr), std::free);
  return "'" + std::string(Name.get()) + "'";
}

std::string smemguard::nameOf(const Architecture &Arch) {
  return Arch.Name.empty() ? "any GPU" : Arch.Name.str();
}

std::string smemguard::counted(uint64_t N, StringRef Noun) {
  return (Twine(N) + " " + Noun + (N == 1 ? "" : "s")).str();
}

std::string smemguard::sizeText(uint64_t Bytes, const Declaration &Decl) {
  std::string Text = counted(Bytes, "byte");
  if (Decl.Dims.empty())
    return Text;
  return Text + " (" + counted(divideCeil(Bytes, Decl.ElementSize), "element") +
         " of '" + Decl.ElementType + "')";
}

void smemguard::noteCaller(Finding &F, const LaunchFact &Launch) {
  if (Launch.Caller)
    F.Notes.push_back({Launch.Caller, "with the sizes that this call gives"});
}

SourceLoc smemguard::userLocation(const Instruction &I,
                                  ArrayRef<const Instruction *> Calls) {
  SmallVector<const Instruction *> Frames(Calls);
  Frames.push_back(&I);
  for (const Instruction *Frame : reverse(Frames))
    for (const SourceFrame &Inlined : inliningChain(*Frame))
      if (isUserFile(*I.getModule(), Inlined.Loc.File))
        return Inlined.Loc;
  return locate(I);
}
