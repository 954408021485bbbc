//===- LaunchFacts.cpp - The host's launches, as the device run sees them -===//
//
// The device run parses host code too, so it can compare launches with kernels
// with no file between the two runs.
//
//===----------------------------------------------------------------------===//

#include "Architecture.h"
#include "Frontend.h"
#include "HostFlow.h"
#include "HostRun.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/TimeProfiler.h"

using namespace clang;
using namespace smemguard;

/// cudaFuncAttributeMaxDynamicSharedMemorySize.
static constexpr uint64_t OptInAttribute = 8;
/// A function that is called from more places is taken as it stands.
static constexpr size_t MaxCallers = 16;
/// How many callers up it is asked whether a function runs.
static constexpr unsigned MaxDepth = 3;

namespace {

class LaunchFinder {
public:
  LaunchFinder(MangleContext &Mangler, ArchitectureTracker &Architecture)
      : Mangler(Mangler), Ctx(Mangler.getASTContext()),
        Architecture(Architecture), Folder(Ctx), Flow(Ctx, Folder) {}

  void scan(const SourceDecls &Decls);
  void describeAll(std::vector<LaunchFact> &Out);

private:
  void scan(const Stmt *Root);
  bool scanCall(const CallExpr &Call);
  ArrayRef<HostCall> callersOf(const FunctionDecl *F) const;
  Reached isRun(const HostCall &Site, unsigned Depth = 0);
  Fixed mostOptedIn(const FunctionDecl &Kernel, const HostCall &Launch);
  bool mayBeBounded(const Expr &Grid, const HostCall &Launch);
  std::optional<LaunchFormula> formulaOf(const HostCall &Launch,
                                         const HostCall *Caller);
  void describe(const HostCall &Launch, const HostCall *Caller, Reached How,
                std::vector<LaunchFact> &Out);

  MangleContext &Mangler;
  ASTContext &Ctx;
  ArchitectureTracker &Architecture;
  ConstantFolder Folder;
  HostFlow Flow;

  const FunctionDecl *Current = nullptr;
  std::vector<HostCall> Launches;
  /// By the function that is called, and by the kernel that is opted in for.
  llvm::DenseMap<const Decl *, std::vector<HostCall>> Callers, OptIns;
  /// The functions whose addresses are taken.
  llvm::DenseSet<const Decl *> Mentioned;
  llvm::DenseMap<const CallExpr *, Reached> Runs;
  HostRun::Functions Launchers;
  llvm::DenseMap<const FunctionDecl *, std::unique_ptr<HostRun>> Values;
};

} // namespace

/// The function that \p Call is sure to run.
static const FunctionDecl *certainCallee(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  return isa<CXXOperatorCallExpr>(Call) || (Method && Method->isVirtual())
             ? nullptr
             : Callee;
}

/// Returns whether the arguments of \p Call may give a function away.
bool LaunchFinder::scanCall(const CallExpr &Call) {
  const FunctionDecl *Callee = certainCallee(Call);
  StringRef Name = Callee && Callee->getIdentifier() ? Callee->getName() : "";
  if (Name == "cudaFuncSetAttribute" && Call.getNumArgs() == 3)
    if (const FunctionDecl *Kernel = Folder.function(*Call.getArg(0))) {
      if (Folder.number(*Call.getArg(1)).value_or(OptInAttribute) ==
          OptInAttribute)
        OptIns[Kernel].push_back({&Call, Current});
      return false;
    }
  if (Name.starts_with("cudaOccupancy") || Name == "cudaFuncSetCacheConfig" ||
      Name == "cudaFuncGetAttributes")
    return false;
  if (LaunchCall::of(Call)) {
    Launches.push_back({&Call, Current});
    if (Current)
      Launchers.insert(Current->getCanonicalDecl());
  } else if (Callee && Callee->hasBody() &&
             !Callee->hasAttr<CUDADeviceAttr>()) {
    Callers[Callee->getCanonicalDecl()].push_back({&Call, Current});
  }
  return true;
}

