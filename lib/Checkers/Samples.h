//===- Samples.h - A launch with numbers for its variables ------*- C++ -*-===//

#ifndef SMEMGUARD_CHECKERS_SAMPLES_H
#define SMEMGUARD_CHECKERS_SAMPLES_H

#include "Verifier.h"

namespace smemguard {

struct Sample {
  /// Has only the sizes, and the arguments that are constant.
  LaunchFact Launch;
  std::vector<Given> Arguments;
  /// By TermId.
  std::vector<Formulas::Result> Values;
  bool GuessedBlock = false, GuessedGrid = false;

  uint64_t threads() const;
  /// The \p Nth thread of the first block.
  Thread thread(uint64_t N) const;
  Formulas::Result evaluate(const Formulas &Terms, TermId Id) const;
  /// Samples that compare equal run alike.
  auto key() const {
    return std::tuple(Launch.Grid, Launch.Block, Launch.Bytes, Launch.Arguments,
                      Arguments);
  }
};

class Sampler {
public:
  /// A variable, and which of the launch's values it goes into.
  struct Input {
    TermId Id;
    bool InBytes = false, InGrid = false, InArguments = false;
    /// The first dimension of the block that it goes into.
    std::optional<unsigned> Axis;
    /// The one value that a guard or the kernel leaves it.
    Formulas::Result Pinned;
  };

  /// With \p Invent, it makes up the block and the integer arguments where the
  /// host does not show them. \p Launch may then be null.
  Sampler(const Root &R, const LaunchFact *Launch, bool Invent);

  /// Nothing if the host would not make that launch, or CUDA would refuse it.
  std::optional<Sample>
  at(llvm::function_ref<int64_t(const Input &)> ValueOf) const;
  /// Whether the kernel asks for threadIdx or blockDim along \p Axis.
  bool usesAxis(unsigned Axis) const;

  LaunchFormula Formula;
  std::vector<Input> Inputs;

private:
  void invent();
  void pin(TermId Guard);

  const Root &R;
  const LaunchFact *Launch;
  bool Invents;
};

} // namespace smemguard

#endif
