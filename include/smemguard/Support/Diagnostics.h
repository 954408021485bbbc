//===- Diagnostics.h - Findings, and how they reach the user ----*- C++ -*-===//

#ifndef SMEMGUARD_SUPPORT_DIAGNOSTICS_H
#define SMEMGUARD_SUPPORT_DIAGNOSTICS_H

#include "smemguard/IR/SourceLoc.h"
#include "smemguard/Support/Checks.h"
#include "smemguard/Support/Options.h"
#include <functional>
#include <set>

namespace llvm {
class Module;
} // namespace llvm

namespace smemguard {

struct Message {
  SourceLoc Loc;
  std::string Text;
  Edit Fix;
};

struct Finding {
  Check Id;
  SourceLoc Loc;
  std::string Text;
  /// The last one says how to fix it.
  std::vector<Message> Notes;
  /// Diagnostics sets it in the findings that it collects.
  Severity Level = Severity::Warning;
};

/// Shows a message as the compiler that runs us would, or returns false.
using MessageSink = std::function<bool(Severity, const Message &)>;
void setMessageSink(MessageSink Sink);

/// Ends the process with an error and removes half-written output. LLVM's own
/// fatal errors, even usage errors, make Clang print a crash dump.
[[noreturn]] void stopCompiling(const llvm::Twine &Reason);

class Diagnostics {
public:
  /// Ends the process if \p Opts names a check that does not exist.
  Diagnostics(const llvm::Module &M, const Options &Opts);

  /// Puts findings in \p Out, and shows none. Relative names of files are
  /// taken from \p Folder.
  void collectIn(std::vector<Finding> &Out, llvm::StringRef Folder) {
    Collected = &Out;
    Sources = Folder;
  }

  /// False where the work of looking can be saved.
  bool isEnabled(Check C) const;
  /// Drops a warning in a system header or on a line that says NOLINT, and all
  /// but the first finding of a check at one place, which templates and
  /// inlining would repeat.
  void report(const Finding &F);
  bool hasErrors() const { return Errors != 0; }
  /// Makes the compilation fail if there were errors. It ends here and now,
  /// unless Clang has counted them and the backend \p CanGoOn.
  void finish(bool CanGoOn = true);

private:
  void show(Severity Level, const Message &Text);

  const llvm::Module &M;
  std::vector<std::optional<Severity>> Levels;
  std::set<std::pair<Check, std::string>> Seen;
  std::vector<Finding> *Collected = nullptr;
  std::string Sources;
  unsigned Errors = 0;
  bool UncountedErrors = false;
};

} // namespace smemguard

#endif
