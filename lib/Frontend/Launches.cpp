//===- Launches.cpp - The host's launches, as the device run sees them ----===//
//
// The device run parses host code too, so it can hold launches against kernels
// with no file between the two runs.
//
//===----------------------------------------------------------------------===//

#include "Constants.h"
#include "Frontend.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace smemguard;

/// cudaFuncAttributeMaxDynamicSharedMemorySize.
static constexpr uint64_t OptInAttribute = 8;
/// A function that is called from more places is taken as it stands.
static constexpr size_t MaxCallers = 16;
/// A call under more conditions is left alone.
static constexpr size_t MaxConditions = 64;

namespace {

/// Something that must be so for a statement to run: that Test is true, or is
/// not, or that it equals Label. A null Test is never known.
struct Condition {
  const Expr *Test;
  bool Holds = true;
  const Expr *Label = nullptr;
};

struct Site {
  const CallExpr *Call;
  const FunctionDecl *In;
  std::vector<Condition> Conditions;
};

enum class Reached { Never, Perhaps, Always };

class LaunchFinder {
public:
  explicit LaunchFinder(MangleContext &Mangler)
      : Mangler(Mangler), Ctx(Mangler.getASTContext()), Folder(Ctx) {}

  void scan(const SourceDecls &Decls);
  void describeAll(std::vector<LaunchFact> &Out);
  void listCooperative(std::vector<std::string> &Symbols);

private:
  void scan(const Stmt *S);
  void scanUnder(Condition C, const Stmt *S);
  void scanBlock(const CompoundStmt &Block, const Expr *Switched);
  void scanCall(const CallExpr &Call);
  void noteMention(const NamedDecl *D);
  Reached isReached(const Site &S);
  void describe(const Site &S, const CallExpr *Caller, bool Conditional,
                std::vector<LaunchFact> &Out);

  MangleContext &Mangler;
  const ASTContext &Ctx;
  ConstantFolder Folder;

  const FunctionDecl *Current = nullptr;
  std::vector<Condition> Conditions;
  std::vector<Site> Launches;
  llvm::DenseMap<const Decl *, std::vector<Site>> Callers;
  llvm::DenseMap<const Decl *, Fixed> OptIns;
  /// The kernels whose addresses are taken.
  llvm::SetVector<const FunctionDecl *> Mentioned;
  bool Cooperates = false;
};

} // namespace

static bool leavesBlock(const Stmt *S) {
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(S))
    return !Block->body_empty() && leavesBlock(Block->body_back());
  if (const auto *E = dyn_cast_or_null<Expr>(S))
    S = E->IgnoreImplicit();
  if (const auto *Call = dyn_cast_or_null<CallExpr>(S))
    return Call->getDirectCallee() && Call->getDirectCallee()->isNoReturn();
  return isa_and_nonnull<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt,
                         CXXThrowExpr>(S);
}

/// Whether \p D is one of CUDA's calls or attributes for a cooperative launch.
static bool asksForCooperation(const NamedDecl &D) {
  StringRef Name = D.getIdentifier() ? D.getName() : "";
  return Name.contains("LaunchCooperative") ||
         Name.ends_with("AttributeCooperative") ||
         Name.ends_with("ATTRIBUTE_COOPERATIVE");
}

void LaunchFinder::noteMention(const NamedDecl *D) {
  Cooperates |= asksForCooperation(*D);
  if (!D->hasAttr<CUDAGlobalAttr>())
    return;
  // Whoever has a kernel's address may opt in for it.
  OptIns[D->getCanonicalDecl()] = std::nullopt;
  Mentioned.insert(cast<FunctionDecl>(D)->getCanonicalDecl());
}

void LaunchFinder::scanUnder(Condition C, const Stmt *S) {
  Conditions.push_back(C);
  scan(S);
  Conditions.pop_back();
}

