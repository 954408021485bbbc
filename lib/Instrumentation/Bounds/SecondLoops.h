//===- SecondLoops.h - What runs if a loop's test fails ---------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_SECONDLOOPS_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_SECONDLOOPS_H

#include "PlaceTests.h"
#include "Plan.h"

namespace smemguard {

/// A loop whose tests in place depend on the test before it.
struct TestedLoop {
  llvm::BasicBlock *Header;
  llvm::Instruction *Passed;
};

/// Emits each test, and makes the \p Groups that it covers depend on it.
std::vector<TestedLoop> emitLoopTests(llvm::ArrayRef<LoopTest> Tests,
                                      llvm::MutableArrayRef<Group> Groups);
/// Once the groups have their tests, makes a loop for either outcome.
void duplicateLoops(llvm::Function &F, llvm::ArrayRef<TestedLoop> Loops);

} // namespace smemguard

#endif
