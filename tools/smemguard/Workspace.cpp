//===- Workspace.cpp - Compiles the units' device code --------------------===//

#include "../smemguard-nvcc/Translate.h"
#include "Input.h"
#include "Units.h"
#include "smemguard/Support/Checks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/ThreadPool.h"

#include <mutex>

using namespace llvm;
using namespace smemguard;
using nvcc::Words;

static std::string self() {
  return sys::fs::getMainExecutable("", reinterpret_cast<void *>(&self));
}

/// The options that make Clang compile \p U as its own command does.
static Expected<Words> clangOptions(const Unit &U) {
  SmallVector<const char *> Argv;
  for (const std::string &Word : U.Arguments)
    Argv.push_back(Word.c_str());
  BumpPtrAllocator Memory;
  if (Error E = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                    .setCurrentDir(U.Folder)
                    .expandResponseFiles(Argv))
    return E;
  Words AsGiven(Argv.begin(), Argv.end());
  if (U.K == Unit::Clang || is_contained(AsGiven, "-mllvm"))
    return AsGiven;
  Expected<nvcc::CommandLine> Line = nvcc::readCommandLine(Argv, U.Folder);
  Expected<nvcc::Toolkit> CUDA = nvcc::Toolkit::find(self());
  if (Error E = joinErrors(Line.takeError(), CUDA.takeError())) {
    if (U.K == Unit::Nvcc)
      return E;
    consumeError(std::move(E));
    return AsGiven;
  }
  bool Parts = is_contained(Line->Checks, "parts");
  Line->Checks = {Parts ? "parts" : "none"};
  return nvcc::translate(*Line, *CUDA);
}

/// Keeps of \p All what decides the device code, for the newest architecture.
/// The options of SmemGuard's own become \p Parameters or \p IgnoreLists too.
static Words deviceOptions(ArrayRef<std::string> All, std::string &Parameters,
                           Words &IgnoreLists) {
  Words Kept;
  StringRef Newest;
  while (!All.empty()) {
    StringRef Word = All.consume_front();
    auto StartsWithAny = [&](ArrayRef<StringRef> Starts) {
      return any_of(Starts, [&](StringRef S) { return Word.starts_with(S); });
    };
    if (is_contained({"-o", "-MF", "-MT", "-MQ", "-MJ", "-x", "-Xarch_host",
                      "-Xcuda-ptxas"},
                     Word)) {
      All = All.drop_front(!All.empty());
    } else if (StartsWithAny({"--cuda-gpu-arch=", "--offload-arch="})) {
      for (StringRef Name : split(Word.split('=').second, ','))
        if (Name.starts_with("sm_") && Name.compare_numeric(Newest) > 0)
          Newest = Name;
    } else if (Word.contains("SmemGuard") && Word.starts_with("-fp")) {
      continue;
    } else if (!is_contained({"-c", "-S", "-w", "-v", "--"}, Word) &&
               !StartsWithAny({"-M", "-Werror", "-save-temps", "--save-temps",
                               "-flto", "-ftime-trace", "--cuda-host-only"})) {
      Kept.emplace_back(Word);
    }
    Word.consume_front("-mllvm=");
    if (!Word.consume_front("-smemguard-"))
      continue;
    if (Word == "parts")
      Parameters += "parts;";
    else if (Word.consume_front("ignorelist="))
      IgnoreLists.emplace_back(Word);
    else if (StartsWithAny({"disable=", "error=", "sized-extern="}))
      for (StringRef Item : split(Word.split('=').second, ','))
        Parameters += (Word.split('=').first + "=" + Item + ";").str();
  }
  if (!Newest.empty())
    Kept.push_back(("--cuda-gpu-arch=" + Newest).str());
  return Kept;
}

