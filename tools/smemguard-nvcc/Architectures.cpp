//===- Architectures.cpp - -arch, -code and -gencode ----------------------===//
//
// Clang compiles each source for the virtual architecture, so __CUDA_ARCH__ is
// nvcc's. Code for another real architecture is left to the card's driver, from
// the PTX.
//
//===----------------------------------------------------------------------===//

#include "Translate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/WithColor.h"
#include <map>

using namespace llvm;
using namespace smemguard;
using namespace smemguard::nvcc;

namespace {
class Architectures {
public:
  Architectures(const Toolkit &CUDA, bool WantsOne)
      : CUDA(CUDA), WantsOne(WantsOne) {}

  Error add(StringRef Virtual, ArrayRef<std::string> Codes);
  Error addSpecification(StringRef Text);
  Error addShorthand(StringRef Name);

  struct Output {
    bool KeepsPTX = false;
    std::string LastReal;
  };
  /// By number and suffix.
  std::map<std::pair<unsigned, std::string>, Output> Chosen;

private:
  const Toolkit &CUDA;
  bool WantsOne;
};
} // namespace

Error Architectures::add(StringRef Virtual, ArrayRef<std::string> Codes) {
  static const Regex Form("^(compute|sm|lto)_([0-9]{2,3})([af]?)$");
  SmallVector<StringRef, 4> Parts;
  for (StringRef Name : concat<const std::string>(Words{Virtual.str()}, Codes))
    if (!Form.match(Name))
      return createStringError("'" + Name + "' is not an architecture");
  Form.match(Virtual, &Parts);
  // Clang 22 has no targets for a family, so each member gets its own code.
  if (Parts[3] == "f") {
    SmallVector<StringRef, 2> Members{Parts[2]};
    if (Parts[2] == "100" || Parts[2] == "120")
      Members.push_back(Parts[2] == "100" ? "103" : "121");
    for (StringRef Number : ArrayRef(Members).take_front(WantsOne ? 1 : 2))
      cantFail(add(("compute_" + Number + "a").str(),
                   {("sm_" + Number + "a").str()}));
    return Error::success();
  }
  Output &Out = Chosen[{std::stoi(Parts[2].str()), Parts[3].str()}];
  std::string Own = ("sm_" + Parts[2] + Parts[3]).str();
  for (StringRef Code : Codes) {
    Out.KeepsPTX |= Code != Own;
    if (Code.starts_with("sm_"))
      Out.LastReal = Code;
  }
  return Error::success();
}

/// `arch=compute_80,code=[sm_80,compute_80]`.
Error Architectures::addSpecification(StringRef Text) {
  std::string Plain = Text.str(), Virtual;
  erase_if(Plain, [](char C) { return StringRef("[]\"\\ ").contains(C); });
  Words Codes;
  for (StringRef Item : split(Plain, ','))
    if (Item.consume_front("arch="))
      Virtual = Item;
    else
      Codes.emplace_back(Item.starts_with("code=") ? Item.split('=').second
                                                   : Item);
  if (Virtual.empty() || Codes.empty())
    return createStringError("expected arch=...,code=... in '" + Text + "'");
  return add(Virtual, Codes);
}

Error Architectures::addShorthand(StringRef Name) {
  if (!is_contained({"native", "all", "all-major"}, Name))
    return add(Name, {("compute_" + Name.split('_').second).str()});
  bool IsNative = Name == "native";
  std::string Listed = IsNative ? CUDA.ask("__nvcc_device_query")
                                : CUDA.ask("nvcc", {"--list-gpu-arch"});
  SmallVector<StringRef> Names;
  SplitString(Listed, Names, ", \n");
  for (StringRef Number : Names) {
    Number.consume_front("compute_");
    if (Name != "all-major" || Number.ends_with("0") || Chosen.empty())
      if (Error E = add(("compute_" + Number).str(), {("sm_" + Number).str()}))
        return E;
  }
  if (Names.empty())
    WithColor::warning(errs(), "smemguard-nvcc")
        << "found no architecture for -arch=" << Name
        << ", so the default is used\n";
  else if (!IsNative)
    find_if(reverse(Chosen), [](auto &C) {
      return C.first.first % 10 == 0;
    })->second.KeepsPTX = true;
  return Error::success();
}

Expected<Words> nvcc::translateArchitectures(const CommandLine &Line,
                                             const Toolkit &CUDA) {
  bool WantsOne = Line.has("ptx") || Line.has("cubin");
  Architectures All(CUDA, WantsOne);
  std::string Name = Line.last("gpu-architecture");
  if (Line.has("gpu-code") && !StringRef(Name).starts_with("compute_"))
    return createStringError(
        "-code needs a virtual architecture, such as -arch=compute_80");
  if (!Name.empty())
    if (Error E = Line.has("gpu-code") ? All.add(Name, Line.values("gpu-code"))
                                       : All.addShorthand(Name))
      return E;
  for (StringRef Text : Line.values("generate-code"))
    if (Error E = All.addSpecification(Text))
      return E;
  if (All.Chosen.empty())
    cantFail(All.addShorthand("sm_75"));
  if (All.Chosen.size() > 1 && WantsOne)
    return createStringError("-ptx and -cubin take one architecture");

  Words Out{"--no-cuda-include-ptx=all"}, Numbers;
  for (const auto &[Key, Made] : All.Chosen) {
    std::string Target = "sm_" + utostr(Key.first) + Key.second;
    if (Line.has("cubin") && !Made.LastReal.empty())
      Target = Made.LastReal;
    Out.push_back("--cuda-gpu-arch=" + Target);
    if (Made.KeepsPTX)
      Out.push_back("--cuda-include-ptx=" + Target);
    // Clang 22 would give these a version of PTX that is too old for them.
    if (Key.first == 88 || Key.first == 110)
      Out.emplace_back("--cuda-feature=+ptx90");
    if (!is_contained(Numbers, utostr(Key.first * 10)))
      Numbers.push_back(utostr(Key.first * 10));
  }
  Out.push_back("-D__CUDA_ARCH_LIST__=" + join(Numbers, ","));
  return Out;
}
