; IR that holds the first version of the frontend's facts is still read.
; RUN: %opt -passes=smemguard-verify -S %s | FileCheck %s --implicit-check-not=__smemguard_facts
; CHECK: !{!"tile", !"short", i64 2, !"v1.cu", i64 1, i64 65, i64 4, i64 8}

target triple = "nvptx64-nvidia-cuda"

@_ZZ1kE4tile = internal addrspace(3) global [4 x [8 x i16]] undef, align 2
@_ZL17__smemguard_facts = internal addrspace(1) constant [84 x i8] c"\01\03\00\03\04\03\0A<built-in>\0E<command line>\05v1.cu\01\0B_ZZ1kE4tile\04tile\05short\02\02\04\08\00\00\05v1.cu\01A\00\00\00\00\00\00\00\00"
