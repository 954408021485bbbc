//===- Check.h - smemguard check --------------------------------*- C++ -*-===//

#ifndef SMEMGUARD_TOOLS_CHECK_H
#define SMEMGUARD_TOOLS_CHECK_H

#include "Units.h"
#include "smemguard/Support/Diagnostics.h"

namespace smemguard {

enum CheckStatus { Clean, HasFindings, CouldNotCheck };

using FindingsPrinter = void(llvm::ArrayRef<Finding> Findings,
                             llvm::ArrayRef<Unit> Units, llvm::raw_ostream &OS);
FindingsPrinter printFindings, printFindingsJSON, printFindingsSARIF;

CheckStatus check(llvm::MutableArrayRef<Unit> Units, const Request &Asked,
                  FindingsPrinter *Print);

} // namespace smemguard

#endif
