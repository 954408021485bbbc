; An address keeps its variable through selects, calls and the stack, but not through global memory.
; RUN: %opt -passes='print<smemguard-origins>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines

target triple = "nvptx64-nvidia-cuda"

@a = internal addrspace(3) global [8 x i32] undef
@b = internal addrspace(3) global [8 x i32] undef

; CHECK-LABEL: helper:
; CHECK-NEXT:  store %p: a or b
define internal void @helper(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: followed:
; CHECK:       store %kept: a
; CHECK-NEXT:  store %loaded: not shared
define ptx_kernel void @followed(i1 %c, ptr %global) {
  %slot = alloca ptr
  %a = addrspacecast ptr addrspace(3) @a to ptr
  %b = addrspacecast ptr addrspace(3) @b to ptr
  %either = select i1 %c, ptr %a, ptr %b
  call void @helper(ptr %either)
  store ptr %a, ptr %slot
  %kept = load ptr, ptr %slot
  %loaded = load ptr, ptr %global
  store i32 1, ptr %kept
  store i32 1, ptr %loaded
  ret void
}

; CHECK-LABEL: escaped:
; CHECK:       store %loaded: an unknown array or not shared
define ptx_kernel void @escaped(ptr %global) {
  store ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr %global
  %loaded = load ptr, ptr %global
  store i32 1, ptr %loaded
  ret void
}
