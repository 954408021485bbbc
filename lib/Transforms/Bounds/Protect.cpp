#include "smemguard/Transforms/Steps.h"
using namespace llvm;
bool smemguard::protectAccesses(Module &, ModuleAnalysisManager &,
                                const Options &) {
  return false;
}
bool smemguard::releaseAccesses(Module &, ModuleAnalysisManager &) {
  return false;
}
