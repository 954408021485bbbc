// The shadow runtime on one CPU thread: this stands in for Gpu.h and Warp.h.
// Each GPU thread is a fiber, and a seeded scheduler may switch at every access
// to shadow memory.
#pragma once
#include "smemguard/ShadowABI.h"
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <map>
#include <random>
#include <setjmp.h>
#include <ucontext.h>
#include <utility>
#include <vector>

namespace sim {

constexpr unsigned Threads = 128;
inline unsigned Blocks;
inline std::mt19937 Random;
/// A fiber is switched at one in this many chances.
inline unsigned Patience;

struct Fiber {
  ucontext_t Start;
  jmp_buf Place;
  bool Started, Exited;
  /// What it waits for; empty if it can run.
  std::function<bool()> Ready;
  /// The step of the program that it is at.
  unsigned Step;
  alignas(16) char Stack[1 << 15];
};
inline Fiber Fibers[2 * Threads];
inline unsigned Me;
inline jmp_buf Scheduler;

inline void pause(std::function<bool()> Until = nullptr) {
  Fibers[Me].Ready = std::move(Until);
  if (!_setjmp(Fibers[Me].Place))
    _longjmp(Scheduler, 1);
}
inline void maybePause() {
  if (Random() % Patience == 0)
    pause();
}

inline void run(void (*Kernel)()) {
  static void (*Body)();
  static std::vector<unsigned> Live;
  static unsigned Idle;
  Body = Kernel;
  for (unsigned T = 0; T != Blocks * Threads; ++T) {
    Fiber &F = Fibers[T];
    F.Started = F.Exited = false;
    F.Ready = nullptr;
    getcontext(&F.Start);
    F.Start.uc_stack = {F.Stack, 0, sizeof F.Stack};
    makecontext(&F.Start, [] {
      Body();
      Fibers[Me].Exited = true;
      Live.erase(std::find(Live.begin(), Live.end(), Me));
      _longjmp(Scheduler, 1); }, 0);
    Live.push_back(T);
  }
  _setjmp(Scheduler);
  // Neighbours tend to run in turn, so that warps drift apart.
  static unsigned Turn;
  for (Idle = 0; !Live.empty(); ++Idle) {
    Turn = Random() % 16 ? Turn + 1 : Random();
    Fiber &F = Fibers[Me = Live[Turn % Live.size()]];
    if (Idle > 100000)
      puts("deadlock"), exit(1);
    if (!std::exchange(F.Started, true))
      setcontext(&F.Start);
    if (!F.Ready || F.Ready())
      _longjmp(F.Place, 1);
  }
}

/// Threads that meet, each with a value.
struct Meeting {
  std::map<unsigned, uint32_t> Values;
  bool Done = false;
};
inline std::deque<Meeting> Meetings;
inline std::map<std::vector<unsigned>, Meeting *> Open;

/// Joins the meeting of this \p Name. It is over when \p Count have.
inline Meeting &arrive(const std::vector<unsigned> &Name, unsigned Count, uint32_t Value = 0) {
  Meeting *&Slot = Open[Name];
  if (!Slot || Slot->Done)
    Slot = &Meetings.emplace_back();
  Slot->Values[Me] = Value;
  Slot->Done = Slot->Values.size() == Count;
  return *Slot;
}
inline Meeting &await(Meeting &M) {
  if (!M.Done)
    pause([&] { return M.Done; });
  return M;
}
inline Meeting &meetLanes(uint32_t Lanes, uint32_t Value) {
  return await(arrive({0, Me / 32, Lanes}, __builtin_popcount(Lanes), Value));
}
template <typename Test>
uint32_t lanesWhere(const Meeting &M, Test Holds) {
  uint32_t Lanes = 0;
  for (auto [Thread, Value] : M.Values)
    Lanes |= uint32_t(Holds(Value)) << Thread % 32;
  return Lanes;
}

inline uint32_t FirstWords[2];
/// The phases that each mbarrier has completed, by its address.
inline std::map<uint32_t, unsigned> Phases;

} // namespace sim

