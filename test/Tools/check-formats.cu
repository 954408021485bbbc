// Findings come as JSON or SARIF, with their fixes, and the status says whether there were any.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s 'é 1.cu'
// RUN: smemguard check --format=json 'é 1.cu' -- %bare > json; test $? = 1
// RUN: smemguard check --format=sarif 'é 1.cu' missing.cu -- %bare > sarif; test $? = 2
// RUN: %python %S/Inputs/formats.py json sarif
// RUN: smemguard check 'é 1.cu' --with=disable=race -- %bare -mllvm -smemguard-disable=launch-size 2>&1 | count 0

// RUN: echo '[{' > compile_commands.json && smemguard check 2> err; test $? = 2
// RUN: echo '[{}]' > compile_commands.json && not smemguard check -p . 2>> err
// RUN: echo '[]' > compile_commands.json && not smemguard check -p . 2>> err
// RUN: not smemguard check -p none 2>> err && FileCheck %s < err
// CHECK:      smemguard: error: ./compile_commands.json: not JSON:
// CHECK-NEXT: smemguard: error: ./compile_commands.json: entry 1 needs a directory, a file, and a command or arguments
// CHECK-NEXT: smemguard: error: ./compile_commands.json: no command compiles CUDA
// CHECK-NEXT: smemguard: error: none: No such file or directory; CMake writes one

__global__ void pairs(int *data) {
  extern __shared__ int stage[];
  stage[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = stage[threadIdx.x ^ 1];
}
void launch(int *p, int n) {
  pairs<<<1, 32, 128>>>(p);
  /* é */ pairs<<<1, n, n>>>(p);
}
