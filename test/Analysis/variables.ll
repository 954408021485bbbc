; Each global in shared memory is static, a sized extern or dynamic; lowering gives a sized extern a place.
; RUN: %opt -passes='print<smemguard-variables>' -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=elsewhere
; RUN: %opt -passes='print<smemguard-variables>,smemguard-lower-extern,print<smemguard-variables>' -disable-output %s 2>&1 | FileCheck %s --check-prefixes=CHECK,LOWERED

target triple = "nvptx64-nvidia-cuda"

; CHECK:      tile: static float[4][8], 128 bytes, align 4
; CHECK-NEXT: keys: sized extern {{.*}}[16], 128 bytes, align 8{{$}}
; CHECK-NEXT: pool: dynamic {{.*}}[], 0 bytes, align 16{{$}}
; LOWERED:    keys: sized extern {{.*}}[16], 128 bytes, align 8, placed at 0
@tile = internal addrspace(3) global [4 x [8 x float]] undef, align 4
@keys = external addrspace(3) global [16 x i64], align 8
@pool = external addrspace(3) global [0 x i8], align 16
@elsewhere = addrspace(1) global i32 0

define ptx_kernel void @kernel() {
  store i64 1, ptr addrspace(3) @keys
  ret void
}
