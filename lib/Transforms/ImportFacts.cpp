#include "smemguard/Transforms/Steps.h"
using namespace llvm;
bool smemguard::importFacts(Module &) { return false; }
