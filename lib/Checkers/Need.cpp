//===- Need.cpp - The dynamic memory that a kernel needs ------------------===//
//
// Inlines a copy of the kernel, and asks the prover when each access is in
// bounds. Its answers, such as `dynamic bytes >= 8 * blockDim.x`, are the ones
// that an entry test would check.
//
//===----------------------------------------------------------------------===//

#include "smemguard/Checkers/Need.h"
#include "smemguard/Analysis/Managers.h"
#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/Analysis/Proof/Describe.h"
#include "smemguard/Analysis/Proof/Prover.h"
#include "smemguard/Support/Target.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace smemguard;

static constexpr unsigned MaxInstructions = 60000, MaxConditions = 12;
/// No size is taken to be so large that the product of two wraps.
static constexpr unsigned SizeBits = 13;

struct NeedFinder::Workshop {
  std::unique_ptr<Module> M;
  SmallVector<GlobalVariable *> Externs;
  SourceFacts Source;
  PassBuilder PB;
  AnalysisManagers Managers{PB};
  FunctionPassManager Tidy;
  std::map<std::string, DynamicNeed> Found;
};

/// Returns whether no call is left that might use shared memory.
static bool inlineAll(Function &F) {
  unsigned Size = F.getInstructionCount();
  SmallVector<CallBase *> Work;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Work.push_back(Call);
  bool All = true;
  while (!Work.empty()) {
    CallBase *Call = Work.pop_back_val();
    Function *Callee = Call->getCalledFunction();
    if (Call->isInlineAsm() ||
        (Callee && (Callee->getName().starts_with("__nv") ||
                    (Callee->isDeclaration() && !callsOtherUnit(*Call)))))
      continue;
    InlineFunctionInfo Info;
    All &= Callee && !Callee->isDeclaration() && Callee != &F &&
           (Size += Callee->getInstructionCount()) < MaxInstructions &&
           InlineFunction(*Call, Info).isSuccess();
    append_range(Work, Info.InlinedCallSites);
  }
  return All;
}

static bool isOnlyRead(const Value *Address) {
  return all_of(Address->uses(), [](const Use &U) {
    const User *By = U.getUser();
    return isa<LoadInst>(By) ||
           (isa<MemCpyInst>(By) && U.getOperandNo() == 1) ||
           (isa<GetElementPtrInst>(By) && isOnlyRead(By));
  });
}

/// Reads each register, and each member of an argument, once at the entry.
static void gatherInputs(Function &F) {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  DenseMap<std::pair<const void *, int64_t>, Instruction *> Reads;
  for (Intrinsic::ID Id : ProofContext::launchRegisters()) {
    CallInst *Read = B.CreateIntrinsic(Id, {});
    Reads[{Read->getCalledFunction(), 0}] = Read;
  }
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Instruction *First = nullptr;
    if (auto *Call = dyn_cast<CallInst>(&I)) {
      First = Reads.lookup({Call->getCalledFunction(), 0});
    } else if (isa<LoadInst>(I) && I.getType()->isIntegerTy()) {
      int64_t Offset = 0;
      auto *Arg = dyn_cast<Argument>(GetPointerBaseWithConstantOffset(
          I.getOperand(0), Offset, F.getDataLayout()));
      if (!Arg || !Arg->hasByValAttr() ||
          !(Arg->onlyReadsMemory() || isOnlyRead(Arg)))
        continue;
      Arg->addAttr(Attribute::ReadOnly);
      Instruction *&Read = Reads[{Arg, Offset}];
      if (!Read)
        Read = B.CreateLoad(I.getType(),
                            B.CreateInBoundsPtrAdd(Arg, B.getInt64(Offset)));
      First = Read;
    }
    if (First && First != &I && First->getType() == I.getType())
      I.replaceAllUsesWith(First);
  }
}

namespace {

/// Gives each address in dynamic memory its offset, as an i32.
class Offsets {
public:
  Offsets(Function &F, ArrayRef<GlobalVariable *> Externs) : F(F) {
    Derived.insert_range(Externs);
    for (size_t Next = 0; Next != Derived.size(); ++Next)
      for (User *U : Derived[Next]->users())
        if (auto *I = dyn_cast<Instruction>(U); I && I->getFunction() == &F)
          follow(*I, *Derived[Next]);
  }
  Value *of(Value *Address);

  SmallVector<Access> Accesses;
  bool Escapes = false;

private:
  void follow(Instruction &I, Value &Address) {
    if (isa<GetElementPtrInst, CastInst, PHINode, SelectInst>(I) ||
        I.getOpcode() == Instruction::Add || convertedAddress(I)) {
      Derived.insert(&I);
      return;
    }
    size_t Before = Accesses.size();
    copy_if(accessesOf(I), std::back_inserter(Accesses),
            [&](const Access &A) { return A.Address == &Address; });
    Escapes |= Accesses.size() == Before && !isa<ICmpInst>(I);
  }

