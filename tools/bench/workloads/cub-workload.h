// For workloads that call CUB's device-wide algorithms. These size and launch
// their own kernels, so the injected bug is made at compile time.
#pragma once

#include "cub-injected-bug.h"
#include "workload.h"

/// Times an algorithm that is called first to ask for its scratch memory.
template <class Algorithm> void measureWithScratch(Algorithm algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  Buffer<char> scratch(bytes);
  measure([&] { check(algorithm(scratch.data, bytes)); });
}
