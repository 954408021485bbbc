//===- HostStatements.cpp - The host's statements, calls and launches -----===//

#include "Frontend.h"
#include "HostRun.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace smemguard;

/// A small helper has no more statements, and is called no deeper.
static constexpr unsigned MaxStatements = 12, MaxFrames = 5;
/// After this many expressions, no more calls are followed.
static constexpr unsigned MaxSteps = 20000;

static StringRef nameOf(const FunctionDecl *F) {
  return F && F->getIdentifier() ? F->getName() : "";
}

std::optional<LaunchCall> LaunchCall::of(const CallExpr &Call) {
  ArrayRef<const Expr *> Given(Call.getArgs(), Call.getNumArgs());
  if (const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(&Call)) {
    const CallExpr &Sizes = *Chevrons->getConfig();
    if (Sizes.getNumArgs() < 3)
      return std::nullopt;
    return LaunchCall{Call.getCallee(), Sizes.getArg(0), Sizes.getArg(1),
                      Sizes.getArg(2),  nullptr,         Given};
  }
  StringRef Name = nameOf(Call.getDirectCallee());
  if (!Name.consume_front("cudaLaunch"))
    return std::nullopt;
  Name.consume_back("_ptsz");
  if ((Name == "Kernel" || Name == "CooperativeKernel") && Given.size() == 6)
    return LaunchCall{Given[0], Given[1], Given[2], Given[4]};
  if ((Name == "KernelEx" || Name == "KernelExC") && Given.size() >= 2)
    return LaunchCall{
        Given[1], nullptr,
        nullptr,  nullptr,
        Given[0], Given.drop_front(Name == "KernelEx" ? 2 : Given.size())};
  return std::nullopt;
}

HostRun::HostRun(const FunctionDecl &F, const Functions &Launchers,
                 ArchitectureTracker &Architecture)
    : Ctx(F.getASTContext()), Launchers(Launchers), Architecture(Architecture),
      Start(F.getBody()) {
  Frames.push_back({nullptr, HostPlace{"*this;", ""}});
  // The host's compile may see statements that this one does not.
  if (Start && !Architecture.touches(Start->getSourceRange()))
    run(Start);
}

void HostRun::forgetChanges(const Stmt *Root, bool Escapes) {
  SmallVector<const Stmt *> Work{Root};
  while (!Work.empty()) {
    const Stmt *S = Work.pop_back_val();
    if (!S || onlyReads(*S))
      continue;
    const auto *Ref = dyn_cast<DeclRefExpr>(S);
    const auto *Member = dyn_cast<MemberExpr>(S);
    std::optional<HostPlace> Place;
    if (Ref || Member || isa<CXXThisExpr>(S))
      Place = Ref || Member ? placeOf(cast<Expr>(S)) : Frames.back().This;
    if (!Place)
      llvm::append_range(Work, S->children());
    else if (cast<Expr>(S)->getType().isConstQualified())
      continue;
    else if (Escapes)
      Memory.escape(*Place);
    else
      Memory.forget(*Place);
  }
}

bool HostRun::branch(TermId Test, llvm::function_ref<bool()> Then,
                     llvm::function_ref<bool()> Else) {
  if (Formulas::Result Known = Pool.constant(Test))
    return *Known ? Then() : Else();
  size_t Before = Guards.size();
  HostMemory Other = Memory;
  Guards.push_back(Test);
  bool First = Then();
  std::vector<TermId> AfterFirst = Guards;
  std::swap(Memory, Other);
  Guards.resize(Before);
  Guards.push_back(negate(Test));
  bool Second = Else();
  if (First && Second) {
    Memory.merge(Other, Guards[Before], Pool);
    Guards.resize(Before);
  } else if (First) {
    Memory = std::move(Other);
    Guards = std::move(AfterFirst);
  }
  return First || Second;
}

