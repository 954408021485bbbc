//===- Translate.cpp - From nvcc's options to Clang's ---------------------===//

#include "Translate.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::nvcc;

static void add(Words &Out, StringRef Text) {
  append_range(Out, splitWords(Text));
}

static void pass(const Item &Arg, Words &Out) {
  StringRef Spelling = Arg.Is->Spelling;
  if (Arg.Is->Value == Takes::None)
    return add(Out, Spelling);
  for (const std::string &Value : Arg.Values) {
    add(Out, Spelling);
    if (Spelling.ends_with("=") || Out.back().size() == 2)
      Out.back() += Value;
    else
      Out.push_back(Value);
  }
}

Words nvcc::hostOptions(const CommandLine &Line) {
  Words Out;
  // nvcc hands these to a shell.
  for (const Item &Arg : Line.Arguments)
    if (Arg.is("compiler-options"))
      for (StringRef Value : Arg.Values)
        add(Out, Value);
    else if (Arg.is("unknown"))
      append_range(Out, Arg.Values);
  return Out;
}

static void addHostOptions(const CommandLine &Line, Words &Out) {
  for (StringRef Word : hostOptions(Line)) {
    // GCC's warnings are not Clang's, nor can its linker read Clang's bitcode.
    if ((Word.starts_with("-W") && !Word.starts_with("-Wp,")) ||
        Word.starts_with("-pedantic") || Word.starts_with("-flto"))
      continue;
    // These make the language, which the two sides must agree on.
    bool IsForBoth = is_contained(
        {"-fPIC", "-fpic", "-fPIE", "-fpie", "-fno-exceptions", "-fno-rtti",
         "-fsigned-char", "-funsigned-char", "-fshort-enums", "-fshort-wchar",
         "-fopenmp", "-fno-strict-aliasing"},
        Word);
    if (!IsForBoth &&
        any_of(std::array{"-O", "-g", "-m", "-f"},
               [&](StringRef Prefix) { return Word.starts_with(Prefix); }))
      Out.emplace_back("-Xarch_host");
    Out.emplace_back(Word);
  }
}

static Error addChecks(const CommandLine &Line, Words &Out) {
  StringRef Bounds = "-smemguard-bounds";
  SmallVector<StringRef> Others;
  for (StringRef Name : Line.Checks)
    if (Name == "none")
      Bounds = "", Others.clear();
    else if (Name == "strict")
      Bounds = "-smemguard-bounds=strict";
    else if (is_contained({"parts", "races", "uninit", "recover", "fallbacks"},
                          Name))
      Others.push_back(Name);
    else if (Name != "bounds")
      return createStringError(
          "unknown check '" + Name +
          "' in --smemguard; expected bounds, strict, "
          "parts, races, uninit, recover, fallbacks or none");
    else if (Bounds.empty())
      Bounds = "-smemguard-bounds";
  if (!Bounds.empty())
    append_values(Out, "-mllvm", Bounds.str());
  for (StringRef Name : Others)
    append_values(Out, "-mllvm", ("-smemguard-" + Name).str());
  return Error::success();
}

static void addArithmetic(const CommandLine &Line, Words &Out) {
  bool Fast = Line.has("use_fast_math");
  auto Is = [&](StringRef Name, bool Default) {
    return Line.last(Name, Default ? "true" : "false") == "true";
  };
  // -ffast-math would also assume that there are no NaNs or infinities.
  if (Fast) {
    add(Out, "-fgpu-approx-transcendentals -Xarch_device -fapprox-func");
    // Clang's headers would still call libdevice's exact forms of these.
    for (StringRef Name : {"expf", "exp10f", "log10f", "powf", "tanf", "tanhf"})
      Out.push_back(("-D__nv_" + Name + "=__nv_fast_" + Name).str());
  }
  if (Is("ftz", Fast))
    add(Out, "-fgpu-flush-denormals-to-zero");
  if (Is("prec-div", !Fast) == Fast)
    add(Out,
        Fast ? "-mllvm -nvptx-prec-divf32=2" : "-mllvm -nvptx-prec-divf32=1");
  // Unlike nvcc, Clang takes libdevice's approximate square root by default.
  if (Is("prec-sqrt", !Fast))
    add(Out, "-mllvm -nvvm-reflect-add=__CUDA_PREC_SQRT=1");
  if (Is("prec-sqrt", !Fast) == Fast)
    add(Out,
        Fast ? "-mllvm -nvptx-prec-sqrtf32=1" : "-mllvm -nvptx-prec-sqrtf32=0");
  if (!Is("fmad", true))
    add(Out, "-Xarch_device -ffp-contract=off -Xcuda-ptxas --fmad=false");
}

static Error checkChoices(const CommandLine &Line) {
  for (StringRef Name :
       {"ftz", "prec-div", "prec-sqrt", "fmad", "relocatable-device-code"})
    if (std::string Value = Line.last(Name, "true");
        Value != "true" && Value != "false")
      return createStringError("--" + Name + " takes true or false, not '" +
                               Value + "'");
  if (std::string Value = Line.last("default-stream", "legacy");
      !is_contained({"legacy", "null", "per-thread"}, Value))
    return createStringError(
        "--default-stream takes legacy or per-thread, not '" + Value + "'");
  return Error::success();
}

Expected<Words> nvcc::translate(const CommandLine &Line, const Toolkit &CUDA) {
  Expected<Words> Targets = translateArchitectures(Line, CUDA);
  if (!Targets)
    return Targets;
  Words Out{"--cuda-path=" + CUDA.root(), "-D__SMEMGUARD_NVCC__"};
  append_range(Out, *Targets);
  // Of Clang's warnings, only those that something is left out.
  add(Out, "-Qunused-arguments -Wno-everything -Wunknown-attributes -fPIE");
  add(Out, Line.has("device-debug") && !Line.has("dopt") ? "-Xarch_device -O0"
                                                         : "-Xarch_device -O3");
  if (Error E = joinErrors(checkChoices(Line), addChecks(Line, Out)))
    return E;
  addArithmetic(Line, Out);
  for (const Item &Arg : Line.Arguments)
    if (Arg.Is && Arg.Is->How == Treatment::Refused)
      return createStringError("'" + Arg.Text.front() +
                               "' is not supported; compile this file with "
                               "nvcc, or leave the option out");
    else if (Arg.Is && Arg.Is->How == Treatment::Pass)
      pass(Arg, Out);
  if (Line.has("device-debug"))
    add(Out, Line.has("dopt")
                 ? "-Xarch_device -gline-tables-only -D__CUDACC_DEBUG__"
                 : "-Xarch_device -g -D__CUDACC_DEBUG__");
  // The older of Clang's two forms of relocatable object is nvcc's own.
  if (Line.has("device-c") || Line.last("relocatable-device-code") == "true")
    add(Out, "-fgpu-rdc --no-offload-new-driver");
  if (Line.last("default-stream") == "per-thread")
    add(Out, "-fgpu-default-stream=per-thread "
             "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  if (Line.has("expt-relaxed-constexpr"))
    add(Out, "-D__CUDACC_RELAXED_CONSTEXPR__");
  if (Line.has("extended-lambda") || Line.has("expt-extended-lambda"))
    add(Out, "-D__CUDACC_EXTENDED_LAMBDA__");
  if (is_contained(Line.values("Werror"), "all-warnings"))
    add(Out, "-Werror");
  for (StringRef Value : Line.values("ptxas-options"))
    for (const std::string &Word : splitWords(Value))
      append_values(Out, "-Xcuda-ptxas", Word);
  addHostOptions(Line, Out);
  return Out;
}
