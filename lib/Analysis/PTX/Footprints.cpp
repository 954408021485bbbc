//===- Footprints.cpp - What each PTX instruction touches -----------------===//
//
// Sizes and alignments are those of the PTX ISA, version 9.1. To add an
// instruction, add a row to Table.
//
//===----------------------------------------------------------------------===//

#include "Footprints.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::ptx;

namespace {
/// How the bytes behind an address operand are worked out.
enum Extent {
  None,       ///< The operand is absent, or is never in shared memory.
  Fixed,      ///< Slot::Bytes.
  Barrier,    ///< An mbarrier object, in the state space of the destination.
  Typed,      ///< The type qualifier, times .v2, .v4 or .v8.
  Copy,       ///< A constant operand, to which the address is aligned.
  Bulk,       ///< An operand.
  Rows,       ///< A 16-byte matrix row for each of the first lanes.
  Fragment,   ///< A strided matrix.
  Tensor,     ///< A box whose size is in a tensor map.
  Descriptor, ///< Matrices that 64-bit operands describe.
};

struct Slot {
  Extent E = None;
  AccessKind Kind = AccessKind::Read;
  unsigned Alignment = 1, Bytes = 0;
};

struct Row {
  StringLiteral Prefix;
  Slot Slots[3] = {}; ///< One for each address operand.
  Sync Does = {};
  StringRef Name = Prefix;
};

constexpr AccessKind R = AccessKind::Read, W = AccessKind::Write,
                     U = AccessKind::Update;
constexpr Slot Signal{Barrier, U};

constexpr unsigned Arrive = Sync::Arrives | Sync::Orders,
                   Wait = Sync::Waits | Sync::Orders;
constexpr Sync BlockArrival{Arrive, Sync::Block},
    BlockBarrier{Arrive | Wait, Sync::Block}, Fence{Sync::Orders, Sync::Grid},
    Collective{0, Sync::Warp};
constexpr Sync mbarrier(unsigned Effects) {
  return {Effects, Sync::Cluster, Sync::MBarrier};
}
constexpr Sync copy(unsigned Effects) {
  return {Effects, Sync::Thread, Sync::Copy};
}
constexpr Sync bulk(unsigned Effects) {
  return {Effects, Sync::Thread, Sync::BulkCopy};
}
constexpr Sync wgmma(unsigned Effects) {
  return {Effects, Sync::Warpgroup, Sync::Multiply};
}
constexpr Sync tcgen05(unsigned Effects) {
  return {Effects, Sync::Warp, Sync::TensorCore};
}

/// The first row that matches counts.
constexpr Row Table[] = {
    {"ld", {{Typed, R}}, {}, "load"},
    {"st.async", {{Typed, W}, Signal}, mbarrier(Sync::Starts)},
    {"st.bulk", {{Bulk, W, 8}}},
    {"st", {{Typed, W}}, {}, "store"},
    {"atom", {{Typed, U}}, {}, "atomic"},
    {"red.async", {{Typed, U}, Signal}, mbarrier(Sync::Starts)},
    {"red", {{Typed, U}}, {}, "atomic"},
    {"ldmatrix", {{Rows, R, 16}}},
    {"stmatrix", {{Rows, W, 16}}},
    {"wmma.load", {{Fragment, R}}},
    {"wmma.store", {{Fragment, W}}},
    {"cp.async.mbarrier.arrive", {Signal}, copy(Sync::Commits), "mbarrier"},
    {"cp.async.commit_group", {}, copy(Sync::Commits)},
    {"cp.async.wait_group", {}, copy(Sync::Completes)},
    {"cp.async.wait_all", {}, copy(Sync::Commits | Sync::Completes)},
    {"cp.async.bulk.commit_group", {}, bulk(Sync::Commits)},
    {"cp.async.bulk.wait_group", {}, bulk(Sync::Completes)},
    {"cp.async.bulk.prefetch"},
    {"cp.async.bulk.tensor.prefetch"},
    {"cp.async.bulk.tensor",
     {{Tensor, W, 128}, {Tensor, R, 128}, Signal},
     bulk(Sync::Starts)},
    {"cp.async.bulk",
     {{Bulk, W, 16}, {Bulk, R, 16}, Signal},
     bulk(Sync::Starts)},
    {"cp.async", {{Copy, W}}, copy(Sync::Starts)},
    {"cp.reduce.async.bulk.tensor", {{}, {Tensor, R, 128}}, bulk(Sync::Starts)},
    {"cp.reduce.async.bulk",
     {{Bulk, U, 16}, {Bulk, R, 16}, Signal},
     bulk(Sync::Starts)},
    {"multimem.cp.async.bulk", {{}, {Bulk, R, 16}}, bulk(Sync::Starts)},
    {"multimem.cp.reduce.async.bulk", {{}, {Bulk, R, 16}}, bulk(Sync::Starts)},
    {"mbarrier.init", {{Barrier, W}}, {}, "mbarrier"},
    {"mbarrier.inval", {{Barrier, W}}, {}, "mbarrier"},
    {"mbarrier.test_wait",
     {{Barrier, R}},
     mbarrier(Sync::Polls | Sync::Orders),
     "mbarrier"},
    {"mbarrier.try_wait",
     {{Barrier, R}},
     mbarrier(Sync::Polls | Sync::Orders),
     "mbarrier"},
    {"mbarrier.arrive", {Signal}, mbarrier(Arrive), "mbarrier"},
    {"mbarrier.arrive_drop", {Signal}, mbarrier(Arrive), "mbarrier"},
    {"mbarrier", {Signal}},
    {"clusterlaunchcontrol.try_cancel",
     {{Fixed, W, 16, 16}, Signal},
     mbarrier(Sync::Starts)},
    {"tensormap.replace", {{Fixed, U, 64, 128}}},
    {"tensormap.cp_fenceproxy", {{}, {Fixed, R, 64, 128}}, Fence},
    {"wgmma.mma_async", {{Descriptor, R}}, wgmma(Sync::Starts), "wgmma"},
    {"wgmma.fence", {}, wgmma(Sync::Orders)},
    {"wgmma.commit_group", {}, wgmma(Sync::Commits)},
    {"wgmma.wait_group", {}, wgmma(Sync::Completes)},
    {"tcgen05.mma", {{Descriptor, R}}, tcgen05(Sync::Starts)},
    {"tcgen05.cp", {{Descriptor, R}}, tcgen05(Sync::Starts)},
    {"tcgen05.alloc", {{Fixed, W, 4, 4}}, tcgen05(Sync::Acquires)},
    {"tcgen05.dealloc", {}, tcgen05(Sync::Acquires)},
    {"tcgen05.commit", {Signal}, tcgen05(Sync::Commits)},
    {"tcgen05.fence", {}, tcgen05(Sync::Orders)},
    {"tcgen05.wait", {}, tcgen05(Sync::Completes)},
    {"tcgen05.relinquish_alloc_permit"},
    {"tcgen05", {}, tcgen05(Sync::Starts)},
    {"bar.warp", {}, {Arrive | Wait, Sync::Warp}},
    {"bar.arrive", {}, BlockArrival},
    {"bar.cta.arrive", {}, BlockArrival},
    {"bar", {}, BlockBarrier},
    {"barrier.arrive", {}, BlockArrival},
    {"barrier.cta.arrive", {}, BlockArrival},
    {"barrier.cluster.arrive", {}, {Arrive, Sync::Cluster}},
    {"barrier.cluster.wait", {}, {Wait, Sync::Cluster}},
    {"barrier", {}, BlockBarrier},
    {"activemask", {}, Collective},
    {"shfl", {}, Collective},
    {"vote", {}, Collective},
    {"fence", {}, Fence},
    {"membar", {}, Fence},
    {"griddepcontrol.wait", {}, {Wait, Sync::Grid}},
    {"griddepcontrol", {}, {Sync::Arrives, Sync::Grid}},
    {"setmaxnreg", {}, {Sync::Acquires, Sync::Warpgroup}},
    {"exit", {}, {Sync::Exits}},
    {"ret", {}, {Sync::Exits}},
    {"trap", {}, {Sync::Traps}},
    {"brkpt", {}, {Sync::Traps}},
    {"brx", {}, {Sync::Jumps}},
    {"call", {}, {Sync::Jumps}},
    // These take an address, but neither read nor write shared memory.
    {"applypriority"},
    {"createpolicy"},
    {"discard"},
    {"ldu"},
    {"multimem.ld_reduce"},
    {"multimem.red"},
    {"multimem.st"},
    {"prefetch"},
    {"prefetchu"},
    {"suld"},
    {"suq"},
    {"sured"},
    {"sust"},
    {"tex"},
    {"tld4"},
    {"txq"},
};

/// Fills in the extent of one access from its instruction.
class Measure {
public:
  Measure(const Operation &Op, ArrayRef<StringRef> Words, Access &A)
      : Op(Op), Words(Words), A(A) {}
  /// False if the qualifiers or operands do not tell.
  bool as(const Slot &S);

private:
  bool has(StringRef Word) const { return is_contained(Words, Word); }
  unsigned numberAfter(StringRef Letter) const;
  unsigned typeBits() const;
  Term value(unsigned N) const {
    return N < Op.Values.size() ? Op.Values[N] : Term();
  }
  bool addCount(const Term &Count, uint64_t ScaleBits);
  bool fragment();
  void tensor();

