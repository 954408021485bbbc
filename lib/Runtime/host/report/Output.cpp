//===- Output.cpp - Text that goes out in one piece -----------------------===//

#include "Output.h"
#include "Environment.h"
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

namespace smemguard::rt {

Text::Text() : Stream(open_memstream(&Data, &Size)) {}

Text::~Text() {
  if (Stream)
    fclose(Stream);
  free(Data);
}

[[gnu::noinline]] void Text::add(const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  if (Stream)
    vfprintf(Stream, Format, Arguments);
  va_end(Arguments);
}

const char *Text::str() { return Stream && !fflush(Stream) ? Data : ""; }

/// The length of the well-formed UTF-8 sequence at \p S, or 0.
static int sequenceLength(const unsigned char *S) {
  if (S[0] < 0x80)
    return 1;
  if (S[0] < 0xC2 || S[0] > 0xF4)
    return 0;
  int Length = S[0] < 0xE0 ? 2 : S[0] < 0xF0 ? 3 : 4;
  unsigned Least = S[0] == 0xE0 ? 0xA0 : S[0] == 0xF0 ? 0x90 : 0x80;
  unsigned Most = S[0] == 0xED ? 0x9F : S[0] == 0xF4 ? 0x8F : 0xBF;
  for (int I = 1; I != Length; ++I, Least = 0x80, Most = 0xBF)
    if (S[I] < Least || S[I] > Most)
      return 0;
  return Length;
}

[[gnu::noinline]] void Text::addJson(const char *String) {
  if (!String)
    return add("null");
  add("\"");
  while (unsigned char Byte = *String) {
    int Length =
        sequenceLength(reinterpret_cast<const unsigned char *>(String));
    // JSON must be Unicode, so a stray byte is taken for Latin-1.
    if (Byte < 0x20 || !Length)
      add("\\u%04x", Byte);
    else
      add("%s%.*s", Byte == '"' || Byte == '\\' ? "\\" : "", Length, String);
    String += Length ? Length : 1;
  }
  add("\"");
}

/// Null if reports go to a file.
static FILE *standardStream() {
  const char *Path = options().LogPath;
  return !strcmp(Path, "stderr")   ? stderr
         : !strcmp(Path, "stdout") ? stdout
                                   : nullptr;
}

static bool wantsColor() {
  if (options().Color != Options::Auto)
    return options().Color == Options::Always;
  FILE *Stream = standardStream();
  const char *Terminal = getenv("TERM"), *Unwanted = getenv("NO_COLOR");
  return Stream && isatty(fileno(Stream)) && !(Unwanted && *Unwanted) &&
         !(Terminal && !strcmp(Terminal, "dumb"));
}

Palette palette() {
  if (wantsColor())
    return {"\033[1;31m", "\033[1m", "\033[1;32m", "\033[0m"};
  return {"", "", "", ""};
}

void send(Text &Message) {
  FILE *Stream = standardStream();
  if (!Stream) {
    Text Path;
    Path.add("%s.%d", options().LogPath, getpid());
    if (FILE *Log = fopen(Path.str(), "ae")) {
      setvbuf(Log, nullptr, _IONBF, 0);
      bool Written = fputs(Message.str(), Log) >= 0;
      if (!fclose(Log) && Written)
        return;
    }
    fprintf(stderr, "smemguard: SMEMGUARD_OPTIONS: cannot write '%s': %m\n",
            Path.str());
    Stream = stderr;
  }
  fputs(Message.str(), Stream);
  fflush(Stream);
}

} // namespace smemguard::rt
