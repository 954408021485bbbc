//===- Markers.cpp - Notes left before optimisation -----------------------===//

#include "Markers.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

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
