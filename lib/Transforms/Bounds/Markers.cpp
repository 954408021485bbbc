//===- Markers.cpp - Notes left before optimisation -----------------------===//

#include "Markers.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral HolderKind = "smemguard.held_markers";

Function *smemguard::declareMarker(Module &M, StringRef Name,
                                   FunctionType *Ty) {
  auto *F = cast<Function>(M.getOrInsertFunction(Name, Ty).getCallee());
  F->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
  for (auto Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoSync,
        Attribute::NoFree, Attribute::NoCallback, Attribute::NoMerge})
    F->addFnAttr(Kind);
  return F;
}

void smemguard::noteHolders(Function &Marker) {
  for (User *U : Marker.users())
    cast<Instruction>(U)->getFunction()->setMetadata(
        HolderKind, MDNode::get(Marker.getContext(), {}));
}

bool smemguard::heldMarkers(const Function &F) {
  return F.hasMetadata(HolderKind);
}
