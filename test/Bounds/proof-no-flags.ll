; What only inbounds or a no-wrap flag promises is not proved, since a faulty program breaks the promise.
; RUN: %opt -passes=smemguard-bounds -pass-remarks=smemguard -disable-output %s 2>&1 | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

@inbounds = internal addrspace(3) global [64 x i32] undef
@nuw = internal addrspace(3) global [64 x i32] undef
@nsw = internal addrspace(3) global [64 x i32] undef
@nneg = internal addrspace(3) global [64 x i32] undef
@narrow = internal addrspace(3) global [256 x i32] undef
@guarded = internal addrspace(3) global [64 x i32] undef

; CHECK: store of 'inbounds' is checked in place
define ptx_kernel void @by_inbounds(ptr %in) {
  %i = load i64, ptr %in
  %p = getelementptr inbounds nuw [64 x i32], ptr addrspace(3) @inbounds, i64 0, i64 %i
  store i32 1, ptr addrspace(3) %p
  ret void
}

; %i = -1 passes the guard.
; CHECK: store of 'nuw' is checked in place
define ptx_kernel void @by_nuw(ptr %in) {
  %i = load i32, ptr %in
  %next = add nuw i32 %i, 1
  %fits = icmp ult i32 %next, 64
  br i1 %fits, label %write, label %done
write:
  %wide = zext i32 %i to i64
  %p = getelementptr i32, ptr addrspace(3) @nuw, i64 %wide
  store i32 1, ptr addrspace(3) %p
  br label %done
done:
  ret void
}

; %i = 1 << 30 passes the guard.
; CHECK: store of 'nsw' is checked in place
define ptx_kernel void @by_nsw(ptr %in) {
  %loaded = load i32, ptr %in
  %i = lshr i32 %loaded, 1
  %bytes = mul nsw i32 %i, 4
  %fits = icmp slt i32 %bytes, 256
  br i1 %fits, label %write, label %done
write:
  %p = getelementptr i32, ptr addrspace(3) @nsw, i32 %i
  store i32 1, ptr addrspace(3) %p
  br label %done
done:
  ret void
}

; Any negative %i passes the guard.
; CHECK: store of 'nneg' is checked in place
define ptx_kernel void @by_nneg(ptr %in) {
  %i = load i32, ptr %in
  %fits = icmp slt i32 %i, 64
  br i1 %fits, label %write, label %done
write:
  %wide = zext nneg i32 %i to i64
  %p = getelementptr i32, ptr addrspace(3) @nneg, i64 %wide
  store i32 1, ptr addrspace(3) %p
  br label %done
done:
  ret void
}

; The truncation bounds its result, not its operand.
; CHECK: store of 'narrow' is proved safe
; CHECK: store of 'narrow' is checked in place
define ptx_kernel void @by_trunc(ptr %in) {
  %i = load i64, ptr %in
  %byte = trunc nuw i64 %i to i8
  %wide = zext i8 %byte to i64
  %p = getelementptr i32, ptr addrspace(3) @narrow, i64 %wide
  store i32 1, ptr addrspace(3) %p
  %q = getelementptr i32, ptr addrspace(3) @narrow, i64 %i
  store i32 2, ptr addrspace(3) %q
  ret void
}

; CHECK: store of 'guarded' is proved safe
define ptx_kernel void @by_guard(ptr %in) {
  %i = load i32, ptr %in
  %fits = icmp ult i32 %i, 64
  br i1 %fits, label %write, label %done
write:
  %p = getelementptr i32, ptr addrspace(3) @guarded, i32 %i
  store i32 1, ptr addrspace(3) %p
  br label %done
done:
  ret void
}
