//===- GlobalAccess.cpp - Keeps a kernel's global accesses cheap ----------===//
//
// Each global access names a descriptor, which ptxas loads at the last place
// that comes before all of them. If that is after a test, it is in divergent
// code, so the descriptor cannot go into a uniform register and each access
// takes two moves more. A load beside each report keeps it ahead of the tests.
//
//===----------------------------------------------------------------------===//

#include "smemguard/IR/Names.h"
#include "smemguard/Passes/Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

bool smemguard::loadBeforeReports(Module &M) {
  Function *Report = M.getFunction(names::Reports[0]);
  GlobalVariable *Sites = M.getNamedGlobal(names::Sites);
  if (!Report || !Sites)
    return false;
  bool Changed = false;
  for (User *U : Report->users()) {
    auto *Call = dyn_cast<CallInst>(U);
    // The pass may run more than once.
    if (!Call || (Call->getPrevNode() && Call->getPrevNode()->isVolatile()))
      continue;
    IRBuilder<> B(Call);
    B.CreateLoad(B.getInt32Ty(), Sites, /*isVolatile=*/true);
    Changed = true;
  }
  return Changed;
}
