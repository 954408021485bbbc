; Passes that change nothing share one result of each analysis.
; RUN: %opt -debug-pass-manager -disable-output %s 2>&1 \
; RUN:   -passes='smemguard-verify,print<smemguard-origins>,print<smemguard-reachability>,smemguard-verify' \
; RUN:   | FileCheck %s --implicit-check-not='Running analysis: smemguard::'
; CHECK: Running analysis: smemguard::SharedVariablesAnalysis
; CHECK: Running analysis: smemguard::ReachabilityAnalysis
; CHECK: Running analysis: smemguard::OriginsAnalysis
; CHECK: Running analysis: smemguard::UnaffectedAnalysis

target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global i32 undef

define ptx_kernel void @kernel(ptr %out) {
  %v = atomicrmw add ptr addrspace(3) @tile, i32 1 monotonic
  store i32 %v, ptr %out
  ret void
}
