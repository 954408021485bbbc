//===- AccessPrinter.cpp - print<smemguard-accesses> ----------------------===//

#include "smemguard/Analysis/AccessPrinter.h"
#include "smemguard/Analysis/Accesses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"

using namespace llvm;
using namespace smemguard;

static void print(raw_ostream &OS, const Access &A,
                  function_ref<void(const Value *)> PrintValue) {
  static constexpr StringLiteral Forms[] = {"generic", "shared", "cluster"};
  OS << "  " << A.Name << ": " << nameOf(A.Kind) << ' ' << Forms[int(A.Form)];
  if (A.Address) {
    PrintValue(A.Address);
    if (A.Displacement)
      OS << (A.Displacement > 0 ? "+" : "") << A.Displacement;
    OS << ", " << A.Bytes;
    if (A.Count) {
      OS << " + " << A.Scale << " *";
      PrintValue(A.Count);
    }
    OS << " bytes, align " << A.Alignment.value();
  }
  for (const Guard &G : A.Guards) {
    OS << ", if";
    PrintValue(G.Operand);
    OS << ' ' << CmpInst::Predicate(G.Predicate);
    PrintValue(G.Against);
  }
  if (A.Lanes != 32)
    OS << ", " << A.Lanes << " lanes";
  if (A.Collective)
    OS << ", collective";
  if (A.Synchronising)
    OS << ", synchronising";
  if (!A.Unknown.empty())
    OS << ", unknown: " << A.Unknown;
  OS << '\n';
}

PreservedAnalyses AccessPrinterPass::run(Module &M, ModuleAnalysisManager &) {
  ModuleSlotTracker Slots(&M);
  auto PrintValue = [&](const Value *V) {
    V->printAsOperand(OS << ' ', /*PrintType=*/false, Slots);
  };
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    Slots.incorporateFunction(F);
    OS << F.getName() << ":\n";
    for (Instruction &I : instructions(F)) {
      for (const Access &A : accessesOf(I))
        print(OS, A, PrintValue);
      if (const Value *From = convertedAddress(I)) {
        OS << "  converts";
        PrintValue(From);
        OS << '\n';
      }
      if (isa<CallInst>(I) && !fallsThrough(I))
        OS << "  may not fall through\n";
    }
  }
  return PreservedAnalyses::all();
}