  const Operation &Op;
  ArrayRef<StringRef> Words;
  Access &A;
};
} // namespace

std::optional<int64_t> Term::constant() const {
  if (!Known || Converted)
    return std::nullopt;
  if (!Base)
    return Offset;
  auto *N = dyn_cast<ConstantInt>(Base);
  int64_t Sum = 0;
  if (!N || N->getBitWidth() > 64 ||
      AddOverflow(N->getSExtValue(), Offset, Sum))
    return std::nullopt;
  return Sum;
}

Value *Term::integer() const {
  bool Exact = Known && Base && !Offset && !Converted;
  return Exact && Base->getType()->isIntegerTy() ? Base : nullptr;
}

std::optional<AddressForm> ptx::formOf(const Value &Pointer) {
  switch (Pointer.getType()->getPointerAddressSpace()) {
  case NVPTXAS::ADDRESS_SPACE_GENERIC:
    return AddressForm::Generic;
  case NVPTXAS::ADDRESS_SPACE_SHARED:
    return AddressForm::Shared;
  case NVPTXAS::ADDRESS_SPACE_SHARED_CLUSTER:
    return AddressForm::Cluster;
  default:
    return std::nullopt;
  }
}

SmallVector<StringRef, 8> ptx::wordsOf(StringRef Opcode) {
  SmallVector<StringRef, 8> Words;
  SplitString(Opcode, Words, ". \t\r\n");
  return Words;
}

