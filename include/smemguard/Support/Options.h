//===- Options.h - What the user asked for ----------------------*- C++ -*-===//
//
// One table serves the -smemguard-* flags and the pass parameters.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_SUPPORT_OPTIONS_H
#define SMEMGUARD_SUPPORT_OPTIONS_H

#include "smemguard/Support/Unit.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace smemguard {

enum class BoundsMode { Off, On, Strict };

/// Default is Keep under clang -fgpu-rdc and Dynamic everywhere else.
enum class SizedExternMode { Default, Dynamic, Static, Keep };

struct Options {
  BoundsMode Bounds = BoundsMode::Off;
  bool Recover = false;
  SizedExternMode SizedExtern = SizedExternMode::Default;
  std::vector<std::string> IgnoreLists;
  /// Names of checks that are turned off, and of checks that are errors.
  std::vector<std::string> Disabled, Errors;

  bool checksBounds() const { return Bounds != BoundsMode::Off; }
  SizedExternMode sizedExternMode(const llvm::Module &M) const {
    return sizedExternMode(hasFlag(M, UnitFlag::Relocatable));
  }
  /// Never Default. \p Relocatable is whether the unit is built with -fgpu-rdc.
  SizedExternMode sizedExternMode(bool Relocatable) const {
    if (SizedExtern != SizedExternMode::Default)
      return SizedExtern;
    return Relocatable ? SizedExternMode::Keep : SizedExternMode::Dynamic;
  }

  static Options fromCommandLine();
  /// The command line's options, overridden by `a;b=c` pass parameters.
  static llvm::Expected<Options> parse(llvm::StringRef Parameters);
  /// Prints `<a;b=c>` as parse() reads it, or nothing for the defaults.
  void print(llvm::raw_ostream &OS) const;
};

} // namespace smemguard

#endif
