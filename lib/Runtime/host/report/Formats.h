//===- Formats.h - Reports as text and as JSON ------------------*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_HOST_REPORT_FORMATS_H
#define SMEMGUARD_RUNTIME_HOST_REPORT_FORMATS_H

#include "Diagnosis.h"

namespace smemguard::rt {

/// A launch that CUDA refused for its shared memory.
struct Refusal {
  PlacedLaunch L;
  const char *KernelName;
  /// Static plus dynamic bytes that the kernel may have as things stand.
  size_t Limit;
  Setting OptIn;

  size_t bytes() const { return L.K->StaticBytes + L.Given; }
  /// Whether it is the program's own call that has left too few bytes.
  bool wasLowered() const {
    return OptIn.WasMade && size_t(OptIn.Bytes) < L.Asked;
  }
  bool optInWouldDo() const { return L.Given <= L.K->mostDynamicBytes(); }
};

/// The faults that threads went on from at one place in the source.
struct Tally {
  const char *Name, *Verb, *Variable, *File;
  uint32_t Line, Column;
  uint64_t Count;
  /// False if Count is only a lower bound.
  bool Exact;
};

/// A sentence on something that went unchecked.
struct Note {
  Note *Next;
  const char *Words;
};

/// What the checks for races and unwritten values left out.
struct Omissions {
  const Note *Notes;
  /// Both 0 unless blocks are sampled.
  uint64_t Blocks, Sampled;
};

struct Format {
  void (*fault)(Text &Out, Diagnosis &D);
  void (*refusal)(Text &Out, const Refusal &R);
  void (*summary)(Text &Out, const Tally *Sites, size_t Count, uint64_t Total,
                  const Omissions &Left);
};

extern const Format TextFormat, JsonFormat;

} // namespace smemguard::rt

#endif
