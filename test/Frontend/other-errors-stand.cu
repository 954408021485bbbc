// Accepting a sized extern hides no other error, before it or after it.
// RUN: not %clang %bare %device -DBEFORE -S %s -o %t 2>&1 | FileCheck %s
// RUN: not %clang %bare %device -DAFTER -S %s -o %t 2>&1 | FileCheck %s
// RUN: %clang %bare %device -S %s -o %t 2>&1 | count 0
// CHECK-NOT: cannot be 'extern'
// CHECK: error: use of undeclared identifier 'missing'
// CHECK-NOT: cannot be 'extern'
// CHECK: 1 error generated

#ifdef BEFORE
int before = missing;
#endif
extern __shared__ float sized[100];
#ifdef AFTER
int after = missing;
#endif
#ifdef __CLANG_RDC__
#error the unit must not become relocatable
#endif
