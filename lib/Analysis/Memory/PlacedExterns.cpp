//===- PlacedExterns.cpp - Where a kernel's externs were placed -----------===//

#include "smemguard/Analysis/Memory/PlacedExterns.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

Place Place::of(const SharedVariable &Var) {
  return {Var.Decl.Name, Var.Decl.typeName(),  Var.Decl.Loc, Var.Offset,
          Var.Size,      Var.Alignment.value()};
}

void smemguard::recordPlaces(const Reachability &Calls) {
  for (Function *Kernel : Calls.kernels()) {
    // One that was placed before may have had its marks folded away since.
    if (Kernel->hasMetadata(names::PlacedExterns))
      continue;
    TupleWriter Out(Kernel->getContext());
    for (const SharedVariable *Var : Calls.from(*Kernel).Variables)
      if (Var->Placed) {
        Place P = Place::of(asDeclaredIn(*Kernel, *Var));
        Out << P.Name << P.Type << P.Loc << P.Offset << P.Size << P.Alignment;
      }
    if (MDNode *Node = Out.node(); Node->getNumOperands())
      Kernel->setMetadata(names::PlacedExterns, Node);
  }
}

std::vector<Place> smemguard::recordedPlaces(const Function &Kernel) {
  std::vector<Place> Places;
  if (const MDNode *Node = Kernel.getMetadata(names::PlacedExterns))
    for (TupleReader In(*Node); !In.done();)
      Places.push_back({In.text(), In.text(), In.location(), In.number(),
                        In.number(), In.number()});
  sort(Places, [](const Place &A, const Place &B) {
    return std::tie(A.Offset, A.Name) < std::tie(B.Offset, B.Name);
  });
  return Places;
}