void LaunchFinder::scan(const Stmt *Root) {
  SmallVector<const Stmt *> Work{Root};
  while (!Work.empty()) {
    const Stmt *S = Work.pop_back_val();
    const auto *Call = dyn_cast_or_null<CallExpr>(S);
    if (!S || (Call && !scanCall(*Call)))
      continue;
    if (const auto *Ref = dyn_cast<DeclRefExpr>(S);
        Ref && isa<FunctionDecl>(Ref->getDecl()))
      Mentioned.insert(Ref->getDecl()->getCanonicalDecl());
    // A lambda's body is a function too, and a call does not give its own away.
    const Stmt *Skipped = nullptr;
    if (const auto *Lambda = dyn_cast<LambdaExpr>(S))
      Skipped = Lambda->getBody();
    else if (Call && isa<DeclRefExpr>(Call->getCallee()->IgnoreParenImpCasts()))
      Skipped = Call->getCallee();
    size_t First = Work.size();
    llvm::copy_if(S->children(), std::back_inserter(Work),
                  [&](const Stmt *Child) { return Child != Skipped; });
    std::reverse(Work.begin() + First, Work.end());
  }
}

void LaunchFinder::scan(const SourceDecls &Decls) {
  const SourceManager &SM = Ctx.getSourceManager();
  for (const FunctionDecl *Function : Decls.Functions) {
    if (SM.isInSystemHeader(Function->getLocation())) {
      if (const auto *Arguments = Function->getTemplateSpecializationArgs())
        for (const TemplateArgument &Argument : Arguments->asArray())
          if (Argument.getKind() == TemplateArgument::Declaration)
            Mentioned.insert(Argument.getAsDecl()->getCanonicalDecl());
      continue;
    }
    if (Function->hasAttr<CUDAGlobalAttr>() ||
        (Function->hasAttr<CUDADeviceAttr>() &&
         !Function->hasAttr<CUDAHostAttr>()))
      continue;
    Current = Function;
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        scan(Initializer->getInit());
    scan(Function->getBody());
  }
  Current = nullptr;
  for (const VarDecl *Var : Decls.Variables)
    if (Var->isFileVarDecl() && !SM.isInSystemHeader(Var->getLocation()))
      scan(Var->getInit());
}

/// Empty if there are too many.
ArrayRef<HostCall> LaunchFinder::callersOf(const FunctionDecl *F) const {
  auto It = F ? Callers.find(F->getCanonicalDecl()) : Callers.end();
  if (It == Callers.end() || It->second.size() > MaxCallers)
    return {};
  return It->second;
}

/// Whether the program gets to \p Site. A function that nothing here calls is
/// taken to be run from elsewhere.
Reached LaunchFinder::isRun(const HostCall &Site, unsigned Depth) {
  if (auto [It, New] = Runs.try_emplace(Site.Call, Reached::Perhaps); !New)
    return It->second;
  ArrayRef<HostCall> Calls =
      Depth < MaxDepth ? callersOf(Site.In) : ArrayRef<HostCall>();
  Reached Result = Reached::Never;
  for (const HostCall &Call : Calls) {
    Reached Outer = isRun(Call, Depth + 1);
    Folder.bind(Call.Call);
    Result = std::max(Result, std::min(Outer, Flow.reaches(Site)));
  }
  Folder.bind(nullptr);
  if (Calls.empty())
    Result = Flow.reaches(Site);
  else if (Mentioned.contains(Site.In->getCanonicalDecl()) ||
           Ctx.GetGVALinkageForFunction(Site.In) == GVA_StrongExternal)
    Result = std::max(Result, std::min(Flow.reaches(Site), Reached::Perhaps));
  return Runs[Site.Call] = Result;
}

Fixed LaunchFinder::mostOptedIn(const FunctionDecl &Kernel,
                                const HostCall &Launch) {
  // A library may opt in for its own kernels, and so may whoever has an
  // address.
  if (Ctx.getSourceManager().isInSystemHeader(Kernel.getLocation()) ||
      Mentioned.contains(&Kernel))
    return std::nullopt;
  Fixed Most = 0;
  for (const HostCall &OptIn : OptIns.lookup(&Kernel)) {
    bool Runs = isRun(OptIn) != Reached::Never;
    Folder.bind(nullptr);
    if (OptIn.In == Launch.In)
      Runs &= Flow.reaches(OptIn, /*Unless=*/Launch.Call) != Reached::Never;
    // The host's compile may see a condition otherwise than this one does.
    if (!Runs && llvm::none_of(Flow.conditionsOf(OptIn), [&](const Expr *Test) {
          return Architecture.affects(*Test);
        }))
      continue;
    Fixed Bytes = Folder.number(*OptIn.Call->getArg(2));
    Most = Most && Bytes ? std::max(Most, Bytes) : std::nullopt;
  }
  return Most;
}

