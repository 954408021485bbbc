//===- SpecialiseRecursion.cpp - A recursive function for each array ------===//
//
// A recursive function that is handed several arrays would have to keep in each
// frame which is which. A copy for each way of calling it needs to keep
// nothing.
//
//===----------------------------------------------------------------------===//

#include "Expose.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include <map>

using namespace llvm;
using namespace smemguard;

/// Further calls go to the function itself.
static constexpr unsigned MaxCopies = 8;

using Bindings = DenseMap<const Value *, const SharedVariable *>;

/// The one variable that \p Pointer is plainly in, if any.
static const SharedVariable *
variableOf(Value *Pointer, const SharedVariables &Vars, const Bindings &Bound) {
  SmallPtrSet<const SharedVariable *, 2> Found;
  SmallSetVector<Value *, 8> Seen;
  Seen.insert(Pointer);
  for (unsigned N = 0; N != Seen.size() && Found.size() < 2; ++N)
    if (Value *V = Seen[N]; const SharedVariable *Var = Vars.lookup(V))
      Found.insert(Var);
    else if (isa<GEPOperator, AddrSpaceCastOperator>(V))
      Seen.insert(cast<User>(V)->getOperand(0));
    else if (isa<PHINode, SelectInst>(V))
      Seen.insert_range(
          drop_begin(cast<User>(V)->operand_values(), isa<SelectInst>(V)));
    else
      Found.insert(Bound.lookup(V));
  return Found.size() == 1 ? *Found.begin() : nullptr;
}

void smemguard::specialiseRecursion(Module &M, ModuleAnalysisManager &AM) {
  DenseSet<const Function *> Recursive = recursiveFunctions(M);
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  SmallVector<Function *> Work;
  for (Function &F : M)
    if (!Recursive.empty() && !Recursive.contains(&F))
      Work.push_back(&F);
  using Key = SmallVector<const SharedVariable *, 4>;
  DenseMap<Function *, std::map<Key, Function *>> Copies;
  Bindings Bound;
  while (!Work.empty())
    for (Instruction &I : instructions(Work.pop_back_val())) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Origins::followedCallee(*Call) : nullptr;
      if (!Recursive.contains(Callee) || !Callee->hasLocalLinkage())
        continue;
      Key Passed;
      for (Value *Actual : Call->args())
        Passed.push_back(variableOf(Actual, Vars, Bound));
      auto &Known = Copies[Callee];
      if (count(Passed, nullptr) == ssize_t(Passed.size()) ||
          (Known.size() == MaxCopies && !Known.count(Passed)))
        continue;
      Function *&Copy = Known[Passed];
      if (!Copy) {
        Work.push_back(Copy = &privateCopy(*Callee));
        for (auto [Arg, Var] : zip(Copy->args(), Passed))
          Bound[&Arg] = Var;
      }
      Call->setCalledFunction(Copy);
    }

  if (Copies.empty())
    return;
  // An original that nothing but itself calls would still count its accesses.
  forgetAnalyses(M, AM);
  const Reachability &Graph = AM.getResult<ReachabilityAnalysis>(M);
  DenseSet<Function *> Live;
  for (Function &F : M)
    if (!F.isDeclaration() && (isKernel(F) || Origins::hasUnseenCallers(F)))
      Live.insert_range(Graph.from(F).Functions);
  SmallVector<Function *> Dead;
  for (Function &F : M)
    if (!F.isDeclaration() && !Live.contains(&F))
      Dead.push_back(&F);
  for (Function *F : Dead)
    F->dropAllReferences();
  for (Function *F : Dead)
    F->eraseFromParent();
}
