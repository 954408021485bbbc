//===- Units.h - The files to look at, and how each is compiled -*- C++ -*-===//

#ifndef SMEMGUARD_TOOLS_UNITS_H
#define SMEMGUARD_TOOLS_UNITS_H

#include "smemguard/IR/SourceLoc.h"
#include "smemguard/Support/Options.h"
#include "llvm/IR/Module.h"

namespace smemguard {

/// What `check` and `report` are asked to read.
struct Request {
  /// Sources, IR, build folders and compilation databases.
  std::vector<std::string> Files;
  /// The value of -p, and what follows `--`.
  std::string Build;
  std::vector<std::string> Flags;
  /// The smemguard pass's.
  std::string Parameters;
  /// 0 for one to each core.
  unsigned Jobs = 0;
};

struct Unit {
  /// As it is to be shown, and the absolute folder that it is compiled in.
  std::string File, Folder;
  /// nvcc's or Clang's, less the compiler itself.
  std::vector<std::string> Arguments;
  enum Kind { IR, Nvcc, Clang, NvccOrClang } K = IR;

  /// What compile() leaves: the device code, and the command's own options.
  std::string Bitcode;
  Options Opts;
  /// Why it cannot be read, in one line, and what the compiler said.
  std::string Problem, Log;

  /// Null if there is, or now is, a Problem.
  std::unique_ptr<llvm::Module> read(llvm::LLVMContext &Ctx);
  /// Makes \p Loc relative to the working folder if it is under it, and
  /// otherwise absolute.
  void resolve(SourceLoc &Loc) const;
};

llvm::Expected<std::vector<Unit>> findUnits(const Request &Asked);

/// Owns the units' bitcode.
class Workspace {
public:
  Workspace(llvm::MutableArrayRef<Unit> Units, const Request &Asked)
      : Units(Units), Asked(Asked) {}
  ~Workspace();

  /// Compiles the device code of \p U, and does not optimise it.
  void compile(Unit &U) const;
  /// Does \p Work on all units in parallel, and shows progress on a terminal.
  void forEach(llvm::StringRef Verb,
               llvm::function_ref<void(Unit &, size_t)> Work) const;
  /// Names each unit that has a problem, and returns how many do.
  size_t printProblems() const;

private:
  llvm::MutableArrayRef<Unit> Units;
  const Request &Asked;
};

} // namespace smemguard

#endif
