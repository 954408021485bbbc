//===- Arguments.cpp - Reads nvcc's command line --------------------------===//

#include "Arguments.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::nvcc;

static constexpr Option Table[] = {
#define NVCC_OPTION(Long, Short, Value, How, Spelling)                         \
  {Long, Short, Takes::Value, Treatment::How, Spelling},
#include "Options.def"
};
/// Stands for a word that only the host compiler or linker may know.
static constexpr Option Unknown{"unknown", "", Takes::None, Treatment::Own, ""};
static constexpr unsigned MaxNesting = 16;

Words nvcc::splitList(StringRef List) {
  Words Items(1);
  bool Quoted = false;
  for (; !List.empty(); List = List.drop_front()) {
    Quoted ^= List.front() == '"';
    if (List.starts_with("\\,"))
      List = List.drop_front();
    else if (List.front() == ',' && !Quoted) {
      Items.emplace_back();
      continue;
    }
    Items.back() += List.front();
  }
  erase(Items, "");
  return Items;
}

Words nvcc::splitWords(StringRef Text) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Found;
  Text.consume_front("\xEF\xBB\xBF");
  cl::TokenizeGNUCommandLine(Text, Saver, Found);
  return {Found.begin(), Found.end()};
}

/// The option that \p Word starts, and any value that it holds.
static std::pair<const Option *, std::optional<StringRef>>
findOption(StringRef Word) {
  bool IsLong = Word.consume_front("--");
  Word.consume_front("-");
  StringRef Name = Word.take_until([](char C) { return C == '='; });
  for (const Option &O : Table)
    if (Name == (IsLong ? O.Long : O.Short))
      return {&O, Name == Word
                      ? std::nullopt
                      : std::optional(Word.drop_front(Name.size() + 1))};
  // -march=native is the host's, not -m with a value.
  for (const Option &O : Table)
    if (!IsLong && O.Short == Word.take_front() && O.Value != Takes::None &&
        (StringRef("DUILlO").contains(Word.front()) ||
         all_of(Word.drop_front(), isdigit)))
      return {&O, Word.drop_front()};
  return {&Unknown, std::nullopt};
}

static Error read(ArrayRef<std::string> Rest, unsigned Depth, StringRef Folder,
                  CommandLine &Out) {
  while (!Rest.empty()) {
    StringRef Word = Rest.consume_front();
    if (Word.consume_front("--smemguard=")) {
      append_range(Out.Checks, splitList(Word));
      continue;
    }
    Item Arg{nullptr, {Word.str()}, {Word.str()}};
    if (Word.starts_with("-")) {
      auto [Is, Value] = findOption(Word);
      Arg.Is = Is;
      if (Is->Value == Takes::None && Value)
        return createStringError("'" + Word.split('=').first +
                                 "' takes no value");
      if (Is->Value != Takes::None && !Value) {
        if (Rest.empty())
          return createStringError("'" + Word + "' needs a value");
        Value = Rest.consume_front();
        Arg.Text.emplace_back(*Value);
      }
      if (Value)
        Arg.Values =
            Is->Value == Takes::List ? splitList(*Value) : Words{Value->str()};
    }
    if (!Arg.is("options-file")) {
      Out.Arguments.push_back(std::move(Arg));
      continue;
    }
    for (const std::string &File : Arg.Values) {
      SmallString<128> Path(File);
      if (!Folder.empty())
        sys::path::make_absolute(Folder, Path);
      auto Contents = MemoryBuffer::getFile(Path);
      if (!Contents)
        return createFileError(File, Contents.getError());
      if (Depth == MaxNesting)
        return createStringError("the option file '" + File +
                                 "' includes itself");
      if (Error E = read(splitWords((*Contents)->getBuffer()), Depth + 1,
                         Folder, Out))
        return E;
    }
  }
  return Error::success();
}

Expected<CommandLine> nvcc::readCommandLine(ArrayRef<const char *> Argv,
                                            StringRef Folder) {
  Words All =
      splitWords(sys::Process::GetEnv("NVCC_PREPEND_FLAGS").value_or(""));
  append_range(All, Argv);
  append_range(
      All, splitWords(sys::Process::GetEnv("NVCC_APPEND_FLAGS").value_or("")));
  CommandLine Line;
  if (Error E = read(All, 0, Folder, Line))
    return E;
  if (Line.has("unknown") && !Line.has("forward-unknown-opts") &&
      !Line.has("forward-unknown-to-host-compiler") &&
      !Line.has("forward-unknown-to-host-linker"))
    return createStringError("unknown option '" +
                             Line.values("unknown").front() + "'");
  return Line;
}

bool CommandLine::has(StringRef Long) const {
  return any_of(Arguments, [&](const Item &Arg) { return Arg.is(Long); });
}

Words CommandLine::values(StringRef Long) const {
  Words Found;
  for (const Item &Arg : Arguments)
    if (Arg.is(Long))
      append_range(Found, Arg.Values);
  return Found;
}

std::string CommandLine::last(StringRef Long, StringRef Default) const {
  Words Found = values(Long);
  return Found.empty() ? Default.str() : Found.back();
}
