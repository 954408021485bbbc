; wmma spans (lines - 1) * stride + length elements; ldmatrix and stmatrix a row for each lane in use.
; RUN: %opt -passes='print<smemguard-accesses>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{[a-z]}}'

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: wmma:
define void @wmma(ptr %p, ptr addrspace(1) %g, i32 %n) {
  ; CHECK-NEXT: wmma.load: read generic %p, 32 + 30 * %n bytes, align 4, collective, 16 pieces of 32
  call {<2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>} @llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16(ptr %p, i32 %n)
  ; CHECK-NEXT: wmma.load: read generic %p, 64 + 30 * %n bytes, align 4, collective, 16 pieces of 64
  call {<2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>} @llvm.nvvm.wmma.m32n8k16.load.a.col.stride.f16(ptr %p, i32 %n)
  ; CHECK-NEXT: wmma.load: read generic %p, 32 + 14 * %n bytes, align 4, collective, 8 pieces of 32
  call {<2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>} @llvm.nvvm.wmma.m32n8k16.load.b.col.stride.f16(ptr %p, i32 %n)
  ; CHECK-NEXT: wmma.load: read generic %p, 512 bytes, align 4, collective, 8 pieces of 64
  call {i32, i32, i32, i32} @llvm.nvvm.wmma.m16n16k8.load.b.row.tf32(ptr %p)
  ; CHECK-NEXT: wmma.store: write generic %p, 624 bytes, align 8, collective, 8 pieces of 64
  call void @llvm.nvvm.wmma.m8n8k4.store.d.row.stride.f64(ptr %p, double 0.0, double 0.0, i32 10)
  ; CHECK-NEXT: wmma.load: read generic %p, 240 bytes, align 4, collective, 8 pieces of 16
  call i32 @llvm.nvvm.wmma.m8n8k32.load.a.row.stride.s4(ptr %p, i32 64)
  ; CHECK-NEXT: wmma.load: read generic %p, 16 bytes, align 4, collective, 8 pieces of 16, unknown: its size could not be worked out
  call i32 @llvm.nvvm.wmma.m8n8k128.load.b.col.stride.b1(ptr %p, i32 %n)
  ; CHECK-NEXT: wmma.store: write shared %n, 32 + 28 * %n bytes, align 4, collective, 8 pieces of 32
  call void asm "wmma.store.d.sync.aligned.row.m8n8k32.shared.s32 [$0], {$1, $1}, $2;", "r,r,r"(i32 %n, i32 0, i32 %n)
  call {<2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>} @llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16(ptr addrspace(1) %g, i32 %n)
  ret void
}

; CHECK-LABEL: rows:
define void @rows(ptr addrspace(3) %s, i32 %a) {
  ; CHECK-NEXT: ldmatrix: read shared %s, 16 bytes, align 16, 8 lanes, collective
  call i32 @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x1.b16(ptr addrspace(3) %s)
  ; CHECK-NEXT: ldmatrix: read shared %s, 16 bytes, align 16, 16 lanes, collective
  call {i32, i32} @llvm.nvvm.ldmatrix.sync.aligned.m16n16.x1.trans.b8(ptr addrspace(3) %s)
  ; CHECK-NEXT: stmatrix: write shared %s, 16 bytes, align 16, 16 lanes, collective
  call void @llvm.nvvm.stmatrix.sync.aligned.m8n8.x2.b16(ptr addrspace(3) %s, i32 0, i32 0)
  ; CHECK-NEXT: ldmatrix: read shared %a, 16 bytes, align 16, collective
  call {i32, i32, i32, i32} asm "ldmatrix.sync.aligned.x4.trans.m8n8.shared.b16 {$0, $1, $2, $3}, [$4];", "=r,=r,=r,=r,r"(i32 %a)
  ret void
}

; CHECK-LABEL: descriptors:
define void @descriptors(i32 %a, i64 %opaque, ptr addrspace(6) %t) {
  %low = lshr i32 %a, 4
  %field = and i32 %low, 16383
  %wide = zext i32 %field to i64
  %first = or i64 %wide, 4611686293305294848
  %next = add i64 %first, 2
  ; CHECK-NEXT: wgmma: read shared %a+32, 16 bytes, align 1, collective, synchronising, async, unknown: its extent is in a matrix descriptor
  ; CHECK-NEXT: wgmma: read shared, collective, synchronising, async, unknown: its extent is in a matrix descriptor
  call {i32, i32} asm "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {$0, $1}, $2, $3, 1, 1, 1, 0, 0;", "=r,=r,l,l"(i64 %next, i64 %opaque)
  ; CHECK-NEXT: tcgen05.cp: read shared %a, 16 bytes, align 1, async, unknown: its extent is in a matrix descriptor
  call void @llvm.nvvm.tcgen05.cp.128x256b.cg1(ptr addrspace(6) %t, i64 %first)
  call i32 asm "tcgen05.ld.sync.aligned.32x32b.x1.b32 {$0}, [$1];", "=r,r"(i32 %a)
  ret void
}
