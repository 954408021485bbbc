; Inline PTX and intrinsics say alike what they order, wait for and complete. Comments and names say nothing.
; RUN: %opt -passes='print<smemguard-sync>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{[a-z]}}'

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: barriers:
define void @barriers(ptr addrspace(3) %b) {
  ; CHECK-COUNT-3: arrives, waits, orders in block
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void asm sideeffect "bar.cta.sync 1, 64; barrier.red.popc.u32 r, 0, p;", ""()
  ; CHECK-NEXT: arrives, orders in block
  call void asm sideeffect "bar.arrive 1, 64;", ""()
  ; CHECK-NEXT: arrives, waits, orders in warp
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  ; CHECK-NEXT: arrives in cluster
  ; CHECK-NEXT: waits, orders in cluster
  call void asm sideeffect "barrier.cluster.arrive.relaxed; barrier.cluster.wait;", ""()
  ; CHECK-NEXT: arrives, orders in cluster by mbarrier
  %state = call i64 @llvm.nvvm.mbarrier.arrive.shared(ptr addrspace(3) %b)
  ; CHECK-NEXT: polls, orders in cluster by mbarrier
  call i1 @llvm.nvvm.mbarrier.test.wait.shared(ptr addrspace(3) %b, i64 %state)
  ; CHECK-NEXT: orders in grid
  call void @llvm.nvvm.membar.gl()
  ret void
}

; CHECK-LABEL: asynchronous:
define void @asynchronous() {
  ; CHECK-NEXT: starts by copy
  ; CHECK-NEXT: commits by copy
  call void asm sideeffect "cp.async.ca.shared.global [a], [b], 4; cp.async.commit_group;", ""()
  ; CHECK-NEXT: completes by copy
  call void @llvm.nvvm.cp.async.wait.group(i32 0)
  ; CHECK-NEXT: completes by bulk copy
  call void @llvm.nvvm.cp.async.bulk.wait.group.read(i32 0)
  ; CHECK-NEXT: orders in warpgroup by wgmma
  call void @llvm.nvvm.wgmma.fence.sync.aligned()
  ; CHECK-NEXT: completes in warpgroup by wgmma
  call void asm sideeffect "wgmma.wait_group.sync.aligned 0;", ""()
  ret void
}

; CHECK-LABEL: spellings:
define void @spellings() {
  call void asm sideeffect "mov.u32 exit_code, 0; // bar.sync 0; ret;", ""()
  ; CHECK-NEXT: exits
  call void asm sideeffect "@p ret ;", ""()
  ret void
}
