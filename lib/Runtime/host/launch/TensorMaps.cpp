//===- TensorMaps.cpp - Notes the box of each tensor map ------------------===//
//
// A map is opaque, and the program may copy it anywhere. So its box is filed
// under a hash of its bytes, in a table that each launch brings up to date.
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"
#include <string.h>

namespace smemguard::rt {

using cuda::Error;

static abi::BoxTable Boxes;
/// How often Boxes has changed.
static Atomic<uint64_t> BoxChanges;
static Mutex Filing;

/// The bits that an element of a CUtensorMapDataType takes in shared memory.
static uint64_t elementBits(unsigned Type) {
  static constexpr uint8_t Bits[] = {8,  16, 32, 32, 64, 64, 16, 32,
                                     64, 16, 32, 32, 32, 4,  8,  8};
  return Type < sizeof Bits ? Bits[Type] : 0;
}

static void noteBox(const uint64_t *Map, const void *Tensor, unsigned Type,
                    uint64_t Elements, int Interleave, unsigned Swizzle) {
  uint64_t Bytes = Elements * elementBits(Type) / 8;
  // The hash leaves out the first word, so that had better be the address.
  if (!Bytes || Bytes % 16 || Bytes > abi::BoxTable::Box || Interleave ||
      Map[0] != uintptr_t(Tensor))
    return;
  // The patterns of 32, 64 and 128 bytes repeat after 8 rows. A box that is not
  // made of whole patterns is a piece of a tile, and may start inside one.
  unsigned Period = Swizzle <= 3 ? Swizzle + 1 : 1;
  while (Period > 1 && Bytes % (64 << Period))
    --Period;

  uint64_t Hash = abi::BoxTable::hash([&](unsigned I) { return Map[I]; });
  uint64_t Entry = (Hash & ~abi::BoxTable::Box) | Bytes | Period;
  Locked Guard(Filing);
  uint64_t *Bucket = Boxes.bucket(Hash);
  for (unsigned I = 0; I != abi::BoxTable::Ways; ++I)
    if (Bucket[I] == Entry)
      return;
  // An entry stays where it is, since a kernel may be reading the table.
  static uint8_t Added[abi::BoxTable::Buckets];
  Bucket[Added[Hash % abi::BoxTable::Buckets]++ % abi::BoxTable::Ways] = Entry;
  BoxChanges = BoxChanges + 1;
}

void sendBoxes(Kernel &K) {
  if (K.BoxChanges == BoxChanges)
    return;
  cuda::OutsideCapture Relaxed;
  Locked Guard(Filing);
  if (cuda::DevicePointer At =
          cuda::findGlobal(K.Module, SMEMGUARD_BOXES_SYMBOL, sizeof Boxes))
    copy(cuda::Direction::ToDevice, At, &Boxes, sizeof Boxes);
  K.BoxChanges = uint64_t(BoxChanges);
}

using EncodeTiled = Error(uint64_t *Map, unsigned Type, uint32_t Rank,
                          void *Tensor, const uint64_t *Extents,
                          const uint64_t *Pitches, const uint32_t *Box,
                          const uint32_t *Steps, int Interleave,
                          unsigned Swizzle, int Promotion, int Fill);
using EncodeIm2col = Error(uint64_t *Map, unsigned Type, uint32_t Rank,
                           void *Tensor, const uint64_t *Extents,
                           const uint64_t *Pitches, const int *Lower,
                           const int *Upper, uint32_t Channels, uint32_t Pixels,
                           const uint32_t *Steps, int Interleave,
                           unsigned Swizzle, int Promotion, int Fill);
extern "C" EncodeTiled cuTensorMapEncodeTiled;
extern "C" EncodeIm2col cuTensorMapEncodeIm2col;

/// The driver's own, once the program has asked for them by name.
static Atomic<EncodeTiled *> FoundTiled;
static Atomic<EncodeIm2col *> FoundIm2col;

#define WRAP_TILED(Name, Real)                                                 \
  extern "C" Error Name(uint64_t *Map, unsigned Type, uint32_t Rank,           \
                        void *Tensor, const uint64_t *Extents,                 \
                        const uint64_t *Pitches, const uint32_t *Box,          \
                        const uint32_t *Steps, int Interleave,                 \
                        unsigned Swizzle, int Promotion, int Fill) {           \
    if (Error E = Real(Map, Type, Rank, Tensor, Extents, Pitches, Box, Steps,  \
                       Interleave, Swizzle, Promotion, Fill))                  \
      return E;                                                                \
    uint64_t Elements = Box[0];                                                \
    for (uint32_t I = 1; I < Rank; ++I)                                        \
      Elements *= (Box[I] + Steps[I] - 1) / Steps[I];                          \
    noteBox(Map, Tensor, Type, Elements, Interleave, Swizzle);                 \
    return 0;                                                                  \
  }
WRAP_TILED(__smemguard_cuTensorMapEncodeTiled, cuTensorMapEncodeTiled)
WRAP_TILED(__smemguard_encode_tiled, FoundTiled)

#define WRAP_IM2COL(Name, Real)                                                \
  extern "C" Error Name(uint64_t *Map, unsigned Type, uint32_t Rank,           \
                        void *Tensor, const uint64_t *Extents,                 \
                        const uint64_t *Pitches, const int *Lower,             \
                        const int *Upper, uint32_t Channels, uint32_t Pixels,  \
                        const uint32_t *Steps, int Interleave,                 \
                        unsigned Swizzle, int Promotion, int Fill) {           \
    if (Error E = Real(Map, Type, Rank, Tensor, Extents, Pitches, Lower,       \
                       Upper, Channels, Pixels, Steps, Interleave, Swizzle,    \
                       Promotion, Fill))                                       \
      return E;                                                                \
    noteBox(Map, Tensor, Type, uint64_t(Channels) * Pixels, Interleave,        \
            Swizzle);                                                          \
    return 0;                                                                  \
  }
WRAP_IM2COL(__smemguard_cuTensorMapEncodeIm2col, cuTensorMapEncodeIm2col)
WRAP_IM2COL(__smemguard_encode_im2col, FoundIm2col)

/// Hands the program our own entry in place of one that encodes a map.
static Error intercept(Error E, const char *Name, void **Entry) {
  if (E || !*Entry)
    return E;
  if (!strcmp(Name, "cuTensorMapEncodeTiled")) {
    FoundTiled = reinterpret_cast<EncodeTiled *>(*Entry);
    *Entry = reinterpret_cast<void *>(__smemguard_encode_tiled);
  } else if (!strcmp(Name, "cuTensorMapEncodeIm2col")) {
    FoundIm2col = reinterpret_cast<EncodeIm2col *>(*Entry);
    *Entry = reinterpret_cast<void *>(__smemguard_encode_im2col);
  }
  return E;
}

#define WRAP_ENTRY(Name)                                                       \
  extern "C" Error Name(const char *, void **, uint64_t, void *);              \
  extern "C" Error __smemguard_##Name(const char *Symbol, void **Entry,        \
                                      uint64_t Flags, void *Status) {          \
    return intercept(Name(Symbol, Entry, Flags, Status), Symbol, Entry);       \
  }
WRAP_ENTRY(cudaGetDriverEntryPoint)
WRAP_ENTRY(cudaGetDriverEntryPoint_ptsz)

#define WRAP_ENTRY_BY_VERSION(Name)                                            \
  extern "C" Error Name(const char *, void **, unsigned, uint64_t, void *);    \
  extern "C" Error __smemguard_##Name(const char *Symbol, void **Entry,        \
                                      unsigned Version, uint64_t Flags,        \
                                      void *Status) {                          \
    return intercept(Name(Symbol, Entry, Version, Flags, Status), Symbol,      \
                     Entry);                                                   \
  }
WRAP_ENTRY_BY_VERSION(cudaGetDriverEntryPointByVersion)
WRAP_ENTRY_BY_VERSION(cudaGetDriverEntryPointByVersion_ptsz)
WRAP_ENTRY_BY_VERSION(cuGetProcAddress_v2)

} // namespace smemguard::rt
