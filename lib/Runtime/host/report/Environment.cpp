//===- Environment.cpp - SMEMGUARD_OPTIONS --------------------------------===//

#include "Environment.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace smemguard::rt {
namespace {

struct OptionInfo {
  const char *Name, *Default;
  /// Where a number or a choice goes; null for the path.
  long Options::*Field;
  /// The words that it takes, or else a number up to Most.
  const char *Words;
  long Most;
  const char *Help;
};

constexpr OptionInfo OptionTable[] = {
    {"exitcode", "1", &Options::ExitCode, nullptr, 255,
     "The status after a fault; 0 keeps the program's own."},
    {"log_path", "stderr", nullptr, nullptr, 0,
     "Append reports to PATH.<pid>; stderr and stdout name those streams."},
    {"format", "text", &Options::Format, "text|json", 0,
     "json writes one object a line."},
    {"color", "auto", &Options::Color, "auto|always|never", 0,
     "auto colours text on a terminal."},
    {"exit_wait_ms", "5000", &Options::ExitWaitMs, nullptr, 86400000,
     "How long exit and cudaDeviceReset wait for kernels that still run."},
    {"trap_wait_ms", "10000", &Options::TrapWaitMs, nullptr, 86400000,
     "How long the driver gets to end a faulty kernel; 0 for no limit."},
    {"sample", "1", &Options::Sample, nullptr, 1000000,
     "Look for races and unwritten values in about one block of this many."},
    {"shadow_mb", "0", &Options::ShadowMegabytes, nullptr, 1000000,
     "The device memory that those checks take; 0 for enough."},
    {"help", "0", &Options::Help, "0|1|false|true", 0, "Print this list."},
};

} // namespace

static Options Current;
/// The environment's text, cut up; Current.LogPath may point into it.
static char *Pieces;

static bool assign(const OptionInfo &Info, const char *Value) {
  if (!*Value)
    return false;
  if (!Info.Field) {
    Current.LogPath = Value;
    return true;
  }
  if (!Info.Words) {
    long Number = strtol(Value, nullptr, 10);
    if (Value[strspn(Value, "0123456789")] || Number > Info.Most)
      return false;
    Current.*Info.Field = Number;
    return true;
  }
  const char *Word = Info.Words;
  for (long Index = 0; *Word; ++Index) {
    size_t Length = strcspn(Word, "|");
    if (Length == strlen(Value) && !strncmp(Word, Value, Length)) {
      Current.*Info.Field = Index;
      return true;
    }
    Word += Length + (Word[Length] == '|');
  }
  return false;
}

static void printValues(const OptionInfo &Info) {
  if (Info.Most)
    fprintf(stderr, "0..%ld", Info.Most);
  else
    fputs(Info.Words ? Info.Words : "PATH", stderr);
}

static void applyOption(const char *Name, const char *Value) {
  for (const OptionInfo &Info : OptionTable) {
    if (strcmp(Info.Name, Name))
      continue;
    if (!assign(Info, Value)) {
      fprintf(stderr,
              "smemguard: SMEMGUARD_OPTIONS: ignoring '%s=%s': %s takes ", Name,
              Value, Name);
      printValues(Info);
      fputc('\n', stderr);
    }
    return;
  }
  fprintf(stderr,
          "smemguard: SMEMGUARD_OPTIONS: ignoring unknown option '%s'; help=1 "
          "lists them\n",
          Name);
}

/// Ends the string at \p At, and returns what follows.
static char *cut(char *At) {
  if (*At)
    *At++ = 0;
  return At;
}

/// `name=value` pairs, separated as in ASAN_OPTIONS; a value may be in quotes.
static void parseOptions(char *Text) {
  static constexpr char NameEnds[] = "=:, \t\r\n";
  const char *Separators = NameEnds + 1;
  while (*(Text += strspn(Text, Separators))) {
    char *Name = Text, *End = Name + strcspn(Name, NameEnds);
    bool HasValue = *End == '=';
    char *Value = Text = cut(End);
    if (!HasValue) {
      applyOption(Name, strcmp(Name, "help") ? "" : "1");
      continue;
    }
    bool Quoted = *Value == '"' || *Value == '\'';
    End =
        Quoted ? strchr(Value + 1, *Value) : Value + strcspn(Value, Separators);
    if (!End) {
      fprintf(stderr,
              "smemguard: SMEMGUARD_OPTIONS: ignoring '%s=%s': the quote is "
              "not closed\n",
              Name, Value);
      return;
    }
    Text = cut(End);
    applyOption(Name, Value + Quoted);
  }
}

static void readOptions() {
  for (const OptionInfo &Info : OptionTable)
    assign(Info, Info.Default);
  const char *Text = getenv("SMEMGUARD_OPTIONS");
  if (Text && (Pieces = strdup(Text)))
    parseOptions(Pieces);
  if (Current.Help % 2 == 0)
    return;
  fputs("SMEMGUARD_OPTIONS takes name=value pairs, separated by colons:\n",
        stderr);
  for (const OptionInfo &Info : OptionTable) {
    fprintf(stderr, "  %s=", Info.Name);
    printValues(Info);
    fprintf(stderr, " (default %s)\n      %s\n", Info.Default, Info.Help);
  }
}

const Options &options() {
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  pthread_once(&Once, readOptions);
  return Current;
}

/// A constructor of each checked unit, so that a mistake is named at once.
extern "C" void __smemguard_start() { options(); }

} // namespace smemguard::rt
