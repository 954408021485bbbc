//===- Shadow.cpp - Provides shadow memory --------------------------------===//

#include "Shadow.h"
#include "Environment.h"
#include "Findings.h"
#include <stdlib.h>

namespace smemguard::rt {

/// The shadow of a byte that is a granule of its own, and room for clocks.
constexpr size_t ShadowPerByte = 30;

static bool allocatePool(const Kernel &K, Channel &C) {
  using namespace shadow;
  const cuda::Driver &D = *cuda::driver();
  int Arenas = 0;
  if (D.cuDeviceGetAttribute(&Arenas, cuda::Multiprocessors, K.Device))
    return false;
  size_t Lines = ShadowPerByte * K.DeviceLimit / UnitsPerArena / LineBytes;
  if (size_t Asked = options().ShadowMegabytes)
    Lines = (Asked << 20) / Arenas / UnitsPerArena / LineBytes;
  Lines = Lines > UINT16_MAX ? UINT16_MAX : Lines ? Lines : 1;
  uint32_t Sample = 1;
  while (2 * Sample <= options().Sample)
    Sample *= 2;
  cuda::DevicePointer Pool = 0;
  void *Zeros = calloc(Arenas, LineBytes);
  bool Done =
      Zeros &&
      !D.cuMemAlloc(&Pool, (1 + UnitsPerArena * Lines) * Arenas * LineBytes) &&
      !copy(cuda::Direction::ToDevice, Pool, Zeros, size_t(Arenas) * LineBytes);
  free(Zeros);
  if (Done)
    C.Shadow = {
        reinterpret_cast<char *>(Pool), Sample, uint16_t(Arenas),
        uint16_t(Lines),
        reinterpret_cast<uint64_t *>(C.Address + offsetof(Channel, Blocks))};
  return Done;
}

bool deepenStack(Channel &C) {
  // A checked function's frame is larger, and the runtime's lie on top.
  constexpr size_t Growth = 8, ForRuntime = 2048;
  const cuda::Driver &D = *cuda::driver();
  size_t Limit;
  return !D.cuCtxGetLimit(&Limit, cuda::StackLimit) &&
         (Limit == C.Stack ||
          (!D.cuCtxSetLimit(cuda::StackLimit, Growth * Limit + ForRuntime) &&
           !D.cuCtxGetLimit(&C.Stack, cuda::StackLimit)));
}

void provideShadow(const Kernel &K, Channel &C) {
  cuda::DevicePointer Setup =
      cuda::findGlobal(K.Module, SMEMGUARD_SETUP_SYMBOL, sizeof C.Shadow);
  if (!Setup)
    return;
  if (!C.Stack && cuda::findGlobal(K.Module, SMEMGUARD_RECURSES_SYMBOL, 1) &&
      !deepenStack(C)) {
    Text Words;
    Words.add("not checked: races and unwritten values in kernels that may "
              "recurse, since device %d has no room for deeper stacks; try a "
              "smaller cudaLimitStackSize",
              K.Device);
    addNote(Words);
    shadow::Setup None{nullptr, /*Sample=*/1};
    copy(cuda::Direction::ToDevice, Setup, &None, sizeof None);
    return;
  }
  if (!C.Shadow.Pool && !allocatePool(K, C)) {
    Text Words;
    Words.add("not checked: races and unwritten values on device %d, which has "
              "no room for shadow memory; try a smaller shadow_mb in "
              "SMEMGUARD_OPTIONS",
              K.Device);
    addNote(Words);
    C.Shadow.Sample = 1;
  }
  copy(cuda::Direction::ToDevice, Setup, &C.Shadow, sizeof C.Shadow);
}

void countBlocks(uint64_t &Launched, uint64_t &Sampled) {
  for (const Channel *C = channels(); C; C = C->Next) {
    Launched += acquire(C->Blocks[0]);
    Sampled += acquire(C->Blocks[1]);
  }
}

} // namespace smemguard::rt
