// driver KERNELS ORACLE.so VARIANT.so...
//
// For each kernel, asks the oracle where the edge between good and bad launches
// lies, and runs every checked variant on both sides of it.

#include "machine.h"
#include "smemguard/ABI.h"
#include <dlfcn.h>
#include <initializer_list>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace smemguard;

Machine State;

namespace {
enum Ending { Finished,
              GaveUp,
              Reported,
              Crashed,
              ReportedNothing };
sigjmp_buf Escape;

constexpr size_t WindowBytes = Slots * SlotBytes;
char *const Shared = reinterpret_cast<char *>(Window);
char Pattern[WindowBytes];

struct Variant {
  const char *Name;
  void *Library;
  bool Optimised, Recovers;
  /// The optimiser ran first, and was free to hide faults.
  bool ChecksCameLast;
  Kernel *Run;
  bool Failed;
} Variants[16];
unsigned VariantCount;

Kernel *Oracle;
/// Of the kernel's static variables.
const uint32_t *Sizes;
char KernelName[16];
Machine Expected;
char ExpectedShared[WindowBytes];
unsigned Clean, Faulty, Failures;

void report(const abi::Group *G, int64_t Offset, uint32_t Limit, uint32_t Address, uint64_t Bytes) {
  for (const abi::Site *S = G->sites(); S != G->sites() + G->Count; ++S) {
    int64_t At = uint64_t(Offset) + S->Delta;
    uint64_t Size = S->Size ? S->Size : Bytes;
    if (!Size || (!abi::isOutside(At, Size, Limit) && (Address + S->Delta) % S->Alignment == 0))
      continue;
    if (State.FaultCount == sizeof State.Faults / sizeof(Fault))
      siglongjmp(Escape, Reported);
    State.Faults[State.FaultCount++] = {State.Thread, S->Line, At, Limit};
    return;
  }
  siglongjmp(Escape, ReportedNothing);
}

Ending run(Kernel *K, Launch L) {
  memset(&State, 0, sizeof State);
  memcpy(Shared, Pattern, WindowBytes);
  State.L = L;
  if (int How = sigsetjmp(Escape, 0))
    return Ending(How);
  alarm(10);
  for (; State.Thread != unsigned(L.X * L.Y); ++State.Thread)
    K(State.Out, State.Global + sizeof State.Global / 2, L.N, L.M);
  return Finished;
}

bool isExpected(const Fault &F, bool Exactly) {
  // Past these, more than one offset is a fair account of the access.
  Exactly &= !Expected.SignedOverflow && labs(F.Offset >> 40) <= 1;
  for (unsigned I = 0; I != Expected.FaultCount; ++I) {
    const Fault &E = Expected.Faults[I];
    if (E.Thread == F.Thread && E.Line == F.Line && (!Exactly || labs(E.Offset >> 40) > 1 || (E.Limit == F.Limit && int32_t(E.Offset) == int32_t(F.Offset))))
      return true;
  }
  return false;
}

bool wroteOutside() {
  for (unsigned Slot = 0; Slot != Slots; ++Slot) {
    size_t Start = Slot * SlotBytes, End = Start + SlotBytes / 2 + (Slot == Slots - 1 ? State.L.DynamicBytes : Sizes[Slot]);
    if (memcmp(Shared + Start, Pattern + Start, SlotBytes / 2) || memcmp(Shared + End, Pattern + End, Start + SlotBytes - End))
      return true;
  }
  return false;
}

bool hasExpectedResult() {
  return !memcmp(State.Out, Expected.Out, sizeof State.Out) && !memcmp(State.Global, Expected.Global, sizeof State.Global) && !memcmp(Shared, ExpectedShared, WindowBytes);
}

/// What is wrong with the variant's run, or null.
const char *judge(const Variant &V) {
  Ending How = run(V.Run, Expected.L);
  if (How == Crashed)
    return "crashed or hung";
  if (How == ReportedNothing)
    return "reported a group with no faulty site";
  if (wroteOutside())
    return "performed a bad write";
  // A copy whose destination is later overwritten may be dropped, bad read and all.
  if (V.Optimised && Expected.BadCopy && (State.FaultCount || hasExpectedResult()))
    return nullptr;
  if (!Expected.FaultCount != !State.FaultCount)
    return State.FaultCount ? "false alarm" : "missed fault";
  if (State.FaultCount && State.Faults[0].Thread != Expected.Faults[0].Thread)
    return "first report is from the wrong thread";
  if (State.FaultCount && !Expected.BadCopy && !isExpected(State.Faults[0], !V.Optimised))
    return "report of an access that is not at fault";
  // The optimiser may pass a bad write's value on to a bad read.
  if (State.FaultCount && (!V.Recovers || V.Optimised || Expected.BadCopy))
    return nullptr;
  for (unsigned I = 0; I != State.FaultCount; ++I)
    if (!isExpected(State.Faults[I], true))
      return "later report of an access that is not at fault";
  return hasExpectedResult() ? nullptr : "different result";
}

void describe(const char *Who, const Fault &F) {
  printf("  %s: thread %u, line %u, offset %ld of %u\n", Who, F.Thread, F.Line, F.Offset, F.Limit);
}

/// Prints the first report that the oracle lacks, and the oracle's nearest.
void describeFaults() {
  const Fault *Ours = State.Faults, *Nearest = Expected.Faults;
  while (Ours + 1 < State.Faults + State.FaultCount && isExpected(*Ours, true))
    ++Ours;
  for (unsigned I = Expected.FaultCount; I--;)
    if (State.FaultCount && Expected.Faults[I].Thread == Ours->Thread && Expected.Faults[I].Line == Ours->Line)
      Nearest = Expected.Faults + I;
  if (Expected.FaultCount)
    describe("oracle", *Nearest);
  if (State.FaultCount)
    describe("checks", *Ours);
}

bool isValid(Launch L) { return L.Block >= 0 && L.Block < INT32_MAX && L.X > 0 && L.Y > 0 && long(L.X) * L.Y <= 1024 && L.DynamicBytes <= MostDynamicBytes; }
bool isClean(Launch L) { return isValid(L) && run(Oracle, L) == Finished && !State.FaultCount; }

void compare(Launch L) {
  if (!isValid(L) || run(Oracle, L) != Finished)
    return;
  Expected = State;
  memcpy(ExpectedShared, Shared, WindowBytes);
  ++(Expected.FaultCount ? Faulty : Clean);
  for (Variant *V = Variants; V != Variants + VariantCount; ++V) {
    // Signed overflow wraps, unless the optimiser has given it another meaning.
    if (V->Failed || (V->Optimised && Expected.SignedOverflow) || (V->ChecksCameLast && Expected.FaultCount))
      continue;
    const char *Problem = judge(*V);
    if (!Problem)
      continue;
    printf("%s in %s: %s, with block %d of shape (%d, %d), n = %d, m = %d, %u dynamic bytes\n", KernelName, V->Name, Problem, L.Block, L.X, L.Y, L.N, L.M, L.DynamicBytes);
    describeFaults();
    V->Failed = true;
    ++Failures;
  }
}

/// Also with just enough dynamic memory, and with one byte less.
void compareAtEdge(Launch L) {
  compare(L);
  if (!isValid(L) || run(Oracle, L) != Finished || !State.Farthest)
    return;
  L.DynamicBytes = State.Farthest;
  compare(L);
  --L.DynamicBytes;
  compare(L);
}

void explore(Launch Nominal) {
  compareAtEdge(Nominal);
  compare({1, 1, 0, 0, 0});
  for (int Launch::*Field : {&Launch::X, &Launch::Y, &Launch::N, &Launch::M, &Launch::Block}) {
    auto With = [&](int Value) {
      Launch L = Nominal;
      L.*Field = Value;
      return L;
    };
    for (int Direction : {-1, 1}) {
      int Good = Nominal.*Field, Step = 1;
      for (; Step < 2048 && isClean(With(Good + Direction * Step)); Step *= 2)
        Good += Direction * Step;
      while (Step /= 2)
        if (isClean(With(Good + Direction * Step)))
          Good += Direction * Step;
      compareAtEdge(With(Good));
      compare(With(Good + Direction));
    }
    for (unsigned Far : {0u, -1u, 1u << 16, 1u << 28, 1u << 30, 1u << 31, (1u << 31) - 1, 0x55555556u}) {
      compare(With(Far));
      compare(With(Far + Nominal.*Field));
    }
  }
}

void *load(const char *Path) {
  void *Library = dlopen(Path, RTLD_NOW);
  if (!Library)
    exit(puts(dlerror()));
  return Library;
}
} // namespace

