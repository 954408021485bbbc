// Under launch bounds a kernel on the top step gets a limit too, or ptxas might give it 32 registers once it spills.
// REQUIRES: cuda
// RUN: %checked -O2 %s -o - | FileCheck %s

#include "../Inputs/chase.h"

// CHECK-LABEL: .entry bounded(
// CHECK:       .maxntid 256
// CHECK-NEXT:  .maxnreg 255
extern "C" __global__ __launch_bounds__(256) void bounded(int *data, int rounds) { chase<200>(data, rounds); }

// CHECK-LABEL: .entry unbounded(
// CHECK-NOT:   .maxnreg
// CHECK:       End function
extern "C" __global__ void unbounded(int *data, int rounds) { chase<200>(data, rounds); }
