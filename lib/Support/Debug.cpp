//===- Debug.cpp - LLVM_DEBUG and STATISTIC under a release LLVM ----------===//

#include "smemguard/Support/Debug.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

#ifndef NDEBUG
static cl::opt<std::string>
    DebugType("smemguard-debug", cl::Hidden,
              cl::desc("Show the work of one DEBUG_TYPE"),
              cl::callback([](const std::string &Type) {
                DebugFlag = true;
                setCurrentDebugType(Type.c_str());
              }));

static cl::opt<bool> Stats("smemguard-stats", cl::Hidden,
                           cl::desc("Count what each pass does"),
                           cl::callback([](const bool &) {
                             EnableStatistics(/*DoPrintOnExit=*/false);
                           }));
#endif

void smemguard::printStatistics() {
#ifndef NDEBUG
  if (!Stats || GetStatistics().empty())
    return;
  PrintStatistics(errs());
  ResetStatistics();
#endif
}
