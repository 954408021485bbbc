#include "smemguard/Transforms/Steps.h"
using namespace llvm;
bool smemguard::placeSizedExterns(Module &, const Options &) { return false; }
