//===- Translate.h - From nvcc's options to Clang's -------------*- C++ -*-===//

#ifndef SMEMGUARD_SMEMGUARD_NVCC_TRANSLATE_H
#define SMEMGUARD_SMEMGUARD_NVCC_TRANSLATE_H

#include "Toolkit.h"

namespace smemguard::nvcc {

/// The options that make Clang compile a CUDA source as nvcc would, less the
/// phase, the input and the output.
llvm::Expected<Words> translate(const CommandLine &Line, const Toolkit &CUDA);

/// Those of them that choose the architectures.
llvm::Expected<Words> translateArchitectures(const CommandLine &Line,
                                             const Toolkit &CUDA);

/// What the host compiler is to get, split into words.
Words hostOptions(const CommandLine &Line);

} // namespace smemguard::nvcc

#endif
