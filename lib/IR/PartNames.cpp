//===- PartNames.cpp - The names of pointers and members ------------------===//

#include "smemguard/IR/PartNames.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace smemguard;

/// Debug locations may spell the file's folder in other ways.
std::string smemguard::partKey(const SourceLoc &Loc) {
  return SourceLoc{sys::path::filename(Loc.File).str(), Loc.Line, Loc.Column}
      .str();
}

/// Each field is text that ends in a null byte.
template <typename Coder> static void eachField(PartFact &Fact, Coder Code) {
  for (PartName *N : {&Fact.Own, &Fact.Before, &Fact.After})
    Code(N->Name), Code(N->Loc.File), Code(N->Loc.Line), Code(N->Loc.Column),
        Code(N->Offset), Code(N->Bytes);
}

std::string smemguard::encodePartFacts(PartFacts Facts) {
  std::string Bytes;
  raw_string_ostream OS(Bytes);
  auto Write = [&](const auto &Field) { OS << Field << '\0'; };
  for (auto &[Key, List] : Facts)
    for (PartFact &Fact : List) {
      Write(Key.first);
      Write(Key.second);
      eachField(Fact, Write);
    }
  return Bytes;
}

PartFacts smemguard::decodePartFacts(StringRef Bytes) {
  auto Read = [&](auto &Field) {
    StringRef Text;
    std::tie(Text, Bytes) = Bytes.split('\0');
    if constexpr (std::is_same_v<decltype(Field), std::string &>)
      Field = Text;
    else
      Text.getAsInteger(10, Field);
  };
  PartFacts Facts;
  while (Bytes.size() > 1) {
    std::pair<std::string, uint64_t> Key;
    Read(Key.first);
    Read(Key.second);
    eachField(Facts[Key].emplace_back(), Read);
  }
  return Facts;
}
