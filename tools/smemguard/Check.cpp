//===- Check.cpp - smemguard check ----------------------------------------===//
//
// All units are compiled before any is verified, so that a launch can be handed
// to the unit that has its kernel.
//
//===----------------------------------------------------------------------===//

#include "Check.h"
#include "smemguard/Checkers/Findings.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include <map>

using namespace llvm;
using namespace smemguard;

namespace {
struct Exchange {
  /// The kernels that other units can launch.
  std::vector<std::string> Exported;
  /// Its launches of kernels that it lacks, and others' of those that it has.
  std::vector<LaunchFact> Outgoing, Incoming;
  std::vector<Finding> Found;
};
} // namespace

static void noteLinks(Unit &U, Exchange &Links) {
  LLVMContext Ctx;
  std::unique_ptr<Module> M = U.read(Ctx);
  if (!M)
    return;
  for (const Function &F : *M)
    if (isKernel(F) && !F.isDeclaration() && !F.hasLocalLinkage())
      Links.Exported.push_back(F.getName().str());
  for (LaunchFact &Launch : readFacts(*M).Launches) {
    if (const Function *Own = M->getFunction(Launch.Kernel);
        Own && !Own->isDeclaration())
      continue;
    for (SourceLoc *Loc :
         {&Launch.Loc, &Launch.Caller, &Launch.BytesArgument.Loc}) {
      U.resolve(*Loc);
      if (SmallString<128> Path(Loc->File);
          *Loc && !sys::fs::make_absolute(Path))
        Loc->File = Path.str();
    }
    Links.Outgoing.push_back(std::move(Launch));
  }
}

/// Several programs in one build may each have a kernel of one name. A launch
/// goes to the one nearest to it, and to none if two are as near.
static void exchangeLaunches(ArrayRef<Unit> Units,
                             MutableArrayRef<Exchange> Links) {
  StringMap<SmallVector<size_t, 1>> Owners;
  for (auto [N, Own] : enumerate(Links))
    for (StringRef Kernel : Own.Exported)
      Owners[Kernel].push_back(N);
  for (auto [From, Own] : zip(Units, Links))
    for (const LaunchFact &Launch : Own.Outgoing) {
      auto Nearness = [&, Here = StringRef(From.File)](size_t N) {
        StringRef There = Units[N].File;
        size_t Same =
            std::mismatch(Here.begin(), Here.end(), There.begin(), There.end())
                .first -
            Here.begin();
        return Here.take_front(Same).count('/');
      };
      SmallVector<size_t, 1> Candidates = Owners.lookup(Launch.Kernel);
      sort(Candidates,
           [&](size_t A, size_t B) { return Nearness(A) > Nearness(B); });
      if (Candidates.size() == 1 ||
          (Candidates.size() > 1 &&
           Nearness(Candidates[0]) > Nearness(Candidates[1])))
        Links[Candidates[0]].Incoming.push_back(Launch);
    }
}

static void verify(Unit &U, Exchange &Links) {
  LLVMContext Ctx;
  std::unique_ptr<Module> M = U.read(Ctx);
  if (!M)
    return;
  U.Opts.Thorough = true;
  Links.Found = collectFindings(*M, U.Opts, Links.Incoming, U.Folder);
  for (Finding &F : Links.Found) {
    U.resolve(F.Loc);
    for (Message &Note : F.Notes) {
      U.resolve(Note.Loc);
      U.resolve(Note.Fix.Loc);
    }
  }
}

CheckStatus smemguard::check(MutableArrayRef<Unit> Units, const Request &Asked,
                             FindingsPrinter *Print) {
  Workspace Space(Units, Asked);
  std::vector<Exchange> Links(Units.size());
  Space.forEach("compiling", [&](Unit &U, size_t N) {
    Space.compile(U);
    if (Units.size() > 1)
      noteLinks(U, Links[N]);
  });
  exchangeLaunches(Units, Links);
  Space.forEach("checking", [&](Unit &U, size_t N) { verify(U, Links[N]); });

  // A header's finding comes from every unit that includes it.
  std::map<std::tuple<std::string, unsigned, unsigned, Check, std::string>,
           Finding>
      ByPlace;
  for (const Exchange &Own : Links)
    for (const Finding &F : Own.Found)
      ByPlace.try_emplace({F.Loc.File, F.Loc.Line, F.Loc.Column, F.Id,
                           F.Loc.Column ? "" : F.Text},
                          F);
  auto All = to_vector<0>(make_second_range(ByPlace));

  Print(All, Units, outs());
  outs().flush();
  size_t Failed = Space.printProblems(), Checked = Units.size() - Failed;
  if (!All.empty() || Failed) {
    errs() << "smemguard: summary: " << All.size()
           << (All.size() == 1 ? " finding in " : " findings in ") << Checked
           << (Checked == 1 ? " file" : " files");
    if (Failed)
      errs() << "; " << Failed << " could not be checked";
    errs() << '\n';
  }
  return Failed ? CouldNotCheck : All.empty() ? Clean : HasFindings;
}
