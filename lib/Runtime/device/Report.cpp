//===- Report.cpp - What a thread does when its check fails ---------------===//
//
// The threads that fault at a site elect the one with the lowest number, and
// that one takes the fault to the host. This code counts towards the registers
// of every checked kernel, so it is one function that keeps little alive.
//
//===----------------------------------------------------------------------===//

#include "Boxes.h"
#include "Delivery.h"

using namespace smemguard;
using namespace smemguard::abi;

// The pass defines these two in each unit.
extern "C" const Tables __smemguard_tables;
extern "C" SiteState __smemguard_sites[];

/// The complement of the least index of a site that is about to trap.
static uint64_t EarliestSite asm("__smemguard_earliest");
/// Set once the report of a fault that traps is out.
static uint32_t Reported asm("__smemguard_reported");

/// How long other threads get to fault too.
constexpr uint32_t GatherMs = 3;
/// In SiteState::Pending: the site has a slot.
constexpr uint64_t HasSlot = uint64_t(1) << 63;

namespace {

/// The access that is at fault.
struct Culprit {
  const Group *G;
  uint32_t Which;
  int64_t Offset;
  uint64_t Bytes;
  uint32_t Limit, Address, Variable;

  const Site &site() const { return G->sites()[Which]; }
  SiteState &state() const { return __smemguard_sites[site().Index]; }
  bool isOutside() const {
    bool Counts = G->Of == Scope::Subobject || G->Of == Scope::Cluster;
    return abi::isOutside(Offset, Counts ? 1 : Bytes, Limit);
  }
};

} // namespace

INLINE void wait(uint32_t Ms) {
  for (uint32_t Start = gpu::milliseconds(); gpu::milliseconds() - Start < Ms;)
    gpu::nap();
}

/// Moves \p C from its check to the first site under it that is at fault.
INLINE bool findSite(Culprit &C) {
  for (uint32_t I = 0; I != C.G->Count; ++I) {
    const Site &S = C.G->sites()[I];
    Culprit At = C;
    At.Which = I;
    At.Offset = uint64_t(C.Offset) + S.Delta;
    At.Address += S.Delta;
    At.Bytes = S.Size ? S.Size : C.Bytes;
    if (At.Bytes && (At.isOutside() || (At.Address & (S.Alignment - 1)))) {
      C = At;
      return true;
    }
  }
  return false;
}

INLINE uint32_t number(Dim3 Index, Dim3 Of) {
  return (Index.Z * Of.Y + Index.Y) * Of.X + Index.X;
}

INLINE uint32_t blockNumber() { return number(gpu::block(), gpu::gridDim()); }

/// Higher for a thread that comes earlier in the grid.
INLINE uint64_t rank() {
  return ~(uint64_t(blockNumber()) << 10 |
           number(gpu::thread(), gpu::blockDim()));
}

/// True for one thread a site; if \p Traps, for the earliest site alone.
INLINE bool isElected(const Culprit &C, bool Traps) {
  uint64_t End = C.Offset + C.Bytes;
  if (C.Offset < 0)
    End = 0;
  else if ((End | C.Bytes) >> 32)
    End = ~0u;
  gpu::fetchMax(C.state().Farthest, End << 32 | blockNumber());
  if (Traps)
    gpu::fetchMax(EarliestSite, ~C.site().Index);
  uint64_t Rank = rank();
  if (gpu::fetchMax(C.state().First, Rank) >= Rank ||
      gpu::load(C.state().Claimed))
    return false;
  wait(GatherMs);
  return gpu::load(C.state().First) == rank() &&
         (!Traps || gpu::load(EarliestSite) == ~C.site().Index) &&
         gpu::claim(C.state().Claimed);
}

INLINE void fill(Fault &F, const Culprit &C, bool Recovered) {
  F.TablesHash = __smemguard_tables.Hash;
  F.TablesSize = __smemguard_tables.Size;
  F.Check.At = uintptr_t(C.G) - uintptr_t(&__smemguard_tables);
  F.Site = C.Which;
  F.Variable = C.Variable;
  F.Offset = C.Offset;
  F.Bytes = C.Bytes;
  F.Limit = C.Limit;
  F.Address = C.Address;
  fillLaunch(F);
  F.Recovered = Recovered;
  F.FirstBlock = ~gpu::load(C.state().First) >> 10;
  uint64_t Farthest = gpu::load(C.state().Farthest);
  F.FarthestBlock = Farthest;
  F.FarthestEnd = Farthest >> 32;
}

INLINE bool deliver(Mailbox *Box, const Culprit &C, bool Recovered) {
  return deliver(Box, __smemguard_tables,
                 [&](Mailbox &To) { fill(To.Record, C, Recovered); });
}

namespace {
struct PrintArguments {
  const char *Name;
  uint64_t Bytes;
  const char *Access, *Variable, *File;
  uint32_t Line, Column;
  const char *Function;
  Dim3 Thread, Block;
  const char *Unit;
  int64_t Offset;
  uint32_t Limit;
};
} // namespace

