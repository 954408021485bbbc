//===- Options.cpp - What the user asked for ------------------------------===//

#include "smemguard/Support/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace smemguard;

static cl::OptionCategory Category("SmemGuard options");

static cl::opt<BoundsMode>
    BoundsFlag("smemguard-bounds", cl::cat(Category), cl::ValueOptional,
               cl::desc("Check shared-memory accesses at run time"),
               cl::init(BoundsMode::Off),
               cl::values(clEnumValN(BoundsMode::On, "", "against each array"),
                          clEnumValN(BoundsMode::Strict, "strict",
                                     "also against members and rows"),
                          clEnumValN(BoundsMode::Off, "off", "not at all")));

static cl::opt<bool>
    RecoverFlag("smemguard-recover", cl::cat(Category),
                cl::desc("Skip a bad access and go on; implies bounds checks"));

static cl::opt<bool>
    PartsFlag("smemguard-parts", cl::cat(Category),
              cl::desc("Check each part of a carved buffer by its own extent"));

static cl::opt<bool>
    RacesFlag("smemguard-races", cl::cat(Category),
              cl::desc("Find races and misused barriers at run time"));

static cl::opt<bool>
    UninitFlag("smemguard-uninit", cl::cat(Category),
               cl::desc("Find uses of unwritten shared memory at run time"));

static cl::opt<bool> FallbacksFlag(
    "smemguard-fallbacks", cl::cat(Category),
    cl::desc("Say at run time which kernels fail their entry test"));

static cl::opt<bool> ThoroughFlag(
    "smemguard-thorough", cl::cat(Category),
    cl::desc("Look further at compile time, and for races inside a warp"));

static cl::opt<SizedExternMode> SizedExternFlag(
    "smemguard-sized-extern", cl::cat(Category),
    cl::desc("What a sized extern __shared__ variable becomes"),
    cl::init(SizedExternMode::Default),
    cl::values(clEnumValN(SizedExternMode::Dynamic, "dynamic",
                          "a place of its own in dynamic shared memory"),
               clEnumValN(SizedExternMode::Static, "static",
                          "a static variable, as under nvcc"),
               clEnumValN(SizedExternMode::Keep, "keep",
                          "a reference to another unit's definition")));

static cl::opt<RegisterMode> RegistersFlag(
    "smemguard-limit-registers", cl::cat(Category),
    cl::desc("What is kept from growing too large to launch"),
    cl::init(RegisterMode::Default),
    cl::values(clEnumValN(RegisterMode::All, "all",
                          "kernels, and functions that other units can call"),
               clEnumValN(RegisterMode::Kernels, "kernels",
                          "kernels, and their callees in the unit"),
               clEnumValN(RegisterMode::None, "none", "nothing")));

static cl::opt<unsigned> FunctionRegistersFlag(
    "smemguard-function-registers", cl::cat(Category), cl::value_desc("n"),
    cl::desc("The registers of a function that other units can call"));

static cl::opt<std::string>
    PtxasFlag("smemguard-ptxas", cl::cat(Category), cl::value_desc("file"),
              cl::desc("The ptxas that measures registers"));

static cl::list<std::string> PtxasArgumentFlag(
    "smemguard-ptxas-arg", cl::cat(Category), cl::value_desc("option"),
    cl::desc("An option that ptxas will get, where Clang does not run it"));

static cl::list<std::string> IgnoreListFlag(
    "smemguard-ignorelist", cl::cat(Category), cl::value_desc("file"),
    cl::desc("Leave what this special-case list names unchecked"));

static cl::list<std::string> DisableFlag("smemguard-disable", cl::cat(Category),
                                         cl::CommaSeparated,
                                         cl::value_desc("check,..."),
                                         cl::desc("Turn these checks off"));

static cl::list<std::string> ErrorFlag("smemguard-error", cl::cat(Category),
                                       cl::CommaSeparated,
                                       cl::value_desc("check,..."),
                                       cl::desc("Make these checks errors"));

/// Reads \p Text as the flag \p Flag would.
template <typename T>
static bool parseAs(cl::opt<T> &Flag, StringRef Text, T &Value) {
  auto &Parser = Flag.getParser();
  return Parser.findOption(Text) != Parser.getNumOptions() &&
         !Parser.parse(Flag, Flag.ArgStr, Text, Value);
}

template <typename T> static StringRef spell(cl::opt<T> &Flag, T Value) {
  auto &Parser = Flag.getParser();
  for (unsigned I = 0; I != Parser.getNumOptions(); ++I)
    if (T Parsed{};
        parseAs(Flag, Parser.getOption(I), Parsed) && Parsed == Value)
      return Parser.getOption(I);
  llvm_unreachable("a value that no flag spells");
}

