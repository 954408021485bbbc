//===- Channels.h - The host's end of each context's mailbox ----*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_HOST_REPORT_CHANNELS_H
#define SMEMGUARD_RUNTIME_HOST_REPORT_CHANNELS_H

#include "../launch/Kernels.h"
#include "smemguard/ShadowABI.h"

namespace smemguard::rt {

/// One for each context. The memory is ours and not CUDA's, so it is still
/// there when the context is gone.
struct Channel {
  abi::Mailbox Box;
  Channel *Next;
  cuda::Handle Context;
  unsigned long long ContextId;
  int Device;
  cuda::DevicePointer Address;
  uint32_t SlotsUsed;
  /// What the context's modules get for shadow memory, once one needs it.
  shadow::Setup Shadow;
  /// Where Shadow.Blocks points.
  uint64_t Blocks[2];
  /// The limit on a thread's stack as we last raised it, or 0.
  size_t Stack;
  /// When a kernel that is to trap was last known to be running, or 0.
  uint64_t TrapSeenAt;
  unsigned TimesStuck;
};

/// The first of a list that only grows.
Channel *channels();

/// Gives the module of \p K the current context's mailbox. False if the module
/// has no checks, or is left to print its own reports.
bool connect(const Kernel &K);

/// Tells the devices whether to wait for an answer.
void openMailboxes(bool Open);

/// Reports the fault in \p C, and returns whether there was one. This and
/// dropTables() are for the listening thread alone.
bool answer(Channel &C);
void dropTables();
bool hasFaulted();

} // namespace smemguard::rt

#endif
