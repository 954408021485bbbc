//===- Monitor.cpp - Listens for faults until the process ends ------------===//
//
// A thread of our own reads the mailboxes, so a report does not depend on what
// the program calls next. That thread makes no CUDA call and takes no lock that
// is held across one.
//
//===----------------------------------------------------------------------===//

#include "Monitor.h"
#include "Findings.h"
#include "Options.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern "C" int __cxa_atexit(void (*Handler)(int), void *Argument,
                            void *Library);
extern "C" smemguard::cuda::Error cudaDeviceReset();

namespace smemguard::rt {

using abi::Mailbox;
using abi::Turn;

namespace {

/// One for each context. The memory is ours and not CUDA's, so it is still
/// there when the context is gone.
struct Channel {
  Mailbox Box;
  Channel *Next;
  cuda::Handle Context;
  unsigned long long ContextId;
  int Device;
  cuda::DevicePointer Address;
  uint32_t SlotsUsed;
};

} // namespace

static GrowingList<Channel> Channels;
static Mutex Connecting, Starting;
static Atomic<bool> Listening, Faulted;
static pthread_t Listener;
static Atomic<pid_t> Owner;
/// The tables that came last: the next fault is mostly from the same unit.
static abi::Tables *LastTables;

static void dropTables() {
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

static bool answer(Channel &C) {
  if (acquire(C.Box.Next) != Turn::Posted)
    return false;
  Faulted = true;
  abi::Fault F = C.Box.Record;
  C.Box.Slot = 0;
  if (fetchTables(C, F)) {
    release(C.Box.Next, Turn::Printing);
    if (F.Recovered && C.SlotsUsed + 1 < Mailbox::Slots)
      C.Box.Slot = ++C.SlotsUsed;
    reportFault(*LastTables, F, suspects(C.ContextId, *LastTables, F), C.Device,
                C.Box.Slot ? &C.Box.Counts[C.Box.Slot] : nullptr);
  }
  release(C.Box.Next, Turn::Idle);
  return true;
}

static void *readMailboxes(void *) {
  for (bool More = true; More;) {
    More = Listening;
    bool Busy = false;
    for (Channel *C = Channels.first(); C; C = C->Next)
      Busy |= answer(*C);
    if (More)
      sleepMicroseconds(Busy ? 200 : 4000);
  }
  dropTables();
  return nullptr;
}

/// Waits for the work in the current context, but not for a kernel that was
/// meant to run until the process ends.
static void drain(cuda::Handle Context, uint64_t Deadline) {
  const cuda::Driver &D = *cuda::driver();
  cuda::Handle Event;
  if (D.cuEventCreate(&Event, cuda::UntimedEvent))
    return;
  if (!D.cuCtxRecordEvent(Context, Event))
    while (D.cuEventQuery(Event) == cuda::NotReady && milliseconds() < Deadline)
      sleepMicroseconds(100);
  D.cuEventDestroy(Event);
}

static bool drainIfCurrent(const Channel &C, uint64_t Deadline) {
  unsigned long long Id;
  if (cuda::driver()->cuCtxGetId(nullptr, &Id) || Id != C.ContextId)
    return false;
  drain(C.Context, Deadline);
  return true;
}

/// Any other context may have been destroyed, and its handle with it.
static void drainIfPrimary(const Channel &C, uint64_t Deadline) {
  const cuda::Driver &D = *cuda::driver();
  unsigned Flags;
  int Active;
  cuda::Handle Primary;
  if (D.cuDevicePrimaryCtxGetState(C.Device, &Flags, &Active) || !Active ||
      D.cuDevicePrimaryCtxRetain(&Primary, C.Device))
    return;
  if (!D.cuCtxPushCurrent(Primary)) {
    drainIfCurrent(C, Deadline);
    D.cuCtxPopCurrent(&Primary);
  }
  D.cuDevicePrimaryCtxRelease(C.Device);
}

static void openMailboxes(bool Open) {
  for (Channel *C = Channels.first(); C; C = C->Next)
    release(C->Box.Open, uint32_t(Open));
}

/// Runs at exit, before CUDA's own handler, or when our library is unloaded.
static void stopListening() {
  // A child of fork() has neither the thread nor the faults.
  if (getpid() != Owner)
    return;
  uint64_t Deadline = milliseconds() + options().ExitWaitMs;
  for (Channel *C = Channels.first(); C; C = C->Next)
    if (!drainIfCurrent(*C, Deadline))
      drainIfPrimary(*C, Deadline);

  Locked Guard(Starting);
  openMailboxes(false);
  Listening = false;
  pthread_join(Listener, nullptr);
  reportSummary();
  // As a handler, exit() sets the status and lets the other handlers run; and
  // unlike our own code it is still there after dlclose().
  if (Faulted && options().ExitCode)
    __cxa_atexit(exit, reinterpret_cast<void *>(options().ExitCode), nullptr);
}

void listen() {
  if (Listening)
    return;
  Locked Guard(Starting);
  if (Listening)
    return;
  Owner = getpid();
  Listening = true;
  // The program's signals are for its own threads.
  sigset_t All, Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  bool Started = !pthread_create(&Listener, nullptr, readMailboxes, nullptr);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  openMailboxes(Started);
  if (Started)
    atexit(stopListening);
  else
    Listening = false;
}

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
  cuda::DevicePointer Pointer =
      cuda::findGlobal(K.Module, SMEMGUARD_MAILBOX_SYMBOL, sizeof(Mailbox *));
  if (!Pointer)
    return false;
  Locked Guard(Connecting);
  Channel *C = channelFor(K);
  return C && !copy(cuda::Direction::ToDevice, Pointer, &C->Address,
                    sizeof C->Address);
}

extern "C" cuda::Error __smemguard_cudaDeviceReset() {
  if (getpid() == Owner)
    for (Channel *C = Channels.first(); C; C = C->Next)
      drainIfCurrent(*C, milliseconds() + options().ExitWaitMs);
  return cudaDeviceReset();
}

/// For the ways out that skip exit handlers. A signal handler may take them, so
/// they cannot ask CUDA to wait.
static int statusFor(int Own) {
  return Faulted && getpid() == Owner && options().ExitCode
             ? int(options().ExitCode)
             : Own;
}
#define WRAP_EXIT(Name)                                                        \
  extern "C" void __smemguard_##Name(int Status) { Name(statusFor(Status)); }
WRAP_EXIT(_exit)
WRAP_EXIT(_Exit)
WRAP_EXIT(quick_exit)

} // namespace smemguard::rt
