//===- Units.cpp - The files to look at -----------------------------------===//

#include "Units.h"
#include "../smemguard-nvcc/Arguments.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral DatabaseName = "compile_commands.json";

static StringRef workingFolder() {
  static const SmallString<128> Folder = [] {
    SmallString<128> Real;
    std::ignore = sys::fs::real_path(".", Real);
    return Real;
  }();
  return Folder;
}

/// One file has one such name, however it was reached.
static std::string absolute(StringRef Folder, StringRef File) {
  SmallString<128> Path(File), Real;
  sys::path::make_absolute(Folder, Path);
  return std::string(sys::fs::real_path(Path, Real) ? Path : Real);
}

static std::string shown(StringRef Folder, StringRef File) {
  std::string Path = absolute(Folder, File);
  StringRef Rest = Path;
  return Rest.consume_front((workingFolder() + "/").str()) ? Rest.str() : Path;
}

void Unit::resolve(SourceLoc &Loc) const {
  if (K != IR && !Loc.File.empty())
    Loc.File = shown(Folder, Loc.File);
}

static bool compilesCUDA(StringRef File, ArrayRef<std::string> Words) {
  for (auto [Word, Next] : zip(Words, drop_begin(Words)))
    if (Word == "-x" || StringRef(Word).starts_with("-xcu") ||
        StringRef(Word).starts_with("-x="))
      return Word == "-x" ? Next == "cu" || Next == "cuda"
                          : StringRef(Word).contains("cu");
  return File.ends_with(".cu");
}

static Expected<std::vector<Unit>> readDatabase(StringRef Place) {
  SmallString<128> Path(Place);
  if (sys::fs::is_directory(Path))
    sys::path::append(Path, DatabaseName);
  auto Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createStringError(
        Path + ": " + Text.getError().message() +
        "; CMake writes one under -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  StringRef Bytes = (*Text)->getBuffer();
  Bytes.consume_front("\xEF\xBB\xBF");
  Expected<json::Value> All = json::parse(Bytes);
  if (!All)
    return createStringError(Path + ": not JSON: " + toString(All.takeError()));
  if (!All->getAsArray())
    return createStringError(Path + ": not a list of commands");

  std::vector<Unit> Units;
  std::set<std::pair<std::string, nvcc::Words>> Seen;
  std::string Beside = absolute(workingFolder(), sys::path::parent_path(Path));
  for (auto [N, Entry] : enumerate(*All->getAsArray())) {
    json::Path::Root Root;
    json::ObjectMapper Fields(Entry, Root);
    std::string File, Folder, Command;
    nvcc::Words Words;
    if (Fields && Fields.mapOptional("arguments", Words) &&
        Fields.mapOptional("command", Command) && Words.empty())
      Words = nvcc::splitWords(Command);
    if (Words.empty() || !Fields.map("file", File) ||
        !Fields.map("directory", Folder))
      return createStringError(
          Path + ": entry " + Twine(N + 1) +
          " needs a directory, a file, and a command or arguments");
    Folder = absolute(Beside, Folder);
    if (!compilesCUDA(File, Words) || !Seen.emplace(Folder, Words).second)
      continue;
    ArrayRef<std::string> Rest = Words;
    while (Rest.size() > 1 && is_contained({"ccache", "sccache", "distcc"},
                                           sys::path::filename(Rest.front())))
      Rest.consume_front();
    bool IsClang = sys::path::filename(Rest.consume_front()).contains("clang");
    Unit U{shown(Folder, File), Folder, {}, IsClang ? Unit::Clang : Unit::Nvcc};
    // A shell would have ended the command there.
    for (const std::string &Word : Rest.take_until(
             [](StringRef Word) { return Word == "&&" || Word == ";"; }))
      if (Word != File &&
          (StringRef(Word).starts_with("-") || shown(Folder, Word) != U.File))
        U.Arguments.push_back(Word);
    Units.push_back(std::move(U));
  }
  if (Units.empty())
    return createStringError(Path + ": no command compiles CUDA");
  return Units;
}

Expected<std::vector<Unit>> smemguard::findUnits(const Request &Asked) {
  std::vector<Unit> Known, Units;
  if (!Asked.Build.empty())
    if (Error E = readDatabase(Asked.Build).moveInto(Known))
      return E;
  if (Asked.Files.empty())
    Units = Known;
  std::set<std::string> Seen;
  for (const std::string &File : Asked.Files) {
    StringRef Extension = sys::path::extension(File);
    std::string Name = shown(workingFolder(), File);
    if (!Seen.insert(Name).second)
      continue;
    if (Extension == ".json" || sys::fs::exists(File + "/" + DatabaseName)) {
      Expected<std::vector<Unit>> More = readDatabase(File);
      if (!More)
        return More.takeError();
      append_range(Units, *More);
    } else if (!Known.empty()) {
      size_t Before = Units.size();
      copy_if(Known, std::back_inserter(Units),
              [&](const Unit &U) { return U.File == Name; });
      if (Units.size() == Before)
        Units.emplace_back(Unit{Name}).Problem =
            Name + ": no command in " + Asked.Build + " compiles it as CUDA";
    } else if (is_contained(
                   {".cu", ".cuh", ".cpp", ".cc", ".cxx", ".h", ".hpp"},
                   Extension)) {
      Units.push_back({Name, workingFolder().str(), {}, Unit::NvccOrClang});
    } else {
      Units.push_back({File, workingFolder().str()});
    }
  }
  for (Unit &U : Units)
    append_range(U.Arguments, Asked.Flags);
  return Units;
}
