; A kernel reaches what its callees name, and through a pointer every function whose address is taken.
; RUN: %opt -passes='print<smemguard-reachability>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{[a-z]}}'

target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global i32 undef
@table = addrspace(1) global ptr @helper

; CHECK:      helper:
; CHECK-NEXT: names tile
define internal void @helper() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}

; CHECK-NEXT: direct:
; CHECK-NEXT: runs helper
; CHECK-NEXT: names tile
define ptx_kernel void @direct() {
  call void @helper()
  ret void
}

; CHECK-NEXT: indirect:
; CHECK-NEXT: runs helper
; CHECK-NEXT: names tile
; CHECK-NEXT: calls through a pointer
define ptx_kernel void @indirect(ptr %f) {
  call void %f()
  ret void
}

; CHECK-NEXT: neither:
; CHECK-NEXT: cannot reach shared memory
define ptx_kernel void @neither(ptr %out) {
  store i32 1, ptr %out
  ret void
}
