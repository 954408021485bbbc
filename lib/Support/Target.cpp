//===- Target.cpp - What NVPTX and each architecture allow ----------------===//

#include "smemguard/Support/Target.h"
#include "smemguard/IR/SourceLoc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// From the table of compute capabilities in the CUDA programming guide. An
/// architecture that is not listed gets the largest, so no warning is false.
static uint64_t optInLimit(unsigned Version) {
  switch (Version) {
  case 70:
  case 72:
    return 96 * 1024;
  case 75:
    return 64 * 1024;
  case 80:
  case 87:
    return 163 * 1024;
  case 86:
  case 88:
  case 89:
  case 120:
  case 121:
    return 99 * 1024;
  default:
    return Version && Version < 70 ? DefaultBlockBytes : LargestBlockBytes;
  }
}

Architecture smemguard::architectureOf(const Function &F) {
  StringRef Name = F.getFnAttribute("target-cpu").getValueAsString();
  StringRef Suffix = Name;
  unsigned Version = 0;
  if (!Suffix.consume_front("sm_") || Suffix.consumeInteger(10, Version))
    return {"", 0, DefaultBlockBytes, optInLimit(0)};
  uint64_t OptIn = optInLimit(Version);
  return {Name, Version, Suffix == "a" ? OptIn : DefaultBlockBytes, OptIn};
}

bool smemguard::isDeviceModule(const Module &M) {
  return M.getTargetTriple().isNVPTX();
}

bool smemguard::isKernel(const Function &F) {
  return F.getCallingConv() == CallingConv::PTX_Kernel;
}

bool smemguard::isSystemCall(const Function &F) {
  return is_contained({"vprintf", "malloc", "free", "__assertfail"},
                      F.getName());
}

bool smemguard::callsOtherUnit(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  // Our markers and LLVM's __nvvm_reflect are gone before the backend runs.
  return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
         !isSystemCall(*Callee) && Callee->getName() != "__nvvm_reflect" &&
         !isOurs(*Callee);
}

SmallVector<uint64_t, 3> smemguard::blockDimensions(const Function &F,
                                                    StringRef Name) {
  SmallVector<uint64_t, 3> Dims;
  for (StringRef Part : split(F.getFnAttribute(Name).getValueAsString(), ','))
    if (uint64_t N; !Part.trim().getAsInteger(10, N) && N && N <= 1024)
      Dims.push_back(N);
    else
      return {};
  return Dims;
}
