//===- HostFlow.cpp - Whether the host's code gets to a call --------------===//
//
// Walks Clang's control-flow graph from a function's entry, and takes only the
// branches that the known values allow. A call is certain if no way is left
// that ends elsewhere.
//
//===----------------------------------------------------------------------===//

#include "HostFlow.h"
#include "Frontend.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace smemguard;

/// A function that calls deeper than this is taken to leave somewhere.
static constexpr unsigned MaxDepth = 8;

const HostFlow::Graph &HostFlow::graphOf(const FunctionDecl &F) {
  std::unique_ptr<Graph> &G = Graphs[&F];
  if (G)
    return *G;
  CFG::BuildOptions Options;
  Options.AddInitializers = true;
  Options.setAlwaysAdd(Stmt::CUDAKernelCallExprClass);
  G = std::make_unique<Graph>();
  G->Blocks = CFG::buildCFG(&F, F.getBody(), &Ctx, Options);
  if (G->Blocks)
    for (const CFGBlock *Block : *G->Blocks)
      for (const CFGElement &Element : *Block)
        if (std::optional<CFGStmt> S = Element.getAs<CFGStmt>())
          G->BlockOf[S->getStmt()] = Block;
  return *G;
}

static bool mentionsStatus(const Stmt *Root) {
  return anyPart(Root, [](const Stmt &S) {
    const auto *E = dyn_cast<Expr>(&S);
    const EnumDecl *Enum =
        E && !E->getType().isNull() ? E->getType()->getAsEnumDecl() : nullptr;
    return Enum && Enum->getName() == "cudaError";
  });
}

/// Whether \p S is a call of the program's own that may throw or end it, as a
/// function that checks its arguments does.
bool HostFlow::mayNotReturn(const Stmt &S, unsigned Depth) {
  const auto *Call = dyn_cast<CallExpr>(&S);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (isa<CXXThrowExpr>(S) || (Callee && Callee->isNoReturn()))
    return true;
  if (!Callee || isa<CUDAKernelCallExpr>(Call) || Callee->getBuiltinID() ||
      Ctx.getSourceManager().isInSystemHeader(Callee->getLocation()) ||
      Callee->getNameAsString().find("cuda") == 0 || Callee->isImplicit() ||
      llvm::any_of(Call->arguments(), mentionsStatus))
    return false;
  if (!Callee->hasBody())
    return !Callee->isExternC() &&
           llvm::any_of(Call->arguments(), [](const Expr *Argument) {
             return Argument->getType()->isIntegralOrEnumerationType();
           });
  if (Leaves.try_emplace(Callee, true).second && Depth != MaxDepth) {
    bool Result = anyPart(Callee->getBody(), [&](const Stmt &Part) {
      return mayNotReturn(Part, Depth + 1);
    });
    Leaves[Callee] = Result;
  }
  return Leaves[Callee];
}

/// Where \p Block may go on to. \p FirstTime is false on a loop's way back.
SmallVector<const CFGBlock *, 2> HostFlow::successors(const CFGBlock &Block,
                                                      bool FirstTime) {
  SmallVector<const CFGBlock *, 2> All(Block.succs());
  const Stmt *Branch = Block.getTerminatorStmt();
  if (const auto *Switch = dyn_cast_or_null<SwitchStmt>(Branch)) {
    // The last way is the default one.
    if (Fixed Value = Folder.number(*Switch->getCond())) {
      const CFGBlock *Taken =
          Block.succ_rbegin()->getPossiblyUnreachableBlock();
      if (!Taken)
        Taken = All.back();
      for (const CFGBlock *Next : llvm::drop_end(All))
        if (const auto *Case =
                Next ? dyn_cast_or_null<CaseStmt>(Next->getLabel()) : nullptr) {
          auto Low = int64_t(Folder.number(*Case->getLHS()).value_or(0));
          auto High = Case->getRHS()
                          ? int64_t(Folder.number(*Case->getRHS()).value_or(0))
                          : Low;
          if (Low <= int64_t(*Value) && int64_t(*Value) <= High)
            Taken = Next;
        }
      All = {Taken};
    }
  } else if (const Expr *Test =
                 All.size() == 2 ? Block.getLastCondition() : nullptr) {
    const auto *Loop = FirstTime ? dyn_cast<ForStmt>(Branch) : nullptr;
    if (Fixed Value = Folder.number(*Test, Loop))
      All = {All[*Value == 0]};
    else if (mentionsStatus(Test) && All[0] && All[1] &&
             All[0]->isInevitablySinking() != All[1]->isInevitablySinking())
      // A test of CUDA's status that ends the program is taken to pass.
      All = {All[All[0]->isInevitablySinking()]};
  }
  llvm::erase(All, nullptr);
  return All;
}

Reached HostFlow::reaches(const HostCall &Target, const CallExpr *Unless) {
  if (!Target.In)
    return Reached::Perhaps;
  const Graph &G = graphOf(*Target.In);
  if (!G.BlockOf.contains(Target.Call))
    return G.Blocks ? Reached::Never : Reached::Perhaps;

  bool Arrives = false, Misses = false;
  llvm::SetVector<std::pair<const CFGBlock *, unsigned>> Visits;
  Visits.insert({&G.Blocks->getEntry(), true});
  for (unsigned N = 0; N != Visits.size(); ++N) {
    auto [Block, FirstTime] = Visits[N];
    bool Stops = llvm::any_of(*Block, [&](const CFGElement &Element) {
      std::optional<CFGStmt> S = Element.getAs<CFGStmt>();
      if (!S)
        return false;
      Arrives |= S->getStmt() == Target.Call;
      Misses |= S->getStmt() != Target.Call && mayNotReturn(*S->getStmt());
      return S->getStmt() == Target.Call || S->getStmt() == Unless;
    });
    if (Stops)
      continue;
    Misses |= Block == &G.Blocks->getExit();
    for (const CFGBlock *Next : successors(*Block, FirstTime))
      Visits.insert({Next, !Block->getLoopTarget()});
  }
  return !Arrives ? Reached::Never
         : Misses ? Reached::Perhaps
                  : Reached::Always;
}

SmallVector<const Expr *> HostFlow::conditionsOf(const HostCall &Target) {
  SmallVector<const Expr *> Found;
  llvm::SetVector<const CFGBlock *> Before;
  if (const CFGBlock *Own =
          Target.In ? graphOf(*Target.In).BlockOf.lookup(Target.Call) : nullptr)
    Before.insert(Own);
  for (unsigned N = 0; N != Before.size(); ++N) {
    for (const CFGElement &Element : *Before[N])
      if (std::optional<CFGStmt> S = Element.getAs<CFGStmt>();
          S && isa<Expr>(S->getStmt()) && mayNotReturn(*S->getStmt()))
        Found.push_back(cast<Expr>(S->getStmt()));
    for (const CFGBlock *From : Before[N]->preds()) {
      if (!From || !Before.insert(From))
        continue;
      // A loop that counts up to a value does not bound it.
      const auto *Test = dyn_cast_or_null<Expr>(From->getTerminatorCondition());
      if (Test && !isa<ForStmt>(From->getTerminatorStmt()) &&
          !mentionsStatus(Test))
        Found.push_back(Test);
    }
  }
  return Found;
}
