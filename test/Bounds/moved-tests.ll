; A test that leaves its arm and then joins an earlier branch takes its operands all the way.
; RUN: %opt -passes=smemguard-bounds -S %s | FileCheck %s
; CHECK:      %index = lshr
; CHECK:      load i32, ptr addrspace(3) %from

target triple = "nvptx64-nvidia-cuda"

@a = internal addrspace(3) global [256 x i32] undef, align 4

define ptx_kernel void @k(ptr %data, i1 %skip) {
  %i = load i64, ptr %data
  %j = load volatile i64, ptr %data
  %from = getelementptr i32, ptr addrspace(3) @a, i64 %i
  %value = load i32, ptr addrspace(3) %from
  br i1 %skip, label %done, label %arm
arm:
  %index = lshr i64 %j, 2
  %to = getelementptr i32, ptr addrspace(3) @a, i64 %index
  call void asm sideeffect "st.shared.u32 [$0], $1;", "l,r"(ptr addrspace(3) %to, i32 %value)
  br label %done
done:
  ret void
}
