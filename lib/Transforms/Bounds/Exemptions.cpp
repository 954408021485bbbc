//===- Exemptions.cpp - What the user opted out of ------------------------===//

#include "Exemptions.h"
#include "smemguard/Support/Unit.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral Notes = "smemguard.exempt";

Exemptions::Exemptions(Module &M, const Options &Opts)
    : M(M), HasLists(!Opts.IgnoreLists.empty()) {
  std::string Error;
  List = SpecialCaseList::create(Opts.IgnoreLists, *vfs::getRealFileSystem(),
                                 Error);
  if (!List && !M.getContext().getDiagHandlerPtr()->HasErrors)
    M.getContext().emitError("smemguard: ignore list: " + Error);

  if (const NamedMDNode *Node = M.getNamedMetadata(Notes))
    for (const MDNode *Scope : Node->operands())
      Scopes.insert(dyn_cast<DISubprogram>(Scope));
  for (const Function &F : M) {
    const DISubprogram *Scope = F.getSubprogram();
    auto IsListed = [&] {
      std::string Name = sourceName(F);
      return isListed("fun", sourceSymbol(F)) || isListed("fun", Name) ||
             isListed("fun", StringRef(Name).split('(').first) ||
             (Scope && isListed("fun", Scope->getName().split('<').first));
    };
    if (F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation) ||
        (HasLists && IsListed())) {
      Functions.insert(&F);
      Scopes.insert(Scope);
    }
  }
}

bool Exemptions::isListed(StringRef Kind, StringRef Name) const {
  return List && List->inSection("smemguard", Kind, Name);
}

void Exemptions::remember() {
  for (Function &F : M)
    if (Functions.contains(&F) && F.getSubprogram())
      M.getOrInsertNamedMetadata(Notes)->addOperand(F.getSubprogram());
}

void Exemptions::forget() {
  if (NamedMDNode *Node = M.getNamedMetadata(Notes))
    Node->eraseFromParent();
}

/// Library code that was inlined belongs to the user's function that called it;
/// the user's own helpers stand for themselves.
bool Exemptions::covers(const Instruction &I) const {
  if (Functions.empty() && Scopes.empty() && !HasLists)
    return false;
  for (const DILocation *Loc = I.getDebugLoc(); Loc;
       Loc = Loc->getInlinedAt()) {
    std::string File = locate(*Loc).File;
    if (Scopes.contains(Loc->getScope()->getSubprogram()) ||
        isListed("src", File))
      return true;
    if (Loc->getInlinedAt() && isUserFile(M, File))
      return false;
  }
  return Functions.contains(I.getFunction()) ||
         (!I.getDebugLoc() && isListed("src", M.getSourceFileName()));
}

bool Exemptions::covers(const SharedVariable &Var) const {
  return isListed("global", Var.Decl.Name);
}
