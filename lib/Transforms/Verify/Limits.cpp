//===- Limits.cpp - More shared memory than a block may have --------------===//

#include "Verifier.h"
#include "smemguard/Analysis/StaticLayout.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;

static constexpr size_t ArraysListed = 3;

static std::string nameOf(const Architecture &Arch) {
  return Arch.Name.empty() ? "any GPU" : Arch.Name.str();
}

static void reportStaticSize(Diagnostics &Diags, const Function &Kernel,
                             StaticLayout Layout) {
  Architecture Arch = architectureOf(Kernel);
  sort(Layout.Slots, [](const auto &A, const auto &B) {
    return std::pair(B.Var->Size, A.Offset) < std::pair(A.Var->Size, B.Offset);
  });
  uint64_t Padding = Layout.Bytes;
  for (const StaticLayout::Slot &S : Layout.Slots)
    Padding -= std::min(Padding, S.Var->Size);
  Finding F{
      Check::StaticSize, Layout.Slots.front().Var->Decl.Loc,
      formatv("{0} uses {1} bytes of static shared memory{2}, over the "
              "limit of {3}{4}",
              quoted(Kernel), Layout.Bytes,
              Padding ? formatv(" ({0} of them padding)", Padding).str() : "",
              Arch.StaticLimit,
              Arch.Name.empty() ? "" : " on " + nameOf(Arch))};
  for (const auto &S : ArrayRef(Layout.Slots).take_front(ArraysListed))
    F.Notes.push_back(
        {S.Var->Decl.Loc,
         quoted(*S.Var) + " takes " + sizeText(S.Var->Size, S.Var->Decl)});
  F.Notes.push_back(
      {F.Loc, Layout.Bytes <= Arch.OptInLimit
                  ? "make it smaller, or declare it 'extern __shared__' with "
                    "its size, which moves it to dynamic shared memory"
                  : formatv("make it smaller; with dynamic shared memory too, "
                            "a block has at most {0} bytes on {1}",
                            Arch.OptInLimit, nameOf(Arch))
                        .str()});
  Diags.report(F);
}

/// Whether all the module's variables would fit in one block, which is usual
/// and quick to see.
static bool allFit(const SharedVariables &Vars) {
  uint64_t Most = 0;
  for (const SharedVariable &Var : Vars)
    Most = SaturatingAdd(Most, Var.Size, Var.Alignment.value(),
                         DynamicAlignment.value());
  return Most <= DefaultBlockBytes;
}

void smemguard::checkStaticSize(Module &M, const SharedVariables &Vars,
                                Diagnostics &Diags) {
  if (allFit(Vars))
    return;
  Reachability Calls(M, Vars);
  StaticLayouts Layouts(M, Vars, Calls);
  for (Function *Kernel : Calls.kernels()) {
    StaticLayout Layout = Layouts.of(Calls.from(*Kernel).Variables);
    if (Layout.Bytes > architectureOf(*Kernel).StaticLimit)
      reportStaticSize(Diags, *Kernel, std::move(Layout));
  }
}

namespace {
/// The least that a kernel takes, whatever the optimiser does.
struct Demand {
  uint64_t Static = 0, SizedExterns = 0;
  const SharedVariable *LargestExtern = nullptr;
};
} // namespace

static Demand demandOf(const Verifier &V, const Root &R,
                       function_ref<bool(const SharedVariable &)> Survives) {
  Demand D;
  for (const SharedVariable *Var : R.Reached.Variables) {
    if (Var->K == SharedVariable::Dynamic || Var->Placed)
      continue;
    bool Moved = Var->K == SharedVariable::SizedExtern && !V.keepsExterns() &&
                 V.Opts.SizedExtern != SizedExternMode::Static;
    if (Moved) {
      D.SizedExterns = SaturatingAdd(D.SizedExterns, Var->Size);
      if (!D.LargestExtern || Var->Size > D.LargestExtern->Size)
        D.LargestExtern = Var;
    } else if (Survives(*Var)) {
      D.Static = SaturatingAdd(D.Static, Var->Size);
    }
  }
  return D;
}