  Function &F;
  SetVector<Value *> Derived;
  DenseMap<Value *, Value *> Known;
};

/// Turns the prover's conditions into the least bytes that meet them.
class Solver {
public:
  Solver(const Symbols &Atoms, const ProofContext &Ctx, const KernelFact *Names,
         DynamicNeed &Need)
      : Atoms(Atoms), Ctx(Ctx), Names(Names), Need(Need), Out(Need.Terms) {}
  /// 0 if no number of bytes does, or none that a formula can give.
  TermId leastBytes(const Polynomial &Condition);

private:
  bool hasBytes(const Polynomial &P) const;
  TermId termOf(const Polynomial &P);
  TermId termOf(const Atom &A);
  TermId termOf(Value &V);
  TermId combine(Term::Kind K, TermId A, TermId B) {
    return A && B ? Out.apply(K, {A, B}) : 0;
  }

  const Symbols &Atoms;
  const ProofContext &Ctx;
  const KernelFact *Names;
  DynamicNeed &Need;
  Formulas &Out;
  DenseMap<Value *, TermId> Known;
};

} // namespace

Value *Offsets::of(Value *Address) {
  IRBuilder<> B(F.getContext());
  auto *I = dyn_cast<Instruction>(Address);
  if (!I || !Derived.contains(I))
    return B.getInt32(0);
  if (Value *Offset = Known.lookup(I))
    return Offset;
  B.SetInsertPoint(I);
  if (auto *Phi = dyn_cast<PHINode>(I)) {
    PHINode *Offset = B.CreatePHI(B.getInt32Ty(), 2);
    Known[I] = Offset;
    for (auto [From, Block] : zip(Phi->incoming_values(), Phi->blocks()))
      Offset->addIncoming(of(From), Block);
    return Offset;
  }
  auto Narrow = [&](Value *V) {
    if (isa<SExtInst, ZExtInst>(V) &&
        cast<CastInst>(V)->getSrcTy()->isIntegerTy(32))
      return cast<CastInst>(V)->getOperand(0);
    return B.CreateSExtOrTrunc(V, B.getInt32Ty());
  };
  Value *Offset = nullptr;
  if (auto *GEP = dyn_cast<GetElementPtrInst>(I)) {
    unsigned Width = F.getDataLayout().getIndexTypeSizeInBits(GEP->getType());
    SmallMapVector<Value *, APInt, 4> Scales;
    APInt Start(Width, 0);
    Escapes |= !GEP->collectOffset(F.getDataLayout(), Width, Scales, Start);
    Offset = B.CreateAdd(of(GEP->getPointerOperand()),
                         B.getInt(Start.sextOrTrunc(32)));
    for (const auto &[Index, Scale] : Scales)
      Offset = B.CreateAdd(
          Offset, B.CreateMul(Narrow(Index), B.getInt(Scale.sextOrTrunc(32))));
  } else if (isa<SelectInst>(I)) {
    Offset = B.CreateSelect(I->getOperand(0), of(I->getOperand(1)),
                            of(I->getOperand(2)));
  } else if (isa<BinaryOperator>(I)) {
    unsigned Base = Derived.contains(I->getOperand(1));
    Offset =
        B.CreateAdd(of(I->getOperand(Base)), Narrow(I->getOperand(1 - Base)));
  } else {
    Offset = of(isa<CastInst>(I) ? I->getOperand(0) : convertedAddress(*I));
  }
  return Known[I] = Offset;
}

