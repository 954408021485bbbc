//===- Driver.cpp - What Clang's driver was asked to do -------------------===//
//
// The driver tells the compiler proper nothing of ptxas. But it runs the
// compiler either in its own process or as its child, so its command line can
// be read.
//
//===----------------------------------------------------------------------===//

#include "smemguard/Support/Driver.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include <unistd.h>

using namespace llvm;
using namespace smemguard;

static DriverCommand readCommand() {
  std::string Parent = "/proc/" + itostr(getppid());
  bool IsChild = sys::fs::equivalent("/proc/self/exe", Parent + "/exe");
  auto Line = MemoryBuffer::getFileAsStream((IsChild ? Parent : "/proc/self") +
                                            "/cmdline");
  if (!Line)
    return {};
  SmallVector<const char *> Words;
  for (StringRef Word : split((*Line)->getBuffer(), '\0'))
    Words.push_back(Word.data());
  BumpPtrAllocator Memory;
  consumeError(cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                   .expandResponseFiles(Words));

  DriverCommand Command;
  bool DeviceOnly = false, StopsEarly = false;
  // An empty word ends the list, so each option has a next one.
  for (auto [First, Next] : zip(Words, drop_begin(Words))) {
    StringRef Word = First;
    DeviceOnly |=
        Word == "--cuda-device-only" || Word == "--offload-device-only";
    StopsEarly |= Word == "-S" || Word == "-emit-llvm";
    if (Word == "-Xcuda-ptxas")
      Command.PtxasArguments.emplace_back(Next);
    else if (Word.consume_front("--ptxas-path="))
      Command.Ptxas = Word;
    else if (Word.consume_front("--cuda-path="))
      Command.Toolkit = Word;
  }
  Command.EmbedsDeviceCode = IsChild && !DeviceOnly;
  Command.RunsPtxas = IsChild && !(DeviceOnly && StopsEarly);
  return Command;
}

const DriverCommand &DriverCommand::get() {
  static const DriverCommand Command = readCommand();
  return Command;
}
