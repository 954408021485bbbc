//===- Input.cpp - Reading a device module --------------------------------===//

#include "Input.h"
#include "smemguard/Support/Target.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace smemguard;

/// The major version of the LLVM that wrote \p Bitcode, or 0.
static unsigned producerVersion(MemoryBufferRef Bitcode) {
  std::string Producer =
      expectedToOptional(getBitcodeProducerString(Bitcode)).value_or("");
  StringRef Rest = Producer;
  unsigned Major = 0;
  return Rest.consume_front("LLVM") && !Rest.consumeInteger(10, Major) ? Major
                                                                       : 0;
}

Expected<std::unique_ptr<Module>>
smemguard::readDeviceModule(StringRef Path, LLVMContext &Ctx) {
  auto Refuse = [&](const Twine &Reason) {
    return createStringError(Path + ": " +
                             StringRef(Reason.str()).split('\n').first);
  };
  auto File = MemoryBuffer::getFileOrSTDIN(Path);
  if (!File)
    return Refuse(File.getError().message());
  StringRef Bytes = (*File)->getBuffer();
  Bytes.consume_front("\xEF\xBB\xBF");
  if (Bytes.trim().empty())
    return Refuse("the file is empty");
  MemoryBufferRef Buffer(Bytes, Path);
  bool Binary = isBitcode(Bytes.bytes_begin(), Bytes.bytes_end());
  if (unsigned Major = Binary ? producerVersion(Buffer) : 0;
      Major > LLVM_VERSION_MAJOR)
    return Refuse("written by LLVM " + Twine(Major) +
                  "; this tool reads LLVM " + Twine(LLVM_VERSION_MAJOR) +
                  " and earlier");

  // The upgrade would verify the module, and abort if it is invalid.
  cl::getRegisteredOptions()["disable-auto-upgrade-debug-info"]->addOccurrence(
      0, "", "true");
  // LLVM's reader does not survive every kind of damage.
  SMDiagnostic Problem;
  std::unique_ptr<Module> M;
  CrashRecoveryContext::Enable();
  bool Survived = CrashRecoveryContext().RunSafely(
      [&] { M = parseIR(Buffer, Problem, Ctx); });
  CrashRecoveryContext::Disable();
  if (!Survived)
    return Refuse("the file is damaged");
  if (!M && Binary)
    return Refuse("truncated or damaged bitcode: " + Problem.getMessage());
  if (!M)
    return createStringError(Path + ":" + Twine(Problem.getLineNo()) + ":" +
                             Twine(Problem.getColumnNo() + 1) + ": not LLVM " +
                             Twine(LLVM_VERSION_MAJOR) +
                             " IR: " + Problem.getMessage());

  if (!isDeviceModule(*M))
    return Refuse("not NVPTX code (its target is '" +
                  M->getTargetTriple().str() +
                  "'); compile with --cuda-device-only -emit-llvm");
  std::string Faults;
  raw_string_ostream OS(Faults);
  bool BrokenDebugInfo = false;
  if (verifyModule(*M, &OS, &BrokenDebugInfo))
    return Refuse("invalid IR: " + Faults);
  if (BrokenDebugInfo)
    StripDebugInfo(*M);
  return M;
}
