; IR from any producer gets the checks that need no frontend, and comes out unchanged.
; RUN: %opt -passes=smemguard-verify -S %s -o %t.ours 2>&1 | FileCheck %s --implicit-check-not=warning:
; RUN: opt -S %s -o %t.stock
; RUN: cmp %t.stock %t.ours

target triple = "nvptx64-nvidia-cuda"

; CHECK-DAG: warning: shared array 'empty' has no elements{{.*}} [smemguard-zero-length]
@empty = internal addrspace(3) global [0 x float] undef
@mlir = internal addrspace(3) global [0 x i8] undef
; CHECK-DAG: warning: 'pointer' is one pointer{{.*}} [smemguard-extern-pointer]
@pointer = external addrspace(3) global ptr
; CHECK-DAG: warning: shared array 'unread', 16 bytes (4 elements of 'i32'), is written but never read
@unread = internal addrspace(3) global [4 x i32] undef
@exported = addrspace(3) global [4 x i32] undef
@tile = internal addrspace(3) global [4 x i32] undef

define ptx_kernel void @kernel(ptr %out) {
entry:
  store i32 1, ptr addrspace(3) @unread
  store i32 1, ptr addrspace(3) @exported
  %p = load ptr, ptr addrspace(3) @pointer
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr i32, ptr addrspace(3) @tile, i32 %i
; CHECK-DAG: warning: 4-byte read past the end of 'tile': bytes 16..19 (element 4)
  %value = load i32, ptr addrspace(3) %at
  %next = add i32 %i, 1
  %more = icmp ule i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}
