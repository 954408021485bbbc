// The CPU's stand-in for one block of a GPU, as the driver and the oracle see it.
#pragma once
#include <stdint.h>

// Shared memory lies at a small address, so a 32-bit address is a whole one.
// Each variable has a slot, and starts in the middle of it.
constexpr uint64_t Window = 0x100000, SlotBytes = 0x2000, Slots = 4;
constexpr uint32_t MostDynamicBytes = SlotBytes / 2 - 64;
constexpr uint64_t addressOf(unsigned Slot) { return Window + Slot * SlotBytes + SlotBytes / 2; }

struct Launch {
  int X, Y, N, M; // The block's shape, and the kernel's two arguments.
  uint32_t DynamicBytes;
  int Block; // It is the last of its grid.
};

struct Fault {
  unsigned Thread, Line;
  int64_t Offset;
  uint32_t Limit;
};

struct Machine {
  Launch L;
  unsigned Thread;
  unsigned Out[1024];
  alignas(256) char Global[1024];

  Fault Faults[4096];
  unsigned FaultCount;
  unsigned Steps;
  /// The end of the farthest access to dynamic memory.
  uint64_t Farthest;
  bool SignedOverflow, Recurs;
  /// A copy was at fault, and what its destination then holds is not promised.
  bool BadCopy;
};

extern "C" Machine State;
/// Abandons a launch that runs too long or leaves its global buffer.
extern "C" [[noreturn]] void giveUp();

using Kernel = void(unsigned *Out, char *Global, int N, int M);
