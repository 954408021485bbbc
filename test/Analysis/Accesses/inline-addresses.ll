; The address of an inline access is followed to an operand, or else is said to be unknown.
; RUN: %opt -passes='print<smemguard-accesses>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{[a-z]}}'

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: spellings:
define void @spellings(i32 %a, ptr %p) {
  ; CHECK-NEXT: load: read shared %a+16, 16 bytes, align 16
  ; CHECK-NEXT: store: write shared %a-8, 2 bytes, align 2
  ; CHECK-NEXT: atomic: update shared %a+44, 4 bytes, align 4, atomic
  call i32 asm "ld.volatile.shared.v4.f32 {$0, _, _, _}, [ $1 + 0x10 ];\0D\0Ast.shared::cta .u16 [${1}+$2], 0; atom.shared.add.noftz.f16x2 $0, [${1:r}+$3*4-4], $0;", "=r,r,n,n"(i32 %a, i32 -8, i32 12)
  ; CHECK-NEXT: load: read generic %p, 1 bytes, align 1
  call i16 asm "{ .reg .u8 datum; /* st.u32 [$1], 0; */ ld.cg.u8 datum, [$1]; // st.u32 [$1], 0;\0A cvt.u16.u8 $0, datum; }", "=h,l"(ptr %p)
  call i32 asm "ld.global.nc.u32 $0, [$1];", "=r,l"(ptr %p)
  ret void
}

; CHECK-LABEL: registers:
define void @registers(i32 %a, ptr %p, i32 %rank) {
  ; CHECK-NEXT: store: write generic %p+12, 4 bytes, align 4
  call void asm "{ .reg .u64 w; .reg .u32 n; cvta.to.shared.u64 w, $0; cvt.u32.u64 n, w; add.u32 n, n, 8; st.shared.u32 [n+4], 0; }", "l"(ptr %p)
  ; CHECK-NEXT: mbarrier: update cluster %a, 8 bytes, align 8, synchronising, atomic
  call void asm "{ .reg .b32 far; mapa.shared::cluster.u32 far, $0, $1; mbarrier.arrive.shared::cluster.b64 _, [far]; }", "r,r"(i32 %a, i32 %rank)
  ; CHECK-NEXT: load: read shared %a, 4 bytes, align 4
  ; CHECK-NEXT: load: read shared, unknown: its address is worked out inside inline PTX
  call i32 asm "ld.shared.u32 $0, [$0]; ld.shared.u32 $0, [$0];", "=r,0"(i32 %a)
  call void asm "{ .reg .u64 g; cvta.global.u64 g, $0; st.u32 [g], 0; }", "l"(ptr %p)
  ret void
}

; CHECK-LABEL: lost:
define void @lost(i32 %a, i32 %b) {
  ; CHECK-NEXT: store: write shared, unknown: its address is worked out inside inline PTX
  call void asm "{ .reg .u32 t; add.u32 t, $0, $1; st.shared.u32 [t], 0; }", "r,r"(i32 %a, i32 %b)
  ; CHECK-NEXT: store: write shared, unknown: its address is worked out inside inline PTX
  call void asm "{ .reg .u32 t; mov.u32 t, $0; { .reg .u32 t; mov.u32 t, $1; } st.shared.u32 [t], 0; }", "r,r"(i32 %a, i32 %b)
  ; CHECK-NEXT: store: write shared, unknown: its address is worked out inside inline PTX
  call void asm "st.shared.u32 tile[4], 0;", ""()
  ; CHECK-NEXT: PTX: update shared %a, 0 bytes, align 1, unknown: its instruction is not known
  call void asm "novel.shared.b32 [$0];", "r"(i32 %a)
  ; CHECK-NEXT: PTX: update generic, unknown: inline PTX calls a function
  ; CHECK-NEXT: may not fall through
  call void asm "call helper, ($0);", "r"(i32 %a)
  ret void
}

; CHECK-LABEL: conversions:
define void @conversions(ptr %p, i32 %a) {
  ; CHECK-NEXT: converts %p
  call i32 asm "{ .reg .u64 w; cvta.to.shared.u64 w, $1; cvt.u32.u64 $0, w; }", "=r,l"(ptr %p)
  ; CHECK-NEXT: converts %a
  call i32 asm "mapa.shared::cluster.u32 $0, $1, $2;", "=r,r,r"(i32 %a, i32 1)
  ; CHECK-NEXT: converts %p
  call ptr @llvm.nvvm.mapa(ptr %p, i32 1)
  call i64 asm "cvta.to.global.u64 $0, $1;", "=l,l"(ptr %p)
  call i32 asm "add.u32 $0, $1, 4;", "=r,r"(i32 %a)
  call i32 asm "cvt.u32.u16 $0, $1;", "=r,r"(i32 %a)
  ret void
}
