//===- Ptxas.h - Asks ptxas how many registers code takes -------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_REGISTERS_PTXAS_H
#define SMEMGUARD_INSTRUMENTATION_REGISTERS_PTXAS_H

#include "smemguard/Support/Options.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace smemguard {

constexpr unsigned MostRegisters = 255;

/// ptxas, with the options that the user's own build will give it.
class Ptxas {
public:
  explicit Ptxas(const Options &Opts);

  bool exists() const { return !Program.empty(); }
  /// Whether Clang will run it, or the user has said how it will be run.
  bool knowsOptions() const;
  /// The user's --maxrregcount, or MostRegisters.
  unsigned kernelLimit() const;
  /// The same for a function that other units can call.
  unsigned functionLimit() const;

  struct Job {
    llvm::StringRef PTX, Architecture;
    unsigned Level;
    bool Relocatable;
  };
  /// The registers of each kernel, its callees included, by symbol.
  llvm::Expected<llvm::StringMap<unsigned>> measure(const Job &J) const;

private:
  unsigned limit(llvm::StringRef Prefix, unsigned Default) const;

  std::string Program;
  std::vector<std::string> Arguments;
};

} // namespace smemguard

#endif
