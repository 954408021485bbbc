; IR that holds version 3 of the frontend's facts is still read, with its members and launches. Earlier ones are refused.
; RUN: %opt -passes=smemguard-verify -S %s 2> %t.log | FileCheck %s --implicit-check-not=__smemguard_facts
; RUN: FileCheck %s --check-prefix=FINDING < %t.log
; RUN: sed 's/c"\\03/c"\\02/' %s | not %opt -passes=smemguard-verify 2>&1 | grep "another version of SmemGuard"
; CHECK: !{!"pairs", {{.*}}!"v3.cu"{{.*}}!"b"
; FINDING: v3.cu:6:{{.*}} gives no dynamic shared memory

target triple = "nvptx64-nvidia-cuda"

@pairs = external addrspace(3) global [0 x { i32, [3 x i32] }]
@_ZL17__smemguard_facts = internal addrspace(1) constant [141 x i8] c"\03\02\00\03\03\0A<built-in>\0E<command line>\05v3.cu\01\05pairs\05pairs\0Bstruct Pair\10\01\00\00\00\05v3.cu\05W\00\00\00\00\00\02\01a\00\04\04\00\01b\04\0C\04\01\03\00\01\01k\05v3.cu\06\12\00\00\00\01\01\01\01\01\01\01\01\01\01\01\01\01\00\01\00\00\01\00\00\05v3.cu\06\1A\00\00\00\00", align 1

define ptx_kernel void @k(ptr %out) {
  %first = load i32, ptr addrspace(3) @pairs
  store i32 %first, ptr %out
  ret void
}
