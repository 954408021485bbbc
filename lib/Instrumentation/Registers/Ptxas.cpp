//===- Ptxas.cpp - Asks the CUDA tools how many registers code takes ------===//

#include "Ptxas.h"
#include "smemguard/Support/Driver.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace smemguard;

/// Looks where the user has said, or else where Clang would.
static std::string findPtxas(const Options &Opts) {
  const DriverCommand &Driver = DriverCommand::get();
  std::string Named = !Opts.Ptxas.empty()       ? Opts.Ptxas
                      : !Driver.Ptxas.empty()   ? Driver.Ptxas
                      : !Driver.Toolkit.empty() ? Driver.Toolkit + "/bin/ptxas"
                                                : "ptxas";
  SmallVector<std::string> Candidates{Named};
  if (Named == "ptxas") {
    for (StringRef Variable : {"CUDA_PATH", "CUDA_HOME"})
      if (std::optional<std::string> Toolkit = sys::Process::GetEnv(Variable))
        Candidates.push_back(*Toolkit + "/bin/ptxas");
    Candidates.push_back("/usr/local/cuda/bin/ptxas");
  }
  for (StringRef Candidate : Candidates)
    if (auto Path = sys::findProgramByName(Candidate);
        Path && sys::fs::can_execute(*Path))
      return *Path;
  return "";
}

Ptxas::Ptxas(const Options &Opts)
    : Program(findPtxas(Opts)), Arguments(DriverCommand::get().PtxasArguments) {
  append_range(Arguments, Opts.PtxasArguments);
}

bool Ptxas::knowsOptions() const {
  return DriverCommand::get().RunsPtxas || !Arguments.empty();
}

unsigned Ptxas::limit(StringRef Prefix, unsigned Default) const {
  // ptxas raises what is less to this.
  constexpr unsigned Least = 24;
  std::string Line = " " + join(Arguments, " ");
  SmallVector<StringRef> Found;
  if (!Regex((".* --?" + Prefix + "maxrregcount[= ]([0-9]+|archm[a-z]+)").str())
           .match(Line, &Found))
    return Default;
  unsigned Count = Found.back() == "archmin" ? Least : MostRegisters;
  to_integer(Found.back(), Count);
  return std::clamp(Count, Least, MostRegisters);
}

unsigned Ptxas::kernelLimit() const { return limit("", MostRegisters); }

unsigned Ptxas::functionLimit() const {
  return limit("(func|device-function)-", kernelLimit());
}

/// Runs a tool, and returns what it wrote to the file \p Log.
static Expected<std::string> run(ArrayRef<StringRef> Command, StringRef Log) {
  sys::fs::remove(Log);
  int Status = sys::ExecuteAndWait(Command.front(), Command, std::nullopt,
                                   {StringRef(), Log, Log});
  auto Output = MemoryBuffer::getFile(Log);
  StringRef Text = Output ? (*Output)->getBuffer() : "";
  if (Status)
    return createStringError(Command.front() + " failed: " + Text.trim());
  return Text.str();
}

/// Both tools name a kernel in quotes, and on a later line give its registers.
static StringMap<unsigned> parseCounts(StringRef Log) {
  const Regex Names("(entry function|properties for) '([^']+)'"),
      Counts("[Uu]sed ([0-9]+) registers");
  StringMap<unsigned> Result;
  StringRef Kernel;
  for (StringRef Line : split(Log, '\n'))
    if (SmallVector<StringRef> Found; Names.match(Line, &Found))
      Kernel = Found.back();
    else if (Counts.match(Line, &Found))
      to_integer(Found.back(), Result[Kernel]);
  return Result;
}

Expected<StringMap<unsigned>> Ptxas::measure(const Job &J) const {
  SmallString<128> Folder;
  if (std::error_code Failure =
          sys::fs::createUniqueDirectory("smemguard", Folder))
    return createFileError(Folder, Failure);
  scope_exit Tidy([&] { sys::fs::remove_directories(Folder); });
  std::string Source = (Folder + "/stock.ptx").str(),
              Object = (Folder + "/stock.cubin").str(),
              Linked = (Folder + "/linked.cubin").str(),
              Log = (Folder + "/log").str(), Level = "-O" + utostr(J.Level);
  if (Error Failure = writeToOutput(Source, [&](raw_ostream &OS) {
        OS << J.PTX;
        return Error::success();
      }))
    return Failure;

  // The options are those of Clang's driver.
  SmallVector<StringRef> Command{Program, "-m64", "--gpu-name", J.Architecture};
  if (J.PTX.split(".address_size").first.contains(", debug"))
    Command.append({"-g", "--dont-merge-basicblocks", "--return-at-end"});
  else
    Command.push_back(Level);
  if (J.Relocatable)
    Command.push_back("-c");
  append_range(Command, Arguments);
  Command.append({"-v", "--output-file", Object, Source});
  Expected<std::string> Output = run(Command, Log);
  // Only the linker adds in what a relocatable kernel calls.
  if (Output && J.Relocatable) {
    SmallString<128> Nvlink(sys::path::parent_path(Program));
    sys::path::append(Nvlink, "nvlink");
    Output = run({Nvlink, "-v", "--arch", J.Architecture, "-o", Linked, Object},
                 Log);
  }
  if (!Output)
    return Output.takeError();
  return parseCounts(*Output);
}