bool ptx::hasWord(StringRef Opcode, StringRef Word) {
  SmallVector<StringRef, 8> Words;
  SplitString(Opcode, Words, ".: \t\r\n");
  return is_contained(Words, Word);
}

bool ptx::startsWithWords(StringRef Opcode, StringRef Prefix) {
  auto Same = [](char Wanted, char Is) {
    return Is == Wanted || (Is == '.' && Wanted == '_');
  };
  StringRef Rest = Opcode.substr(Prefix.size());
  return equal(Prefix, Opcode.take_front(Prefix.size()), Same) &&
         (Rest.empty() || is_contained({'.', ':'}, Rest.front()) ||
          Rest.front() <= ' ');
}

static constexpr Row Stranger{
    "", {{Fixed, U}, {Fixed, U}, {Fixed, U}}, {}, "PTX"};

static const Row &rowOf(StringRef Opcode) {
  const Row *Found = find_if(
      Table, [&](const Row &R) { return startsWithWords(Opcode, R.Prefix); });
  return Found == std::end(Table) ? Stranger : *Found;
}

Sync ptx::syncOfOpcode(StringRef Opcode) {
  Sync Does = rowOf(Opcode).Does;
  if ((Does.Effects & (Sync::Arrives | Sync::Polls)) &&
      hasWord(Opcode, "relaxed"))
    Does.Effects &= ~Sync::Orders;
  if (hasWord(Opcode, "sync") || hasWord(Opcode, "aligned"))
    Does.Among = std::max(Does.Among, Sync::Warp);
  return Does;
}

