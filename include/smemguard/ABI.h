//===- ABI.h - What the passes and the runtimes agree on --------*- C++ -*-===//
//
// A checked unit holds one block of constant Tables. A failed check passes its
// Group, which lies inside that block, to the device runtime. That hands a
// Fault and a copy of the block to the host runtime through a Mailbox.
//
// Objects from different releases meet in one program. So what is new goes
// where earlier objects have zeros, and any other change needs a new version in
// the names below.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ABI_H
#define SMEMGUARD_ABI_H

#include <stdint.h>

/// A weak device global that points at the context's Mailbox, or is null.
#define SMEMGUARD_MAILBOX_SYMBOL "__smemguard_mailbox_v1"
/// A weak device global that holds a BoxTable.
#define SMEMGUARD_BOXES_SYMBOL "__smemguard_boxes_v1"
/// With a kernel's symbol appended, a device global that holds its Need.
#define SMEMGUARD_NEED_PREFIX "__smemguard_need_"
/// A host thread-local that points at the LaunchSite being run, or is null.
#define SMEMGUARD_LAUNCH_SITE_SYMBOL "__smemguard_launch_site_v1"

namespace smemguard::abi {

/// The low bits of a shared address, which give a place in one block. Above
/// them is the block's rank in its cluster.
constexpr uint32_t WindowBits = 24, WindowMask = (1 << WindowBits) - 1;
/// Where a block's own memory starts, from sm_80 on.
constexpr uint32_t ReservedBytes = 1024;

/// The dynamic shared memory that a kernel's sized externs take.
struct Need {
  uint32_t Bytes;
  /// Whether an unsized extern follows them and gets what the launch asked for.
  uint32_t HasUnsized;
};

struct LaunchSite {
  const char *File;
  uint32_t Line;
};

/// The boxes of the tensor maps that the host has seen. An entry has the high
/// bits of a map's hash, and in the rest its box: the bytes, which are a
/// multiple of 16, plus N if it must start on a multiple of 64 << N.
struct BoxTable {
  static constexpr uint32_t Buckets = 1024, Ways = 4;
  static constexpr uint64_t Box = (1 << 20) - 1;
  static constexpr uint32_t Period = 15, Unseen = 1;

  /// Leaves out the tensor's address, and a bit that CuTe clears afterwards.
  template <typename Reader> static uint64_t hash(Reader Word) {
    uint64_t Hash = 0;
    for (unsigned I = 1; I != 16; ++I) {
      Hash ^= I == 1 ? Word(I) | 1 << 21 : Word(I);
      Hash *= 0x9E3779B97F4A7C15;
      Hash ^= Hash >> 32;
    }
    return Hash;
  }
  uint64_t *bucket(uint64_t Hash) { return Entries[Hash % Buckets]; }

  uint64_t Entries[Buckets][Ways];
};

/// The distance of a T from the start of the Tables; 0 for none.
template <typename T> struct Ref {
  uint32_t At;
  explicit operator bool() const { return At != 0; }
};

template <typename T> struct List {
  Ref<T> First;
  uint32_t Count;
};

struct Location {
  Ref<char> File;
  uint32_t Line, Column; ///< 0 if unknown.
};

struct Frame {
  Location Loc;
  Ref<char> Function;
  Ref<Frame> Caller; ///< Where Function was inlined.
  uint32_t InUserFile;
};

enum class Storage : uint32_t { Static, SizedExtern, Dynamic };

struct Variable {
  Ref<char> Name, Type;
  Location Loc;
  Storage Kind;
  uint32_t Bytes; ///< 0 for Dynamic.
  uint32_t ElementBytes;
  List<uint32_t> Dims; ///< Outermost first; 0 where no size is given.
};

/// A member of a variable's element type that is not itself a struct.
struct Member {
  Ref<char> Name; ///< "range.begin".
  uint32_t Offset, Bytes, ElementBytes;
  List<uint32_t> Dims;
};

/// Where a kernel keeps a variable, within its static or its dynamic memory.
struct Place {
  /// An index into Tables::Variables. For an extern that the kernel declares
  /// anew, that may be another than a check names.
  uint32_t Variable;
  uint32_t Offset;
  uint32_t InDynamic;
};

struct KernelLayout {
  Ref<char> Symbol, Name;
  /// Where dynamic memory starts. This and the static places are a forecast of
  /// what ptxas will do.
  uint32_t StaticBytes;
  List<Place> Places; ///< In address order.
};

enum class Access : uint32_t { Read, Write, Update };

constexpr const char *nameOf(Access Kind) {
  return Kind == Access::Read    ? "read"
         : Kind == Access::Write ? "write"
                                 : "update";
}

struct Site {
  int64_t Delta;      ///< From the offset that the check passes.
  uint64_t Size;      ///< 0 if the check passes the size.
  uint32_t Line : 31; ///< Of the innermost frame.
  /// Whether the offset is computed from blockIdx.
  uint32_t FromBlockIndex : 1;
  uint32_t Alignment;
  Access Kind;
  Ref<char> Operation; ///< "load", "memcpy".
  Ref<Frame> Where;
  uint32_t Index; ///< Among the sites of the unit.
};

/// What a check's offset and limit measure.
enum class Scope : uint32_t {
  Variable,
  /// The pointer's array is unknown: all that the block owns.
  Block,
  /// A row or member, in elements. The one site has the size of an element.
  Subobject,
  /// A part of a variable. In place of the variable, the check passes the bytes
  /// from the part to the far end of the neighbour that it hit.
  Part,
  /// A block's rank, and the size of the cluster.
  Cluster,
};

struct PartName {
  Ref<char> Name; ///< Empty for a neighbour that is not known.
  Location Loc;
  uint32_t Gap; ///< The padding between a neighbour and the part.
};

struct Part {
  uint32_t Variable;
  PartName Own, Before, After;
};

/// The sites under one check follow it in memory, in program order.
struct alignas(8) Group {
  uint32_t Count;
  Scope Of;
  /// The kernels that can run the check; empty if any may.
  List<Ref<KernelLayout>> Kernels;

