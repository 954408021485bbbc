//===- Protect.cpp - Keep the optimiser from hiding faults ----------------===//
//
// The checks go in after the optimiser has simplified the code, and it must not
// get there first. So between protectAccesses and releaseAccesses static arrays
// are definitions that a linker may replace. The optimiser would otherwise take
// every index into a one-element array for zero, split arrays, and drop stores
// that it can tell are out of range.
//
// If releaseAccesses never comes, the module is still right, only unchecked.
//
//===----------------------------------------------------------------------===//

#include "Instrumentation/Common/Exemptions.h"
#include "Lines.h"
#include "Markers.h"
#include "Unread.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "smemguard/Passes/Steps.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Scalar/InferAlignment.h"

using namespace llvm;
using namespace smemguard;

static void notePending(Module &M, const Options &Opts) {
  TupleWriter Out(M.getContext());
  unsigned Switches = Opts.Recover | Opts.Parts << 1 | Opts.Races << 2 |
                      Opts.Uninit << 3 | Opts.Fallbacks << 4;
  Out << unsigned(Opts.Bounds) << Switches << unsigned(Opts.SizedExtern);
  for (StringRef File : Opts.IgnoreLists)
    Out << File;
  M.getOrInsertNamedMetadata(names::Pending)->addOperand(Out.node());

  TupleWriter Registers(M.getContext());
  Registers << unsigned(Opts.Registers) << Opts.FunctionRegisters << Opts.Ptxas;
  for (StringRef Argument : Opts.PtxasArguments)
    Registers << Argument;
  M.getOrInsertNamedMetadata(names::PendingRegisters)
      ->addOperand(Registers.node());
}

/// Fills in the options on registers that \p Opts leaves open.
static void takeRegisters(TupleReader In, Options &Opts) {
  if (auto Mode = RegisterMode(In.number());
      Opts.Registers == RegisterMode::Default)
    Opts.Registers = Mode;
  if (unsigned Count = In.number(); !Opts.FunctionRegisters)
    Opts.FunctionRegisters = Count;
  if (std::string Ptxas = In.text(); Opts.Ptxas.empty())
    Opts.Ptxas = Ptxas;
  if (Opts.PtxasArguments.empty())
    while (!In.done())
      Opts.PtxasArguments.push_back(In.text());
}

bool smemguard::takePending(Module &M, Options &Opts) {
  NamedMDNode *Pending = M.getNamedMetadata(names::Pending);
  if (!Pending)
    return false;
  if (!Opts.checksBounds()) {
    TupleReader In(*Pending->getOperand(0));
    Opts.Bounds = BoundsMode(In.number());
    uint64_t Switches = In.number();
    Opts.Recover = Switches & 1;
    Opts.Parts = Switches & 2;
    Opts.Races = Switches & 4;
    Opts.Uninit = Switches & 8;
    Opts.Fallbacks = Switches & 16;
    Opts.SizedExtern = SizedExternMode(In.number());
    while (!In.done())
      Opts.IgnoreLists.push_back(In.text());
  }
  Pending->eraseFromParent();
  if (NamedMDNode *Registers = M.getNamedMetadata(names::PendingRegisters)) {
    takeRegisters(TupleReader(*Registers->getOperand(0)), Opts);
    Registers->eraseFromParent();
  }
  return true;
}

bool smemguard::protectAccesses(Module &M, ModuleAnalysisManager &AM,
                                const Options &Opts) {
  if (isChecked(M) || M.getNamedMetadata(names::Pending))
    return false;
  notePending(M, Opts);
  Exemptions(M, Opts).remember();
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  if (Vars.empty()) {
    defineMarkers(M);
    return true;
  }

  // A load that is hoisted out of its condition could race. A function is
  // inlined only into one that agrees on this attribute.
  if (Opts.Races)
    for (Function &F : M)
      if (!F.isDeclaration() && !F.hasFnAttribute(Attribute::SanitizeThread) &&
          !isOurs(F)) {
        F.addFnAttr(Attribute::SanitizeThread);
        F.setMetadata(names::Unspeculated, MDNode::get(M.getContext(), {}));
      }

  FunctionAnalysisManager &FAM = functionAnalyses(M, AM);
  const Origins &Where = *AM.getResult<LocalOriginsAnalysis>(M);
  const FunctionSet &Unaffected = AM.getResult<UnaffectedAnalysis>(M);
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
          << (GV.hasComdat() ? GV.getComdat()->getName() : "") << GV.getName();
    GV.setMetadata(names::Linkage, Saved.node());
    GV.setAlignment(Var.Alignment);
    // Another unit's array of the same name must not take its place.
    if (GV.hasLocalLinkage() && !isWholeProgram(M))
      GV.setName(GV.getName() + "$" +
                 Twine(xxh3_64bits(M.getSourceFileName())));
    GV.setComdat(nullptr);
    GV.setLinkage(GV.isDiscardableIfUnused() ? GlobalValue::LinkOnceAnyLinkage
                                             : GlobalValue::WeakAnyLinkage);
  }
  defineMarkers(M);
  return true;
}

bool smemguard::releaseAccesses(Module &M, ModuleAnalysisManager &AM) {
  bool Changed = undefineMarkers(M);
  Changed |= dropPins(M);
  for (Function &F : M)
    if (F.eraseMetadata(M.getMDKindID(names::Unspeculated))) {
      F.removeFnAttr(Attribute::SanitizeThread);
      Changed = true;
    }
  for (GlobalVariable &GV : M.globals())
    if (const MDNode *Node = GV.getMetadata(names::Linkage)) {
      TupleReader Saved(*Node);
      GV.setInitializer(UndefValue::get(GV.getValueType()));
      GV.setLinkage(GlobalValue::LinkageTypes(Saved.number()));
      if (std::string Comdat = Saved.text(); !Comdat.empty())
        GV.setComdat(M.getOrInsertComdat(Comdat));
      if (!Saved.done())
        GV.setName(Saved.text());
      GV.setMetadata(names::Linkage, nullptr);
      noteIfNeverRead(GV);
      Changed = true;
    }
  if (!Changed)
    return false;

  // The optimiser aligns a definition to suit its accesses, and some programs
  // work only because it does.
  forgetAnalyses(M, AM);
  FunctionAnalysisManager &FAM = functionAnalyses(M, AM);
  const FunctionSet &Unaffected = AM.getResult<UnaffectedAnalysis>(M);
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasOptNone() && !Unaffected.contains(&F))
      InferAlignmentPass().run(F, FAM);
  return true;
}