#define __atomic_load_n(From, Order) (sim::maybePause(), *(From))
#define __atomic_store_n(To, Value, Order) (sim::maybePause(), void(*(To) = (Value)))

namespace smemguard::gpu {
using namespace sim;

inline uint32_t threadNumber() { return Me % Threads; }
inline uint32_t threadCount() { return Threads; }
inline uint32_t rank() { return Me / Threads; }
inline uint32_t clusterSize() { return Blocks; }
inline uint32_t multiprocessor() { return rank(); }
inline uint32_t launchNumber() { return 1; }
inline abi::Dim3 thread() { return {threadNumber()}; }
inline abi::Dim3 block() { return {rank()}; }
inline abi::Dim3 cluster() { return {}; }
inline abi::Dim3 blockDim() { return {Threads, 1, 1}; }
inline abi::Dim3 gridDim() { return {Blocks, 1, 1}; }
inline abi::Dim3 clusters() { return {1, 1, 1}; }
inline uint32_t dynamicBytes() { return 0; }
inline uint32_t milliseconds() { return 0; }

/// Those that reach this call, at this step, while the first one dawdles.
[[gnu::noinline]] inline uint32_t activeLanes() {
  auto Call = unsigned(uintptr_t(__builtin_return_address(0)));
  auto Depth = unsigned(Fibers[Me].Stack - static_cast<char *>(__builtin_frame_address(0)));
  Meeting &M = arrive({1, Me / 32, Fibers[Me].Step, Call, Depth}, 32);
  for (unsigned Turns = Random() % 3; Turns && !M.Done; --Turns)
    pause();
  M.Done = true;
  return lanesWhere(M, [](uint32_t) { return true; });
}
inline uint32_t lanesWith(uint32_t Lanes, uint32_t Value) {
  return lanesWhere(meetLanes(Lanes, Value), [&](uint32_t V) { return V == Value; });
}
inline uint32_t ballot(uint32_t Lanes, bool Vote) {
  return lanesWhere(meetLanes(Lanes, Vote), [](uint32_t V) { return V; });
}
inline uint32_t fromLane(uint32_t Lanes, uint32_t Value, uint32_t Lane) {
  return meetLanes(Lanes, Value).Values.at(Me / 32 * 32 + Lane);
}
inline void syncLanes(uint32_t Lanes) { meetLanes(Lanes, 0); }
inline void syncBlock() { await(arrive({2, rank()}, Threads)); }
inline void syncCluster() { await(arrive({3}, Blocks * Threads)); }
inline void fenceBlock() {}
inline void fenceDevice() {}
inline void nap() {}
inline void print(const char *, void *) { abort(); }

struct Pair {
  uint64_t First, Second;
};
inline Pair loadPair(const uint64_t *From) { return {__atomic_load_n(From, 0), __atomic_load_n(From + 1, 0)}; }
inline void storePair(uint64_t *To, Pair P) { __atomic_store_n(To, P.First, 0), __atomic_store_n(To + 1, P.Second, 0); }

inline uint32_t loadShared(uint32_t) { return FirstWords[rank()]; }
inline void storeShared(uint32_t, uint32_t Value) { FirstWords[rank()] = Value; }
inline uint32_t loadPeer(uint32_t, uint32_t Rank) { return FirstWords[Rank]; }
inline uint32_t openPhase(uint32_t Address) { return Phases[Address] % 2; }

template <typename T>
T load(T &From) { return From; }
template <typename T>
void store(T &To, T Value) { To = Value; }
template <typename T>
T acquire(T &From) { return From; }
template <typename T>
void release(T &To, T Value) { To = Value; }
inline uint64_t fetchAdd(uint64_t &Word, uint64_t Value) { return (Word += Value) - Value; }
inline bool claim(uint32_t &Flag) { return !std::exchange(Flag, 1); }

} // namespace smemguard::gpu
