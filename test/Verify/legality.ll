; What PTX cannot express is an error, and the backend never sees it.
; RUN: rm -f %t
; RUN: not %opt -passes=smemguard-verify %s -o %t 2>&1 | FileCheck %s --implicit-check-not=error: --implicit-check-not=backtrace
; RUN: not test -e %t
; RUN: not clang -fpass-plugin=%plugin --target=nvptx64-nvidia-cuda -S %s -o %t 2>&1 | FileCheck %s --implicit-check-not=backtrace

source_filename = "kernel.cu"
target triple = "nvptx64-nvidia-cuda"

@undefined = internal addrspace(3) global [4 x i32] undef
@poisoned = internal addrspace(3) global [4 x i32] poison
@zeroed = internal addrspace(3) global [4 x i32] zeroinitializer
@mixed = internal addrspace(3) global {i32, i32} {i32 0, i32 undef}
; CHECK: kernel.cu: error: shared variable 'scalar' cannot have an initial value [smemguard-initializer]
; CHECK-NEXT: note: leave it undefined
@scalar = internal addrspace(3) global i32 7
; CHECK: error: shared variable 'space::table' cannot have an initial value
@_ZN5space5tableE = internal addrspace(3) global [2 x i32] [i32 0, i32 1]

; CHECK: error: shared variable 'fixed' is constant{{.*}} [smemguard-qualifier]
@fixed = internal addrspace(3) constant i32 undef
; CHECK: error: shared variable 'own' cannot be thread-local [smemguard-qualifier]
@own = internal thread_local addrspace(3) global i32 undef

; CHECK: error: 'pointer' is initialised with the address of shared variable 'zeroed'{{.*}} [smemguard-address-in-initializer]
@pointer = addrspace(1) global {ptr} {ptr addrspacecast (ptr addrspace(3) @zeroed to ptr)}
@llvm.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(3) @mixed to ptr)], section "llvm.metadata"

define ptx_kernel void @kernel(ptr addrspace(3) %s, ptr addrspace(5) %l) {
  %local = alloca i32
; CHECK: error: alloca in shared memory in 'kernel'{{.*}} [smemguard-shared-alloca]
  %slot = alloca i32, addrspace(3)
  %generic = addrspacecast ptr addrspace(3) %s to ptr
  %cluster = addrspacecast ptr addrspace(3) %s to ptr addrspace(7)
; CHECK: error: cast from shared to global memory in 'kernel'{{.*}} [smemguard-address-space-cast]
  %global = addrspacecast ptr addrspace(3) %s to ptr addrspace(1)
; CHECK: error: cast from local to shared memory
  %shared = addrspacecast ptr addrspace(5) %l to ptr addrspace(3)
; CHECK: error: cast from shared to constant memory
  %value = load i32, ptr addrspace(4) addrspacecast (ptr addrspace(3) @poisoned to ptr addrspace(4))
  ret void
}
; CHECK: error: smemguard found 9 errors
