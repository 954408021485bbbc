//===- Channels.cpp - The host's end of each context's mailbox ------------===//

#include "Channels.h"
#include "Findings.h"
#include "Shadow.h"
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

namespace smemguard::rt {

using abi::Mailbox;
using abi::Turn;

static GrowingList<Channel> Channels;
static Mutex Connecting;
static Atomic<bool> Faulted;

Channel *channels() { return Channels.first(); }
bool hasFaulted() { return Faulted; }

static Channel *channelFor(const Kernel &K) {
  for (Channel *C = Channels.first(); C; C = C->Next)
    if (C->ContextId == K.ContextId)
      return C;
  void *Pages = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Pages == MAP_FAILED)
    return nullptr;
  // After a fork, copy-on-write would part us from the pages that the GPU has.
  madvise(Pages, sizeof(Channel), MADV_DONTFORK);
  auto *C = static_cast<Channel *>(Pages);
  const cuda::Driver &D = *cuda::driver();
  if (D.cuCtxGetCurrent(&C->Context) ||
      D.cuMemHostRegister(C, sizeof *C, cuda::MapToDevice)) {
    munmap(Pages, sizeof(Channel));
    return nullptr;
  }
  if (D.cuMemHostGetDevicePointer(&C->Address, &C->Box, 0))
    return nullptr;
  C->ContextId = K.ContextId;
  C->Device = K.Device;
  C->Box.Open = 1;
  Channels.push(C);
  return C;
}

bool connect(const Kernel &K) {
  cuda::OutsideCapture Relaxed;
  cuda::DevicePointer Pointer = K.mailboxPointer();
  if (!Pointer)
    return false;
  Locked Guard(Connecting);
  Channel *C = channelFor(K);
  if (!C ||
      copy(cuda::Direction::ToDevice, Pointer, &C->Address, sizeof C->Address))
    return false;
  provideShadow(K, *C);
  return true;
}

void noteStackLimit() {
  Locked Guard(Connecting);
  unsigned long long Id;
  for (Channel *C = Channels.first(); C; C = C->Next)
    if (C->Stack && !cuda::driver()->cuCtxGetId(nullptr, &Id) &&
        Id == C->ContextId)
      deepenStack(*C);
}

void openMailboxes(bool Open) {
  for (Channel *C = Channels.first(); C; C = C->Next)
    release(C->Box.Open, uint32_t(Open));
}

/// The tables that came last: the next fault is mostly from the same unit.
static abi::Tables *LastTables;

void dropTables() {
  free(LastTables);
  LastTables = nullptr;
}

static bool fetchTables(Channel &C, const abi::Fault &F) {
  if (LastTables && LastTables->Hash == F.TablesHash)
    return true;
  dropTables();
  auto *Copy = static_cast<char *>(malloc(F.TablesSize));
  if (!Copy)
    return false;
  for (uint32_t At = 0; At < F.TablesSize; At += Mailbox::ChunkBytes) {
    C.Box.ChunkAt = At;
    release(C.Box.Next, Turn::SendChunk);
    // Another fault's trap may end the thread that is sending.
    for (uint64_t Start = milliseconds();
         acquire(C.Box.Next) != Turn::Posted;) {
      if (milliseconds() - Start > 5000) {
        free(Copy);
        return false;
      }
      sleepMicroseconds(50);
    }
    uint32_t Left = F.TablesSize - At;
    memcpy(Copy + At, C.Box.Chunk,
           Left < Mailbox::ChunkBytes ? Left : Mailbox::ChunkBytes);
  }
  LastTables = reinterpret_cast<abi::Tables *>(Copy);
  return true;
}

bool answer(Channel &C) {
  if (uint32_t Line = acquire(C.Box.UnseenMap)) {
    release(C.Box.UnseenMap, 0U);
    Text Words;
    Words.add("the tensor copy at line %u is unchecked: its map was not "
              "encoded by checked code, or has changed",
              Line - 1);
    addNote(Words);
  }
  if (acquire(C.Box.Next) != Turn::Posted)
    return false;
  abi::Fault F = C.Box.Record;
  if (F.Kind != abi::FaultKind::Notice)
    Faulted = true;
  abi::OtherAccess Other = C.Box.Other;
  C.Box.Record.Kind = abi::FaultKind::Bounds;
  C.Box.Record.HasOther = C.Box.Slot = 0;
  if (fetchTables(C, F)) {
    release(C.Box.Next, Turn::Printing);
    if (F.Recovered && !F.HasOther && C.SlotsUsed + 1 < Mailbox::Slots)
      C.Box.Slot = ++C.SlotsUsed;
    reportFault(*LastTables, F, F.HasOther ? &Other : nullptr,
                matchLaunches(C.ContextId, *LastTables, F), C.Device,
                C.Box.Slot ? &C.Box.Counts[C.Box.Slot] : nullptr);
  }
  if (!F.Recovered)
    C.TrapSeenAt = milliseconds();
  release(C.Box.Next, Turn::Idle);
  return true;
}

} // namespace smemguard::rt
