#include "smemguard/Transforms/Steps.h"
using namespace llvm;
bool smemguard::insertChecks(Module &, ModuleAnalysisManager &,
                             const Options &) {
  return false;
}
