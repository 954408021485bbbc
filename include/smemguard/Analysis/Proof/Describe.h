//===- Describe.h - Values and conditions as CUDA spells them ---*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_PROOF_DESCRIBE_H
#define SMEMGUARD_ANALYSIS_PROOF_DESCRIBE_H

#include "smemguard/Analysis/Proof/Symbols.h"

namespace smemguard {

/// "blockDim.x", "bins", "n >> 1".
std::string describe(const llvm::Value &V);
std::string describe(const Symbols &Terms, const Polynomial &P);
/// That \p P is not negative, as "dynamic bytes >= 8 * blockDim.x".
std::string describeCondition(const Symbols &Terms, const Polynomial &P);

} // namespace smemguard

#endif