void Workspace::compile(Unit &U) const {
  if (!U.Problem.empty())
    return;
  auto Fail = [&](const Twine &Reason) {
    U.Problem = (U.File + ": " + Reason).str();
  };
  std::string Parameters;
  Expected<Words> Given = U.K == Unit::IR ? Words() : clangOptions(U);
  if (!Given)
    return Fail(StringRef(toString(Given.takeError())).split('\n').first);
  Words IgnoreLists, Command = deviceOptions(*Given, Parameters, IgnoreLists);
  if (Error E = Options::parse(Parameters + Asked.Parameters).moveInto(U.Opts))
    return Fail(toString(std::move(E)));
  for (StringRef Name : concat<std::string>(U.Opts.Disabled, U.Opts.Errors))
    if (!checkNamed(Name))
      return Fail("no check is called '" + Name + "'; see 'smemguard checks'");
  if (U.K == Unit::IR)
    return;
  for (StringRef List : IgnoreLists) {
    SmallString<128> Path(List);
    sys::path::make_absolute(U.Folder, Path);
    U.Opts.IgnoreLists.emplace_back(Path);
  }
  if (U.Opts.Parts)
    append_values(Command, "-mllvm", "-smemguard-parts");

  SmallString<128> Source, Output, Log;
  std::error_code Failed = sys::fs::real_path(U.File, Source);
  if (Failed)
    return Fail(Failed.message());
  if ((Failed = sys::fs::createTemporaryFile("smemguard", "bc", Output)) ||
      (Failed = sys::fs::createTemporaryFile("smemguard", "txt", Log)))
    return Fail("no temporary file: " + Failed.message());
  FileRemover RemoveLog(Log);
  sys::RemoveFileOnSignal(Log);
  sys::RemoveFileOnSignal(Output);
  std::ignore = sys::fs::make_absolute(Output);
  U.Bitcode = Output.str();
  Command.insert(Command.begin(),
                 (sys::path::parent_path(self()) + "/smemguard-clang++").str());
  append_range(Command, nvcc::splitWords(
                            "-Qunused-arguments -Wno-everything -g0 "
                            "--cuda-device-only -c -emit-llvm "
                            "-Xclang -disable-llvm-passes -working-directory"));
  append_values(Command, U.Folder, "-o", U.Bitcode, "-x", "cuda",
                std::string(Source));
  std::string Trouble;
  if (!sys::ExecuteAndWait(Command.front(), to_vector_of<StringRef>(Command),
                           std::nullopt, {StringRef(), Log.str(), Log.str()}, 0,
                           0, &Trouble))
    return;
  Fail("it does not compile with Clang" +
       (Trouble.empty() ? "" : ": " + Trouble));
  if (auto Said = MemoryBuffer::getFile(Log))
    U.Log = (*Said)->getBuffer();
}

std::unique_ptr<Module> Unit::read(LLVMContext &Ctx) {
  if (!Problem.empty())
    return nullptr;
  std::unique_ptr<Module> M;
  if (SMDiagnostic Trouble; K != IR) {
    if (!(M = parseIRFile(Bitcode, Trouble, Ctx)))
      Problem = (File + ": " + Trouble.getMessage()).str();
    return M;
  }
  // It changes LLVM's options and signal handlers.
  static std::mutex Reading;
  std::lock_guard Lock(Reading);
  if (Error E = readDeviceModule(File, Ctx).moveInto(M))
    Problem = toString(std::move(E));
  return M;
}

void Workspace::forEach(StringRef Verb,
                        function_ref<void(Unit &, size_t)> Work) const {
  bool Shows = sys::Process::StandardErrIsDisplayed() && Units.size() > 1;
  std::mutex Showing;
  size_t Started = 0;
  DefaultThreadPool Pool(hardware_concurrency(Asked.Jobs));
  for (size_t N = 0; N != Units.size(); ++N)
    Pool.async([&, N] {
      if (std::lock_guard Lock(Showing); Shows)
        errs() << "\r\033[K[" << ++Started << '/' << Units.size() << "] "
               << Verb << ' ' << sys::path::filename(Units[N].File);
      Work(Units[N], N);
    });
  Pool.wait();
  if (Shows)
    errs() << "\r\033[K";
}

size_t Workspace::printProblems() const {
  size_t Count = 0;
  for (const Unit &U : Units)
    if (!U.Problem.empty()) {
      ++Count;
      errs() << U.Log << "smemguard: error: " << U.Problem << '\n';
    }
  return Count;
}

Workspace::~Workspace() {
  for (const Unit &U : Units)
    if (!U.Bitcode.empty())
      std::ignore = sys::fs::remove(U.Bitcode);
}
