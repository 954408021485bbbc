//===- Formats.cpp - Findings as text, JSON and SARIF ---------------------===//
//
// docs/check.md describes the JSON. Fields may be added; any other change needs
// a new version.
//
//===----------------------------------------------------------------------===//

#include "Check.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace smemguard;
using json::Array;
using json::Object;

static StringRef nameOf(Severity Level) {
  return Level == Severity::Error ? "error" : "warning";
}

static std::string ruleOf(Check C) {
  return ("smemguard-" + infoOf(C).Name).str();
}

void smemguard::printFindings(ArrayRef<Finding> Findings, ArrayRef<Unit>,
                              raw_ostream &OS) {
  for (const Finding &F : Findings) {
    OS << F.Loc.str() << ": ";
    (F.Level == Severity::Error ? WithColor::error(OS) : WithColor::warning(OS))
        << F.Text << " [" << ruleOf(F.Id) << "]\n";
    for (const Message &Note : F.Notes)
      WithColor::note(OS << Note.Loc.str() << ": ") << Note.Text << '\n';
  }
}

static json::Value text(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

static void print(Object Whole, raw_ostream &OS) {
  json::OStream(OS, /*IndentSize=*/2).value(std::move(Whole));
  OS << '\n';
}

static Object at(const SourceLoc &Loc, Object Rest) {
  Rest["file"] = text(Loc.File);
  Rest["line"] = Loc.Line;
  Rest["column"] = Loc.Column;
  return Rest;
}

void smemguard::printFindingsJSON(ArrayRef<Finding> Findings,
                                  ArrayRef<Unit> Units, raw_ostream &OS) {
  Array All, Unchecked;
  for (const Finding &F : Findings) {
    Array Notes;
    json::Value Fix = nullptr;
    for (const Message &Note : F.Notes) {
      Notes.push_back(at(Note.Loc, Object{{"message", text(Note.Text)}}));
      if (Note.Fix.Loc)
        Fix = at(Note.Fix.Loc, Object{{"length", Note.Fix.Length},
                                      {"text", text(Note.Fix.Text)}});
    }
    All.push_back(at(F.Loc, Object{{"check", infoOf(F.Id).Name},
                                   {"severity", nameOf(F.Level)},
                                   {"message", text(F.Text)},
                                   {"notes", std::move(Notes)},
                                   {"fix", std::move(Fix)}}));
  }
  for (const Unit &U : Units)
    if (!U.Problem.empty())
      Unchecked.push_back(
          Object{{"file", text(U.File)}, {"reason", text(U.Problem)}});
  size_t Checked = Units.size() - Unchecked.size();
  print(Object{{"version", 1},
               {"findings", std::move(All)},
               {"checked", Checked},
               {"unchecked", std::move(Unchecked)}},
        OS);
}

static std::string uriOf(StringRef Path) {
  std::string URI = sys::path::is_absolute(Path) ? "file://" : "";
  for (char C : Path)
    URI += isAlnum(C) || StringRef("/-._~").contains(C) ? std::string(1, C)
                                                        : "%" + toHex({&C, 1});
  return URI;
}

static Object artifact(StringRef Path) {
  Object Where{{"uri", uriOf(Path)}};
  if (!sys::path::is_absolute(Path))
    Where["uriBaseId"] = "SRCROOT";
  return Where;
}

/// SARIF counts characters where compilers count bytes.
static unsigned characterColumn(const SourceLoc &Loc, unsigned Column) {
  if (auto Source = MemoryBuffer::getFile(Loc.File))
    for (line_iterator Line(**Source); !Line.is_at_end(); ++Line)
      if (Line.line_number() == Loc.Line)
        return Column - count_if(Line->take_front(Column - 1),
                                 [](char C) { return (C & 0xC0) == 0x80; });
  return Column;
}

static Object region(const SourceLoc &Loc) {
  Object Part{{"startLine", Loc.Line}};
  if (Loc.Column)
    Part["startColumn"] = characterColumn(Loc, Loc.Column);
  return Part;
}

static Object location(const SourceLoc &Loc) {
  Object Physical{{"artifactLocation", artifact(Loc.File)}};
  if (Loc)
    Physical["region"] = region(Loc);
  return Object{{"physicalLocation", std::move(Physical)}};
}

static Object message(StringRef Text) { return Object{{"text", text(Text)}}; }

static Object fix(const Message &Note) {
  const Edit &E = Note.Fix;
  Object Deleted = region(E.Loc);
  Deleted["endColumn"] = characterColumn(E.Loc, E.Loc.Column + E.Length);
  Object Replacement{{"deletedRegion", std::move(Deleted)},
                     {"insertedContent", message(E.Text)}};
  Object Change{{"artifactLocation", artifact(E.Loc.File)},
                {"replacements", Array{std::move(Replacement)}}};
  return Object{{"description", message(Note.Text)},
                {"artifactChanges", Array{std::move(Change)}}};
}

static Object result(const Finding &F) {
  Array Related, Fixes;
  for (const Message &Note : F.Notes) {
    Object Where = location(Note.Loc);
    Where["id"] = Related.size();
    Where["message"] = message(Note.Text);
    Related.push_back(std::move(Where));
    if (Note.Fix.Loc)
      Fixes.push_back(fix(Note));
  }
  return Object{{"ruleId", ruleOf(F.Id)},
                {"ruleIndex", unsigned(F.Id)},
                {"level", nameOf(F.Level)},
                {"message", message(F.Text)},
                {"locations", Array{location(F.Loc)}},
                {"relatedLocations", std::move(Related)},
                {"fixes", std::move(Fixes)}};
}

void smemguard::printFindingsSARIF(ArrayRef<Finding> Findings,
                                   ArrayRef<Unit> Units, raw_ostream &OS) {
  Array Rules, Problems, Results;
  for (const Finding &F : Findings)
    Results.push_back(result(F));
  for (const CheckInfo &Info : allChecks())
    Rules.push_back(Object{
        {"id", ruleOf(Info.Id)},
        {"shortDescription", message(Info.Summary)},
        {"defaultConfiguration", Object{{"level", nameOf(Info.Default)}}}});
  for (const Unit &U : Units)
    if (!U.Problem.empty())
      Problems.push_back(Object{{"level", "error"},
                                {"message", message(U.Problem)},
                                {"locations", Array{location({U.File})}}});
  bool Whole = Problems.empty();
  Object Invocation{{"executionSuccessful", Whole},
                    {"toolExecutionNotifications", std::move(Problems)}};
  Object Driver{{"name", "SmemGuard"},
                {"version", SMEMGUARD_VERSION},
                {"rules", std::move(Rules)}};
  SmallString<128> Root;
  std::ignore = sys::fs::real_path(".", Root);
  Object Base{{"uri", uriOf(Root) + (Root.ends_with("/") ? "" : "/")}};
  Object Run{{"tool", Object{{"driver", std::move(Driver)}}},
             {"invocations", Array{std::move(Invocation)}},
             {"originalUriBaseIds", Object{{"SRCROOT", std::move(Base)}}},
             {"columnKind", "unicodeCodePoints"},
             {"results", std::move(Results)}};
  print(Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Array{std::move(Run)}}},
        OS);
}
