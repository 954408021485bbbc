//===- Coverage.cpp - Which accesses are proved, checked, neither ---------===//

#include "smemguard/IR/Coverage.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace smemguard;

void smemguard::recordCoverage(Function &F, const Coverage &C) {
  TupleWriter Out(F.getContext());
  Out << C.Proved << C.CheckedAtEntry << C.CheckedInPlace;
  for (const Coverage::Gap &Gap : C.Unchecked)
    Out << Gap.Loc << Gap.Reason;
  F.setMetadata(names::Coverage, Out.node());
  TupleWriter Parts(F.getContext());
  for (const Coverage::Part &P : C.Parts)
    Parts << P.Name << P.Variable << P.Extent << P.Loc;
  F.setMetadata(names::PartsFound, C.Parts.empty() ? nullptr : Parts.node());
}

std::optional<Coverage> smemguard::recordedCoverage(const Function &F) {
  const MDNode *Node = F.getMetadata(names::Coverage);
  if (!Node)
    return std::nullopt;
  TupleReader In(*Node);
  Coverage C{unsigned(In.number()), unsigned(In.number()),
             unsigned(In.number())};
  while (!In.done())
    C.Unchecked.push_back({In.location(), In.text()});
  if (const MDNode *Parts = F.getMetadata(names::PartsFound))
    for (In = TupleReader(*Parts); !In.done();)
      C.Parts.push_back({In.text(), In.text(), In.text(), In.location()});
  return C;
}