/// The short report for when no host side listens.
[[gnu::flatten]] INLINE void print(const Culprit &C,
                                   volatile PrintArguments &Out) {
  const Tables &T = __smemguard_tables;
  bool IsSubobject = C.G->Of == Scope::Subobject;
  bool IsPart = C.G->Of == Scope::Part;
  Out.Name = IsSubobject     ? "subobject"
             : IsPart        ? "part"
             : C.isOutside() ? "out-of-bounds"
                             : "misaligned";
  Out.Unit = IsSubobject                 ? "index"
             : C.G->Of == Scope::Cluster ? "rank"
                                         : "byte";
  Out.Bytes = C.Bytes;
  Out.Offset = C.Offset;
  Out.Limit = C.Limit;
  Out.Variable = IsPart ? T[C.G->part()->Own.Name]
                 : C.Variable < T.Variables.Count
                     ? T[T[T.Variables][C.Variable].Name]
                     : "shared memory";
  Out.Access = nameOf(C.site().Kind);
  const Frame *Where = T.usersFrame(C.site());
  Out.File = T[Where->Loc.File];
  Out.Line = Where->Loc.Line;
  Out.Column = Where->Loc.Column;
  Out.Function = T[Where->Function];
  auto Put = [](volatile Dim3 &To, Dim3 From) {
    To.X = From.X, To.Y = From.Y, To.Z = From.Z;
  };
  Put(Out.Thread, gpu::thread());
  Put(Out.Block, gpu::block());
  gpu::print("smemguard: %s: %llu-byte %s of '%s'\n"
             "  at %s:%u:%u in %s, thread (%u,%u,%u) of block (%u,%u,%u)\n"
             "  %s %lld of %u\n",
             const_cast<void *>(static_cast<volatile void *>(&Out)));
}

/// Copies the site's count to the host until no fault is pending. One thread
/// does this for all, since a million atomics across the bus would crawl.
INLINE void publishCount(SiteState &State) {
  for (uint64_t Seen;;) {
    Seen = gpu::fetchAddInOrder(State.Pending, 0) - HasSlot;
    uint64_t Total = gpu::load(State.Total) + Seen;
    gpu::store(State.Total, Total);
    gpu::store(*gpu::load(State.Slot), Total);
    if (gpu::fetchAddInOrder(State.Pending, -Seen) == Seen + HasSlot)
      return;
  }
}

INLINE void awaitReport() {
  for (uint32_t Start = gpu::milliseconds();
       !gpu::load(Reported) && gpu::milliseconds() - Start < 3 * PatienceMs;)
    gpu::nap();
}

/// If printf could return into a kernel, ptxas would keep the kernel to the
/// calling convention, and save its convergence barriers inside its loops.
[[noreturn, gnu::noinline]] static void
printAndTrap(const Group *G, uint32_t Which, int64_t Offset, uint64_t Bytes,
             uint32_t Limit, uint32_t Address,
             uint32_t Variable) asm("__smemguard_print");
static void printAndTrap(const Group *G, uint32_t Which, int64_t Offset,
                         uint64_t Bytes, uint32_t Limit, uint32_t Address,
                         uint32_t Variable) {
  // On the stack they would give every kernel a frame to set up.
  static PrintArguments Arguments asm("__smemguard_print_arguments");
  static uint32_t Taken asm("__smemguard_print_taken");
  if (gpu::claim(Taken)) {
    print({G, Which, Offset, Bytes, Limit, Address, Variable}, Arguments);
    gpu::release(Reported, 1u);
  }
  awaitReport();
  gpu::trap();
}

[[noreturn]] INLINE void reportAndTrap(Culprit C, bool MayPrint) {
  findSite(C);
  // A trap ends every thread, so the others wait for the one that reports. They
  // must not wait for its trap: ptxas may hold that back until the warp meets.
  if (!isElected(C, /*Traps=*/true)) {
    awaitReport();
  } else {
    if (!deliver(gpu::load(TheMailbox), C, /*Recovered=*/false) && MayPrint)
      printAndTrap(C.G, C.Which, C.Offset, C.Bytes, C.Limit, C.Address,
                   C.Variable);
    gpu::release(Reported, 1u);
  }
  if (!MayPrint)
    gpu::trapAmidWarpgroups();
  gpu::trap();
}

INLINE void reportAndGoOn(Culprit C, bool MayPrint) {
  if (!findSite(C))
    return;
  SiteState &State = C.state();
  if (gpu::fetchAdd(State.Pending, 1) != HasSlot) {
    if (!isElected(C, /*Traps=*/false))
      return;
    Mailbox *Box = gpu::load(TheMailbox);
    if (PrintArguments Arguments; !deliver(Box, C, /*Recovered=*/true))
      return MayPrint ? print(C, Arguments) : void();
    gpu::store(State.Slot, &Box->Counts[gpu::load(Box->Slot)]);
    gpu::release(Box->Lock, 0u);
    gpu::fetchAddInOrder(State.Pending, HasSlot);
  }
  publishCount(State);
}

#define DEFINE_REPORT(Name, How, MayPrint)                                     \
  extern "C" void Name(const Group *G, int64_t Offset, uint32_t Limit,         \
                       uint32_t Address, uint32_t Variable, uint64_t Bytes) {  \
    How({G, 0, Offset, Bytes, Limit, Address, Variable}, MayPrint);            \
  }
DEFINE_REPORT(__smemguard_report, reportAndTrap, true)
DEFINE_REPORT(__smemguard_report_to_host, reportAndTrap, false)
DEFINE_REPORT(__smemguard_report_recover, reportAndGoOn, true)
DEFINE_REPORT(__smemguard_report_recover_to_host, reportAndGoOn, false)
