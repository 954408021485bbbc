; Placeholders become unsized externs; an array that only looks like one gets a place.
; RUN: %opt -passes=smemguard-lower-extern -S %s -o %t.ll
; RUN: llc -mcpu=sm_90 %t.ll -o - | FileCheck %s --implicit-check-not=__smemguard_need

target triple = "nvptx64-nvidia-cuda"

; CHECK-DAG: .extern .shared .align 4 .b8 one[];
@one = external addrspace(3) global [1 x float], align 4
; CHECK-DAG: .extern .shared .align 16 .b8 _Zcuda_std_dyn_shared[];
@_Zcuda_std_dyn_shared = external addrspace(3) global i128, align 16
; CHECK-DAG: .extern .shared .align 32 .b8 __dynamic_shmem__0[];
@__dynamic_shmem__0 = internal addrspace(3) global [0 x i8] undef, align 32
; CHECK-DAG: __smemguard_need_staged[8] = {32};
@stages = external addrspace(3) global [1 x [8 x float]], align 4

define ptx_kernel void @cuda() {
  store volatile i32 0, ptr addrspace(3) @one
  ret void
}
define ptx_kernel void @rust() {
  store volatile i32 0, ptr addrspace(3) @_Zcuda_std_dyn_shared
  ret void
}
define ptx_kernel void @mlir() {
  store volatile i32 0, ptr addrspace(3) @__dynamic_shmem__0
  ret void
}
define ptx_kernel void @staged() {
  store volatile i32 0, ptr addrspace(3) @stages
  ret void
}
