//===- Toolkit.h - The real nvcc, and the tools beside it -------*- C++ -*-===//

#ifndef SMEMGUARD_SMEMGUARD_NVCC_TOOLKIT_H
#define SMEMGUARD_SMEMGUARD_NVCC_TOOLKIT_H

#include "Arguments.h"

namespace smemguard::nvcc {

class Toolkit {
public:
  /// Looks under CUDA_PATH or CUDA_HOME, on the PATH, and in /usr/local/cuda.
  /// \p Self is this program, which may stand on the PATH as nvcc.
  static llvm::Expected<Toolkit> find(llvm::StringRef Self);

  const std::string &root() const { return Root; }
  std::string tool(llvm::StringRef Name) const {
    return (Root + "/bin/" + Name).str();
  }
  /// What a tool prints; empty if it fails.
  std::string ask(llvm::StringRef Name,
                  llvm::ArrayRef<llvm::StringRef> Arguments = {}) const;

private:
  std::string Root;
};

} // namespace smemguard::nvcc

#endif
