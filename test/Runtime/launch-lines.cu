// With checks on, each call of the user's that leads to a launch leaves its line.
// DEFINE: %{host} = %clang %bare --cuda-host-only -Xclang -target-sdk-version=12.0 -w %bounds -S -emit-llvm -o -
// DEFINE: %{check} = grep '^@__smemguard_site' | sed 's/.*i32 \([0-9]*\) }.*/\1/' | sort -n | paste -s | FileCheck %s --match-full-lines
// RUN: %{host} %s | %{check}
// Debug info shortens the name of a source that lies beside the build folder.
// RUN: rm -rf %t && mkdir -p %t/build && sed 's,"app.cu","%t/source/app.cu",' %s > %t/copy.cu
// RUN: cd %t/build && %{host} -g ../copy.cu | %{check}
// CHECK: 10 11 12 13

__global__ void kernel(int) {}
__global__ void elsewhere(int);
void unrelated(void (*)());

# 1 "library.h" 3
inline void libraryLaunch() { kernel<<<1, 1>>>(0); }
inline void libraryCall() { libraryLaunch(); }
inline void libraryOther() {}

# 9 "app.cu"
void launches(void (*Pointer)(int), void (*Plain)()) {
  kernel<<<1, 1>>>(0);
  elsewhere<<<1, 1>>>(0);
  Pointer<<<1, 1>>>(0);
  libraryCall();
  libraryOther();
  unrelated(Plain);
  Plain();
}

void outer() { launches(kernel, nullptr); }
