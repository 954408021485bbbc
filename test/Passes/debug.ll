; With assertions, the plugin shows and counts its work.
; REQUIRES: asserts
; RUN: %opt -passes=smemguard-bounds -smemguard-debug=bounds -smemguard-stats -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes=smemguard-bounds -disable-output %s 2>&1 | count 0
; CHECK: Checked: store i32 1, ptr addrspace(3) %p
; CHECK: 1 bounds - Accesses that are tested in place

target triple = "nvptx64-nvidia-cuda"

@tile = addrspace(3) global [8 x i32] undef

define ptx_kernel void @kernel(ptr %at) {
  %i = load i32, ptr %at
  %p = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 1, ptr addrspace(3) %p
  ret void
}
