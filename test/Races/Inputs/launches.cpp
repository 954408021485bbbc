// Launches each checked kernel on fibers, first with calm data until its blocks repeat and then with wild data. Beside
// it runs the same source, with every access watched.

#include "Fibers.h"
#include "Launch.h"
#include <cstring>
#include <dlfcn.h>
#include <numeric>
#include <string>
#include <sys/mman.h>

using namespace smemguard;
using sim::Me;
using sim::Threads;

constexpr unsigned GridBlocks = 2;
static unsigned BlockIndex, Reports;

// The oracle.

static struct Time {
  unsigned Block, Warp;
} Times[Threads];
struct Touch {
  unsigned Thread;
  Time When;
  bool Writes;
};
static std::map<void *, std::vector<Touch>> Touches;
/// The last write of each place, and whether its value and another are both there since one barrier.
struct Written {
  unsigned Thread, Block, Value;
  bool IsInDoubt;
};
static std::map<void *, Written> Contents;
static bool Races, ReadsDoubt;

static void watch(void *Place, bool Writes) {
  for (Touch Other : Touches[Place])
    Races |= (Writes || Other.Writes) && Other.Thread != Me && Other.When.Block == Times[Me].Block &&
             (Other.Thread / 32 != Me / 32 || Other.When.Warp == Times[Me].Warp);
  Touches[Place].push_back({Me, Times[Me], Writes});
}

void watchRead(void *Place) {
  watch(Place, false);
  ReadsDoubt |= Contents[Place].IsInDoubt;
}

unsigned watchWrite(void *Place, unsigned Value) {
  watch(Place, true);
  Written &Last = Contents[Place];
  Last = {Me, Times[Me].Block, Value, Last.Block == Times[Me].Block && Last.Thread / 32 != Me / 32 && uint16_t(Last.Value ^ Value) && Last.Block};
  return Value;
}

void watchSync(bool OfWarp) {
  ++(OfWarp ? Times[Me].Warp : Times[Me].Block);
  OfWarp ? gpu::syncLanes(~0u) : gpu::syncBlock();
}

// What checked code asks of the GPU.

extern "C" {
extern shadow::Setup __smemguard_setup_v1;
extern uint32_t __smemguard_said[4096];

#define REGISTER(Name, Value)             \
  uint32_t ptx_##Name() { return Value; } \
  uint32_t ptx_mov_u32_##Name() { return Value; }
#define DIMENSIONS(Name, X, Others) REGISTER(Name##_x, X) REGISTER(Name##_y, Others) REGISTER(Name##_z, Others)
DIMENSIONS(tid, Me, 0)
DIMENSIONS(ntid, Threads, 1)
DIMENSIONS(ctaid, BlockIndex, 0)
DIMENSIONS(nctaid, GridBlocks, 1)
REGISTER(dynamic_smem_size, 0)
REGISTER(smid, 0)
REGISTER(gridid, 1)

void ptx_post() { ++Reports; }
bool ptx_isspacep_shared(uintptr_t Address) { return Address < 1 << 24; }
bool ptx_isspacep_global(uintptr_t Address) { return !ptx_isspacep_shared(Address); }
uint32_t ptx_ld_volatile_shared_u32(uint32_t Address) { return *reinterpret_cast<uint32_t *>(uintptr_t(Address)); }
void ptx_st_volatile_shared_u32(uint32_t Address, uint32_t Value) { *reinterpret_cast<uint32_t *>(uintptr_t(Address)) = Value; }
gpu::Pair ptx_ld_relaxed_cta_global(const uint64_t *From) { return uintptr_t(From) % 16 ? abort(), gpu::Pair{} : gpu::loadPair(From); }
void ptx_st_relaxed_cta_global(uint64_t *To, uint64_t First, uint64_t Second) { uintptr_t(To) % 16 ? abort() : gpu::storePair(To, {First, Second}); }
void ptx_fence_acq_rel_cta() {}
#define NEVER(Name) \
  void ptx_##Name() { puts("reached " #Name), exit(1); }
NEVER(report)
NEVER(exit)
NEVER(fence_acq_rel_gpu)
NEVER(atom_add_u64)
NEVER(atom_acquire_gpu_exch)
void ptx_bar_sync() { gpu::syncBlock(); }
void ptx_barrier_cta_sync_aligned() { gpu::syncBlock(); }
bool ptx_barrier_cta_red_and(uint32_t, uint8_t Vote) { return !sim::lanesWhere(sim::await(sim::arrive({2, 0}, Threads, Vote & 1)), std::logical_not()); }
void ptx_bar_warp_sync(uint32_t Lanes) { gpu::syncLanes(Lanes); }
uint32_t ptx_activemask_b32() { return gpu::activeLanes(); }
uint32_t ptx_match_any_sync_b32(uint32_t Lanes, uint32_t Value) { return gpu::lanesWith(Lanes, Value); }
uint32_t ptx_reg_pred_p_setp(uint32_t Lanes, uint32_t Vote) { return gpu::ballot(Lanes, Vote); }
uint32_t ptx_shfl_sync_idx_b32(uint32_t Lane, uint32_t Lanes, uint32_t Value) { return gpu::fromLane(Lanes, Value, Lane); }
}

