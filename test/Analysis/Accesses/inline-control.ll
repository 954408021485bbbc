; An inline access carries the tests that decide whether it runs; one that cannot be followed claims no bytes.
; RUN: %opt -passes='print<smemguard-accesses>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{[a-z]}}'

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: predicates:
define void @predicates(i32 %a, i32 %n, i1 %b, ptr %g) {
  ; CHECK-NEXT: cp.async: write shared %a, 16 bytes, align 16, if %n ne 0, async
  call void asm "{ .reg .pred p; setp.ne.b32 p, $0, 0; @p cp.async.cg.shared.global [$1], [$2], $3; }", "r,r,l,n"(i32 %n, i32 %a, ptr %g, i32 16)
  ; CHECK-NEXT: store: write shared %a, 4 bytes, align 4, if %n sge -1
  call void asm "{ .reg .pred %p; setp.lt.s32 %p, $0, -1; @!%p st.shared.u32 [$1], 0; }", "r,r"(i32 %n, i32 %a)
  ; CHECK-NEXT: store: write shared %a, 4 bytes, align 4, if %n ult %a, if %b ne false
  call void asm "{ .reg .pred p; setp.lo.and.u32 p, $0, $1, $2; @p st.shared.u32 [$1], 0; }", "r,r,b"(i32 %n, i32 %a, i1 %b)
  ; CHECK-NEXT: mbarrier: update cluster %a, 8 bytes, align 8, if %n eq 1, synchronising, atomic
  ; CHECK-NEXT: store: write cluster, unknown: its address is worked out inside inline PTX
  call void asm "{ .reg .pred p; .reg .b32 far; setp.eq.u32 p, $0, 1; @p mapa.shared::cluster.u32 far, $1, 0; @p mbarrier.arrive.shared::cluster.b64 _, [far]; st.shared::cluster.u32 [far], 0; }", "r,r"(i32 %n, i32 %a)
  ; CHECK-NEXT: store: write shared %a, 0 bytes, align 1, unknown: whether it runs is decided inside inline PTX
  call void asm "{ .reg .pred p; setp.ne.b32 p, $0, 0; elect.sync _|p, -1; @p st.shared.u32 [$1], 0; }", "r,r"(i32 %n, i32 %a)
  call void asm "{ .reg .pred p; setp.ne.b32 p, $0, 0; @p st.shared.u32 [$1], 0; }", "r,r"(i32 0, i32 %a)
  ret void
}

; CHECK-LABEL: branches:
define void @branches(i32 %a, i32 %n) {
  ; CHECK-NEXT: store: write shared %a, 4 bytes, align 4, if %n ne 0
  ; CHECK-NEXT: store: write shared %a+4, 4 bytes, align 4
  ; CHECK-NEXT: store: write shared, unknown: its address is worked out inside inline PTX
  call void asm "{ .reg .pred p; .reg .u32 t; setp.eq.u32 p, $1, 0; @p bra $$L${:uid}; st.shared.u32 [$0], 0; mov.u32 t, $0; $$L${:uid}: st.shared.u32 [$0+4], 0; st.shared.u32 [t], 0; }", "r,r"(i32 %a, i32 %n)
  ; CHECK-NEXT: mbarrier: read shared %a, 8 bytes, align 8, synchronising, atomic
  ; CHECK-NEXT: may not fall through
  call void asm "{ .reg .pred P1; WAIT: mbarrier.try_wait.parity.shared::cta.b64 P1, [$0], $1; @P1 bra DONE; bra WAIT; DONE: }", "r,r"(i32 %a, i32 %n)
  ; CHECK-NEXT: store: write shared, unknown: its address is worked out inside inline PTX
  ; CHECK-NEXT: may not fall through
  call void asm "{ .reg .pred p; .reg .u32 t; mov.u32 t, $0; AGAIN: st.shared.u32 [t], 0; add.u32 t, t, 4; setp.lt.u32 p, t, $1; @p bra AGAIN; }", "r,r"(i32 %a, i32 %n)
  ; CHECK-NEXT: store: write shared %a, 4 bytes, align 4, if %n ne 0
  ; CHECK-NEXT: may not fall through
  call void asm "{ .reg .pred p; setp.eq.u32 p, $1, 0; @p exit; st.shared.u32 [$0], 0; }", "r,r"(i32 %a, i32 %n)
  ret void
}

; CHECK-LABEL: waits:
define void @waits() {
  ; CHECK-NEXT: may not fall through
  call void asm "bar.sync 1, 64;", ""()
  ; CHECK-NEXT: may not fall through
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ; CHECK-NEXT: may not fall through
  call void @llvm.nvvm.exit()
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 0, i32 0, i32 31)
  ret void
}
