// The device finds the box that the host noted for a tensor map, and says when there is none.
// RUN: clang++ -std=c++17 -I%root/include -I%root/lib/Runtime %s -o %t -ffunction-sections -Wl,--gc-sections
// RUN: %t | FileCheck %s --match-full-lines

#include "Inputs/CpuDevice.h"

#include "device/Boxes.h"
#include "host/launch/TensorMaps.cpp"

using namespace smemguard;

static unsigned Copies;
const cuda::Driver *cuda::driver() { return nullptr; }
cuda::DevicePointer cuda::findGlobal(Handle, const char *, size_t) { return uintptr_t(&TheBoxes); }
cuda::Error cuda::copy(Direction, DevicePointer To, void *From, size_t Bytes) {
  ++Copies;
  return !memcpy(reinterpret_cast<void *>(To), From, Bytes);
}

static int encode(uint64_t *Map, unsigned Type, uint32_t, void *Tensor, const uint64_t *, const uint64_t *, const uint32_t *Box, const uint32_t *Steps, int Interleave, unsigned Swizzle, int, int) {
  uint64_t Words[16] = {uintptr_t(Tensor), 1 << 21, Type, Box[0], Box[1], Steps[1], uint64_t(Interleave), Swizzle};
  return !memcpy(Map, Words, sizeof Words);
}
extern "C" int rt::cudaGetDriverEntryPoint(const char *, void **Entry, uint64_t, void *) { return !(*Entry = reinterpret_cast<void *>(encode)); }

static abi::Mailbox Box;
static rt::Kernel Kernel;
static uint64_t Map[16];

static void launch(const char *Name) {
  rt::sendBoxes(Kernel);
  Box.UnseenMap = 0;
  uint32_t Found = __smemguard_find_box(Map, 0, 7);
  printf("%s: %u bytes on %u, notice %u, %u sent\n", Name, Found & ~15, 64 << (Found & 15), Box.UnseenMap, Copies);
}

static void show(const char *Name, unsigned Type, uint32_t Columns, uint32_t Rows, uint32_t Step, unsigned Swizzle, int Interleave = 0) {
  void *Entry;
  rt::__smemguard_cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &Entry, 0, nullptr);
  uint32_t Extents[] = {Columns, Rows}, Steps[] = {1, Step};
  reinterpret_cast<rt::EncodeTiled *>(Entry)(Map, Type, 2, &Entry, nullptr, nullptr, Extents, Steps, Interleave, Swizzle, 0, 0);
  launch(Name);
}

int main() {
  enum { Bytes = 0,
         Half = 6,
         Double = 8 };
  TheMailbox = &Box;
  // CHECK:      plain: 640 bytes on 128, notice 0, 1 sent
  // CHECK-NEXT: again: 640 bytes on 128, notice 0, 1 sent
  show("plain", Double, 8, 10, 1, 0);
  show("again", Double, 8, 10, 1, 0);
  // CHECK-NEXT: strided: 64 bytes on 128, notice 0, 2 sent
  show("strided", Bytes, 16, 10, 3, 0);
  // CHECK-NEXT: swizzled: 512 bytes on 512, notice 0, 3 sent
  // CHECK-NEXT: one row: 128 bytes on 128, notice 0, 4 sent
  // CHECK-NEXT: swizzled: 8192 bytes on 1024, notice 0, 5 sent
  show("swizzled", Half, 32, 8, 1, 2);
  show("one row", Half, 64, 1, 1, 3);
  show("swizzled", Half, 64, 64, 1, 3);
  // CHECK-NEXT: moved: 8192 bytes on 1024, notice 0, 5 sent
  Map[0] += 4096, Map[1] = 0;
  launch("moved");
  // CHECK-NEXT: changed: 0 bytes on 128, notice 7, 5 sent
  ++Map[4];
  launch("changed");
  // A line is named only once.
  // CHECK-NEXT: interleaved: 0 bytes on 128, notice 0, 5 sent
  show("interleaved", Half, 8, 8, 1, 0, 1);
}