using Kernel = void(Arguments);
using Output = std::vector<unsigned>;

static Output launch(Kernel *K, Arguments Given) {
  static Kernel *Running;
  static Arguments A;
  Output Out(GridBlocks * Threads);
  Running = K, A = Given, A.out = Out.data();
  Reports = 0;
  memset(__smemguard_said, 0, sizeof __smemguard_said);
  for (BlockIndex = 0; BlockIndex != GridBlocks; ++BlockIndex) {
    sim::Open.clear(), sim::Meetings.clear(), Touches.clear(), Contents.clear();
    memset(Times, 0, sizeof Times);
    sim::run([] { Running(A); });
  }
  return Out;
}

static Arguments makeData(bool IsWild) {
  static int Keys[Threads], Rows[Threads], Flags[Threads];
  auto Goes = [&] { return IsWild && sim::Random() % 2; };
  std::iota(Keys, Keys + Threads, 0);
  std::shuffle(Keys, Keys + Threads, sim::Random);
  Keys[77] = Keys[Goes() ? 5 : 77];
  bool HasRows = Goes(), HasFlags = Goes();
  for (unsigned T = 0; T != Threads; ++T)
    Rows[T] = HasRows ? sim::Random() % 8 : 0, Flags[T] = HasFlags && sim::Random() % 2;
  return {nullptr, Keys, Rows, Flags, Goes() && sim::Random() % 2 ? 100 : 128};
}

int main() {
  alignas(shadow::LineBytes) static char Pool[shadow::LineBytes * (1 + shadow::UnitsPerArena * 32)];
  __smemguard_setup_v1 = {Pool, 1, 1, 32, nullptr};
  if (mmap(reinterpret_cast<void *>(0x100000), 4096, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
    return 1;
  sim::Blocks = 1, sim::Patience = 8;
  unsigned Number = 0, Clean = 0, Repeating = 0, FoundLate = 0, Doubts = 0, MissedDoubts = 0;
  for (;;) {
    std::string Name = "k" + std::to_string(Number++);
    auto *Watched = reinterpret_cast<Kernel *>(dlsym(RTLD_DEFAULT, ("watched_" + Name).c_str()));
    if (!Watched)
      break;
    auto *Checked = reinterpret_cast<Kernel *>(dlsym(RTLD_DEFAULT, Name.c_str()));
    uint64_t None[shadow::PatternSlots]{}, Saved[shadow::PatternSlots];
    auto *Seen = static_cast<uint64_t *>(dlsym(RTLD_DEFAULT, ("__smemguard_unit_seen_" + Name).c_str()));
    Seen = Seen ? Seen : None;
    bool Repeats = false;
    for (unsigned Round = 0; Round != 16; ++Round) {
      auto Fail = [&](const char *Why) { return printf("%s, launch %u: %s\n", Name.c_str(), Round, Why); };
      Arguments A = makeData(/*IsWild=*/Round >= 4);
      memcpy(Saved, Seen, sizeof Saved);
      Races = ReadsDoubt = false;
      Output Right = launch(Watched, A), Out = launch(Checked, A);
      if (*reinterpret_cast<uint64_t *>(Pool))
        return Fail("shadow memory was not given back");
      if (!Races && (Reports || Out != Right))
        return Fail(Reports ? "a false report" : "a wrong result");
      Clean += !Races;
      // Stamps keep a few bits of each value, so two may look alike now and then.
      Doubts += ReadsDoubt;
      if (ReadsDoubt && !Reports && ++MissedDoubts > 2 + Doubts / 20)
        return Fail("threads go unreported that read one of two rival values");
      if (Reports && Round < 4)
        break;
      if (Round == 3)
        Repeating += Repeats = std::any_of(Seen, Seen + shadow::PatternSlots, [](uint64_t Slot) { return Slot % 8 == 7; });
      FoundLate += Repeats && Reports;
      if (Races && !Reports && Repeats) {
        // Not every race is one to report. But what a first launch always shows, a later one must show too.
        unsigned Shown = 0;
        for (unsigned Try = 0; Try != 4; ++Try)
          memset(Seen, 0, sizeof Saved), launch(Checked, A), Shown += Reports != 0;
        if (Shown == 4)
          return Fail("a race is missed once blocks repeat");
      }
      if (Races)
        memcpy(Seen, Saved, sizeof Saved);
    }
  }
  printf("%u clean launches; %u kernels came to repeat, and still reported %u racy launches\n", Clean, Repeating, FoundLate);
}
