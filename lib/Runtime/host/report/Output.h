//===- Output.h - Text that goes out in one piece ---------------*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_HOST_REPORT_OUTPUT_H
#define SMEMGUARD_RUNTIME_HOST_REPORT_OUTPUT_H

#include <stdio.h>

namespace smemguard::rt {

class Text {
public:
  Text();
  Text(const Text &) = delete;
  ~Text();

  [[gnu::format(printf, 2, 3)]] void add(const char *Format, ...);
  /// Adds \p String as a JSON value; null if it is null.
  void addJson(const char *String);
  /// Valid until more is added.
  const char *str();

private:
  char *Data = nullptr;
  size_t Size = 0;
  FILE *Stream;
};

/// Terminal escapes, or empty strings where there is to be no colour.
struct Palette {
  const char *Alarm, *Bold, *Hint, *Plain;
};
Palette palette();

/// Writes to where SMEMGUARD_OPTIONS says, with one write.
void send(Text &Message);

} // namespace smemguard::rt

#endif
