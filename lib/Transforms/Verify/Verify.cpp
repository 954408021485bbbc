#include "smemguard/Transforms/Steps.h"
using namespace llvm;
void smemguard::verifyShared(Module &, const Options &) {}