/// Whether \p Grid is clamped, or a condition on the way to \p Launch tests a
/// value that it is made of.
bool LaunchFinder::mayBeBounded(const Expr &Grid, const HostCall &Launch) {
  llvm::SetVector<const Stmt *> Parts;
  llvm::DenseSet<const Decl *> Inputs;
  SmallVector<const Expr *> Tests = Flow.conditionsOf(Launch);
  Parts.insert(&Grid);
  auto Clamps = [&](const Stmt &S) {
    if (const auto *Member = dyn_cast<MemberExpr>(&S))
      Inputs.insert(Member->getMemberDecl());
    const auto *Ref = dyn_cast<DeclRefExpr>(&S);
    const auto *Var = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
    if (Var && !Var->isUsableInConstantExpressions(Ctx) &&
        Inputs.insert(Var).second) {
      const auto *Parameter = dyn_cast<ParmVarDecl>(Var);
      if (!Parameter)
        Parts.insert(Var->getInit());
      else
        for (const HostCall &Call :
             callersOf(dyn_cast<FunctionDecl>(Var->getDeclContext())))
          if (unsigned N = Parameter->getFunctionScopeIndex();
              N < Call.Call->getNumArgs()) {
            Parts.insert(Call.Call->getArg(N));
            llvm::append_range(Tests, Flow.conditionsOf(Call));
          }
    }
    const auto *Op = dyn_cast<BinaryOperator>(&S);
    return isa<AbstractConditionalOperator>(S) ||
           (Op && llvm::is_contained({BO_Rem, BO_And}, Op->getOpcode())) ||
           (Ref && llvm::is_contained({"min", "clamp"},
                                      Ref->getDecl()->getNameAsString()));
  };
  for (unsigned N = 0; N != Parts.size(); ++N)
    if (anyPart(Parts[N], Clamps))
      return true;
  return llvm::any_of(Tests, [&](const Expr *Test) {
    return anyPart(Test, [&](const Stmt &S) {
      const auto *Member = dyn_cast<MemberExpr>(&S);
      const auto *Ref = dyn_cast<DeclRefExpr>(&S);
      return Inputs.contains(Member ? Member->getMemberDecl()
                             : Ref  ? Ref->getDecl()
                                    : nullptr);
    });
  });
}

/// The third argument, ready to be multiplied.
static Edit bytesArgument(const ASTContext &Ctx, const CallExpr &Call,
                          const Expr *Bytes) {
  const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(&Call);
  if (!Bytes || isa<CXXDefaultArgExpr>(Bytes)) {
    if (!Chevrons)
      return {};
    SourceLocation End = Chevrons->getConfig()->getRParenLoc();
    return makeEdit(Ctx, CharSourceRange::getCharRange(End, End), "");
  }
  auto Range = CharSourceRange::getTokenRange(Bytes->getSourceRange());
  std::string Text =
      Lexer::getSourceText(Range, Ctx.getSourceManager(), Ctx.getLangOpts())
          .str();
  Bytes = Bytes->IgnoreImpCasts();
  const auto *Op = dyn_cast<BinaryOperator>(Bytes);
  if (isa<ConditionalOperator>(Bytes) || (Op && Op->getOpcode() != BO_Mul))
    Text = "(" + Text + ")";
  return makeEdit(Ctx, Range, Text);
}

std::optional<LaunchFormula> LaunchFinder::formulaOf(const HostCall &Launch,
                                                     const HostCall *Caller) {
  // A lambda's captures are best known to the functions around it.
  SmallVector<const FunctionDecl *, 2> Around;
  for (const DeclContext *In = Caller ? Caller->In : Launch.In; In;
       In = In->getParent())
    if (const auto *F = dyn_cast<FunctionDecl>(In))
      Around.push_back(F);
  for (const FunctionDecl *F : llvm::reverse(Around)) {
    std::unique_ptr<HostRun> &Run = Values[F];
    if (!Run)
      Run = std::make_unique<HostRun>(*F, Launchers, Architecture);
    if (auto Found = Run->find(*Launch.Call, Caller ? Caller->Call : nullptr))
      return Found;
  }
  return std::nullopt;
}

