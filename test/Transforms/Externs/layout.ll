; Each kernel gets places for what it reaches, the rest follows, and its need is recorded.
; RUN: %opt -passes=smemguard-lower-extern -pass-remarks=smemguard -S %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark
; RUN: FileCheck %s --implicit-check-not=@tags --implicit-check-not=need_plain < %t.ll
; RUN: %opt -passes=smemguard-lower-extern -S < %t.ll | tail -n +2 | diff - <(tail -n +2 %t.ll)
; RUN: llc -mcpu=sm_90 %t.ll -o - | FileCheck %s --check-prefix=PTX

target triple = "nvptx64-nvidia-cuda"

@tags = external addrspace(3) global [33 x i8], align 1
@sums = external addrspace(3) global [32 x double], align 8
@rest = external addrspace(3) global [0 x i32], align 64
@own = internal addrspace(3) global [4 x i32] undef

; CHECK: @own = internal addrspace(3) global [4 x i32] undef
; CHECK: @__smemguard_dynamic = external addrspace(3) global [0 x i8], align 64
; CHECK: @__smemguard_need_all = addrspace(1) global [2 x i32] [i32 320, i32 1]
; CHECK: @__smemguard_need_one = addrspace(1) global [2 x i32] [i32 33, i32 0]
; PTX: .extern .shared .align 64 .b8 __smemguard_dynamic[];
; PTX: .visible .global .align 4 {{.*}} __smemguard_need_all[

; REMARK: remark: {{.*}} 'all' needs 320 bytes of dynamic shared memory for its sized externs, plus those of its unsized extern
; CHECK-LABEL: @all(
; CHECK-NEXT: launch:
; CHECK-NEXT: alloca
; CHECK: icmp ult i32 %{{.*}}, 320
; CHECK-DAG: %tags = getelementptr i8, ptr addrspace(3) @__smemguard_dynamic, i32 256, !smemguard.place
; CHECK-DAG: %sums = getelementptr i8, ptr addrspace(3) @__smemguard_dynamic, i32 0, !smemguard.place
; CHECK-DAG: %rest = getelementptr i8, ptr addrspace(3) @__smemguard_dynamic, i32 320, !smemguard.place
; CHECK: store i32 4, ptr addrspace(3) @own
define ptx_kernel void @all(i32 %n) {
entry:
  store i8 1, ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @tags to ptr), i64 3)
  %slot = alloca [2 x ptr addrspace(3)]
  store [2 x ptr addrspace(3)] [ptr addrspace(3) @sums, ptr addrspace(3) @rest], ptr %slot
  store i32 4, ptr addrspace(3) @own
  switch i32 %n, label %done [i32 0, label %done]
done:
  %p = phi ptr [addrspacecast (ptr addrspace(3) @sums to ptr), %entry], [addrspacecast (ptr addrspace(3) @sums to ptr), %entry]
  store double 2.0, ptr %p
  ret void
}

; REMARK: remark: {{.*}} 'one' needs 33 bytes of dynamic shared memory for its sized externs{{$}}
; CHECK-LABEL: @one(
; CHECK: %tags = getelementptr i8, ptr addrspace(3) @__smemguard_dynamic, i32 0,
define ptx_kernel void @one() {
  store i8 1, ptr addrspace(3) @tags
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NEXT: store i32 3, ptr addrspacecast (ptr addrspace(3) @rest to ptr)
define ptx_kernel void @plain() {
  store i32 3, ptr addrspacecast (ptr addrspace(3) @rest to ptr)
  ret void
}
