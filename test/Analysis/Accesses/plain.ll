; Loads, stores, atomics and memory intrinsics are accesses, unless their address space rules it out.
; RUN: %opt -passes='print<smemguard-accesses>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{[a-z]}}'

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: scalars:
define void @scalars(ptr %p, ptr addrspace(3) %s, ptr addrspace(7) %c, ptr addrspace(1) %g) {
  ; CHECK-NEXT: load: read generic %p, 12 bytes, align 16
  load volatile <3 x float>, ptr %p, align 64
  ; CHECK-NEXT: store: write shared %s, 1 bytes, align 1
  store i1 true, ptr addrspace(3) %s
  ; CHECK-NEXT: atomic: update cluster %c, 8 bytes, align 8, atomic
  atomicrmw fadd ptr addrspace(7) %c, double 1.0 monotonic
  ; CHECK-NEXT: atomic: update generic %p, 2 bytes, align 2, atomic
  cmpxchg ptr %p, i16 0, i16 1 monotonic monotonic
  ; CHECK-NEXT: atomic: update generic %p, 4 bytes, align 4, atomic
  call i32 @llvm.nvvm.atomic.add.gen.i.cta(ptr %p, i32 1)
  load i32, ptr addrspace(1) %g
  call i32 @llvm.nvvm.atomic.add.gen.i.cta(ptr addrspace(1) %g, i32 1)
  ret void
}

; CHECK-LABEL: ranges:
define void @ranges(ptr %p, ptr addrspace(3) %s, ptr addrspace(1) %g, i64 %n, ptr %f) {
  ; CHECK-NEXT: memcpy: read generic %p, 32 bytes, align 4
  ; CHECK-NEXT: memcpy: write shared %s, 32 bytes, align 16
  call void @llvm.memcpy(ptr addrspace(3) align 16 %s, ptr align 4 %p, i64 32, i1 false)
  ; CHECK-NEXT: memmove: write generic %p, 0 + 1 * %n bytes, align 1
  call void @llvm.memmove(ptr %p, ptr addrspace(1) %g, i64 %n, i1 false)
  ; CHECK-NEXT: memset: write shared %s, 0 + 1 * -4 bytes, align 1
  call void @llvm.memset(ptr addrspace(3) %s, i8 0, i64 -4, i1 false)
  ; CHECK-NEXT: memset: write generic %p, 0 + 4 * %n bytes, align 1
  call void @llvm.experimental.memset.pattern(ptr %p, i32 7, i64 %n, i1 false)
  ; CHECK-NEXT: argument copy: read generic %p, 24 bytes, align 8
  ; CHECK-NEXT: may not fall through
  call void %f(ptr byval([3 x i64]) align 8 %p, ptr %p)
  ret void
}

; CHECK-LABEL: masked:
define void @masked(ptr %p, <4 x i1> %m, <4 x ptr> %v) {
  ; CHECK-NEXT: masked load: read generic %p+4, 8 bytes, align 4
  call <4 x i32> @llvm.masked.load(ptr align 16 %p, <4 x i1> <i1 0, i1 1, i1 1, i1 0>, <4 x i32> poison)
  ; CHECK-NEXT: masked load: read generic %p, 16 bytes, align 16, 4 pieces of 4, holes 0x4
  call <4 x i32> @llvm.masked.load(ptr align 16 %p, <4 x i1> <i1 1, i1 1, i1 0, i1 1>, <4 x i32> poison)
  ; CHECK-NEXT: masked store: write generic %p, 8 bytes, align 1
  call void @llvm.masked.compressstore(<4 x i32> zeroinitializer, ptr %p, <4 x i1> <i1 0, i1 1, i1 0, i1 1>)
  ; CHECK-NEXT: masked store: write generic %p, 0 bytes, align 4, unknown: its mask is only known at run time
  call void @llvm.masked.store(<4 x i32> zeroinitializer, ptr align 4 %p, <4 x i1> %m)
  ; CHECK-NEXT: masked load: read generic, unknown: each lane has an address of its own
  call <4 x i32> @llvm.masked.gather(<4 x ptr> align 4 %v, <4 x i1> %m, <4 x i32> poison)
  ret void
}
