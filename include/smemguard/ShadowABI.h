//===- ShadowABI.h - What the shadow checkers agree on ----------*- C++ -*-===//
//
// The checks for races, barriers and unwritten values keep shadow memory: for
// each granule of a block's shared memory, who last wrote and read it and
// whether its value is good. That is in global memory, which the host side
// provides.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_SHADOWABI_H
#define SMEMGUARD_SHADOWABI_H

#include "smemguard/ABI.h"

/// A weak device global that holds the context's Setup, or zeros.
#define SMEMGUARD_SETUP_SYMBOL "__smemguard_setup_v1"
/// A weak byte that a module has if its checked kernels may recurse. CUDA gives
/// those only as much stack as the context's limit says.
#define SMEMGUARD_RECURSES_SYMBOL "__smemguard_recurses_v1"

namespace smemguard::shadow {

/// Each multiprocessor has an arena of this many units. A block takes as many
/// as it needs while it runs.
constexpr uint32_t UnitsPerArena = 64;
/// The pool starts with a line for each arena, whose first word has a bit for
/// each unit that is taken. The arenas follow.
constexpr uint32_t LineBytes = 128;

struct Setup {
  char *Pool;
  /// One block in this many is checked: a power of two.
  uint32_t Sample;
  uint16_t Arenas;
  /// The lines in a unit.
  uint16_t UnitLines;
  /// The blocks that were launched and that were sampled, in host memory.
  uint64_t *Blocks;
};

/// A site is numbered from 1 within its unit; 0 is one of too many to number.
constexpr uint32_t SiteBits = 13, MaxSites = (1 << SiteBits) - 2;
/// The site of an access that data might have chosen. It is never reported.
constexpr uint32_t PossibleSite = MaxSites + 1;

/// What the runtime knows of a checked unit.
struct Unit {
  const abi::Tables *Tables;
  /// By number.
  const abi::Ref<abi::Group> *Sites;
};

/// What a kernel keeps for its blocks. The low bits are the logarithm of a
/// granule's size, which every write of the kernel covers whole.
enum Plan : uint32_t {
  ShiftMask = 3,
  KeepsWriters = 1 << 2,
  KeepsReaders = 1 << 3,
  KeepsTaints = 1 << 4,
  /// For synchronisation other than barriers of the whole block.
  KeepsClocks = 1 << 5,
  /// The block's pattern has been checked, so only the accesses that do not
  /// repeat from block to block are left.
  IsKnown = 1 << 6,
};

/// The words in which a kernel remembers the patterns that it has checked.
constexpr uint32_t PatternSlots = 64;

/// Who makes an access: the thread, or something that it started.
enum class Agent : uint32_t { Thread, Copy, BulkRead, Multiply, BulkWrite };

/// An access as the pass describes it: a site's number, with these above it.
constexpr uint32_t Writes = 1 << SiteBits, IsAtomic = Writes << 1;
/// The lanes of a warp make it together, so that none owns any one byte.
constexpr uint32_t IsCollective = Writes << 2;
/// The bytes that it writes are known.
constexpr uint32_t HasValue = Writes << 3;
/// A read that no write can be beside. It leaves no stamp, and meets only
/// rivals.
constexpr uint32_t IsQuiet = Writes << 4;
constexpr uint32_t AgentShift = SiteBits + 5;

/// An access that the code in line leaves to the runtime.
struct alignas(16) Doubtful {
  uint32_t Access, Address, Bytes;
  /// What it writes, if it HasValue.
  alignas(16) uint64_t Value[2];
};

/// What a thread knows, in four registers. Its own accesses happen at time
/// Epoch. The block's before Base, and the warp's before Warp, precede them.
using Clock = uint32_t __attribute__((vector_size(16)));
enum ClockPart { Base, Warp, Epoch, Flags };
enum ClockFlag : uint32_t {
  /// Threads have stored different values in one place, unordered.
  SawRivals = 1 << 0,
  /// It has acquired something since the last barrier.
  Acquired = 1 << 1,
  /// It has completed work, or has met some lanes, since the last barrier.
  KnowsMore = 1 << 2,
  Fenced = 1 << 3,
  BarrierPhase = 1 << 4,
  ClusterPhase = 1 << 5,
  /// The accesses that repeat go unchecked. Never set beside SawRivals.
  SkipsRepeats = 1 << 6,
};
/// The bits of Flags from here on are the site of its last synchronisation.
constexpr uint32_t LastSyncShift = 8;

/// A granule's taint: 0 if it holds a good value, or Unwritten, or else the
/// site and the address of the read of unwritten memory that its value is from.
constexpr uint32_t Unwritten = ~0u, TaintAddressBits = 18;

/// What abi::OtherAccess::Cause holds.
enum class Cause : uint32_t {
  None,
  // For FaultKind::Race: what is missing.
  WarpBarrier,
  BlockBarrier,
  ClusterBarrier,
  /// Another lane of its warp has arrived, without meeting it first.
  BarrierBeforeArrival,
  /// The other access is a copy that its thread has not waited for.
  CopyWait,
  /// It has, but has not told this thread.
  BarrierAfterWait,
  BulkReadWait,
  BulkWriteWait,
  MultiplyWait,
  ProxyFence,
  PeerStart,
  PeerExit,
  // For FaultKind::Barrier.
  OtherBarrier,
  MaskWithoutCaller,
  // For FaultKind::Uninit: how the value matters.
  Stored,
  Address,
  Branch,
  Atomic,
  // For FaultKind::Notice: why something goes unchecked.
  NoRoom,
  ClockOverflow,
  UnknownCall,
  UnknownSync,
  UnknownAccess,
};

} // namespace smemguard::shadow

#endif
