// On the host, min and max widen small integers and take enumerators, as nvcc's do, and leave room for a program's own.
// RUN: for compiler in nvcc smemguard-nvcc; do $compiler %s -o %t && %t | FileCheck %s || exit 1; done
// CHECK: 300 1 3

#include <cstdio>

enum { Tile = 128 };

int main(int count, char **) {
  unsigned char a = 200, b = 65;
  auto most = max(a, b);
  most += 100;
  int own(int);
  printf("%d %d %d\n", +most, min(count, Tile), own(7));
}

template <class A, class B>
auto min(A a, B b) -> decltype(a + b) { return a < b ? a : b; }
int own(int n) { return min(n, 3); }
