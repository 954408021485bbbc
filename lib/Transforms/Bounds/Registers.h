//===- Registers.h - Keep checked kernels launchable ------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_REGISTERS_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_REGISTERS_H

#include "Plan.h"

namespace smemguard {

/// Holds a kernel that is about to get checks to as many registers as leave
/// room for the largest block that it could be launched with before.
void limitRegisters(const ProofContext &Ctx, const Origins &Where, const EntryTest *Test);

} // namespace smemguard

#endif