/// For a loop, a switch and whatever else may run its parts in any order.
void HostRun::runUnordered(const Stmt &S) {
  size_t Before = Guards.size();
  auto Forget = [&] {
    forgetChanges(&S);
    Memory.forgetOpen();
    Guards.resize(Before);
  };
  ++UnseenCalls;
  ++Frames.back().Nesting;
  Frames.back().Loops = true;
  const auto *Switch = dyn_cast<SwitchStmt>(&S);
  const auto *Cases =
      Switch ? dyn_cast<CompoundStmt>(Switch->getBody()) : nullptr;
  if (Cases && !Switch->getInit() && !Switch->getConditionVariable()) {
    TermId Chosen = termOf(Switch->getCond());
    HostMemory AtStart = Memory;
    bool FallsIn = false;
    for (const Stmt *Part : Cases->body()) {
      if (isa<SwitchCase>(Part)) {
        const auto *Case = dyn_cast<CaseStmt>(Part);
        Part = cast<SwitchCase>(Part)->getSubStmt();
        Guards.resize(Before);
        if (FallsIn)
          Forget();
        else
          Memory.restore(AtStart);
        // Which values get to any other label is not worked out.
        Guards.push_back(Case && !FallsIn && !Case->getRHS() &&
                                 !isa<SwitchCase>(Part)
                             ? operate(BO_EQ, Chosen, termOf(Case->getLHS()))
                             : Pool.add({Term::Flag, {Chosen}}));
        while (isa<SwitchCase>(Part))
          Part = cast<SwitchCase>(Part)->getSubStmt();
        FallsIn = true;
      }
      FallsIn = FallsIn && run(Part);
    }
  } else {
    for (const Stmt *Part : S.children())
      if (Part) {
        Forget();
        run(Part);
      }
  }
  Forget();
  --Frames.back().Nesting;
}

void HostRun::declare(const VarDecl &Var, const Expr *Init) {
  if (!Var.hasLocalStorage())
    return;
  HostPlace Own = HostPlace::of(Var);
  if (Var.getType()->isReferenceType() && Init) {
    if (std::optional<HostPlace> Named = placeOf(Init);
        Named && !isa<DecompositionDecl>(Var) &&
        !isa<MaterializeTemporaryExpr>(Init->IgnoreParenImpCasts())) {
      References[&Var] = *Named;
      return;
    }
    References.erase(&Var);
    if (!Var.getType()->getPointeeType().isConstQualified()) {
      pass(Init, /*MayKeep=*/true);
      return Memory.forget(Own);
    }
    Own.Key.erase(0, 1);
    References[&Var] = Own;
  }
  store(Own, valueOf(Init));
}

bool HostRun::run(const Stmt *S) {
  if (!S)
    return true;
  if (const auto *E = dyn_cast<Expr>(S)) {
    valueOf(E);
    E = E->IgnoreUnlessSpelledInSource();
    const auto *Call = dyn_cast<CallExpr>(E);
    return !isa<CXXThrowExpr>(E) && !(Call && Call->getDirectCallee() &&
                                      Call->getDirectCallee()->isNoReturn());
  }
  if (const auto *Declared = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declared->decls())
      if (const auto *Var = dyn_cast<VarDecl>(D))
        declare(*Var, Var->getInit());
    return true;
  }
  if (isa<CompoundStmt, AttributedStmt, NullStmt>(S))
    return llvm::all_of(S->children(),
                        [&](const Stmt *Part) { return run(Part); });
  if (const auto *If = dyn_cast<IfStmt>(S); If && If->getCond()) {
    run(If->getInit());
    run(If->getConditionVariableDeclStmt());
    return branch(
        testOf(If->getCond()), [&] { return run(If->getThen()); },
        [&] { return run(If->getElse()); });
  }
  if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
    HostValue Value = valueOf(Return->getRetValue());
    TermId When = Pool.number(1);
    for (TermId Guard : llvm::drop_begin(Guards, Frames.back().FirstGuard))
      When = Pool.apply(Term::Select, {Guard, When, Pool.number(0)});
    Frames.back().Returns.emplace_back(When, std::move(Value));
    Frames.back().ReturnsUnclearly |= Frames.back().Nesting;
    return false;
  }
  if (isa<BreakStmt, ContinueStmt, GotoStmt>(S))
    return false;
  if (isa<LabelStmt, SwitchCase>(S)) {
    Memory.forgetAll();
    Frames.back().ReturnsUnclearly = true;
  }
  // The body of a macro.
  if (const auto *Do = dyn_cast<DoStmt>(S))
    if (bool Again; Do->getCond()->EvaluateAsBooleanCondition(Again, Ctx) &&
                    !Again && !anyPart(S, [](auto &Part) {
                      return isa<BreakStmt, ContinueStmt>(Part);
                    }))
      return run(Do->getBody());
  runUnordered(*S);
  return true;
}