TermId Solver::termOf(Value &V) {
  if (auto *Number = dyn_cast<ConstantInt>(&V))
    return Out.number(Number->getSExtValue());
  if (auto It = Known.find(&V); It != Known.end())
    return It->second;
  auto *I = dyn_cast<Instruction>(&V);
  std::string Name = describe(V);
  auto Input = [&](DynamicNeed::Input In) {
    Known[&V] = Out.add({Term::Variable, {}, 0, Name});
    Need.Inputs.try_emplace(Known[&V], In);
    return Known[&V];
  };
  if (auto *Arg = dyn_cast<Argument>(&V))
    return Input({DynamicNeed::Input::Argument, Arg->getArgNo()});
  if (isa<LoadInst>(V)) {
    int64_t Offset = 0;
    auto *Arg = dyn_cast<Argument>(GetPointerBaseWithConstantOffset(
        I->getOperand(0), Offset, I->getDataLayout()));
    if (!Arg)
      return 0;
    for (const KernelFact::Member &Member :
         Names ? ArrayRef(Names->Members) : ArrayRef<KernelFact::Member>())
      if (Member.Number == Arg->getArgNo() && int64_t(Member.Offset) == Offset)
        Name = Member.Name;
    return Input(
        {DynamicNeed::Input::Argument, Arg->getArgNo(), uint64_t(Offset)});
  }
  if (Name == "warpSize")
    return Out.number(32);
  if (isa<CallInst>(V) && StringRef(Name).drop_back().ends_with("Dim."))
    return Input(
        {Name[0] == 'b' ? DynamicNeed::Input::Block : DynamicNeed::Input::Grid,
         unsigned(Name.back() - 'x')});
  if (isa_and_nonnull<CastInst, FreezeInst>(I))
    return termOf(*I->getOperand(0));
  const auto *Extreme = dyn_cast<MinMaxIntrinsic>(&V);
  Term::Kind K = Extreme ? (Extreme->isMin() ? Term::Min : Term::Max)
                         : StringSwitch<Term::Kind>(I ? I->getOpcodeName() : "")
                               .Case("add", Term::Add)
                               .Case("sub", Term::Sub)
                               .Case("mul", Term::Mul)
                               .Cases({"sdiv", "udiv"}, Term::Div)
                               .Cases({"srem", "urem"}, Term::Rem)
                               .Case("shl", Term::Shl)
                               .Cases({"lshr", "ashr"}, Term::Shr)
                               .Case("and", Term::And)
                               .Case("or", Term::Or)
                               .Default(Term::Flag);
  TermId Id = K == Term::Flag ? 0
                              : combine(K, termOf(*I->getOperand(0)),
                                        termOf(*I->getOperand(1)));
  return Known[&V] = Id;
}

TermId Solver::termOf(const Atom &A) {
  if (A.V)
    return termOf(*A.V);
  if (A.K == Atom::Ones)
    return 0;
  if (A.isMinimum())
    return combine(Term::Mul, Out.number(-1),
                   combine(Term::Min, termOf(-A.A), termOf(-A.B)));
  return combine(A.K == Atom::Quotient    ? Term::Div
                 : A.K == Atom::Remainder ? Term::Rem
                                          : Term::Max,
                 termOf(A.A), termOf(A.B));
}

TermId Solver::termOf(const Polynomial &P) {
  TermId Sum = Out.number(0);
  for (const Polynomial::Term &T : P.terms()) {
    TermId Product = Out.number(T.Coefficient);
    for (AtomId Id : T.Atoms)
      if (Id)
        Product = combine(Term::Mul, Product, termOf(Atoms[Id]));
    Sum = combine(Term::Add, Sum, Product);
  }
  return Sum;
}

bool Solver::hasBytes(const Polynomial &P) const {
  return any_of(P.atoms(), [&](AtomId Id) {
    const Atom &A = Atoms[Id];
    return A.V ? A.V == Ctx.dynamicSize() : hasBytes(A.A) || hasBytes(A.B);
  });
}

TermId Solver::leastBytes(const Polynomial &Condition) {
  for (AtomId Id : Condition.atoms()) {
    if (!hasBytes(Polynomial::atom(Id)))
      continue;
    auto [Factor, Rest] = Condition.split(Id);
    int64_t Times = Factor.asConstant().value_or(0);
    const Atom &A = Atoms[Id];
    if (Times <= 0)
      return 0;
    // Either side of a maximum will do.
    if (A.K == Atom::Maximum) {
      TermId One = leastBytes(A.A * Times + Rest),
             Other = leastBytes(A.B * Times + Rest);
      return One && Other ? Out.apply(Term::Min, {One, Other}) : One + Other;
    }
    if (A.K == Atom::Quotient && Times == 1)
      return leastBytes(A.A + Rest * A.B);
    return A.V ? combine(Term::Div, termOf(-Rest + (Times - 1)),
                         Out.number(Times))
               : 0;
  }
  return 0;
}

static Assumptions assumeSizes(Function &F, const ProofContext &Ctx) {
  Assumptions Sizes;
  auto Assume = [&](Value &V) {
    if (!V.getType()->isIntegerTy() || width(&V) < 32 || width(&V) > 64 ||
        !Ctx.isUniform(&V))
      return;
    bool Divides = any_of(V.uses(), [](const Use &U) {
      return cast<Instruction>(U.getUser())->isIntDivRem() && U.getOperandNo();
    });
    Sizes.insert({&V, ConstantRange(APInt(width(&V), Divides),
                                    APInt(width(&V), (1 << SizeBits) + 1))});
  };
  for_each(F.args(), Assume);
  for (Instruction &I : F.getEntryBlock())
    if (isa<LoadInst>(I))
      Assume(I);
  return Sizes;
}

