; A comparison always holds, holds if the launch meets a condition, or is not proved. Asking changes no IR.
; RUN: %opt -passes='print<smemguard-proofs>' -S < %s 2>&1 > %t.ll | FileCheck %s --match-full-lines
; RUN: opt -S < %s | diff %t.ll -

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @kernel(ptr %data, i16 %bins) {
  %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %bytes = call i32 @llvm.nvvm.read.ptx.sreg.dynamic_smem_size()
  %datum = load i32, ptr %data

  ; CHECK: %masked holds
  %low = and i32 %datum, 31
  %masked = icmp slt i32 %low, 32
  ; CHECK-NEXT: %unmasked is not proved
  %unmasked = icmp slt i32 %datum, 32
  ; CHECK-NEXT: %fits holds if dynamic bytes >= 8 * blockDim.x
  %start = mul i32 %t, 8
  %last = add i32 %start, 7
  %fits = icmp slt i32 %last, %bytes
  ; CHECK-NEXT: %binned holds if bins >= blockDim.x
  %wide = sext i16 %bins to i32
  %binned = icmp slt i32 %t, %wide
  ret void
}