  const Site *sites() const { return reinterpret_cast<const Site *>(this + 1); }
  /// For Scope::Part.
  const Part *part() const {
    return reinterpret_cast<const Part *>(sites() + Count);
  }
};

struct Tables {
  uint64_t Hash; ///< Of the whole block.
  uint64_t Size; ///< Of the whole block; a multiple of 8.
  List<Variable> Variables;
  List<Ref<KernelLayout>> Kernels;
  /// The runtime of release 0.1 reads Members only if it finds this value.
  uint32_t Mark = 0xfffefdfc;
  /// One for each of Variables.
  Ref<List<Member>> Members;

  template <typename T> const T *operator[](Ref<T> R) const {
    return reinterpret_cast<const T *>(reinterpret_cast<const char *>(this) +
                                       R.At);
  }
  template <typename T> const T *operator[](List<T> L) const {
    return (*this)[L.First];
  }
  /// The innermost frame of \p S that is in the user's files, or else the last.
  const Frame *usersFrame(const Site &S) const {
    const Frame *Where = (*this)[S.Where];
    while (!Where->InUserFile && Where->Caller)
      Where = (*this)[Where->Caller];
    return Where;
  }
};

constexpr uint32_t NoVariable = ~0u;

/// The entries in names::Reports. Only those that recover return.
/// \p Bytes has a value only if a site's Size is 0.
using ReportFunction = void(const Group *G, int64_t Offset, uint32_t Limit,
                            uint32_t Address, uint32_t Variable,
                            uint64_t Bytes);

/// Whether \p Bytes bytes at \p Offset are not all below \p Limit.
constexpr bool isOutside(int64_t Offset, uint64_t Bytes, uint32_t Limit) {
  return uint64_t(Offset) > Limit || Bytes > Limit - uint64_t(Offset);
}

/// What all the threads that fault at one site have done. Starts as zero.
struct SiteState {
  /// The complement of the least (block number << 10 | thread number).
  uint64_t First;
  /// The greatest (end of the access << 32 | block number).
  uint64_t Farthest;
  /// Faults that are not in Total yet, and a flag in the top bit.
  uint64_t Pending;
  uint64_t Total;
  uint64_t *Slot; ///< Where the host reads Total.
  uint32_t Claimed;
};

struct Dim3 {
  uint32_t X, Y, Z;
};

/// Which checker found a fault. For Bounds, the host works out whether it is
/// out of bounds, misaligned or outside a subobject.
enum class FaultKind : uint16_t { Bounds, Race, Barrier, Uninit, Notice };

/// An access that a fault involves, besides the one that was stopped.
struct OtherAccess {
  Ref<Group> Check;
  uint32_t Site; ///< Within Check.
  Dim3 Thread;
  /// The rest is for the kinds of ShadowABI.h: a shadow::Cause, the ranks of
  /// the two threads' blocks, and the first thread's last synchronisation.
  uint32_t Cause, OwnRank, Rank;
  Ref<Group> LastSync;
};

struct Fault {
  uint64_t TablesHash;
  uint32_t TablesSize;
  Ref<Group> Check;
  uint32_t Site; ///< Within Check.
  uint32_t Variable;
  int64_t Offset; ///< Of the access itself, as is Address.
  uint64_t Bytes;
  uint32_t Limit;
  /// For Scope::Subobject and Scope::Part, the offset in the variable.
  uint32_t Address;
  Dim3 Thread, Block, BlockDim, GridDim;
  uint32_t DynamicBytes;
  uint32_t Recovered;
  /// Over the threads that had faulted at this site by then.
  uint32_t FirstBlock, FarthestBlock, FarthestEnd;
  /// The host clears these two, so a device runtime need not know of them.
  FaultKind Kind;
  /// Whether Mailbox::Other is filled.
  uint16_t HasOther;
};

/// Whose move it is. The device may read no host state but this and the field
/// that it names, and the host likewise.
enum class Turn : uint32_t {
  Idle,      ///< Nothing is in the box.
  Posted,    ///< Host's move: Record is filled, and Chunk if it was asked for.
  SendChunk, ///< Device's move: copy the Tables from ChunkAt on into Chunk.
  Printing,  ///< Host's move: it has all it needs.
};

/// Host memory that one context can reach. A trap ends the context, so the host
/// must have all it needs, and have printed it, before the thread traps.
struct Mailbox {
  static constexpr uint32_t ChunkBytes = 32768, Slots = 4096;

  /// Zero when no host thread is listening.
  uint32_t Open;
  /// Held by the device thread that is using the box.
  uint32_t Lock;
  Turn Next;
  uint32_t ChunkAt;
  /// Where the site's faults are to be counted; 0 for nowhere that is read.
  uint32_t Slot;
  /// The device sets this, at any time, to one more than the line of a tensor
  /// copy whose map is not in the BoxTable.
  uint32_t UnseenMap;
  Fault Record;
  uint64_t Counts[Slots];
  union {
    /// Comes with Record, before any chunk is asked for.
    OtherAccess Other;
    uint64_t Chunk[ChunkBytes / 8];
  };
};
static_assert(sizeof(Fault) == 120 && sizeof(Mailbox) == 65680,
              "the layout of version 1 has changed");

} // namespace smemguard::abi

#endif
