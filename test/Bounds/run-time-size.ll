; A size that is known only at run time is tested against, and can be proved against.
; RUN: %opt -passes=smemguard-bounds -pass-remarks=smemguard -S %s 2> %t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t

target triple = "nvptx64-nvidia-cuda"

@pool = external addrspace(3) global [0 x i32]
declare i1 @__smemguard_subscript(ptr, i64, i64, i64, i64)

; REMARK: subscript of 'pool' is checked in place
; CHECK-LABEL: @tested(
; CHECK: [[SMALL:%.*]] = icmp ult i64 %count, 1073741824
; CHECK: [[SIZE:%.*]] = select i1 [[SMALL]], i32 %{{.*}}, i32 1073741824
; CHECK: add i32 [[SIZE]], 1
; CHECK: call void @__smemguard_report(
define ptx_kernel void @tested(ptr %data) {
  %count = load i64, ptr %data
  %i = load volatile i64, ptr %data
  call i1 @__smemguard_subscript(ptr addrspacecast (ptr addrspace(3) @pool to ptr), i64 %i, i64 %count, i64 4, i64 0)
  ret void
}

; REMARK: subscript of 'pool' is proved safe
; CHECK-LABEL: @guarded(
; CHECK-NOT: __smemguard_report
; CHECK: {{^}}}
define ptx_kernel void @guarded(ptr %data) {
  %n = load i16, ptr %data
  %m = load volatile i16, ptr %data
  %count = zext i16 %n to i64
  %i = zext i16 %m to i64
  %within = icmp ult i64 %i, %count
  br i1 %within, label %use, label %done
use:
  call i1 @__smemguard_subscript(ptr addrspacecast (ptr addrspace(3) @pool to ptr), i64 %i, i64 %count, i64 4, i64 0)
  br label %done
done:
  ret void
}
