#include "smemguard/Transforms/Steps.h"
using namespace llvm;
bool smemguard::adaptLaunches(Module &, const Options &) { return false; }
