//===- ImportFacts.cpp - From the frontend's global to metadata -----------===//

#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/SourceFacts.h"
#include "smemguard/IR/Tuple.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/Support/Diagnostics.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

static Declaration declarationOf(const VariableFact &V) {
  return {V.Name, V.ElementType, V.ElementSize, to_vector<2>(V.Dims),
          V.Loc,  V.Members};
}

/// The one of \p Candidates that is in the body of \p F, or else the first at
/// file scope.
static const VariableFact *
declarationFor(const Function &F, ArrayRef<const VariableFact *> Candidates) {
  SourceLoc Start = locate(F);
  unsigned End = Start.Line;
  for (const Instruction &I : instructions(F))
    if (I.getDebugLoc())
      End = std::max(End, I.getDebugLoc().getLine());
  const VariableFact *Found = Candidates.front();
  for (const VariableFact *V : reverse(Candidates))
    if (V->Loc.File == Start.File && Start.Line <= V->Loc.Line &&
        V->Loc.Line <= End)
      return V;
    else if (V->AtFileScope)
      Found = V;
  return Found;
}

static void noteOwnDeclarations(Module &M, ModuleAnalysisManager &AM,
                                const SourceFacts &Source) {
  StringMap<SmallVector<const VariableFact *, 1>> BySymbol;
  for (const VariableFact &V : Source.Shared)
    if (GlobalVariable *GV = M.getNamedGlobal(V.Symbol);
        GV && GV->isDeclaration())
      BySymbol[V.Symbol].push_back(&V);
  if (BySymbol.empty() ||
      (BySymbol.size() == 1 && BySymbol.begin()->second.size() == 1))
    return;
  forgetAnalyses(M, AM);
  const Reachability &Graph = AM.getResult<ReachabilityAnalysis>(M);
  for (Function *Kernel : Graph.kernels())
    for (Function *F : Graph.from(*Kernel).Functions)
      for (const SharedVariable *Var : Graph.namedIn(*F))
        if (auto It = BySymbol.find(Var->Global->getName());
            It != BySymbol.end())
          addOwnDeclaration(*Kernel, *Var,
                            declarationOf(*declarationFor(*F, It->second)));
}

static void import(Module &M, ModuleAnalysisManager &AM, StringRef Bytes) {
  std::optional<SourceFacts> F = decodeFacts(Bytes);
  if (!F)
    stopCompiling(Twine(M.getModuleIdentifier()) +
                  " was made with another version of SmemGuard; "
                  "compile it again from its source");
  for (UnitFlag Flag : F->Flags)
    setFlag(M, Flag);
  for (StringRef File : F->UserFiles)
    addUserFile(M, File);
  // Backwards, so that the first of several declarations stands.
  for (const VariableFact &V : reverse(F->Shared))
    if (GlobalVariable *GV = M.getNamedGlobal(V.Symbol))
      setDeclaration(*GV, declarationOf(V));
  if (!isDeviceModule(M))
    return;
  StringMap<Function *> BySymbol;
  for (Function &Each : M)
    BySymbol.try_emplace(sourceSymbol(Each), &Each);
  for (const KernelFact &K : F->Kernels)
    if (Function *Kernel = BySymbol.lookup(K.Symbol);
        Kernel && Kernel->arg_size() == K.Parameters.size()) {
      TupleWriter Out(M.getContext());
      for (StringRef Name : K.Parameters)
        Out << Name;
      for (const KernelFact::Member &Member : K.Members)
        Out << Member.Number << Member.Offset << Member.Name;
      Kernel->setMetadata(names::Parameters, Out.node());
    }
  noteOwnDeclarations(M, AM, *F);
  keepFacts(M, Bytes);
}

bool smemguard::importFacts(Module &M, ModuleAnalysisManager &AM) {
  bool Changed = false;
  for (Function &F : M)
    if (StringRef Text = F.getSection();
        Text.consume_front(names::KernelAttributes)) {
      if (F.isDeclaration() && isDeviceModule(M))
        F.setCallingConv(CallingConv::PTX_Kernel);
      else if (!Text.empty())
        for (StringRef Item : split(Text.ltrim(), ' '))
          F.addFnAttr(Item.split('=').first, Item.split('=').second);
      F.setSection("");
      Changed = true;
    }
  SmallVector<GlobalVariable *, 1> Carriers;
  for (GlobalVariable &GV : M.globals())
    if (GV.getName().contains(names::FactsCarrier) && GV.hasInitializer())
      Carriers.push_back(&GV);
  for (GlobalVariable *GV : Carriers) {
    auto *Data = dyn_cast<ConstantDataArray>(GV->getInitializer());
    if (!Data)
      continue;
    import(M, AM, Data->getRawDataValues());
    removeFromUsedLists(M, [&](Constant *C) { return C == GV; });
    GV->removeDeadConstantUsers();
    if (GV->use_empty())
      GV->eraseFromParent();
    Changed = true;
  }
  return Changed;
}
