//===- Main.cpp - The smemguard command -----------------------------------===//

#include "Check.h"
#include "smemguard/Report/Report.h"
#include "smemguard/Support/Checks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral Usage =
    R"(usage: smemguard COMMAND

  check [--format=text|json|sarif] INPUTS
                  Find mistakes in shared memory, with no GPU. The status is 0
                  for none, 1 for findings, and 2 if not all could be checked.
  report [--json] INPUTS
                  Show each kernel's shared memory, the bytes that its launch
                  must give, and which accesses are proved, checked, unchecked.
  explain NAME    Show the page of a check.
  checks          List the checks.
  --version       Show the version.
  --help          Show this text.

INPUTS are [-p BUILD-FOLDER] [-j JOBS] [--with=PARAMETERS] [FILE...] [-- FLAGS]

  -p              Take the commands from its compile_commands.json, for each
                  FILE or else for all CUDA sources.
  FILE            CUDA source, NVPTX IR (.ll or .bc), or - for IR on the
                  standard input.
  FLAGS           nvcc's or Clang's, as in '-arch=sm_90 -Iinclude'.
  PARAMETERS      Those of the smemguard pass, as in 'disable=race;strict'.
)";

static ExitOnError OrExit("smemguard: error: ");

static Error misuse(const Twine &Problem) {
  return createStringError(Problem + "; see 'smemguard --help'");
}

/// Reads the arguments that check and report share. \p Other takes any other
/// option that the command knows.
static Expected<Request> readRequest(ArrayRef<StringRef> Arguments,
                                     function_ref<bool(StringRef)> Other) {
  Request Asked;
  while (!Arguments.empty()) {
    StringRef Argument = Arguments.consume_front(), Value = Argument;
    if (Argument == "--") {
      Asked.Flags.assign(Arguments.begin(), Arguments.end());
      break;
    }
    if (Value.consume_front("-p") || Value.consume_front("-j")) {
      if (!Value.consume_front("=") && Value.empty() && !Arguments.empty())
        Value = Arguments.consume_front();
      if (Argument[1] == 'p')
        Asked.Build = Value;
      if (Argument[1] == 'p' ? Value.empty() : !to_integer(Value, Asked.Jobs))
        return misuse(Argument[1] == 'p' ? "-p takes a build folder"
                                         : "-j takes a number");
    } else if (Value.consume_front("--with=")) {
      if (Error E = Options::parse(Value).takeError())
        return E;
      Asked.Parameters += Value.str() + ";";
    } else if (!Argument.starts_with("-") || Argument == "-") {
      Asked.Files.emplace_back(Argument);
    } else if (!Other(Argument)) {
      return misuse("unknown option '" + Argument + "'");
    }
  }
  return Asked;
}

static int check(ArrayRef<StringRef> Arguments) {
  OrExit.setExitCodeMapper([](const Error &) { return CouldNotCheck; });
  StringRef Format = "text";
  Request Asked = OrExit(readRequest(Arguments, [&](StringRef Option) {
    Format = Option;
    return Format.consume_front("--format=");
  }));
  auto *Print = StringSwitch<FindingsPrinter *>(Format)
                    .Case("text", printFindings)
                    .Case("json", printFindingsJSON)
                    .Case("sarif", printFindingsSARIF)
                    .Default(nullptr);
  if (!Print)
    OrExit(
        misuse("the formats are text, json and sarif, not '" + Format + "'"));
  if (Asked.Files.empty() && Asked.Build.empty()) {
    if (!sys::fs::exists("compile_commands.json"))
      OrExit(misuse("check takes files, or a build folder after -p"));
    Asked.Build = ".";
  }
  std::vector<Unit> Units = OrExit(findUnits(Asked));
  // Several units are each read twice.
  if (Units.size() > 1 && is_contained(Asked.Files, "-"))
    OrExit(createStringError(
        "the standard input cannot be read beside other inputs"));
  return smemguard::check(Units, Asked, Print);
}