void LaunchFinder::scanBlock(const CompoundStmt &Block, const Expr *Switched) {
  size_t Outer = Conditions.size();
  for (const Stmt *S : Block.body()) {
    if (const auto *Label = dyn_cast<SwitchCase>(S); Label && Switched) {
      const auto *Case = dyn_cast<CaseStmt>(Label);
      Conditions.resize(Outer);
      Conditions.push_back(
          {Switched, Case != nullptr, Case ? Case->getLHS() : Switched});
    }
    scan(S);
    if (const auto *If = dyn_cast<IfStmt>(S)) {
      if (leavesBlock(If->getThen()))
        Conditions.push_back({If->getCond(), false});
      else if (leavesBlock(If->getElse()))
        Conditions.push_back({If->getCond(), true});
    }
  }
  Conditions.resize(Outer);
}

void LaunchFinder::scanCall(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  StringRef Name = Callee && Callee->getIdentifier() ? Callee->getName() : "";
  Cooperates |= Callee && asksForCooperation(*Callee);
  const FunctionDecl *Kernel = nullptr;
  if (Name == "cudaFuncSetAttribute" && Call.getNumArgs() == 3)
    Kernel = Folder.function(*Call.getArg(0));
  if (Kernel) {
    if (Folder.number(*Call.getArg(1)).value_or(OptInAttribute) !=
        OptInAttribute)
      return;
    Fixed &Most = OptIns.try_emplace(Kernel, 0).first->second;
    Fixed Bytes = Folder.number(*Call.getArg(2));
    Most = Most && Bytes ? std::max(Most, Bytes) : std::nullopt;
    return;
  }
  if (Name.starts_with("cudaOccupancy") || Name == "cudaFuncSetCacheConfig" ||
      Name == "cudaFuncGetAttributes")
    return;

  if (Conditions.size() <= MaxConditions) {
    if (isa<CUDAKernelCallExpr>(Call))
      Launches.push_back({&Call, Current, Conditions});
    else if (Callee && Callee->hasBody() && !isa<CXXOperatorCallExpr>(Call) &&
             !Callee->hasAttr<CUDADeviceAttr>())
      Callers[Callee->getCanonicalDecl()].push_back(
          {&Call, Current, Conditions});
  }
  if (!isa_and_nonnull<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts()))
    scan(Call.getCallee());
  for (const Expr *Argument : Call.arguments())
    scan(Argument);
}

void LaunchFinder::scan(const Stmt *S) {
  // A long sum or chain of << is as deep as it is long, on the left.
  while (const auto *Op = dyn_cast_or_null<BinaryOperator>(S)) {
    scan(Op->getRHS());
    S = Op->getLHS();
  }
  if (!S)
    return;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(S))
    return noteMention(Ref->getDecl());
  if (const auto *Call = dyn_cast<CallExpr>(S))
    return scanCall(*Call);
  if (const auto *Block = dyn_cast<CompoundStmt>(S))
    return scanBlock(*Block, nullptr);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(S)) {
    scan(Choice->getCond());
    scanUnder({Choice->getCond(), true}, Choice->getTrueExpr());
    return scanUnder({Choice->getCond(), false}, Choice->getFalseExpr());
  }
  const auto *If = dyn_cast<IfStmt>(S);
  const auto *Switch = dyn_cast<SwitchStmt>(S);
  const auto *Lambda = dyn_cast<LambdaExpr>(S);
  for (const Stmt *Child : S->children())
    if (If && (Child == If->getThen() || Child == If->getElse()))
      scanUnder({If->getCond(), Child == If->getThen()}, Child);
    else if (Switch && isa_and_nonnull<CompoundStmt>(Child))
      scanBlock(*cast<CompoundStmt>(Child), Switch->getCond());
    else if (!Lambda || Child != Lambda->getBody()) // That is a function too.
      scan(Child);
}

