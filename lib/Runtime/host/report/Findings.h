//===- Findings.h - Says each thing once, and keeps count -------*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_HOST_REPORT_FINDINGS_H
#define SMEMGUARD_RUNTIME_HOST_REPORT_FINDINGS_H

#include "LaunchHistory.h"
#include "Output.h"

namespace smemguard::rt {

/// Reports \p F unless its place in the source has been. \p Counter, if any, is
/// where the device keeps count of the faults at its site.
void reportFault(const abi::Tables &T, const abi::Fault &F,
                 const abi::OtherAccess *Other,
                 const MatchingLaunches &Launches, int Device,
                 const uint64_t *Counter);

/// Has the summary say this, once.
void addNote(Text &Words);

/// Lists the faults that threads went on from, if any are new since last time.
void reportSummary();

} // namespace smemguard::rt

#endif