/// Returns the terms among the \p Arguments of a function that is not followed.
std::vector<TermId> HostRun::pass(Expressions Arguments, bool MayKeep) {
  std::vector<TermId> Inputs;
  for (const Expr *Argument : Arguments) {
    if (!Argument)
      continue;
    const auto *Address = dyn_cast<UnaryOperator>(Argument->IgnoreParenCasts());
    const Expr *Changed = Address && Address->getOpcode() == UO_AddrOf
                              ? Address->getSubExpr()
                              : nullptr;
    if (!Changed)
      Inputs.push_back(termOf(Argument));
    if (Argument->isGLValue() && !Argument->getType().isConstQualified() &&
        !isa<MaterializeTemporaryExpr>(Argument))
      Changed = Argument;
    forgetChanges(Changed);
    if (MayKeep)
      forgetChanges(Changed, /*Escapes=*/true);
  }
  return Inputs;
}

std::optional<HostValue> HostRun::follow(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  const auto *Body =
      Callee ? dyn_cast_or_null<CompoundStmt>(Callee->getBody(Callee))
             : nullptr;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call);
  if (!Body || Callee->isVariadic() || (Method && Method->isVirtual()) ||
      Frames.size() == MaxFrames || Steps > MaxSteps ||
      llvm::any_of(Frames, [&](const Frame &F) {
        return F.Call ? declaresSameEntity(F.Call->getCalleeDecl(), Callee)
                      : Body == Start;
      }))
    return std::nullopt;
  // As dispatching macros have it: [&] { ... }().
  bool IsLambda =
      isa<CXXOperatorCallExpr>(Call) && Call.getNumArgs() == 1 &&
      isa<LambdaExpr>(Call.getArg(0)->IgnoreUnlessSpelledInSource());
  bool IsHelper =
      Body->size() <= MaxStatements &&
      (Callee->isConstexpr() ||
       !Ctx.getSourceManager().isInSystemHeader(Callee->getLocation())) &&
      !Call.getType()->isEnumeralType() &&
      !fieldsOf(Ctx, Call.getType()).empty();
  bool Launches = Launchers.contains(Callee->getCanonicalDecl()) &&
                  Frames.back().Caller == nullptr;
  if (!(IsLambda || IsHelper || Launches) ||
      (!IsLambda && Call.getNumArgs() != Callee->getNumParams()) ||
      Architecture.touches(Body->getSourceRange()))
    return std::nullopt;

  Frame Inner{&Call, Frames.back().This, 0,
              IsLambda ? Frames.back().Caller : &Call};
  if (Member) {
    const Expr *Object = Member->getImplicitObjectArgument();
    Inner.This = isa<CXXThisExpr>(Object->IgnoreParenImpCasts()) ? Inner.This
                 : Object->getType()->isPointerType() ? std::nullopt
                                                      : placeOf(Object);
  }
  // An argument may call the same helper.
  std::vector<std::pair<HostPlace, HostValue>> Given;
  for (auto [Parameter, Argument] :
       llvm::zip(Callee->parameters(), Call.arguments()))
    if (!Parameter->getType()->isReferenceType())
      Given.emplace_back(HostPlace::of(*Parameter), valueOf(Argument));
    else if (anyPart(Argument, [&](const Stmt &S) {
               const auto *Inside = dyn_cast<CallExpr>(&S);
               return Inside &&
                      declaresSameEntity(Inside->getCalleeDecl(), Callee);
             }))
      return std::nullopt;
  for (auto [Parameter, Argument] :
       llvm::zip(Callee->parameters(), Call.arguments()))
    if (Parameter->getType()->isReferenceType())
      declare(*Parameter, Argument);
  std::vector<TermId> Inputs;
  for (const auto &[Place, Value] : Given) {
    Memory.write(Place, Value);
    llvm::append_range(Inputs, llvm::make_second_range(Value));
  }
  Inner.FirstGuard = Guards.size();
  Inner.FirstTerm = Pool.Terms.size();
  unsigned UnseenBefore = UnseenCalls;
  Frames.push_back(std::move(Inner));
  run(Body);
  // What it did on the ways that returned early is not in the memory.
  if (!Frames.back().Returns.empty())
    forgetChanges(Body);
  Frame Done = std::move(Frames.back());
  Frames.pop_back();
  Guards.resize(Done.FirstGuard);
  if (UnseenCalls != UnseenBefore)
    Memory.forgetOpen();

  HostValue Result;
  for (auto &[When, Value] : llvm::reverse(Done.Returns)) {
    bool IsLast = &When == &Done.Returns.back().first;
    Done.ReturnsUnclearly |= !IsLast && !Pool.find(When, Term::Flag).empty();
    if (!IsLast)
      for (auto &[Path, Id] : Value)
        Id = Pool.apply(Term::Select, {When, Id, Result[Path]});
    Result = Value;
  }
  // What a loop has left in the helper's own variable is named for the call.
  if (auto It = Result.find(""); It != Result.end() && Done.Loops)
    for (TermId Part : Pool.find(It->second, Term::Variable))
      Done.ReturnsUnclearly |= Part >= Done.FirstTerm;
  return Done.ReturnsUnclearly ? opaque(Call, Inputs) : Result;
}

