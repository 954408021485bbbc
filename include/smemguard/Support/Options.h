//===- Options.h - What the user asked for ----------------------*- C++ -*-===//
//
// The -smemguard-* flags set these, and pass parameters override them.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_SUPPORT_OPTIONS_H
#define SMEMGUARD_SUPPORT_OPTIONS_H

#include "smemguard/IR/Unit.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace smemguard {

enum class BoundsMode { Off, On, Strict };

/// Default is Keep under clang -fgpu-rdc and Dynamic everywhere else.
enum class SizedExternMode { Default, Dynamic, Static, Keep };

/// What is limited to a number of registers. Default is All under clang
/// -fgpu-rdc and Kernels everywhere else.
enum class RegisterMode { Default, None, Kernels, All };

struct Options {
  BoundsMode Bounds = BoundsMode::Off;
  /// Each of these implies bounds checks.
  bool Recover = false, Parts = false, Races = false, Uninit = false,
       Fallbacks = false;
  SizedExternMode SizedExtern = SizedExternMode::Default;
  std::vector<std::string> IgnoreLists;
  /// Names of checks that are turned off, and of checks that are errors.
  std::vector<std::string> Disabled, Errors;
  RegisterMode Registers = RegisterMode::Default;
  /// The limit on a function that other units can call; 0 to measure it.
  unsigned FunctionRegisters = 0;
  /// The ptxas to measure with, and what the user's build will pass to it.
  std::string Ptxas;
  std::vector<std::string> PtxasArguments;
  /// The verifier takes longer, and also reports races inside a warp.
  bool Thorough = false;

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
  /// Never Default.
  RegisterMode registerMode(const llvm::Module &M) const {
    if (Registers != RegisterMode::Default)
      return Registers;
    return hasFlag(M, UnitFlag::Relocatable) ? RegisterMode::All
                                             : RegisterMode::Kernels;
  }

  static Options fromCommandLine();
  /// The command line's options, overridden by `a;b=c` pass parameters.
  static llvm::Expected<Options> parse(llvm::StringRef Parameters);
  /// Prints `<a;b=c>` as parse() reads it, or nothing for the defaults.
  void print(llvm::raw_ostream &OS) const;
};

} // namespace smemguard

#endif