/// 4 for the letter "x" and the qualifier .x4; 0 if there is none such.
unsigned Measure::numberAfter(StringRef Letter) const {
  for (StringRef Word : Words)
    if (uint8_t N = 0; Word.consume_front(Letter) && !Word.getAsInteger(10, N))
      return N;
  return 0;
}

unsigned Measure::typeBits() const {
  if (has("f16x2") || has("bf16x2"))
    return 32;
  for (StringRef Letter : {"b", "u", "s", "f", "bf", "tf"})
    if (unsigned Bits = numberAfter(Letter))
      return Bits;
  return 0;
}

bool Measure::addCount(const Term &Count, uint64_t ScaleBits) {
  if (std::optional<int64_t> N = Count.constant(); N && isUInt<32>(*N)) {
    A.Bytes += *N * ScaleBits / 8;
    return true;
  }
  if (ScaleBits >= 8) {
    A.Count = Count.integer();
    A.Scale = ScaleBits / 8;
  }
  return A.Count && ScaleBits % 8 == 0;
}

bool Measure::fragment() {
  uint8_t M = 0, N = 0, K = 0;
  bool HasShape = any_of(Words, [&](StringRef Word) {
    return Word.consume_front("m") && !Word.consumeInteger(10, M) &&
           Word.consume_front("n") && !Word.consumeInteger(10, N) &&
           Word.consume_front("k") && !Word.getAsInteger(10, K);
  });
  unsigned Bits = typeBits();
  if (!HasShape || !M || !N || !K || !isPowerOf2_32(Bits))
    return false;
  uint64_t Lines = has("b") ? K : M, Length = has("a") ? K : N;
  if (has("col"))
    std::swap(Lines, Length);
  // The ISA asks for more, but programs that give only this much do work.
  A.Alignment = Align(std::max(Bits / 8, 4u));
  A.Bytes = A.PieceBytes = Length * Bits / 8;
  A.Pieces = Lines;
  return addCount(Op.Values.size() > 1 ? value(1) : Term::literal(Length),
                  (Lines - 1) * Bits);
}

void Measure::tensor() {
  A.Bytes = 16; // The smallest box.
  A.Unknown = "its size is in a tensor map";
  if (Op.Addresses.size() < 2)
    return;
  // An intrinsic's own name has its mode.
  StringRef Name = cast<CallBase>(A.I)->getCalledOperand()->getName();
  auto HasMode = [&](StringRef Word) {
    return hasWord(Op.Opcode, Word) || hasWord(Name, Word);
  };
  const Term &Map = Op.Addresses[A.Kind == AccessKind::Write];
  if (Map.Known && Map.Base && !Map.Offset && !Map.Converted &&
      (Map.Base->getType()->isPointerTy() ||
       Map.Base->getType()->isIntegerTy(64)) &&
      !HasMode("w"))
    A.TensorMap = Map.Base;
  if (HasMode("gather4") || HasMode("scatter4"))
    A.Scale = 4;
}