static void prove(Function &F, ArrayRef<GlobalVariable *> Externs,
                  const KernelFact *Names, DynamicNeed &Need) {
  Offsets All(F, Externs);
  SmallVector<Value *> Starts;
  for (const Access &A : All.Accesses)
    Starts.push_back(All.of(A.Address));
  Need.Complete &= !All.Escapes;
  SmallVector<Value *> Roots = Starts;
  for (const Access &A : All.Accesses)
    if (A.Count)
      Roots.push_back(A.Count);

  DominatorTree DT(F);
  LoopInfo LI(DT);
  ProofContext Ctx(F, DT, LI);
  Prover P(Ctx, Roots, assumeSizes(F, Ctx));
  Symbols &Atoms = P.symbols();
  Solver Solve(Atoms, Ctx, Names, Need);
  // Of the conditions that differ by a constant, the least implies the rest.
  std::map<Polynomial, int64_t> Least;
  for (auto [A, Start] : zip(All.Accesses, Starts)) {
    Point At{A.I->getParent()};
    Polynomial Goal = Atoms.exact(Ctx.dynamicSize()) - Atoms.exact(Start) -
                      int64_t(A.Bytes + A.Displacement);
    if (A.Count)
      Goal = Goal - Atoms.exactUnsigned(A.Count, At) * int64_t(A.Scale);
    std::optional<Fact> Needed =
        Goal.isValid() ? P.conditionFor(Goal, At) : std::nullopt;
    if (Needed && Needed->P == 0)
      continue;
    // A bound that no block has room for comes from a type's range.
    if (!Needed || Needed->Loose || !A.Unknown.empty() ||
        -Needed->P.constantTerm() > int64_t(LargestBlockBytes) ||
        !Solve.leastBytes(Needed->P)) {
      Need.Complete = false;
      continue;
    }
    int64_t &Constant =
        Least.try_emplace(Needed->P.variablePart(), INT64_MAX).first->second;
    Constant = std::min(Constant, Needed->P.constantTerm());
  }
  std::vector<Polynomial> Conditions;
  for (const auto &[Part, Constant] : Least) {
    // Beside 8 * n, there is no need of 16 * (n / 2).
    Polynomial Unrounded = Part + Constant;
    for (const Polynomial::Term &T : Part.terms())
      if (const Atom &A = Atoms[T.Atoms[0]];
          A.K == Atom::Quotient && !T.Atoms[1] && T.Coefficient < 0)
        if (int64_t By = A.B.asConstant().value_or(0);
            By && T.Coefficient % By == 0)
          Unrounded = Unrounded - T + A.A * (T.Coefficient / By);
    auto Other = Least.find(Unrounded.variablePart());
    if (Other == Least.end() || Other->first == Part ||
        Other->second > Unrounded.constantTerm())
      Conditions.push_back(Part + Constant);
  }
  if (Conditions.size() <= MaxConditions * MaxConditions)
    Conditions = P.assumeAll(Conditions);
  Need.Complete &= Conditions.size() <= MaxConditions;
  for (const Polynomial &C : ArrayRef(Conditions).take_front(MaxConditions)) {
    TermId Bytes = Solve.leastBytes(C);
    Need.Bytes =
        Need.Bytes ? Need.Terms.apply(Term::Max, {Need.Bytes, Bytes}) : Bytes;
  }
}

NeedFinder::NeedFinder(const Module &M) : M(M) {}
NeedFinder::~NeedFinder() = default;

const DynamicNeed &NeedFinder::of(const Function &Kernel) {
  if (!Copy) {
    Copy = std::make_unique<Workshop>();
    Copy->M = CloneModule(M);
    Copy->Source = keptFacts(M);
    for (const SharedVariable &Var : SharedVariables(*Copy->M))
      if (Var.K == SharedVariable::Dynamic && !Var.Placed)
        Copy->Externs.push_back(Var.Global);
    cantFail(Copy->PB.parsePassPipeline(
        Copy->Tidy, "sroa,early-cse,simplifycfg,sroa,instsimplify,early-cse,"
                    "simplifycfg,loop-simplify"));
  }
  auto [It, New] = Copy->Found.try_emplace(Kernel.getName().str());
  DynamicNeed &Need = It->second;
  Function *F = Copy->M->getFunction(Kernel.getName());
  if (!New || !F)
    return Need;
  Need.Complete = inlineAll(*F);
  Copy->Tidy.run(*F, Copy->Managers.Functions);
  Copy->Managers.Functions.clear();
  gatherInputs(*F);
  convertUsersOfConstantsToInstructions(to_vector_of<Constant *>(Copy->Externs),
                                        F);
  auto Names = find_if(Copy->Source.Kernels, [&](const KernelFact &K) {
    return K.Symbol == sourceSymbol(Kernel);
  });
  prove(*F, Copy->Externs,
        Names == Copy->Source.Kernels.end() ? nullptr : &*Names, Need);
  return Need;
}
