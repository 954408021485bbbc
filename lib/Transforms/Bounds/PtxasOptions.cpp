//===- PtxasOptions.cpp - What ptxas will be told -------------------------===//
//
// A limit in the PTX overrides --maxrregcount, so ours must not be above it.
// Clang's driver does not pass that option to the compiler proper. But when it
// is to run ptxas, it runs the compiler as its child.
//
//===----------------------------------------------------------------------===//

#include "PtxasOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include <unistd.h>

using namespace llvm;
using namespace smemguard;

/// The arguments for ptxas, each after a space.
static std::string ptxasArguments() {
  auto Line =
      MemoryBuffer::getFileAsStream("/proc/" + Twine(getppid()) + "/cmdline");
  if (!Line)
    return "";
  SmallVector<const char *> Arguments;
  for (StringRef Argument : split((*Line)->getBuffer(), '\0'))
    Arguments.push_back(Argument.data());
  BumpPtrAllocator Memory;
  consumeError(cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                   .expandResponseFiles(Arguments));
  std::string Joined;
  for (auto [Flag, Value] : zip(Arguments, drop_begin(Arguments)))
    if (StringRef(Flag) == "-Xcuda-ptxas")
      Joined.append(" ").append(Value);
  return Joined;
}

PtxasLimits PtxasLimits::fromDriver() {
  std::string Arguments = ptxasArguments();
  auto Last = [&](const Twine &Prefix, unsigned Default) {
    // ptxas raises what is less to this.
    constexpr unsigned Least = 24;
    SmallVector<StringRef> Found;
    if (!Regex(
             (".* --?" + Prefix + "maxrregcount[= ]([0-9]+|archm[a-z]+)").str())
             .match(Arguments, &Found))
      return Default;
    unsigned Count = Found.back() == "archmin" ? Least : MostRegisters;
    to_integer(Found.back(), Count);
    return std::clamp(Count, Least, MostRegisters);
  };
  unsigned Kernel = Last("", MostRegisters);
  return {Kernel, Last("(func|device-function)-", Kernel)};
}
