// Runs the kernel that the command line names, or all of them. Each kernel has
// N threads, moves one index by its second argument, and if that is 0 leaves
// N - 1 - t in out[t].
#pragma once

#include "program.h"
#include <cstring>
#include <initializer_list>

constexpr int N = 32;

struct Choice {
  const char *name;
  void (*kernel)(int *out, int step);
  int dynamicBytes = 0;
};

inline int runChosen(char **argv, std::initializer_list<Choice> choices) {
  int *out = managed<int>(N * choices.size()), ran = 0;
  for (const Choice &choice : choices)
    if (!strcmp(argv[1], "all") || !strcmp(argv[1], choice.name))
      choice.kernel<<<1, N, choice.dynamicBytes>>>(out + N * ran++, atoi(argv[2]));
  return verdict(N * ran, [&](int i) { return out[i] == N - 1 - i % N; });
}
