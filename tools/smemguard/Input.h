//===- Input.h - Reading a device module ------------------------*- C++ -*-===//

#ifndef SMEMGUARD_TOOLS_INPUT_H
#define SMEMGUARD_TOOLS_INPUT_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace smemguard {

/// Reads valid NVPTX IR, as text or bitcode. An error is one line, and starts
/// with \p Path.
llvm::Expected<std::unique_ptr<llvm::Module>>
readDeviceModule(llvm::StringRef Path, llvm::LLVMContext &Ctx);

} // namespace smemguard

#endif
