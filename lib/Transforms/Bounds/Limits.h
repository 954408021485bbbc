//===- Limits.h - Reading and writing limits on registers -------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_LIMITS_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_LIMITS_H

#include "llvm/IR/Function.h"

namespace smemguard {

constexpr unsigned MostRegisters = 255;
/// A multiprocessor has 64K registers, in four banks, given out eight at a
/// time. So the limit steps up each time a block loses this many threads.
constexpr unsigned ThreadStep = 128;
/// A block of this many threads launches however many registers each takes.
constexpr unsigned AlwaysFit = 256;
/// The most threads that a block has, and that a multiprocessor holds.
constexpr unsigned FullBlock = 1024, FullProcessor = 2048;

/// The most registers with which a multiprocessor holds \p Threads.
unsigned registersEach(uint64_t Threads);
/// The most threads, up to \p Threads, that can each have \p Registers.
unsigned mostThreads(unsigned Registers, unsigned Threads = FullBlock);

/// The largest block that the launch bounds of \p Kernel allow, in whole warps.
unsigned largestBlock(const llvm::Function &Kernel);
/// What the attributes of \p Kernel hold it and its callees to, if anything.
std::optional<unsigned> declaredLimit(const llvm::Function &Kernel);

/// Limits the body of \p F, and not its callees. This is the limit of nvcc's
/// __local_maxnreg__, for which LLVM has no attribute.
void limitBody(llvm::Function &F, unsigned Registers);

/// How a limit is written. ptxas takes a number of registers as an invitation
/// to use them all; given a block's size, it may spill to fit two blocks.
enum class LimitForm { BlockSize, Number, BodyOnly };

/// Returns false if \p Kernel had as low a limit already.
bool holdKernel(llvm::Function &Kernel, unsigned Registers, LimitForm How);

} // namespace smemguard

#endif
