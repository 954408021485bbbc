//===- Toolkit.cpp - The real nvcc, and the tools beside it ---------------===//

#include "Toolkit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace smemguard::nvcc;

Expected<Toolkit> Toolkit::find(StringRef Self) {
  std::string Folders;
  for (const char *Variable : {"CUDA_PATH", "CUDA_HOME"})
    if (std::optional<std::string> Home = sys::Process::GetEnv(Variable))
      Folders += *Home + "/bin:";
  Folders += sys::Process::GetEnv("PATH").value_or("") + ":/usr/local/cuda/bin";
  for (StringRef Folder : split(Folders, ':'))
    if (SmallString<128> Real;
        !sys::fs::real_path(Folder + "/nvcc", Real) && Real != Self &&
        sys::fs::exists(sys::path::parent_path(Real) + "/nvcc.profile")) {
      Toolkit Found;
      Found.Root = sys::path::parent_path(sys::path::parent_path(Real));
      return Found;
    }
  return createStringError("no CUDA toolkit was found; name one in CUDA_PATH");
}

std::string Toolkit::ask(StringRef Name, ArrayRef<StringRef> Arguments) const {
  SmallString<128> Answer;
  if (sys::fs::createTemporaryFile("smemguard", "txt", Answer))
    return "";
  FileRemover Remover(Answer);
  std::string Program = tool(Name);
  SmallVector<StringRef> Command{Program};
  append_range(Command, Arguments);
  if (sys::ExecuteAndWait(Program, Command, std::nullopt,
                          {StringRef(), Answer.str(), StringRef()}))
    return "";
  auto Text = MemoryBuffer::getFile(Answer);
  return Text ? (*Text)->getBuffer().trim().str() : "";
}
