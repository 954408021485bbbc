; Sizes that would wrap a launch's 32 bits are an error; a size that is merely too large for a GPU is left to the launch.
; RUN: sed s/SIZE/4294967300/ %s | not %opt -passes=smemguard-lower-extern -disable-output 2>&1 | FileCheck %s
; RUN: sed s/SIZE/1000000/ %s | %opt -passes=smemguard-lower-extern -S | FileCheck %s --check-prefix=FITS
; CHECK: error: the sized externs of 'k' take 2 GB or more [smemguard-extern-layout]
; FITS: [i32 1000000, i32 0]

target triple = "nvptx64-nvidia-cuda"

@a = external addrspace(3) global [SIZE x i8]

define ptx_kernel void @k() {
  store i8 0, ptr addrspace(3) @a
  ret void
}
