// A kernel that fits the 64 registers of a 1024-thread block still fits them when it is checked.
// REQUIRES: cuda
// DEFINE: %{fits} = %bare %device -O2 -DCHAINS=$chains -Xcuda-ptxas -v -c %s -o /dev/null 2>&1 | FileCheck %s
// RUN: for chains in 24 40 56; do %stock %{fits} && %clang %bounds %{fits} || exit 1; done
// CHECK: Used {{([1-5][0-9]|6[0-4])}} registers

#include "../Inputs/chase.h"

__global__ void kernel(int *data, int rounds) { chase<CHAINS>(data, rounds); }
