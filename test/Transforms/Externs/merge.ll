; Unsized externs that share a kernel become one symbol; others keep their own.
; RUN: %opt -passes='default<O2>' -mcpu=sm_90 -S %s 2>/dev/null | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: @x =
; CHECK: @y = external {{.*}} align 16
; CHECK: @z = external {{.*}} align 4
@x = external addrspace(3) global [0 x i32], align 4
@y = external addrspace(3) global [0 x i32], align 16
@z = external addrspace(3) global [0 x i32], align 4

define internal void @second() {
  store i32 2, ptr addrspacecast (ptr addrspace(3) @y to ptr)
  store i32 3, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @z, i32 1)
  ret void
}

; CHECK-LABEL: @both(
; CHECK-NOT: @z
; CHECK: store i32 2, ptr %out
define ptx_kernel void @both(ptr %out) {
  store i32 1, ptr addrspace(3) @x
  call void @second()
  %v = load i32, ptr addrspace(3) @x
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @alone(
; CHECK-NEXT: store i32 5, ptr addrspace(3) @z
define ptx_kernel void @alone() {
  store i32 5, ptr addrspace(3) @z
  ret void
}
