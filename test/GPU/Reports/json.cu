// Options reach a real report: JSON, in a log file, with the chosen status.
// BUILD: %clang %toolkit -O0 %bounds %s -o %t %cudart
// RUN: rm -f %t.log.*
// RUN: sh -c 'SMEMGUARD_OPTIONS="format=json:exitcode=7:log_path=\"%t.log\"" %t; echo status $?' 2>&1 | FileCheck %s --check-prefix=STATUS --implicit-check-not=smemguard
// RUN: %python -X utf8 -m json.tool --compact --no-ensure-ascii %t.log.* | FileCheck %s
// STATUS: status 7
// CHECK: "name":"out-of-bounds"
// CHECK-SAME: "name":"Maß","type":"int[8]","storage":"sized-extern","file":"100%s \"odd\" \\ü.cu"
// CHECK-SAME: "index":[8],"extents":[8],"subobject":null,"hit_element":"Next[0]","hit":"Next"
// CHECK-SAME: "launches":[{"kernel":"adjacent(int)","file":"100%s \"odd\" \\ü.cu","line":9,

#line 1 "100%s \"odd\" \\ü.cu"
__global__ void adjacent(int At) {
  extern __shared__ int Maß[8];
  extern __shared__ int Next[8];
  Maß[At] = 1;
  Next[0] = Maß[0];
}

int main() {
  adjacent<<<1, 1>>>(8);
}