void LaunchFinder::scan(const SourceDecls &Decls) {
  const SourceManager &SM = Ctx.getSourceManager();
  for (const FunctionDecl *Function : Decls.Functions) {
    if (SM.isInSystemHeader(Function->getLocation())) {
      if (const auto *Arguments = Function->getTemplateSpecializationArgs())
        for (const TemplateArgument &Argument : Arguments->asArray())
          if (Argument.getKind() == TemplateArgument::Declaration)
            noteMention(Argument.getAsDecl());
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

Reached LaunchFinder::isReached(const Site &S) {
  Reached Result = Reached::Always;
  for (const Condition &C : S.Conditions) {
    Fixed Value = C.Test ? Folder.number(*C.Test) : std::nullopt;
    if (!Value)
      Result = Reached::Perhaps;
    else if ((C.Label ? Value == Folder.number(*C.Label) : *Value != 0) !=
             C.Holds)
      return Reached::Never;
  }
  return Result;
}

/// The third argument, ready to be multiplied.
static Edit bytesArgument(const ASTContext &Ctx, const CallExpr &Config) {
  const Expr *Bytes = Config.getArg(2);
  if (isa<CXXDefaultArgExpr>(Bytes))
    return makeEdit(Ctx,
                    CharSourceRange::getCharRange(Config.getRParenLoc(),
                                                  Config.getRParenLoc()),
                    "");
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

void LaunchFinder::describe(const Site &S, const CallExpr *Caller,
                            bool Conditional, std::vector<LaunchFact> &Out) {
  const SourceManager &SM = Ctx.getSourceManager();
  const CallExpr &Config = *cast<CUDAKernelCallExpr>(S.Call)->getConfig();
  const FunctionDecl *Kernel = Folder.function(*S.Call->getCallee());
  if (!Kernel || Config.getNumArgs() < 3)
    return;
  LaunchFact Launch{symbolOf(Mangler, *Kernel),
                    locate(SM, S.Call->getBeginLoc()),
                    Caller ? locate(SM, Caller->getBeginLoc()) : SourceLoc(),
                    Folder.dim3(*Config.getArg(0)),
                    Folder.dim3(*Config.getArg(1)),
                    Folder.number(*Config.getArg(2))};
  for (const Expr *Argument : S.Call->arguments())
    Launch.Arguments.push_back(Folder.number(*Argument));
  // A library may opt in for its own kernels, in code that we do not read.
  if (!SM.isInSystemHeader(Kernel->getLocation()))
    Launch.OptIn = OptIns.lookup_or(Kernel, Fixed(0));
  Launch.Conditional = Conditional;
  Launch.BytesArgument = bytesArgument(Ctx, Config);
  Out.push_back(std::move(Launch));
}

void LaunchFinder::describeAll(std::vector<LaunchFact> &Out) {
  for (const Site &Launch : Launches) {
    ArrayRef<Site> Calls;
    if (Launch.In && Launch.In->getNumParams())
      if (auto It = Callers.find(Launch.In->getCanonicalDecl());
          It != Callers.end() && It->second.size() <= MaxCallers)
        Calls = It->second;
    bool EveryCall = !Calls.empty();
    for (const Site &Call : Calls) {
      Folder.bind(nullptr);
      Reached CallReached = isReached(Call);
      Folder.bind(Call.Call);
      // A condition that we cannot read may well test the arguments.
      Reached LaunchReached = isReached(Launch);
      if (LaunchReached == Reached::Perhaps || Call.In == Launch.In)
        EveryCall = false;
      else if (LaunchReached == Reached::Always &&
               CallReached != Reached::Never)
        describe(Launch, Call.Call, CallReached == Reached::Perhaps, Out);
    }
    Folder.bind(nullptr);
    if (Reached R = isReached(Launch); R != Reached::Never && !EveryCall)
      describe(Launch, nullptr, R == Reached::Perhaps, Out);
  }
}

void LaunchFinder::listCooperative(std::vector<std::string> &Symbols) {
  if (Cooperates)
    for (const FunctionDecl *Kernel : Mentioned)
      Symbols.push_back(symbolOf(Mangler, *Kernel));
}

void smemguard::collectLaunches(MangleContext &Mangler,
                                const SourceDecls &Decls, Facts &F) {
  LaunchFinder Finder(Mangler);
  Finder.scan(Decls);
  Finder.describeAll(F.Launches);
  Finder.listCooperative(F.Cooperative);
}
