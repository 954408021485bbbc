; Asynchronous copies touch their shared ends and their mbarrier, as intrinsics and as inline PTX alike.
; RUN: %opt -passes='print<smemguard-accesses>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{[a-z]}}'

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: intrinsics:
define void @intrinsics(ptr addrspace(3) %s, ptr addrspace(3) %bar, ptr addrspace(7) %c, ptr addrspace(1) %g, ptr %map, i32 %n) {
  ; CHECK-NEXT: cp.async: write shared %s, 8 bytes, align 8, async
  call void @llvm.nvvm.cp.async.ca.shared.global.8.s(ptr addrspace(3) %s, ptr addrspace(1) %g, i32 0)
  ; CHECK-NEXT: cp.async.bulk: write cluster %c, 0 + 1 * %n bytes, align 16, synchronising, async
  ; CHECK-NEXT: cp.async.bulk: update shared %bar, 8 bytes, align 8, synchronising, atomic, async
  call void @llvm.nvvm.cp.async.bulk.global.to.shared.cluster(ptr addrspace(7) %c, ptr addrspace(3) %bar, ptr addrspace(1) %g, i32 %n, i16 0, i64 0, i1 0, i1 0)
  ; CHECK-NEXT: cp.async.bulk: read shared %s, 64 bytes, align 16, synchronising, async
  ; CHECK-NEXT: cp.async.bulk: write cluster %c, 64 bytes, align 16, synchronising, async
  ; CHECK-NEXT: cp.async.bulk: update shared %bar, 8 bytes, align 8, synchronising, atomic, async
  call void @llvm.nvvm.cp.async.bulk.shared.cta.to.cluster(ptr addrspace(7) %c, ptr addrspace(3) %bar, ptr addrspace(3) %s, i32 64)
  ; CHECK-NEXT: cp.async.bulk: read shared %s, 64 bytes, align 16, async
  call void @llvm.nvvm.cp.async.bulk.shared.cta.to.global(ptr addrspace(1) %g, ptr addrspace(3) %s, i32 64, i64 0, i1 0)
  ; CHECK-NEXT: cp.async.bulk.tensor: write shared %s, 16 bytes, align 128, synchronising, async, unknown: its size is in a tensor map
  ; CHECK-NEXT: cp.async.bulk.tensor: update shared %bar, 8 bytes, align 8, synchronising, atomic, async
  call void @llvm.nvvm.cp.async.bulk.tensor.g2s.cta.tile.1d(ptr addrspace(3) %s, ptr addrspace(3) %bar, ptr %map, i32 0, i64 0, i1 0)
  ; CHECK-NEXT: cp.async.bulk.tensor: read shared %s, 16 bytes, align 128, async, unknown: its size is in a tensor map
  call void @llvm.nvvm.cp.async.bulk.tensor.s2g.tile.1d(ptr addrspace(3) %s, ptr %map, i32 0, i64 0, i1 0)
  ; CHECK-NEXT: cp.reduce.async.bulk.tensor: read shared %s, 16 bytes, align 128, async, unknown: its size is in a tensor map
  call void @llvm.nvvm.cp.async.bulk.tensor.reduce.add.tile.1d(ptr addrspace(3) %s, ptr %map, i32 0, i64 0, i1 0)
  ; CHECK-NEXT: st.bulk: write shared %s, 256 bytes, align 8
  call void @llvm.nvvm.st.bulk.shared.cta(ptr addrspace(3) %s, i64 256, i64 0)
  ; CHECK-NEXT: mbarrier: write shared %bar, 8 bytes, align 8, synchronising
  call void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3) %bar, i32 1)
  ; CHECK-NEXT: mbarrier: read shared %bar, 8 bytes, align 8, synchronising, atomic
  call i1 @llvm.nvvm.mbarrier.test.wait.shared(ptr addrspace(3) %bar, i64 0)
  ; CHECK-NEXT: tensormap.replace: update shared %s, 128 bytes, align 64
  call void @llvm.nvvm.tensormap.replace.global.address(ptr addrspace(3) %s, i64 0)
  call void @llvm.nvvm.cp.async.bulk.tensor.prefetch.tile.1d(ptr %map, i32 0, i64 0, i1 0)
  call void @llvm.nvvm.prefetch.L2(ptr %map)
  call void @llvm.nvvm.cp.async.wait.all()
  ret void
}

; CHECK-LABEL: inline:
define void @inline(i32 %s, i32 %bar, i32 %c, ptr %g, i32 %n) {
  ; CHECK-NEXT: cp.async: write shared %s, 16 bytes, align 16, async
  call void asm "cp.async.cg.shared.global.L2::128B [$0], [$1], $2, $3;", "r,l,n,r"(i32 %s, ptr %g, i32 16, i32 %n)
  ; CHECK-NEXT: cp.async.bulk: write cluster %c, 0 + 1 * %n bytes, align 16, synchronising, async
  ; CHECK-NEXT: cp.async.bulk: update cluster %bar, 8 bytes, align 8, synchronising, atomic, async
  call void asm "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [$0], [$1], $2, [$3];", "r,l,r,r"(i32 %c, ptr %g, i32 %n, i32 %bar)
  ; CHECK-NEXT: cp.reduce.async.bulk: read shared %s, 32 bytes, align 16, async
  call void asm "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [$0], [$1], 32;", "l,r"(ptr %g, i32 %s)
  ; CHECK-NEXT: cp.async.bulk.tensor: read shared %s, 16 bytes, align 128, async, unknown: its size is in a tensor map
  call void asm "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [$0, {$2, $2}], [$1];", "l,r,r"(ptr %g, i32 %s, i32 %n)
  ; CHECK-NEXT: st.async: write cluster %c, 16 bytes, align 16, synchronising, async
  ; CHECK-NEXT: st.async: update cluster %bar, 8 bytes, align 8, synchronising, atomic, async
  call void asm "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b64 [$0], {1, 2}, [$1];", "r,r"(i32 %c, i32 %bar)
  ; CHECK-NEXT: red.async: update cluster %c, 4 bytes, align 4, synchronising, atomic, async
  ; CHECK-NEXT: red.async: update cluster %bar, 8 bytes, align 8, synchronising, atomic, async
  call void asm "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.inc.u32 [$0], 1, [$1];", "r,r"(i32 %c, i32 %bar)
  ; CHECK-NEXT: mbarrier: update generic %g, 8 bytes, align 8, synchronising, atomic, async
  call void asm "cp.async.mbarrier.arrive.noinc.b64 [$0];", "l"(ptr %g)
  call void asm "cp.async.bulk.prefetch.L2.global [$0], 64; fence.proxy.tensormap::generic.acquire.gpu [$0], 128;", "l"(ptr %g)
  ret void
}