extern "C" {
void giveUp() { siglongjmp(Escape, GaveUp); }

abi::ReportFunction __smemguard_report, __smemguard_report_recover;
void __smemguard_report(const abi::Group *G, int64_t Offset, uint32_t Limit, uint32_t Address, uint32_t, uint64_t Bytes) {
  report(G, Offset, Limit, Address, Bytes);
  siglongjmp(Escape, Reported);
}
void __smemguard_report_recover(const abi::Group *G, int64_t Offset, uint32_t Limit, uint32_t Address, uint32_t, uint64_t Bytes) {
  report(G, Offset, Limit, Address, Bytes);
}

#define REGISTER(Name, Value) \
  unsigned nvvm_read_ptx_sreg_##Name() { return Value; }
REGISTER(tid_x, State.Thread % State.L.X)
REGISTER(tid_y, State.Thread / State.L.X)
REGISTER(tid_z, 0)
REGISTER(ntid_x, State.L.X)
REGISTER(ntid_y, State.L.Y)
REGISTER(ntid_z, 1)
REGISTER(ctaid_x, State.L.Block)
REGISTER(ctaid_y, 0)
REGISTER(ctaid_z, 0)
REGISTER(nctaid_x, State.L.Block + 1)
REGISTER(nctaid_y, 1)
REGISTER(nctaid_z, 1)
REGISTER(warpsize, 32)
REGISTER(laneid, State.Thread % 32)
REGISTER(dynamic_smem_size, State.L.DynamicBytes)
REGISTER(total_smem_size, addressOf(Slots - 1) + State.L.DynamicBytes)
bool nvvm_isspacep_shared(uint64_t Address) { return Address < 1 << 24; }
bool nvvm_isspacep_shared_cluster(uint64_t Address) { return Address < 1 << 24; }
void nvvm_barrier_cta_sync_aligned_all(unsigned) {}
/// Threads run in turn, so this serves a kernel's one shuffle from lane 0.
int nvvm_shfl_sync_idx_i32(unsigned, int Value, int, int) {
  static int OfFirstLane;
  if (State.Thread % 32 == 0)
    OfFirstLane = Value;
  return OfFirstLane;
}
void nvvm_exit() { abort(); }
void store_if(unsigned Condition, unsigned Address, unsigned Value) {
  if (Condition)
    *reinterpret_cast<unsigned *>(uint64_t(Address + 4)) = Value;
}

// The oracle is built with -fsanitize=signed-integer-overflow.
#define OVERFLOW(Operation) \
  void __ubsan_handle_##Operation##_overflow_minimal() { State.SignedOverflow = true; }
OVERFLOW(add)
OVERFLOW(sub)
OVERFLOW(mul)
OVERFLOW(negate)
OVERFLOW(divrem)
}

