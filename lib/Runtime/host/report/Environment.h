//===- Environment.h - SMEMGUARD_OPTIONS ------------------------*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_HOST_REPORT_ENVIRONMENT_H
#define SMEMGUARD_RUNTIME_HOST_REPORT_ENVIRONMENT_H

namespace smemguard::rt {

struct Options {
  // In the order in which the table spells them.
  enum { AsText, AsJson };
  enum { Auto, Always, Never };

  long ExitCode, Format, Color, ExitWaitMs, TrapWaitMs, Sample, ShadowMegabytes,
      Help;
  const char *LogPath;
};

/// The first call reads the environment, and names on stderr what is amiss.
const Options &options();

} // namespace smemguard::rt

#endif
