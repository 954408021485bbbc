//===- Kernels.h - What the host knows of each kernel -----------*- C++ -*-===//
//
// All of it is learnt from the loaded device code at a kernel's first use in a
// context, so it does not matter which unit or library launches the kernel.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_RUNTIME_HOST_LAUNCH_KERNELS_H
#define SMEMGUARD_RUNTIME_HOST_LAUNCH_KERNELS_H

#include "Cuda.h"
#include "Threads.h"

namespace smemguard::rt {

struct History;

/// The program's latest call that set a kernel's limit on dynamic bytes.
struct Setting {
  bool WasMade;
  int Bytes;
  abi::LaunchSite Site;
};

struct Kernel {
  Kernel *Next;
  /// What the program calls it: its stub, a cudaKernel_t or a cudaFunction_t.
  const void *Key;
  unsigned long long ContextId;
  /// Whether Key may come to mean another kernel once something is unloaded.
  bool Unloadable;
  unsigned long long Unloads;

  cuda::Handle Function, Module;
  /// Its cudaKernel_t, if CUDA gives it one.
  const void *InLibrary;
  const char *Symbol;
  abi::Need Need;
  int Device, StaticBytes;
  /// Static plus dynamic bytes, after the opt-in.
  int DeviceLimit;

  /// Whether it may print on our account, and has yet to be launched.
  bool WillPrint;
  /// Whether its context is known to be ready for kernels that print.
  Atomic<bool> ContextPrints;
  bool SaidTooLarge;
  /// How many changes to the table of boxes its module has been sent.
  Atomic<uint64_t> BoxChanges;
  /// The reporting half's to read and write, under its lock.
  Setting OptIn;
  Atomic<History *> Launches;

  /// The dynamic bytes for a launch that asks for \p Asked.
  size_t charge(size_t Asked) const;
  /// The part of \p Given that an unsized extern gets.
  size_t discount(size_t Given) const;
  size_t mostDynamicBytes() const { return DeviceLimit - StaticBytes; }
  /// The dynamic bytes that a launch may have as things stand.
  size_t allowedDynamicBytes() const;
  /// charge(), having opted in if sized externs make that necessary.
  size_t provide(size_t Asked) const;
  /// Where its module keeps the pointer to a mailbox; 0 if it has no checks.
  cuda::DevicePointer mailboxPointer() const;
};

/// Null if CUDA cannot run \p Key here; the program's own call then fails too.
Kernel *findKernel(const void *Key);
/// To be called when the program unloads kernels that it holds by handle.
void forgetHandles();

/// Gives the module of \p K the boxes of the tensor maps encoded so far.
void sendBoxes(Kernel &K);

/// \p Symbol demangled, for the caller to free.
char *sourceName(const char *Symbol);

struct Launch {
  Kernel *K;
  abi::Dim3 Grid, Block;
  size_t Asked, Given;
  /// The graph node whose parameters these are, if they are not a launch's.
  cuda::Handle Node;
};

/// What the reporting half of the runtime does. Only units with bounds checks
/// bring that half, so these are null in a program that has none.
[[gnu::weak]] void noteLaunch(const Launch &L);
[[gnu::weak]] void noteOptIn(Kernel &K, int Bytes);
[[gnu::weak]] void noteStackLimit();
[[gnu::weak]] void explainRefusal(const Launch &L);

} // namespace smemguard::rt

#endif
