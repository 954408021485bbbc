//===- BlockTrace.h - What some threads of one block do ---------*- C++ -*-===//
//
// Each thread runs alone. Two of their accesses are in the same interval if the
// threads have come through the same barriers, and have skipped the same code
// that may hold one.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_CHECKERS_BLOCKTRACE_H
#define SMEMGUARD_CHECKERS_BLOCKTRACE_H

#include "Samples.h"
#include <deque>

namespace smemguard::trace {

/// An instruction, with the calls that led to it.
struct Site {
  const llvm::Instruction *I;
  llvm::SmallVector<const llvm::Instruction *, 2> Calls;

  SourceLoc location() const { return userLocation(*I, Calls); }
};

/// Numbers the sites of a kernel, from 1, so that traces can be compared.
class Sites {
public:
  unsigned idOf(const llvm::Instruction &I,
                llvm::ArrayRef<const llvm::Instruction *> Calls);
  const Site &operator[](unsigned Id) const { return All[Id - 1]; }

private:
  std::deque<Site> All;
  llvm::DenseMap<std::pair<const llvm::Instruction *, uint64_t>, unsigned> Ids;
};

struct Event {
  const Access *What;
  const SharedVariable *Var;
  int64_t Offset;
  uint64_t Bytes;
  unsigned Site, Thread;
  /// Its interval, as an index into ThreadTrace::Intervals, and its place among
  /// its thread's events.
  unsigned Interval, Order;
  /// Equal for lanes of a warp that nothing in the interval has set apart.
  uint64_t WarpPhase;
  /// Whether anything but a barrier of the whole block may order it.
  bool MayBeOrdered;
  /// What a write stores. For a read, that of its thread's own last write there
  /// in this interval, which is at OwnWrite.
  Fixed Value;
  unsigned OwnWrite = 0;
  /// The Marks of what a write stores.
  unsigned Taints = 0;

  bool writes() const { return What->Kind != AccessKind::Read; }
  /// To add to a value is not to set it, and nor is to store a marked one.
  bool sets() const;
};

struct ThreadTrace {
  struct Interval {
    /// Equal for threads that have come the same way.
    uint64_t Key = 0;
    /// The barrier or skipped code that starts it; 0 for the first.
    unsigned Site = 0;
    /// Whether the thread is sure to wait at Site, a __syncthreads(), and at
    /// nothing but the like before it.
    bool Certain = false;
  };
  std::vector<Event> Events;
  /// Accesses whose index comes from data and not from threadIdx: the first of
  /// each site in each interval. Their offsets mean nothing.
  std::vector<Event> Scattered;
  std::vector<Interval> Intervals{1};
  /// The first interval in which a variable may be set unseen; null for any.
  llvm::SmallDenseMap<const SharedVariable *, unsigned> Clobbered;
  /// The Marks that it has stored to global memory.
  unsigned Published = 0;
};

class BlockTrace {
public:
  BlockTrace(Verifier &V, const Root &R, Sites &Places, Sample Sizes,
             Dim3 BlockIdx);

  /// Runs threads that have not run yet, the most telling first, until there
  /// are \p Count or \p Budget is spent.
  void extend(size_t Count, uint64_t &Budget);
  /// Runs a thread, or runs it again. \p MarksOf sees each event, and gives the
  /// Marks of what it reads.
  void run(unsigned Number, uint64_t &Budget,
           llvm::function_ref<unsigned(const Event &)> MarksOf = nullptr);
  bool isWhole() const { return Threads.size() == Sizes.threads(); }
  /// Whether other sizes might make it run otherwise.
  bool restsOnGuess() const { return Sizes.GuessedBlock || (Taints & Guessed); }
  /// "thread (32,0,0)".
  std::string nameOf(unsigned Number) const;

  Verifier &V;
  const Root &R;
  Sites &Places;
  const Sample Sizes;
  const Dim3 BlockIdx;
  std::map<unsigned, ThreadTrace> Threads;
  /// How many threads stand for the rest.
  size_t Telling;
  uint64_t Steps = 0;
  unsigned Taints = 0;
  /// Set if an access is out of bounds, or other blocks share the memory.
  bool Void = false;

private:
  std::vector<unsigned> Order;
};

/// Two accesses with nothing to order them.
struct Race {
  Event First, Second;
  /// Whether one is Scattered, and the other's site covers the variable.
  bool ByData = false;
  bool inOneWarp() const { return First.Thread / 32 == Second.Thread / 32; }
};
/// By the two sites, the lesser first.
using Races = std::map<std::pair<unsigned, unsigned>, Race>;
Races findRaces(const BlockTrace &Block);
/// Whether a Scattered access might race, which only the whole block can show.
bool mayRaceByData(const BlockTrace &Block);
/// Whether some interval has accesses from both of \p Pair.
bool runTogether(const BlockTrace &Block, std::pair<unsigned, unsigned> Pair);
/// Whether each warp writes a place of its own there, as in a reduction.
bool isMeantForManyWarps(const BlockTrace &Block, const Race &Found);
Finding describeRace(const BlockTrace &Block, Race Found);

/// Two threads that wait at different barriers.
struct Divergence {
  std::array<unsigned, 2> Threads, Sites;
};
std::optional<Divergence> findDivergence(const BlockTrace &Block);
Finding describeDivergence(const BlockTrace &Block, Divergence Found);

/// Whether a variable is read that none of the threads so far has set at all.
bool readsUnsetVariable(const BlockTrace &Block);
/// A read of bytes that nothing has set, whose value gets to global memory.
/// \p Block must be whole.
std::optional<Event> findUnwrittenRead(BlockTrace &Block, uint64_t &Budget);
Finding describeUnwrittenRead(const BlockTrace &Block, const Event &Read);

} // namespace smemguard::trace

#endif
