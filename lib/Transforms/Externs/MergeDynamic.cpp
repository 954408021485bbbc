#include "smemguard/Transforms/Steps.h"
using namespace llvm;
bool smemguard::mergeDynamicExterns(Module &, const Options &) { return false; }
