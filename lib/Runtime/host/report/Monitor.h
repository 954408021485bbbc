//===- Monitor.h - Listens for faults until the process ends ----*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_HOST_REPORT_MONITOR_H
#define SMEMGUARD_RUNTIME_HOST_REPORT_MONITOR_H

namespace smemguard::rt {

/// Makes sure that the mailboxes are being read, and will be at exit.
void listen();

} // namespace smemguard::rt

#endif