static constexpr std::pair<StringLiteral, bool Options::*> Switches[] = {
    {"recover", &Options::Recover},     {"parts", &Options::Parts},
    {"races", &Options::Races},         {"uninit", &Options::Uninit},
    {"fallbacks", &Options::Fallbacks}, {"thorough", &Options::Thorough}};

static Options withImplied(Options Opts) {
  if ((Opts.Recover || Opts.Parts || Opts.Races || Opts.Uninit ||
       Opts.Fallbacks) &&
      !Opts.checksBounds())
    Opts.Bounds = BoundsMode::On;
  return Opts;
}

Options Options::fromCommandLine() {
  return withImplied(
      {BoundsFlag, RecoverFlag, PartsFlag, RacesFlag, UninitFlag, FallbacksFlag,
       SizedExternFlag, IgnoreListFlag, DisableFlag, ErrorFlag, RegistersFlag,
       FunctionRegistersFlag, PtxasFlag, PtxasArgumentFlag, ThoroughFlag});
}

Expected<Options> Options::parse(StringRef Parameters) {
  Options Opts = fromCommandLine();
  SmallVector<StringRef> Items;
  Parameters.split(Items, ';', -1, /*KeepEmpty=*/false);
  for (StringRef Item : Items) {
    auto [Name, Value] = Item.split('=');
    bool Valid = !Value.empty();
    const auto *Switch =
        find_if(Switches, [&](const auto &S) { return S.first == Item; });
    if (Switch != std::end(Switches))
      Valid = Opts.*Switch->second = true;
    else if (Name == "bounds")
      Valid = parseAs(BoundsFlag, Value, Opts.Bounds);
    else if (Item == "strict")
      Valid = parseAs(BoundsFlag, Item, Opts.Bounds);
    else if (Name == "sized-extern")
      Valid = parseAs(SizedExternFlag, Value, Opts.SizedExtern);
    else if (Name == "limit-registers")
      Valid = parseAs(RegistersFlag, Value, Opts.Registers);
    else if (Name == "function-registers")
      Valid = to_integer(Value, Opts.FunctionRegisters);
    else if (Name == "ptxas")
      Opts.Ptxas = Value;
    else if (Name == "ptxas-arg")
      Opts.PtxasArguments.emplace_back(Value);
    else if (Name == "ignorelist")
      Opts.IgnoreLists.emplace_back(Value);
    else if (Name == "disable")
      Opts.Disabled.emplace_back(Value);
    else if (Name == "error")
      Opts.Errors.emplace_back(Value);
    else
      Valid = false;
    if (!Valid)
      return createStringError(
          "invalid smemguard pass parameter '" + Item +
          "'; expected bounds[=strict], recover, parts, races, uninit, "
          "fallbacks, thorough, "
          "sized-extern=dynamic|static|keep, limit-registers=all|kernels|none, "
          "function-registers=N, ptxas=FILE, ptxas-arg=OPTION, "
          "ignorelist=FILE, disable=CHECK or "
          "error=CHECK");
  }
  return withImplied(std::move(Opts));
}

void Options::print(raw_ostream &OS) const {
  SmallVector<std::string> Items;
  if (checksBounds())
    Items.push_back(Bounds == BoundsMode::Strict ? "bounds=strict" : "bounds");
  for (auto [Name, Member] : Switches)
    if (this->*Member)
      Items.emplace_back(Name);
  if (SizedExtern != SizedExternMode::Default)
    Items.push_back(
        ("sized-extern=" + spell(SizedExternFlag, SizedExtern)).str());
  if (Registers != RegisterMode::Default)
    Items.push_back(
        ("limit-registers=" + spell(RegistersFlag, Registers)).str());
  if (FunctionRegisters)
    Items.push_back("function-registers=" + utostr(FunctionRegisters));
  if (!Ptxas.empty())
    Items.push_back("ptxas=" + Ptxas);
  for (const std::string &Argument : PtxasArguments)
    Items.push_back("ptxas-arg=" + Argument);
  for (const std::string &File : IgnoreLists)
    Items.push_back("ignorelist=" + File);
  for (const std::string &Check : Disabled)
    Items.push_back("disable=" + Check);
  for (const std::string &Check : Errors)
    Items.push_back("error=" + Check);
  if (!Items.empty())
    OS << '<' << join(Items, ";") << '>';
}
