; IR that holds the second version of the frontend's facts, with members, is still read.
; RUN: %opt -passes=smemguard-verify -S %s | FileCheck %s --implicit-check-not=__smemguard_facts
; CHECK: !{!"pair", {{.*}}!"v2.cu"{{.*}}!"b"

target triple = "nvptx64-nvidia-cuda"

%struct.anon = type { i32, [3 x i32] }
@_ZZ1kiE4pair = internal addrspace(3) global %struct.anon undef, align 4
@_ZL17__smemguard_facts = internal addrspace(1) constant [121 x i8] c"\02\02\00\03\03\0A<built-in>\0E<command line>\05v2.cu\01\0C_ZZ1kiE4pair\04pair\1Estruct (unnamed at v2.cu:1:39)\10\00\00\00\05v2.cu\01?\00\00\00\00\00\02\01a\00\04\04\00\01b\04\0C\04\01\03\00\00\00", align 1
