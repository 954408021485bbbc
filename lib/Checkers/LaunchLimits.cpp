//===- LaunchLimits.cpp - Launches that ask for more than a block has -----===//

#include "Verifier.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;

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
  noteCaller(F, Launch);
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
