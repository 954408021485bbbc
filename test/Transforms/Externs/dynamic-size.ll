; A program that reads %dynamic_smem_size still sees what its launch asked for.
; RUN: %opt -passes=smemguard-lower-extern -S %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

@a = external addrspace(3) global [25 x float], align 4

; CHECK: @__smemguard_need_moved = addrspace(1) global [2 x i32] [i32 112, i32 1]

; CHECK-LABEL: define internal i32 @size()
; CHECK-NEXT: %n = call i32 @llvm.nvvm.read.ptx.sreg.dynamic_smem_size()
; CHECK-NEXT: ret i32 %n
define internal i32 @size() {
  %n = call i32 @llvm.nvvm.read.ptx.sreg.dynamic_smem_size()
  ret i32 %n
}

; CHECK-LABEL: @moved(
; CHECK: call i32 @size.smemguard.1()
; CHECK: asm "{ .reg .u32 [[R:[a-z_]+]]; mov.u32 [[R]], %dynamic_smem_size; sub.u32 [[R]], [[R]], 112;\0Amov.u32 $0, [[R]];\0A}"
define ptx_kernel void @moved() {
  %n = call i32 @size()
  %m = call i32 asm "mov.u32 $0, %dynamic_smem_size;", "=r"()
  store i32 %m, ptr addrspace(3) @a
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NEXT: call i32 @size()
define ptx_kernel void @plain() {
  %n = call i32 @size()
  ret void
}

; CHECK-LABEL: define internal i32 @size.smemguard.1()
; CHECK: %asked = sub i32 %n, 112
; CHECK-NEXT: ret i32 %asked
