//===- Monitor.cpp - Listens for faults until the process ends ------------===//
//
// A thread of our own reads the mailboxes, so a report does not depend on what
// the program calls next. Until a kernel has trapped, that thread makes no CUDA
// call and takes no lock that is held across one.
//
//===----------------------------------------------------------------------===//

#include "Monitor.h"
#include "Channels.h"
#include "Environment.h"
#include "Findings.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

extern "C" int __cxa_atexit(void *Handler, long Argument, void *Library);
extern "C" smemguard::cuda::Error cudaDeviceReset();

namespace smemguard::rt {

static Mutex Starting;
/// Keeps a context from being reset while the listener looks at it.
static Mutex Resetting;
static Atomic<bool> Listening;
static pthread_t Listener;
static Atomic<pid_t> Owner;
/// Set when our program or library is finalised. At exit that comes after the
/// exit handlers, and in dlclose() before them.
static Atomic<bool> Finalising;
namespace {
enum class Work { Elsewhere, Done, Unfinished };
} // namespace

/// Waits for the work of \p C, if its context is the current one; but not for a
/// kernel that was meant to run until the process ends.
static Work drainIfCurrent(const Channel &C, uint64_t Deadline) {
  const cuda::Driver &D = *cuda::driver();
  unsigned long long Id;
  if (D.cuCtxGetId(nullptr, &Id) || Id != C.ContextId)
    return Work::Elsewhere;
  cuda::Handle Event;
  if (D.cuEventCreate(&Event, cuda::UntimedEvent))
    return Work::Done;
  // A program that unloads us goes on, and an event for the whole context would
  // spoil its stream captures. The default stream says whether it would.
  int Capturing;
  bool Running = Finalising ? !D.cuStreamIsCapturing(nullptr, &Capturing) &&
                                  !D.cuEventRecord(Event, nullptr)
                            : !D.cuCtxRecordEvent(C.Context, Event);
  while (Running && (Running = D.cuEventQuery(Event) == cuda::NotReady) &&
         milliseconds() < Deadline)
    sleepMicroseconds(100);
  D.cuEventDestroy(Event);
  return Running ? Work::Unfinished : Work::Done;
}

/// Any other context may have been destroyed, and its handle with it.
static Work drainIfPrimary(const Channel &C, uint64_t Deadline) {
  const cuda::Driver &D = *cuda::driver();
  unsigned Flags;
  int Active;
  cuda::Handle Primary;
  Work Result = Work::Elsewhere;
  if (D.cuDevicePrimaryCtxGetState(C.Device, &Flags, &Active) || !Active ||
      D.cuDevicePrimaryCtxRetain(&Primary, C.Device))
    return Result;
  if (!D.cuCtxPushCurrent(Primary)) {
    Result = drainIfCurrent(C, Deadline);
    D.cuCtxPopCurrent(&Primary);
  }
  D.cuDevicePrimaryCtxRelease(C.Device);
  return Result;
}

/// While other processes trap on the same card, the driver now and then misses
/// a trap: the kernel stands still, and a synchronisation never returns. The
/// wait is in several looks, so that a pause in a debugger counts as one.
static void watchTrap(Channel &C) {
  constexpr unsigned Looks = 10;
  uint64_t Wait = options().TrapWaitMs;
  if (!C.TrapSeenAt || !Wait || milliseconds() < C.TrapSeenAt + Wait / Looks)
    return;
  Locked Guard(Resetting);
  cuda::OutsideCapture Relaxed;
  bool Stuck = drainIfPrimary(C, milliseconds() + 10) == Work::Unfinished;
  C.TrapSeenAt = Stuck ? milliseconds() : 0;
  if (!Stuck || ++C.TimesStuck != Looks)
    return;
  fputs("smemguard: the driver has not ended the kernel that faulted, so the "
        "process ends here\n",
        stderr);
  fflush(stdout);
  _exit(options().ExitCode ? int(options().ExitCode) : EXIT_FAILURE);
}

static void *readMailboxes(void *) {
  for (bool More = true; More;) {
    More = Listening;
    bool Busy = false;
    for (Channel *C = channels(); C; C = C->Next) {
      Busy |= answer(*C);
      watchTrap(*C);
    }
    if (More)
      sleepMicroseconds(Busy ? 200 : 4000);
  }
  dropTables();
  return nullptr;
}

static void stopListening() {
  Locked Guard(Starting);
  // A child of fork() has neither the thread nor the faults.
  if (getpid() != Owner || !Listening)
    return;
  openMailboxes(false);
  Listening = false;
  pthread_join(Listener, nullptr);
  reportSummary();
}

/// Runs before CUDA's own exit handler.
static void awaitKernels() {
  if (getpid() != Owner)
    return;
  cuda::OutsideCapture Relaxed;
  uint64_t Deadline = milliseconds() + options().ExitWaitMs;
  for (Channel *C = channels(); C; C = C->Next)
    if (drainIfCurrent(*C, Deadline) == Work::Elsewhere)
      drainIfPrimary(*C, Deadline);
  stopListening();
}

extern "C" void __smemguard_finalise() { Finalising = true; }

/// The last destructor of each checked unit. By now CUDA has unloaded the
/// unit's kernels.
extern "C" void __smemguard_finish() {
  static bool Done;
  if (Done || getpid() != Owner)
    return;
  Done = true;
  stopListening();
  if (!hasFaulted() || !options().ExitCode)
    return;
  // A handler that is added during exit runs once all destructors have. These
  // two are the C library's, and so are still there after dlclose(). Without a
  // library's handle, ThreadSanitizer would drop their arguments.
  auto Add = [](void *Handler, long Argument) {
    __cxa_atexit(Handler, Argument, /*Library=*/Handler);
  };
  Add(reinterpret_cast<void *>(_exit), options().ExitCode);
  Add(reinterpret_cast<void *>(fflush), 0);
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
    atexit(awaitKernels);
  else
    Listening = false;
}

extern "C" cuda::Error __smemguard_cudaDeviceReset() {
  if (getpid() == Owner)
    for (Channel *C = channels(); C; C = C->Next)
      drainIfCurrent(*C, milliseconds() + options().ExitWaitMs);
  Locked Guard(Resetting);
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