static void checkLaunch(Verifier &V, const Root &R, const LaunchFact &Launch,
                        const Demand &D) {
  Architecture Arch = architectureOf(R.F);
  // The bytes of a launch may be meant for the sized externs themselves.
  uint64_t Dynamic = R.variables(SharedVariable::Dynamic).empty()
                         ? std::max(*Launch.Bytes, D.SizedExterns)
                         : SaturatingAdd(*Launch.Bytes, D.SizedExterns);
  uint64_t Total = SaturatingAdd(Dynamic, D.Static);
  if (Total <= DefaultBlockBytes || !*Launch.Bytes)
    return;
  Finding F{Check::LaunchLimit, Launch.Loc,
            formatv("launch of {0} asks for {1} bytes of shared memory ({2} "
                    "static and {3} dynamic), ",
                    quoted(R.F), Total, D.Static, Dynamic)};
  if (Launch.Caller)
    F.Notes.push_back({Launch.Caller, "with the sizes that this call gives"});
  // A condition may be what keeps the launch to the GPUs that have room.
  if (Total > (Launch.Conditional ? LargestBlockBytes : Arch.OptInLimit)) {
    F.Text += formatv("over the maximum of {0} on {1}", Arch.OptInLimit,
                      nameOf(Arch));
    F.Notes.push_back({Launch.Loc, "no opt-in goes past that; use smaller "
                                   "tiles, or global memory"});
  } else if (!D.SizedExterns && Launch.OptIn && *Launch.OptIn < Dynamic) {
    F.Text +=
        *Launch.OptIn
            ? formatv("but opts in to only {0} dynamic bytes", *Launch.OptIn)
                  .str()
            : formatv("over the {0} that a block gets without opting in",
                      DefaultBlockBytes)
                  .str();
    F.Notes.push_back(
        {Launch.Loc,
         formatv("first call cudaFuncSetAttribute({0}, "
                 "cudaFuncAttributeMaxDynamicSharedMemorySize, {1})",
                 StringRef(quoted(R.F)).trim('\''), Dynamic)});
  } else {
    return;
  }
  V.Diags.report(F);
}

void smemguard::checkLaunchLimits(Verifier &V) {
  DenseMap<const SharedVariable *, Usage> Usages;
  auto Survives = [&](const SharedVariable &Var) {
    auto [It, New] = Usages.try_emplace(&Var);
    if (New)
      It->second = usageOf(*Var.Global);
    return It->second.Read || It->second.Escapes;
  };
  for (const Root &R : V.Roots) {
    auto GivesBytes = [](const LaunchFact *L) { return L->Bytes.value_or(0); };
    if (none_of(R.Launches, GivesBytes) &&
        R.variables(SharedVariable::SizedExtern).empty())
      continue;
    Demand D = demandOf(V, R, Survives);
    Architecture Arch = architectureOf(R.F);
    if (uint64_t Total = SaturatingAdd(D.Static, D.SizedExterns);
        D.LargestExtern && Total > Arch.OptInLimit) {
      const Declaration &Decl = D.LargestExtern->Decl;
      V.Diags.report(
          {Check::LaunchLimit,
           Decl.Loc,
           formatv("{0} needs {1} bytes of shared memory, over the maximum of "
                   "{2} on {3}",
                   quoted(R.F), Total, Arch.OptInLimit, nameOf(Arch)),
           {{Decl.Loc, quoted(*D.LargestExtern) + " takes " +
                           sizeText(D.LargestExtern->Size, Decl) +
                           "; make it smaller"}}});
      continue;
    }
    for (const LaunchFact *Launch : make_filter_range(R.Launches, GivesBytes))
      checkLaunch(V, R, *Launch, D);
  }
}