HostValue HostRun::call(const CallExpr &Call) {
  if (std::optional<LaunchCall> Parts = LaunchCall::of(Call)) {
    noteLaunch(Call, *Parts);
    return {};
  }
  const FunctionDecl *Callee = Call.getDirectCallee();
  Expressions Arguments(Call.getArgs(), Call.getNumArgs());
  bool IsSystem =
      Callee && Ctx.getSourceManager().isInSystemHeader(Callee->getLocation());
  if (StringRef Name = nameOf(Callee);
      IsSystem && (Name == "min" || Name == "max") && Arguments.size() == 2 &&
      Call.getType()->isIntegerType())
    return {{"", Pool.apply(Name == "min" ? Term::Min : Term::Max,
                            {termOf(Arguments[0]), termOf(Arguments[1])})}};
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (Method && Method->isTrivial() && Arguments.size() == 2) {
    HostValue Value = valueOf(Arguments[1]);
    assign(*Arguments[0], Architecture.affects(Call) ? HostValue() : Value);
    return Value;
  }
  if (std::optional<HostValue> Result = follow(Call))
    return *Result;

  // v.size() and t.size(1) are the same until their objects change.
  const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call);
  const Expr *Object = Member ? Member->getImplicitObjectArgument() : nullptr;
  std::vector<TermId> Inputs = pass(Arguments, !IsSystem);
  if (std::optional<HostPlace> Place = Object ? placeOf(Object) : std::nullopt;
      Place && Method && Method->isConst() && Inputs.size() < 2 &&
      Call.getType()->isIntegerType() &&
      (Inputs.empty() || Pool.constant(Inputs[0]))) {
    if (Object->getType()->isPointerType())
      Place = Place->pointee();
    std::string Path =
        "." + Method->getNameAsString() + "(" +
        (Inputs.empty() ? "" : std::to_string(*Pool.constant(Inputs[0]))) + ")";
    return Memory.read(Ctx, Place->part(Path), Call.getType(), Pool);
  }
  if (Object && !(Method && Method->isConst()))
    forgetChanges(Object);
  Memory.forgetEscaped();
  if (!IsSystem) {
    ++UnseenCalls;
    Memory.forgetOpen();
  }
  // A status says nothing of the sizes that went in.
  if (Call.getType()->isEnumeralType())
    Inputs.clear();
  return opaque(Call, std::move(Inputs));
}