int main(int, char **Arguments) {
  if (mmap(Shared, WindowBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != Shared)
    return perror("mmap"), 1;
  for (size_t I = 0; I != WindowBytes; ++I)
    Pattern[I] = (I * 2654435761u >> 13) | 8;
  struct sigaction OnCrash = {};
  OnCrash.sa_handler = [](int) { siglongjmp(Escape, Crashed); };
  OnCrash.sa_flags = SA_NODEFER;
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGALRM})
    sigaction(Signal, &OnCrash, nullptr);

  for (char **Path = Arguments + 3; *Path; ++Path) {
    const char *Name = strrchr(*Path, '/') + 1;
    Variants[VariantCount++] = {Name, load(*Path), strstr(Name, "O2") != nullptr, strstr(Name, "recover") != nullptr, strstr(Name, "after") != nullptr};
  }
  void *Library = load(Arguments[2]);
  auto *Nominals = static_cast<const Launch *>(dlsym(Library, "launches"));
  for (int N = 0; N != atoi(Arguments[1]); ++N) {
    snprintf(KernelName, sizeof KernelName, "k%d", N);
    Oracle = reinterpret_cast<Kernel *>(dlsym(Library, KernelName));
    Sizes = static_cast<const uint32_t *>(dlsym(Library, "sizes")) + N * (Slots - 1);
    for (Variant *V = Variants; V != Variants + VariantCount; ++V) {
      V->Run = reinterpret_cast<Kernel *>(dlsym(V->Library, KernelName));
      V->Failed = false;
    }
    explore(Nominals[N]);
  }
  printf("%u clean launches, %u faulty launches, %u disagreements\n", Clean, Faulty, Failures);
  return Failures != 0;
}
