// Ends the program, with the line, if something does not hold.
#pragma once
#include <cstdio>
#include <cstdlib>

#define REQUIRE(Condition)                                           \
  if (!(Condition))                                                  \
  printf("%s:%d: failed: %s (%s)\n", __FILE__, __LINE__, #Condition, \
         cudaGetErrorString(cudaPeekAtLastError())),                 \
      exit(1)
#define CUDA(Call) REQUIRE((Call) == cudaSuccess)
