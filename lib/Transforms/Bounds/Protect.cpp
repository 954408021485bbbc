//===- Protect.cpp - Keep the optimiser from hiding faults ----------------===//
//
// The checks go in after the optimiser has simplified the code, and it must not
// get there first. So between protectAccesses and releaseAccesses static arrays
// are declarations. The optimiser would otherwise take every index into a
// one-element array for zero, split arrays, and drop stores that it can tell
// are out of range.
//
//===----------------------------------------------------------------------===//

#include "Exemptions.h"
#include "Lines.h"
#include "Unread.h"
#include "smemguard/Analysis/Origins.h"
#include "smemguard/Analysis/Unaffected.h"
#include "smemguard/Support/Tuple.h"
#include "smemguard/Transforms/Steps.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/InferAlignment.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral LinkageKind = "smemguard.linkage";

bool smemguard::protectAccesses(Module &M, ModuleAnalysisManager &AM,
                                const Options &Opts) {
  if (isChecked(M))
    return false;
  Exemptions(M, Opts).remember();
  SharedVariables Vars(M);
  if (Vars.empty())
    return true;

  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  Origins Where(M, Vars, Origins::Depth::LocalSlots);
  FunctionSet Unaffected = unaffectedFunctions(M, Vars);
  for (Function &F : M)
    if (!F.hasOptNone() && !Unaffected.contains(&F))
      keepLines(F, Where, FAM);

  for (const SharedVariable &Var : Vars) {
    GlobalVariable &GV = *Var.Global;
    if (Var.K != SharedVariable::Static)
      continue;
    // Its name and line may have to be read off IR that is about to change.
    setDeclaration(GV, Var.Decl);
    TupleWriter Saved(M.getContext());
    Saved << GV.getLinkage()
          << (GV.hasComdat() ? GV.getComdat()->getName() : "");
    GV.setMetadata(LinkageKind, Saved.node());
    GV.setAlignment(Var.Alignment);
    // Unused declarations are deleted, but another unit may use this one.
    if (!GV.isDiscardableIfUnused())
      appendToCompilerUsed(M, &GV);
    GV.setInitializer(nullptr);
    GV.setComdat(nullptr);
    GV.setLinkage(GlobalValue::ExternalLinkage);
  }
  return true;
}

bool smemguard::releaseAccesses(Module &M, ModuleAnalysisManager &AM) {
  bool Changed = dropPins(M);
  for (GlobalVariable &GV : M.globals())
    if (const MDNode *Node = GV.getMetadata(LinkageKind)) {
      TupleReader Saved(*Node);
      GV.setInitializer(UndefValue::get(GV.getValueType()));
      GV.setLinkage(GlobalValue::LinkageTypes(Saved.number()));
      if (std::string Comdat = Saved.text(); !Comdat.empty())
        GV.setComdat(M.getOrInsertComdat(Comdat));
      GV.setMetadata(LinkageKind, nullptr);
      noteIfNeverRead(GV);
      Changed = true;
    }
  if (!Changed)
    return false;

  // The optimiser aligns a definition to suit its accesses, and some programs
  // work only because it does.
  AM.invalidate(M, PreservedAnalyses::none());
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  FunctionSet Unaffected = unaffectedFunctions(M, SharedVariables(M));
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasOptNone() && !Unaffected.contains(&F))
      InferAlignmentPass().run(F, FAM);
  return true;
}