bool Measure::as(const Slot &S) {
  A.Alignment = Align(S.Alignment);
  A.Bytes = S.Bytes;
  switch (S.E) {
  case Barrier:
    A.Bytes = 8;
    A.Alignment = Align(8);
    return true;
  case Typed:
  case Copy: {
    uint64_t Bytes = S.E == Copy
                         ? value(0).constant().value_or(0)
                         : typeBits() / 8 * std::max(numberAfter("v"), 1u);
    if (!isPowerOf2_64(Bytes) || Bytes > 32)
      return false;
    A.Bytes = Bytes;
    A.Alignment = Align(std::min<uint64_t>(Bytes, 16));
    return true;
  }
  case Bulk:
    return addCount(value(0), 8);
  case Rows:
    A.Bytes = 16;
    A.Lanes = std::clamp(numberAfter("x") * (has("m16n16") ? 16 : 8), 8u, 32u);
    // There the lanes that give no row must hold valid addresses all the same.
    if (architectureOf(*A.I->getFunction()).Version == 75)
      A.Lanes = 32;
    return numberAfter("x");
  case Fragment:
    return fragment();
  case Tensor:
    tensor();
    return true;
  default:
    return true;
  }
}

/// The state spaces that the qualifiers name, destination first. An empty
/// element is a space that is not shared.
static SmallVector<std::optional<AddressForm>, 2>
stateSpaces(ArrayRef<StringRef> Words) {
  SmallVector<std::optional<AddressForm>, 2> Spaces;
  for (StringRef Word : Words) {
    auto [Space, Scope] = Word.split("::");
    if (Space == "shared")
      Spaces.push_back(Scope == "cluster" ? AddressForm::Cluster
                                          : AddressForm::Shared);
    else if (is_contained({"global", "local", "const", "param"}, Space))
      Spaces.emplace_back();
  }
  return Spaces;
}

void ptx::addAccesses(Instruction &I, const Operation &Op,
                      SmallVectorImpl<Access> &Out) {
  const Row &Form = rowOf(Op.Opcode);
  SmallVector<StringRef, 8> Words = wordsOf(Op.Opcode);

  Access Common{&I, AccessKind::Read, Form.Name};
  Common.Collective =
      is_contained(Words, "aligned") || Form.Slots[0].E == Fragment;
  Common.Async = Form.Does.Effects & (Sync::Starts | Sync::Commits);
  if (Form.Slots[0].E == Descriptor)
    return addDescriptorAccesses(Common, Op, Out);
  for (auto [S, Address] : zip(Form.Slots, Op.Addresses))
    Common.Synchronising |= S.E == Barrier;

  auto Spaces = stateSpaces(Words);
  // A copy reads before it writes, and signals last.
  bool Copies = Form.Slots[1].E != Barrier;
  for (unsigned N : {Copies ? 1 : 0, Copies ? 0 : 1, 2}) {
    const Slot &S = Form.Slots[N];
    if (S.E == None || N >= Op.Addresses.size())
      continue;
    std::optional<AddressForm> Space = AddressForm::Generic;
    if (!Spaces.empty())
      Space = Spaces[S.E == Barrier || N >= Spaces.size() ? 0 : N];
    const Term &Address = Op.Addresses[N];
    if (!Space || (Address.Elsewhere && Space == AddressForm::Generic))
      continue;

    Access A = Common;
    A.Kind = S.Kind;
    A.Atomic = S.E == Barrier
                   ? S.Kind != W
                   : (S.Kind == U && (S.E == Typed || S.E == Bulk)) ||
                         (S.E == Typed && any_of(Words, [](StringRef Word) {
                            return is_contained(
                                {"relaxed", "acquire", "release"}, Word);
                          }));
    A.Form = Address.Form.value_or(*Space);
    if (!Address.Known || !Address.Base || Address.Elsewhere ||
        !Address.Base->getType()->isIntOrPtrTy()) {
      A.Unknown = "its address is worked out inside inline PTX";
    } else {
      A.Address = Address.Base;
      A.Displacement = Address.Offset;
      A.Rank = Address.Rank;
      if (N == 0 && hasWord(Op.Opcode, "multicast"))
        for (const Term &T : Op.Values)
          if (T.integer() && T.Base->getType()->isIntegerTy(16))
            A.Ranks = T.Base;
      if (&Form == &Stranger)
        A.Unknown = "its instruction is not known";
      else if (!Measure(Op, Words, A).as(S))
        A.Unknown = "its size could not be worked out";
    }
    Out.push_back(std::move(A));
  }
}
