; Integer arithmetic on an address counts also when it is a constant expression.
; RUN: %opt -passes='smemguard<bounds>' -pass-remarks=smemguard -disable-output %s 2>&1 | FileCheck %s
; CHECK: store of 'a' is checked in place

target triple = "nvptx64-nvidia-cuda"
@a = addrspace(3) global [1024 x i8] undef, align 16

define ptx_kernel void @k(i64 %n) {
  %swizzled = zext i32 xor (i32 ptrtoint (ptr addrspace(3) @a to i32), i32 16) to i64
  %start = inttoptr i64 %swizzled to ptr addrspace(3)
  %at = getelementptr i8, ptr addrspace(3) %start, i64 %n
  store i8 1, ptr addrspace(3) %at
  ret void
}
