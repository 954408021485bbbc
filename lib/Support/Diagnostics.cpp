//===- Diagnostics.cpp - Findings, and how they reach the user ------------===//

#include "smemguard/Support/Diagnostics.h"
#include "smemguard/IR/Unit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace smemguard;

static MessageSink CurrentSink;

void smemguard::setMessageSink(MessageSink Sink) {
  CurrentSink = std::move(Sink);
}

void smemguard::stopCompiling(const Twine &Reason) {
  WithColor::error() << Reason << '\n';
  outs().flush();
  sys::RunInterruptHandlers();
  std::_Exit(EXIT_FAILURE);
}

static unsigned indexOf(StringRef Name) {
  if (std::optional<Check> C = checkNamed(Name))
    return static_cast<unsigned>(*C);
  stopCompiling(
      "smemguard has no check called '" + Name + "'; the checks are " +
      join(map_range(allChecks(), [](auto &C) { return C.Name; }), ", "));
}

Diagnostics::Diagnostics(const Module &M, const Options &Opts) : M(M) {
  bool AllErrors = hasFlag(M, UnitFlag::WarningsAreErrors);
  for (const CheckInfo &Info : allChecks())
    Levels.emplace_back(AllErrors ? Severity::Error : Info.Default);
  for (StringRef Name : Opts.Errors)
    Levels[indexOf(Name)] = Severity::Error;
  for (StringRef Name : Opts.Disabled)
    Levels[indexOf(Name)].reset();
  // As in Clang, -w wins over a warning that was made an error.
  if (hasFlag(M, UnitFlag::NoWarnings))
    for (auto [Level, Info] : zip(Levels, allChecks()))
      if (Info.Default != Severity::Error)
        Level.reset();
}

bool Diagnostics::isEnabled(Check C) const {
  return Levels[static_cast<unsigned>(C)].has_value();
}

void Diagnostics::show(Severity Level, const Message &Text) {
  if (CurrentSink && CurrentSink(Level, Text))
    return;
  UncountedErrors |= Level == Severity::Error;
  errs() << Text.Loc.str() << ": ";
  (Level == Severity::Error     ? WithColor::error()
   : Level == Severity::Warning ? WithColor::warning()
                                : WithColor::note())
      << Text.Text << '\n';
}

/// Whether \p Line has \p Word, with no list of checks or one that has \p Name.
static bool silences(StringRef Line, StringRef Word, StringRef Name) {
  while (Line.contains(Word)) {
    Line = Line.split(Word).second;
    if (!Line.consume_front("(")) {
      if (Line.empty() || !(isAlnum(Line.front()) || Line.front() == '_'))
        return true;
      continue;
    }
    for (StringRef Item : split(Line.split(')').first, ','))
      if (auto Pattern = expectedToOptional(GlobPattern::create(Item.trim()));
          Pattern && Pattern->match(Name))
        return true;
  }
  return false;
}

/// Reads the source again, as the passes may run where no compiler has it.
static bool isSilenced(const Finding &F, StringRef Folder) {
  SmallString<128> Path(F.Loc.File);
  if (!Folder.empty())
    sys::path::make_absolute(Folder, Path);
  // A pipe could not be read twice.
  if (!F.Loc || !sys::fs::is_regular_file(Path))
    return false;
  auto Source = MemoryBuffer::getFile(Path);
  if (!Source)
    return false;
  std::string Name = ("smemguard-" + infoOf(F.Id).Name).str();
  for (line_iterator Line(**Source);
       !Line.is_at_end() && Line.line_number() <= F.Loc.Line; ++Line)
    if (int64_t Ahead = F.Loc.Line - Line.line_number();
        Ahead < 2 && silences(*Line, Ahead ? "NOLINTNEXTLINE" : "NOLINT", Name))
      return true;
  return false;
}

void Diagnostics::report(const Finding &F) {
  const CheckInfo &Info = infoOf(F.Id);
  if (!isEnabled(F.Id) ||
      (Info.Default != Severity::Error && !isUserFile(M, F.Loc.File)))
    return;
  // Without a column, one place may stand for many.
  if (!Seen.emplace(F.Id, F.Loc.str() + (F.Loc.Column ? "" : F.Text)).second)
    return;
  if (Info.Default != Severity::Error && isSilenced(F, Sources))
    return;
  Severity Level = *Levels[static_cast<unsigned>(F.Id)];
  if (Collected) {
    Collected->push_back(F);
    Collected->back().Level = Level;
    return;
  }
  Errors += Level == Severity::Error;
  show(Level, {F.Loc, (F.Text + " [smemguard-" + Info.Name + "]").str()});
  for (const Message &Note : F.Notes)
    show(Severity::Note, Note);
}

void Diagnostics::finish(bool CanGoOn) {
  if (UncountedErrors || (Errors && !CanGoOn))
    stopCompiling("smemguard found " + Twine(Errors) +
                  (Errors == 1 ? " error" : " errors"));
}
