//===- Legality.cpp - Shared memory that PTX cannot express ---------------===//
//
// The backend dies on these, or emits something else without a word.
//
//===----------------------------------------------------------------------===//

#include "Verifier.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;
using namespace smemguard;

/// Visits \p Start and the constants it is made of, less those in \p Seen.
static void forEachPart(const Value &Start, DenseSet<const Value *> &Seen,
                        function_ref<void(const Constant &)> Visit) {
  SmallVector<const Value *, 8> Work{&Start};
  while (!Work.empty()) {
    const auto *C = dyn_cast<Constant>(Work.pop_back_val());
    if (!C || !Seen.insert(C).second)
      continue;
    Visit(*C);
    if (!isa<GlobalObject>(C))
      append_range(Work, C->operand_values());
  }
}

static bool holdsValue(const Constant &Initializer) {
  bool Holds = false;
  DenseSet<const Value *> Seen;
  forEachPart(Initializer, Seen, [&](const Constant &C) {
    Holds |= !isa<UndefValue, ConstantAggregate>(C) && !C.isNullValue();
  });
  return Holds;
}

static void checkVariable(Verifier &V, const SharedVariable &Var) {
  const GlobalVariable &GV = *Var.Global;
  const SourceLoc &Loc = Var.Decl.Loc;
  if (GV.hasInitializer() && holdsValue(*GV.getInitializer()))
    V.Diags.report(
        {Check::Initializer,
         Loc,
         "shared variable " + quoted(Var) + " cannot have an initial value",
         {{Loc, "leave it undefined, store the value from the kernel, then "
                "synchronise"}}});
  if (GV.isThreadLocal())
    V.Diags.report(
        {Check::Qualifier,
         Loc,
         "shared variable " + quoted(Var) + " cannot be thread-local",
         {{Loc, "drop 'thread_local', and give each thread an "
                "element of an array"}}});
  // Clang's `extern const __shared__` is a view of what other names write.
  else if (GV.isConstant() &&
           !(GV.isDeclaration() && hasFlag(V.M, UnitFlag::FromClang)))
    V.Diags.report(
        {Check::Qualifier,
         Loc,
         "shared variable " + quoted(Var) +
             " is constant, so nothing can ever give it a value",
         {{Loc, "make it writable, or move it to constant memory"}}});
}

void smemguard::checkInitializer(const GlobalVariable &GV,
                                 const SharedVariables &Vars,
                                 Diagnostics &Diags) {
  if (!GV.hasInitializer() || GV.getName().starts_with("llvm.") ||
      Vars.lookup(&GV))
    return;
  // Clang copies a local array's initial value from "__const.FUNCTION.NAME".
  bool IsLocal = GV.getName().starts_with("__const.");
  std::string Name =
      IsLocal ? GV.getName().split('.').second.split('.').second.str()
              : demangle(GV.getName());
  DenseSet<const Value *> Seen;
  forEachPart(*GV.getInitializer(), Seen, [&](const Constant &C) {
    if (const SharedVariable *Var = Vars.lookup(&C))
      Diags.report(
          {Check::AddressInInitializer,
           Var->Decl.Loc,
           "'" + Name +
               "' is initialised with the address of shared variable " +
               quoted(*Var) + ", which exists only while a block runs",
           {{Var->Decl.Loc,
             IsLocal
                 ? "Clang keeps that initial value in global memory; assign "
                   "the elements of '" +
                       Name + "' one by one"
                 : "take the address inside the kernel"}}});
  });
}

static StringRef disjointSpace(unsigned Space) {
  return Space == ADDRESS_SPACE_GLOBAL  ? "global"
         : Space == ADDRESS_SPACE_CONST ? "constant"
         : Space == ADDRESS_SPACE_LOCAL ? "local"
                                        : "";
}

static void checkCast(Verifier &V, const Value &Op, const Instruction &At) {
  const auto *Cast = dyn_cast<AddrSpaceCastOperator>(&Op);
  if (!Cast)
    return;
  unsigned From = Cast->getSrcAddressSpace(), To = Cast->getDestAddressSpace();
  bool FromShared = From == ADDRESS_SPACE_SHARED;
  std::string Other = disjointSpace(FromShared ? To : From).str();
  if (Other.empty() || (!FromShared && To != ADDRESS_SPACE_SHARED))
    return;
  SourceLoc Loc = userLocation(At);
  V.Diags.report(
      {Check::AddressSpaceCast,
       Loc,
       "cast from " +
           (FromShared ? "shared to " + Other : Other + " to shared") +
           " memory in " + quoted(*At.getFunction()) +
           "; no address lies in both",
       {{Loc, "use a generic pointer, or copy the data"}}});
}

static void checkBody(Verifier &V, const Function &F) {
  DenseSet<const Value *> Seen;
  for (const Instruction &I : instructions(F)) {
    if (const auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && Slot->getAddressSpace() == ADDRESS_SPACE_SHARED)
      V.Diags.report(
          {Check::SharedAlloca,
           locate(I),
           "alloca in shared memory in " + quoted(F) +
               "; the stack belongs to one thread",
           {{locate(I), "use a global variable in address space 3"}}});
    checkCast(V, I, I);
    for (const Value *Operand : I.operand_values())
      if (isa<ConstantExpr, ConstantAggregate>(Operand))
        forEachPart(*Operand, Seen,
                    [&](const Constant &C) { checkCast(V, C, I); });
  }
}

void smemguard::checkLegality(Verifier &V) {
  for (const SharedVariable &Var : V.Vars)
    if (!Var.Placed)
      checkVariable(V, Var);
  // The optimiser may yet remove the others; verifyFinal() sees if it did.
  for (const GlobalVariable &GV : V.M.globals())
    if (!GV.isDiscardableIfUnused())
      checkInitializer(GV, V.Vars, V.Diags);
  for (const Function &F : V.M)
    checkBody(V, F);
}
