; Each route to a launch gets its own wrapper, which makes the same CUDA call.
; A launch with other parameters than we know gets a warning, and a call with no kernel is left alone.
; REQUIRES: x86_64-host
; RUN: %opt -mtriple=x86_64-linux-gnu -passes=smemguard -S %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=WARNS --implicit-check-not=warning
; WARNS: warning: {{.*}} cannot wrap cudaLaunchCooperativeKernel with 2 arguments
; RUN: FileCheck %s < %t.ll
; RUN: for Name in $(sed -n 's/^declare i32 @\([A-Za-z_]*\).*wrapped$/\1/p' %s); do \
; RUN:   grep "^@calls = .*@__smemguard_$Name\." %t.ll > /dev/null && \
; RUN:   sed -n "/^define.*@__smemguard_$Name\./,/^}/p" %t.ll | grep "call.*@$Name(" || exit 1; done
; CHECK: @calls = {{.*}} ptr @__smemguard_cudaGraphAddNode_5.{{.*}}, ptr @cudaLaunchCooperativeKernel, ptr @cudaGraphLaunch]

@calls = global [8 x ptr] [ptr @cudaLaunchKernel_ptsz, ptr @cudaLaunchCooperativeKernel_ptsz, ptr @cudaLaunchKernelExC, ptr @cudaLaunchKernelExC_ptsz, ptr @cudaOccupancyMaxActiveClusters, ptr @cudaGraphAddNode, ptr @cudaLaunchCooperativeKernel, ptr @cudaGraphLaunch]

declare i32 @cudaLaunchKernel_ptsz(ptr, i64, i32, i64, i32, ptr, i64, ptr) ; wrapped
declare i32 @cudaLaunchCooperativeKernel_ptsz(ptr, i64, i32, i64, i32, ptr, i64, ptr) ; wrapped
declare i32 @cudaLaunchKernelExC(ptr, ptr, ptr) ; wrapped
declare i32 @cudaLaunchKernelExC_ptsz(ptr, ptr, ptr) ; wrapped
declare i32 @cudaOccupancyMaxActiveClusters(ptr, ptr, ptr) ; wrapped
declare i32 @cudaGraphAddNode(ptr, ptr, ptr, i64, ptr)
declare i32 @cudaLaunchCooperativeKernel(ptr, ptr)
declare i32 @cudaGraphLaunch(ptr, ptr)