void HostRun::noteLaunch(const CallExpr &Call, const LaunchCall &Parts) {
  HostValue Grid = valueOf(Parts.Grid), Block = valueOf(Parts.Block), Config;
  LaunchFormula L;
  L.Bytes = termOf(Parts.Bytes);
  if (const auto *Address = dyn_cast_or_null<UnaryOperator>(
          Parts.Config ? Parts.Config->IgnoreParenCasts() : nullptr);
      Address && Address->getOpcode() == UO_AddrOf) {
    Config = valueOf(Address->getSubExpr());
    L.Bytes = Config[".dynamicSmemBytes"];
  }
  for (unsigned D : {0, 1, 2}) {
    std::string Axis{'.', "xyz"[D]};
    L.Grid[D] = Parts.Config ? Config[".gridDim" + Axis] : Grid[Axis];
    L.Block[D] = Parts.Config ? Config[".blockDim" + Axis] : Block[Axis];
  }
  for (auto [N, Argument] : llvm::enumerate(Parts.Arguments)) {
    HostValue Value = valueOf(Argument);
    for (const HostField &Field : fieldsOf(Ctx, Argument->getType()))
      if (TermId Id = Value[Field.Path])
        L.Arguments.push_back({unsigned(N), Field.Offset,
                               unsigned(Ctx.getTypeSize(Field.Type)), Id});
  }
  L.Guards = Guards;
  Launches[{&Call, Frames.back().Caller}] = std::move(L);
}

std::optional<LaunchFormula> HostRun::find(const CallExpr &Launch,
                                           const CallExpr *Caller) const {
  auto It = Launches.find({&Launch, Caller});
  if (It == Launches.end())
    return std::nullopt;
  LaunchFormula L = It->second;
  llvm::DenseMap<TermId, TermId> Copies;
  std::function<TermId(TermId)> CopyLeaf = [&](TermId Id) {
    if (Copies.contains(Id))
      return Copies[Id];
    Term T{Pool[Id].K, {}, 0, Pool[Id].Name};
    for (TermId Input : Pool.find(Id, Term::Variable, /*Hidden=*/true))
      if (Input != Id && Pool[Input].Operands.empty())
        T.Operands.push_back(CopyLeaf(Input));
      else if (Copies.contains(Input))
        T.Operands.push_back(Copies[Input]);
    if (const Expr *E = Unnamed.lookup(Id); E && Pool[Id].K == Term::Variable) {
      llvm::raw_string_ostream OS(T.Name);
      E->printPretty(OS, nullptr, Ctx.getPrintingPolicy());
      if (!isa<CallExpr, ArraySubscriptExpr, MemberExpr>(E))
        T.Name = "(" + T.Name + ")";
    }
    TermId Copy = L.Terms.add(std::move(T));
    return Copies[Id] = Copy;
  };
  auto Copy = [&](TermId &Id) { Id = L.Terms.copy(Pool, Id, CopyLeaf); };
  Copy(L.Bytes);
  llvm::for_each(L.Block, Copy);
  for (LaunchFormula::Argument &Argument : L.Arguments)
    Copy(Argument.Value);
  llvm::for_each(L.Grid, Copy);
  llvm::erase_if(L.Guards, [&](TermId Guard) {
    return llvm::none_of(Pool.find(Guard, Term::Variable, /*Hidden=*/true),
                         [&](TermId Id) { return Copies.contains(Id); });
  });
  llvm::for_each(L.Guards, Copy);
  return L;
}
