//===- Main.cpp - smemguard-nvcc ------------------------------------------===//
//
// Clang and the plugin compile the CUDA sources. All else is left to the real
// nvcc, with the user's own options: host sources, the device link, archives,
// the link, and the questions that build systems ask.
//
//===----------------------------------------------------------------------===//

#include "Translate.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace smemguard::nvcc;

namespace {

/// A phase that ends with one output for each source.
struct Phase {
  StringLiteral Option, Extension, ForClang;
};

class Driver {
public:
  Driver(CommandLine Line, Toolkit CUDA, StringRef Self)
      : Line(std::move(Line)), CUDA(std::move(CUDA)),
        Clang((sys::path::parent_path(Self) + "/smemguard-clang++").str()) {}

  /// Returns the exit status.
  Expected<int> run();

private:
  bool isCUDA(const Item &Arg) const;
  bool isQuery() const;
  std::string outputFor(StringRef Source, const Phase &Last) const;
  Expected<int> runClang(const Words &Command) const;
  Expected<int> runNvcc() const;

  CommandLine Line;
  Toolkit CUDA;
  std::string Clang;
};

} // namespace

static constexpr Phase Phases[] = {
    {"ptx", "ptx", "--cuda-device-only -S"},
    {"cubin", "cubin", "--cuda-device-only -c"},
    {"fatbin", "fatbin", "--cuda-device-only -c"},
    {"compile", "o", "-c"},
    {"device-c", "o", "-c"},
    {"device-w", "o", "-c"}};

/// Clang's OpenMP code calls LLVM's library, not GCC's.
static constexpr StringLiteral OpenMPLibrary =
    SMEMGUARD_LLVM_LIBRARIES "/libomp.so";

static bool usesOpenMP(const CommandLine &Line) {
  return is_contained(hostOptions(Line), "-fopenmp");
}

bool Driver::isCUDA(const Item &Arg) const {
  if (Arg.Is)
    return false;
  StringRef Extension = sys::path::extension(Arg.Text.front());
  return Line.has("x") ? Line.last("x") == "cu" &&
                             !is_contained({".o", ".a", ".so"}, Extension)
                       : Extension == ".cu";
}

/// CMake's way to ask which compiler this is counts as one.
bool Driver::isQuery() const {
  return any_of(Line.Arguments, [](const Item &Arg) {
    return Arg.Is ? Arg.Is->How == Treatment::Query
                  : sys::path::filename(Arg.Text.front()) ==
                        "CMakeCUDACompilerId.cu";
  });
}

std::string Driver::outputFor(StringRef Source, const Phase &Last) const {
  if (Line.has("output-file"))
    return Line.last("output-file");
  SmallString<128> Path(Line.last("output-directory"));
  sys::path::append(Path, sys::path::stem(Source) + "." + Last.Extension);
  return std::string(Path);
}

static Expected<int> execute(const Words &Command) {
  std::string Problem;
  int Status =
      sys::ExecuteAndWait(Command.front(), to_vector_of<StringRef>(Command),
                          std::nullopt, {}, 0, 0, &Problem);
  if (Status < 0)
    return createStringError(Command.front() + ": " + Problem);
  return Status;
}

Expected<int> Driver::runClang(const Words &Command) const {
  if (Line.has("verbose") || Line.has("dryrun")) {
    errs() << "#$";
    for (StringRef Word : Command)
      sys::printArg(errs() << ' ', Word, /*Quote=*/false);
    errs() << '\n';
  }
  return Line.has("dryrun") ? 0 : execute(Command);
}

Expected<int> Driver::runNvcc() const {
  Words Command{CUDA.tool("nvcc")};
  for (const Item &Arg : Line.Arguments)
    if (!Arg.Is || Arg.Is->How != Treatment::Dropped)
      append_range(Command, Arg.Text);
  if (usesOpenMP(Line) && sys::fs::exists(OpenMPLibrary))
    append_values(Command, "-L" SMEMGUARD_LLVM_LIBRARIES, "-lomp",
                  "-Xlinker=-rpath=" SMEMGUARD_LLVM_LIBRARIES);
  return execute(Command);
}

Expected<int> Driver::run() {
  auto IsCUDA = [&](const Item &Arg) { return isCUDA(Arg); };
  auto IsInput = [](const Item &Arg) { return !Arg.Is; };
  if (isQuery() || none_of(Line.Arguments, IsCUDA))
    return runNvcc();
  const Phase *Last =
      find_if(Phases, [&](const Phase &P) { return Line.has(P.Option); });
  bool GoesOn = Last == std::end(Phases);
  if (!GoesOn && Line.has("output-file") &&
      count_if(Line.Arguments, IsInput) > 1)
    return createStringError("-o names one file, and there are several inputs");
  Expected<Words> Common = translate(Line, CUDA);
  if (!Common)
    return Common.takeError();

  SmallString<128> Scratch;
  if (std::error_code Failed =
          sys::fs::createUniqueDirectory("smemguard", Scratch))
    return createFileError("a temporary folder", Failed);
  scope_exit RemoveScratch(
      [&] { std::ignore = sys::fs::remove_directories(Scratch); });
  for (auto [N, Arg] : enumerate(Line.Arguments)) {
    if (!isCUDA(Arg))
      continue;
    std::string &File = Arg.Text.front();
    std::string Output =
        GoesOn ? (Scratch + "/" + Twine(N) + "_" + sys::path::stem(File) + ".o")
                     .str()
               : outputFor(File, *Last);
    Words Command{Clang};
    append_range(Command, *Common);
    append_range(Command, splitWords(GoesOn ? "-c" : Last->ForClang));
    append_values(Command, "-x", "cuda", File, "-o", Output);
    if (Expected<int> Status = runClang(Command); !Status || *Status)
      return Status;
    File = GoesOn ? Output : "";
  }
  // What is left for nvcc are host sources, objects and libraries.
  erase_if(Line.Arguments, [&](const Item &Arg) {
    return Arg.Text.front().empty() || Arg.is("x");
  });
  if (none_of(Line.Arguments, IsInput))
    return 0;
  return runNvcc();
}

static Expected<int> drive(ArrayRef<const char *> Argv) {
  std::string Self = sys::fs::getMainExecutable(
      Argv.front(), reinterpret_cast<void *>(&drive));
  Expected<CommandLine> Line = readCommandLine(Argv.drop_front());
  if (!Line)
    return Line.takeError();
  // They are on the command line now.
  unsetenv("NVCC_PREPEND_FLAGS");
  unsetenv("NVCC_APPEND_FLAGS");
  Expected<Toolkit> CUDA = Toolkit::find(Self);
  if (!CUDA)
    return CUDA.takeError();
  Expected<int> Status = Driver(*Line, std::move(*CUDA), Self).run();
  if (Status && *Status && usesOpenMP(*Line) && !sys::fs::exists(OpenMPLibrary))
    WithColor::note(errs(), "smemguard-nvcc")
        << "OpenMP in a CUDA source needs " << OpenMPLibrary
        << "; install libomp-" << LLVM_VERSION_MAJOR << "-dev\n";
  return Status;
}

int main(int Argc, const char **Argv) {
  InitLLVM Init(Argc, Argv);
  Expected<int> Status = drive({Argv, size_t(Argc)});
  if (Status)
    return *Status;
  WithColor::error(errs(), "smemguard-nvcc")
      << toString(Status.takeError()) << '\n';
  return 1;
}
