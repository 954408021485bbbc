; The JSON report is valid whatever the names hold, and an oversized kernel is reported, not refused.
; RUN: smemguard report --json %s | %python -m json.tool --compact | FileCheck %s
; RUN: smemguard report %s | FileCheck %s --check-prefix=TEXT

; CHECK:      {"version":1,"kernels":[{"name":"k","symbol":"k",
; CHECK-SAME: "architecture":"sm_80","static_bytes":50000,"static_limit":49152,
; CHECK-SAME: "dynamic_bytes":0,"has_unsized":true,"opt_in_limit":166912,
; CHECK-SAME: "variables":[{"name":"a\"%s\\\u00e9\ufffd","type":"i32[12500]","memory":"static","offset":0,"size":50000,"alignment":4,"padding":0,
; CHECK-SAME: {"name":"rest","type":"i8[]","memory":"dynamic","offset":0,"size":null,
; CHECK-SAME: "accesses":{"proved":1,"checked":1,"unchecked":0}
; TEXT:      static    50000 of 49152 bytes (848 too many)
; TEXT-NEXT: dynamic needs 4 bytes

target triple = "nvptx64-nvidia-cuda"

@"a\22%s\5C\C3\A9\FF" = internal addrspace(3) global [12500 x i32] poison, align 4
@rest = external addrspace(3) global [0 x i8], align 16

define ptx_kernel void @k() "target-cpu"="sm_80" {
  store volatile i32 1, ptr addrspace(3) @"a\22%s\5C\C3\A9\FF"
  store volatile i32 1, ptr addrspace(3) @rest
  ret void
}