static int report(ArrayRef<StringRef> Arguments) {
  bool JSON = false;
  Request Asked = OrExit(readRequest(
      Arguments, [&](StringRef Option) { return JSON = Option == "--json"; }));
  if (Asked.Files.empty() && Asked.Build.empty())
    OrExit(misuse("report takes files, or a build folder after -p"));
  std::vector<Unit> Units = OrExit(findUnits(Asked));
  Workspace Space(Units, Asked);
  Space.forEach("compiling", [&](Unit &U, size_t) { Space.compile(U); });

  std::vector<KernelReport> Kernels;
  // A header's kernel is in every unit that includes it.
  std::set<std::pair<std::string, std::string>> Seen;
  StringSet<> Architectures;
  for (Unit &U : Units) {
    LLVMContext Ctx;
    std::unique_ptr<Module> M = U.read(Ctx);
    if (!M)
      continue;
    for (KernelReport &Kernel :
         reportKernels(*M, U.Opts, /*Optimise=*/U.K != Unit::IR)) {
      Kernel.Arch.Name = Architectures.insert(Kernel.Arch.Name).first->first();
      U.resolve(Kernel.Loc);
      for (KernelReport::Variable &Var : Kernel.Variables)
        U.resolve(Var.Loc);
      for (Coverage::Part &Part : Kernel.Accesses.Parts)
        U.resolve(Part.Loc);
      for (Coverage::Gap &Gap : Kernel.Accesses.Unchecked)
        U.resolve(Gap.Loc);
      if (Seen.emplace(Kernel.Symbol, Kernel.Loc.str()).second)
        Kernels.push_back(std::move(Kernel));
    }
  }
  size_t Failed = Space.printProblems();
  if (Failed != Units.size())
    (JSON ? printReportJSON : printReport)(Kernels, outs());
  return Failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static Error explain(ArrayRef<StringRef> Arguments) {
  if (Arguments.size() != 1)
    return misuse("explain takes the name of one check");
  std::optional<Check> Id = checkNamed(Arguments[0].trim("[]"));
  if (!Id)
    return createStringError("no check is called '" + Arguments[0] +
                             "'; see 'smemguard checks'");
  outs() << StringSwitch<StringRef>(infoOf(*Id).Name)
#include "Pages.inc"
                .Default(infoOf(*Id).Summary);
  return Error::success();
}

static void listChecks() {
  for (const CheckInfo &Info : allChecks())
    outs() << formatv("{0,-24}{1,-10}{2}\n", Info.Name,
                      Info.Default == Severity::Error ? "error" : "warning",
                      Info.Summary);
}

int main(int Count, char **Values) {
  install_fatal_error_handler([](void *, const char *Reason, bool) {
    OrExit(createStringError(StringRef(Reason).trim()));
  });
  SmallVector<StringRef> Words(Values + 1, Values + Count);
  if (Words.empty())
    OrExit(misuse("no command"));
  StringRef Command = Words[0];
  ArrayRef<StringRef> Arguments = ArrayRef(Words).drop_front();

  auto Own = ArrayRef(Words).take_until([](StringRef W) { return W == "--"; });
  if (is_contained(Own, "--help") || is_contained(Own, "-h") ||
      Command == "help")
    outs() << Usage;
  else if (Command == "--version")
    outs() << "smemguard " SMEMGUARD_VERSION " (LLVM " LLVM_VERSION_STRING
              ")\n";
  else if (Command == "check" || Command == "report")
    return Command == "check" ? check(Arguments) : report(Arguments);
  else if (Command == "explain")
    OrExit(explain(Arguments));
  else if (Command != "checks")
    OrExit(misuse("unknown command '" + Command + "'"));
  else if (!Arguments.empty())
    OrExit(misuse("checks takes no arguments"));
  else
    listChecks();
}