/// Makes each of the two say all that either knows to be constant.
static void reconcile(LaunchFact &Launch) {
  LaunchFormula &L = Launch.Formula;
  auto Agree = [&](Fixed &Value, TermId &Id) {
    if (Formulas::Result Known = L.Terms.constant(Id); Known && !Value)
      Value = *Known;
    else if (Value && Known != int64_t(*Value))
      Id = L.Terms.number(*Value);
  };
  Agree(Launch.Bytes, L.Bytes);
  for (unsigned D : {0, 1, 2}) {
    Agree(Launch.Grid[D], L.Grid[D]);
    Agree(Launch.Block[D], L.Block[D]);
  }
  for (LaunchFormula::Argument &A : L.Arguments)
    if (!A.Offset && Launch.Arguments[A.Number])
      Agree(Launch.Arguments[A.Number], A.Value);
}

void LaunchFinder::describe(const HostCall &S, const HostCall *From,
                            Reached How, std::vector<LaunchFact> &Out) {
  const SourceManager &SM = Ctx.getSourceManager();
  const CallExpr *Caller = From ? From->Call : nullptr;
  LaunchCall Parts = *LaunchCall::of(*S.Call);
  Folder.bind(Caller);
  const FunctionDecl *Kernel = Folder.function(*Parts.Kernel);
  if (!Kernel || How == Reached::Never)
    return;
  // The host may choose this launch only for a card that has another kernel.
  if (How == Reached::Perhaps && Architecture.affects(*Kernel))
    return;
  // Its values and conditions are the host's, which this compile does not see.
  SmallVector<const Expr *> Inputs = Flow.conditionsOf(S);
  const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(S.Call);
  for (const CallExpr *Call :
       {Chevrons ? Chevrons->getConfig() : nullptr, S.Call, Caller})
    if (Call)
      llvm::append_range(Inputs, Call->arguments());
  if (llvm::any_of(Inputs,
                   [&](const Expr *E) { return Architecture.affects(*E); }))
    return;

  LaunchFact Launch{symbolOf(Mangler, *Kernel),
                    locate(SM, S.Call->getBeginLoc()),
                    Caller ? locate(SM, Caller->getBeginLoc()) : SourceLoc()};
  if (!Parts.Config) {
    Launch.Grid = Folder.dim3(*Parts.Grid);
    Launch.Block = Folder.dim3(*Parts.Block);
    Launch.Bytes = Folder.number(*Parts.Bytes);
  }
  for (const Expr *Argument : Parts.Arguments)
    Launch.Arguments.push_back(Folder.number(*Argument));
  Launch.Formula = formulaOf(S, From).value_or(LaunchFormula());
  reconcile(Launch);
  Launch.OptIn = mostOptedIn(*Kernel, S);
  Launch.Conditional = How == Reached::Perhaps;
  Launch.BytesArgument = bytesArgument(Ctx, *S.Call, Parts.Bytes);
  Launch.GridMayBeBounded = llvm::is_contained(Launch.Grid, std::nullopt) &&
                            (!Parts.Grid || mayBeBounded(*Parts.Grid, S));
  Out.push_back(std::move(Launch));
}

void LaunchFinder::describeAll(std::vector<LaunchFact> &Out) {
  for (const HostCall &Launch : Launches) {
    ArrayRef<HostCall> Calls;
    if (Launch.In && Launch.In->getNumParams())
      Calls = callersOf(Launch.In);
    bool EveryCall = !Calls.empty();
    for (const HostCall &Call : Calls) {
      Reached Outer = isRun(Call);
      Folder.bind(Call.Call);
      // A condition that we cannot read may well test the arguments.
      Reached Inner = Flow.reaches(Launch);
      if (Inner == Reached::Perhaps || Call.In == Launch.In)
        EveryCall = false;
      else
        describe(Launch, &Call, std::min(Inner, Outer), Out);
    }
    if (!EveryCall)
      describe(Launch, nullptr, isRun(Launch), Out);
  }
}

void smemguard::collectLaunches(MangleContext &Mangler,
                                const SourceDecls &Decls,
                                ArchitectureTracker &Architecture,
                                SourceFacts &F) {
  llvm::TimeTraceScope Timed("SmemGuard launches");
  LaunchFinder Finder(Mangler, Architecture);
  Finder.scan(Decls);
  Finder.describeAll(F.Launches);
}
