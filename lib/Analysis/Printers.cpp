//===- Printers.cpp - print<smemguard-NAME>, for tests and debugging ------===//

#include "smemguard/Analysis/Printers.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Proof/Describe.h"
#include "smemguard/Analysis/Proof/Prover.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"

using namespace llvm;
using namespace smemguard;

class PrinterPass::Printer {
public:
  Printer(Module &M, ModuleAnalysisManager &AM, raw_ostream &OS)
      : M(M), AM(AM), OS(OS), Slots(&M) {}

  void variables();
  void reachability();
  void origins();
  void accesses();
  void sync();
  void proofs();

private:
  void eachFunction(function_ref<void(Function &)> Print) {
    for (Function &F : M)
      if (!F.isDeclaration()) {
        Slots.incorporateFunction(F);
        OS << F.getName() << ":\n";
        Print(F);
      }
  }
  void print(const Value *V) {
    V->printAsOperand(OS << ' ', /*PrintType=*/false, Slots);
  }
  void print(const Access &A);

  Module &M;
  ModuleAnalysisManager &AM;
  raw_ostream &OS;
  ModuleSlotTracker Slots;
};

using Printer = PrinterPass::Printer;

void Printer::variables() {
  static constexpr StringLiteral Kinds[] = {"static", "sized extern",
                                            "dynamic"};
  for (const SharedVariable &Var : AM.getResult<SharedVariablesAnalysis>(M)) {
    OS << Var.Decl.Name << ": " << Kinds[Var.K] << ' ' << Var.Decl.typeName()
       << ", " << Var.Size << " bytes, align " << Var.Alignment.value();
    if (Var.Placed)
      OS << ", placed at " << Var.Offset;
    OS << '\n';
  }
}

void Printer::reachability() {
  eachFunction([&](Function &F) {
    Reach R = AM.getResult<ReachabilityAnalysis>(M).from(F);
    for (const Function *Callee : drop_begin(R.Functions))
      OS << "  runs " << Callee->getName() << '\n';
    for (const SharedVariable *Var : R.Variables)
      OS << "  names " << Var->Decl.Name << '\n';
    if (R.CallsIndirectly)
      OS << "  calls through a pointer\n";
    if (AM.getResult<UnaffectedAnalysis>(M).contains(&F))
      OS << "  cannot reach shared memory\n";
  });
}

void Printer::origins() {
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  const Origins &Where = *AM.getResult<OriginsAnalysis>(M);
  eachFunction([&](Function &F) {
    for (Instruction &I : instructions(F))
      for (const Access &A : accessesOf(I)) {
        if (!A.Address)
          continue;
        Origin From = Where.ofAddress(A.Address, A.Form, I);
        OS << "  " << A.Name;
        print(A.Address);
        ListSeparator Or(" or ");
        OS << ": ";
        for (unsigned Id : From.Variables)
          OS << Or << Vars[Id].Decl.Name;
        if (From.Flags & Origin::Unknown)
          OS << Or << "an unknown array";
        if (From.Flags & Origin::Other)
          OS << Or << "not shared";
        OS << '\n';
      }
  });
}

void Printer::print(const Access &A) {
  static constexpr StringLiteral Forms[] = {"generic", "shared", "cluster"};
  OS << "  " << A.Name << ": " << nameOf(A.Kind) << ' ' << Forms[int(A.Form)];
  if (A.Address) {
    print(A.Address);
    if (A.Displacement)
      OS << (A.Displacement > 0 ? "+" : "") << A.Displacement;
    OS << ", " << A.Bytes;
    if (A.Count) {
      OS << " + " << A.Scale << " *";
      print(A.Count);
    }
    OS << " bytes, align " << A.Alignment.value();
  }
  for (const Guard &G : A.Guards) {
    OS << ", if";
    print(G.Operand);
    OS << ' ' << CmpInst::Predicate(G.Predicate);
    print(G.Against);
  }
  if (A.Lanes != 32)
    OS << ", " << A.Lanes << " lanes";
  if (A.Collective)
    OS << ", collective";
  if (A.Synchronising)
    OS << ", synchronising";
  if (A.Pieces > 1)
    OS << ", " << A.Pieces << " pieces of " << A.PieceBytes;
  if (A.Holes)
    OS << ", holes 0x" << utohexstr(A.Holes);
  if (A.Atomic)
    OS << ", atomic";
  if (A.Async)
    OS << ", async";
  if (!A.Unknown.empty())
    OS << ", unknown: " << A.Unknown;
  OS << '\n';
}

void Printer::accesses() {
  eachFunction([&](Function &F) {
    for (Instruction &I : instructions(F)) {
      for (const Access &A : accessesOf(I))
        print(A);
      if (const Value *From = convertedAddress(I)) {
        OS << "  converts";
        print(From);
        OS << '\n';
      }
      if (isa<CallInst>(I) && !fallsThrough(I))
        OS << "  may not fall through\n";
    }
  });
}

void Printer::sync() {
  eachFunction([&](Function &F) {
    for (Instruction &I : instructions(F))
      for (const Sync &S : syncOf(I)) {
        S.print(OS << "  ");
        OS << '\n';
      }
  });
}

/// Takes each `icmp slt` for a question.
void Printer::proofs() {
  eachFunction([&](Function &F) {
    SmallVector<ICmpInst *> Questions;
    SmallVector<Value *> Roots;
    for (Instruction &I : instructions(F))
      if (auto *Less = dyn_cast<ICmpInst>(&I);
          Less && Less->getPredicate() == CmpInst::ICMP_SLT &&
          (Less->getOperand(0)->getType()->isIntegerTy(32) ||
           Less->getOperand(0)->getType()->isIntegerTy(64))) {
        Questions.push_back(Less);
        append_range(Roots, Less->operand_values());
      }
    Prover P(functionAnalyses(M, AM).getResult<ProofAnalysis>(F), Roots, {});
    Symbols &Terms = P.symbols();
    for (ICmpInst *Less : Questions) {
      Polynomial Goal = Terms.exact(Less->getOperand(1)) -
                        Terms.exact(Less->getOperand(0)) - 1;
      std::optional<Fact> If = Goal.isValid()
                                   ? P.conditionFor(Goal, {Less->getParent()})
                                   : std::nullopt;
      OS << ' ';
      print(Less);
      OS << (!If          ? " is not proved"
             : If->P == 0 ? " holds"
                          : " holds if " + describeCondition(Terms, If->P))
         << '\n';
    }
  });
}

std::optional<PrinterPass> PrinterPass::named(StringRef Text, raw_ostream &OS) {
  auto Print =
      StringSwitch<void (Printer::*)()>(Text)
          .Case("print<smemguard-variables>", &Printer::variables)
          .Case("print<smemguard-reachability>", &Printer::reachability)
          .Case("print<smemguard-origins>", &Printer::origins)
          .Case("print<smemguard-accesses>", &Printer::accesses)
          .Case("print<smemguard-sync>", &Printer::sync)
          .Case("print<smemguard-proofs>", &Printer::proofs)
          .Default(nullptr);
  return Print ? std::optional(PrinterPass(Print, OS)) : std::nullopt;
}

PreservedAnalyses PrinterPass::run(Module &M, ModuleAnalysisManager &AM) {
  (Printer(M, AM, OS).*Print)();
  return PreservedAnalyses::all();
}
