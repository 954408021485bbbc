; With recover a bad write is skipped and a bad read gives zero; without it the thread goes no further.
; RUN: %opt -passes='smemguard-bounds<recover>' -S %s | FileCheck %s --check-prefix=RECOVER
; RUN: %opt -passes=smemguard-bounds -S %s | FileCheck %s --check-prefix=STOP

target triple = "nvptx64-nvidia-cuda"

@a = internal addrspace(3) global [64 x i32] undef

; RECOVER-LABEL: @read(
; RECOVER:       br i1 %{{.*}}, label %[[BAD:.*]], label %[[GOOD:[^,]*]],
; RECOVER:       {{^}}[[BAD]]:
; RECOVER:       call void @__smemguard_report_recover(
; RECOVER:       {{^}}[[GOOD]]:
; RECOVER-NEXT:  %value = load
; RECOVER:       %[[READ:.*]] = phi i32 [ %value, %[[GOOD]] ], [ 0, %[[BAD]] ]
; RECOVER-NEXT:  store i32 %[[READ]], ptr %data
; STOP-LABEL:    @read(
; STOP:          call void @__smemguard_report(
; STOP-NEXT:     call void @llvm.nvvm.exit()
define ptx_kernel void @read(ptr %data) {
  %i = load i32, ptr %data
  %p = getelementptr i32, ptr addrspace(3) @a, i32 %i
  %value = load i32, ptr addrspace(3) %p
  store i32 %value, ptr %data
  ret void
}

; Both ways lead to the barrier.
; RECOVER-LABEL: @write(
; RECOVER:       call void @__smemguard_report_recover(
; RECOVER-NEXT:  br label %[[JOIN:.*]]
; RECOVER:       store i32 1, ptr addrspace(3) %p
; RECOVER-NEXT:  br label %[[JOIN]]
; RECOVER:       {{^}}[[JOIN]]:
; RECOVER-NEXT:  call void @llvm.nvvm.barrier
; STOP-LABEL:    @write(
; STOP:          call void @__smemguard_report(
; STOP-NEXT:     call void @llvm.nvvm.exit()
define ptx_kernel void @write(ptr %data) {
  %i = load i32, ptr %data
  %p = getelementptr i32, ptr addrspace(3) @a, i32 %i
  store i32 1, ptr addrspace(3) %p
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}
