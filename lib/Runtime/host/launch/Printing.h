//===- Printing.h - Hides that our kernels can call printf ------*- C++ -*-===//
//
// Device code cannot know whether a host side will listen, so a kernel that we
// check or guard can print. CUDA makes a context's first such kernel wait for
// those that are running, and then refuses to resize the printf buffer.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_RUNTIME_HOST_LAUNCH_PRINTING_H
#define SMEMGUARD_RUNTIME_HOST_LAUNCH_PRINTING_H

#include "Kernels.h"

namespace smemguard::rt {

/// To be called once for each Kernel, before other threads see it.
void noteLoaded(Kernel &K);

/// To be called before \p K is launched. If a later kernel would have to wait
/// for it, takes that wait now.
void preparePrinting(Kernel &K);

/// Whether it is on our account that the printf buffer cannot be given
/// \p Bytes. Says so if the buffer is smaller.
bool excuseBufferSize(size_t Bytes);

} // namespace smemguard::rt

#endif
