//===- Separate.cpp - Keep checks out of kernels that need none -----------===//
//
// A helper may serve both a kernel that uses shared memory and one that cannot.
// The second keeps the helper as it is, and so compiles to the stock PTX. All
// other callers get a copy, which may then be marked and checked.
//
//===----------------------------------------------------------------------===//

#include "Expose.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/Passes/Steps.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

bool smemguard::separateKernels(Module &M, ModuleAnalysisManager &AM) {
  const FunctionSet &Unaffected = AM.getResult<UnaffectedAnalysis>(M);
  SmallVector<Function *> Work;
  for (Function &F : M)
    if (!Unaffected.contains(&F))
      Work.push_back(&F);
  DenseMap<Function *, Function *> Copies;
  while (!Unaffected.empty() && !Work.empty())
    for (Instruction &I : instructions(Work.pop_back_val())) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Origins::followedCallee(*Call) : nullptr;
      if (!Unaffected.contains(Callee))
        continue;
      Function *&Copy = Copies[Callee];
      if (!Copy)
        Work.push_back(Copy = &privateCopy(*Callee));
      Call->setCalledFunction(Copy);
    }
  return !Copies.empty();
}
