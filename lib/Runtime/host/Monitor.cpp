//===- Monitor.cpp - Listens for faults until the process ends ------------===//
//
// A thread of our own reads the mailboxes, so a report does not depend on what
// the program calls next. That thread makes no CUDA call and takes no lock that
// is held across one.
//
//===----------------------------------------------------------------------===//

#include "Monitor.h"
#include "Channels.h"
#include "Findings.h"
#include "Options.h"
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

extern "C" int __cxa_atexit(void (*Handler)(int), void *Argument,
                            void *Library);
extern "C" smemguard::cuda::Error cudaDeviceReset();

namespace smemguard::rt {

static Mutex Starting;
static Atomic<bool> Listening;
static pthread_t Listener;
static Atomic<pid_t> Owner;
static void *readMailboxes(void *) {
  for (bool More = true; More;) {
    More = Listening;
    bool Busy = false;
    for (Channel *C = channels(); C; C = C->Next)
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

/// Runs at exit, before CUDA's own handler, or when our library is unloaded.
static void stopListening() {
  // A child of fork() has neither the thread nor the faults.
  if (getpid() != Owner)
    return;
  uint64_t Deadline = milliseconds() + options().ExitWaitMs;
  for (Channel *C = channels(); C; C = C->Next)
    if (!drainIfCurrent(*C, Deadline))
      drainIfPrimary(*C, Deadline);

  Locked Guard(Starting);
  openMailboxes(false);
  Listening = false;
  pthread_join(Listener, nullptr);
  reportSummary();
  // As a handler, exit() sets the status and lets the other handlers run; and
  // unlike our own code it is still there after dlclose().
  if (hasFaulted() && options().ExitCode)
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

extern "C" cuda::Error __smemguard_cudaDeviceReset() {
  if (getpid() == Owner)
    for (Channel *C = channels(); C; C = C->Next)
      drainIfCurrent(*C, milliseconds() + options().ExitWaitMs);
  return cudaDeviceReset();
}

/// For the ways out that skip exit handlers. A signal handler may take them, so
/// they cannot ask CUDA to wait.
static int statusFor(int Own) {
  return hasFaulted() && getpid() == Owner && options().ExitCode
             ? int(options().ExitCode)
             : Own;
}
#define WRAP_EXIT(Name)                                                        \
  extern "C" void __smemguard_##Name(int Status) { Name(statusFor(Status)); }
WRAP_EXIT(_exit)
WRAP_EXIT(_Exit)
WRAP_EXIT(quick_exit)

} // namespace smemguard::rt
