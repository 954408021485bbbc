//===- Main.cpp - The smemguard command -----------------------------------===//

#include "Input.h"
#include "smemguard/Report/Report.h"
#include "smemguard/Support/Checks.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral Usage =
    R"(usage: smemguard COMMAND

  report [--json] [--with=PARAMETERS] FILE
                  Show each kernel's shared memory, and which of its accesses
                  are proved, checked and unchecked. FILE is NVPTX IR (.ll or
                  .bc), or - for the standard input. PARAMETERS are those of the
                  smemguard pass, as in 'strict;sized-extern=static'.
  explain NAME    Show the page of a check.
  checks          List the checks.
  --version       Show the version.
  --help          Show this text.
)";

static ExitOnError OrExit("smemguard: error: ");

static Error misuse(const Twine &Problem) {
  return createStringError(Problem + "; see 'smemguard --help'");
}

static Error report(ArrayRef<StringRef> Arguments) {
  bool JSON = false;
  Options Opts;
  SmallVector<StringRef> Files;
  for (StringRef Argument : Arguments) {
    if (Argument == "--json")
      JSON = true;
    else if (Argument.consume_front("--with="))
      Opts = OrExit(Options::parse(Argument));
    else if (Argument.starts_with("-") && Argument != "-")
      return misuse("unknown option '" + Argument + "'");
    else
      Files.push_back(Argument);
  }
  if (Files.size() != 1)
    return misuse("report takes one file");

  LLVMContext Ctx;
  std::unique_ptr<Module> M = OrExit(readDeviceModule(Files[0], Ctx));
  (JSON ? printReportJSON : printReport)(reportKernels(*M, Opts), outs());
  return Error::success();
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

  if (is_contained(Words, "--help") || is_contained(Words, "-h") ||
      Command == "help")
    outs() << Usage;
  else if (Command == "--version")
    outs() << "smemguard " SMEMGUARD_VERSION " (LLVM " LLVM_VERSION_STRING
              ")\n";
  else if (Command == "report")
    OrExit(report(Arguments));
  else if (Command == "explain")
    OrExit(explain(Arguments));
  else if (Command != "checks")
    OrExit(misuse("unknown command '" + Command + "'"));
  else if (!Arguments.empty())
    OrExit(misuse("checks takes no arguments"));
  else
    listChecks();
}
