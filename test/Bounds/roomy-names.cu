// Where a program can look a kernel up by name, the name that release 0.1 gave its copy is still there.
// RUN: %checked -O2 %s -o - | FileCheck %s --implicit-check-not=.entry
// RUN: %stock %bare %device -O2 -S -emit-llvm %s -o - | %opt -passes='smemguard<bounds>,default<O2>' | llc -mcpu=sm_90 | FileCheck %s --implicit-check-not=.entry
// RUN: %checked -O2 %s -emit-llvm -o %t.ll && smemguard report %t.ll | not grep _roomy_
// RUN: %if cuda %{ %clang %bare %bounds -O2 -fgpu-rdc -c %s -o %t.o && grep -q __smemguard_roomy_heavy %t.o %}
// RUN: %if cuda %{ %clang %bare %bounds -O2 -c %s -o %t.o && not grep -q __smemguard_roomy %t.o %}
// CHECK: .entry heavy(
// CHECK: .entry plain(
// CHECK: .entry __smemguard_roomy_heavy(

#include "../Inputs/chase.h"

extern "C" __global__ void heavy(int *data, int rounds) { chase<100>(data, rounds); }
extern "C" __global__ void plain(int *data) { *data = 0; }
