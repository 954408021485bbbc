//===- StaticSize.cpp - More static shared memory than ptxas accepts ------===//

#include "Verifier.h"
#include "smemguard/Analysis/Memory/StaticLayout.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;

static constexpr size_t ArraysListed = 3;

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

void smemguard::checkStaticSize(Module &M, ModuleAnalysisManager &AM,
                                Diagnostics &Diags) {
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  if (allFit(Vars))
    return;
  const Reachability &Calls = AM.getResult<ReachabilityAnalysis>(M);
  StaticLayouts Layouts(M, Vars, Calls);
  for (Function *Kernel : Calls.kernels()) {
    StaticLayout Layout = Layouts.of(Calls.from(*Kernel).Variables);
    if (Layout.Bytes > architectureOf(*Kernel).StaticLimit)
      reportStaticSize(Diags, *Kernel, std::move(Layout));
  }
}
