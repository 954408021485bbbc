//===- Races.cpp - Races in a block's trace -------------------------------===//

#include "BlockTrace.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::trace;

/// The most sites and offsets that one write is compared with, and how far
/// before it they may start.
static constexpr unsigned MaxRivals = 64;
static constexpr int64_t MaxWidth = 16;

static uint64_t keyOf(const BlockTrace &Block, const Event &E) {
  return Block.Threads.at(E.Thread).Intervals[E.Interval].Key;
}

static bool differ(const Event &A, const Event &B) {
  return A.Value && B.Value && A.Value != B.Value && A.Offset == B.Offset &&
         A.Bytes == B.Bytes;
}

/// Whether any thread reads what \p Write leaves, in the next interval.
static bool isRead(const BlockTrace &Block, const Event &Write) {
  return any_of(make_second_range(Block.Threads), [&](const ThreadTrace &T) {
    return any_of(T.Events, [&](const Event &E) {
      return E.Var == Write.Var && !E.writes() && E.Offset == Write.Offset &&
             E.Interval == Write.Interval + 1;
    });
  });
}

/// Whether the order of two accesses to the same bytes is open, and matters.
static bool conflict(const Event &Write, const Event &Other) {
  if (Write.Thread == Other.Thread ||
      (Write.What->Atomic && Other.What->Atomic))
    return false;
  if (Write.Thread / 32 == Other.Thread / 32 &&
      (Write.WarpPhase != Other.WarpPhase || Write.What->Collective ||
       Other.What->Collective))
    return false;
  if (Write.What->Kind == AccessKind::Write &&
      Other.What->Kind == AccessKind::Write)
    return differ(Write, Other);
  // Threads that all store one value may read it back.
  if (!Other.writes() && Write.What->Kind == AccessKind::Write &&
      (Other.OwnWrite == Write.Site || (Other.Value && Write.Value)))
    return differ(Write, Other);
  return true;
}

/// Whether \p Known and \p Any, whose index data choose, race if they overlap.
static bool mayMeet(const BlockTrace &Block, const Event &Known,
                    const Event &Any) {
  return Known.Var == Any.Var && Known.Thread / 32 != Any.Thread / 32 &&
         !Known.MayBeOrdered && Known.What->Pieces == 1 &&
         keyOf(Block, Known) == keyOf(Block, Any) &&
         (Known.What->Kind != Any.What->Kind) &&
         !(Known.What->Atomic && Any.What->Atomic);
}

/// For each site of Scattered accesses, those of two threads in different
/// warps.
static SmallVector<const Event *> scatteredIn(const BlockTrace &Block) {
  std::map<std::pair<unsigned, uint64_t>, SmallVector<const Event *, 2>> BySite;
  for (const ThreadTrace &T : make_second_range(Block.Threads))
    for (const Event &E : T.Scattered)
      if (auto &Some = BySite[{E.Site, keyOf(Block, E)}];
          Some.empty() ||
          (Some.size() == 1 && Some[0]->Thread / 32 != E.Thread / 32))
        Some.push_back(&E);
  SmallVector<const Event *> Found;
  for (const auto &Some : make_second_range(BySite))
    if (Some.size() == 2 && Found.size() < MaxRivals)
      append_range(Found, Some);
  return Found;
}

bool trace::mayRaceByData(const BlockTrace &Block) {
  return any_of(scatteredIn(Block), [&](const Event *Any) {
    return any_of(Block.Threads.begin()->second.Events,
                  [&](const Event &E) { return mayMeet(Block, E, *Any); });
  });
}

/// Wherever data send an access, it meets a site that covers the variable.
static void addRacesByData(const BlockTrace &Block, Races &Found) {
  if (!Block.isWhole() || !mayRaceByData(Block))
    return;
  for (const Event *Any : scatteredIn(Block)) {
    uint64_t Size = Any->Var->K == SharedVariable::Dynamic
                        ? Block.Sizes.Launch.Bytes.value_or(0)
                        : Any->Var->Size;
    if (!Size || Size > LargestBlockBytes)
      continue;
    std::map<unsigned, std::pair<BitVector, const Event *>> Covered;
    for (const ThreadTrace &T : make_second_range(Block.Threads))
      for (const Event &E : T.Events)
        if (E.Var == Any->Var && keyOf(Block, E) == keyOf(Block, *Any)) {
          auto &[Bytes, Rival] = Covered[E.Site];
          Bytes.resize(Size);
          Bytes.set(E.Offset, E.Offset + E.Bytes);
          if (!Rival && mayMeet(Block, E, *Any))
            Rival = &E;
        }
    for (const auto &[Bytes, Rival] : make_second_range(Covered)) {
      if (!Rival || !Bytes.all())
        continue;
      Found.try_emplace(std::minmax(Rival->Site, Any->Site),
                        Race{*Rival, *Any, /*ByData=*/true});
    }
  }
}

Races trace::findRaces(const BlockTrace &Block) {
  struct Entry {
    std::tuple<uint64_t, unsigned, int64_t> Place;
    const Event *E;
    /// How many entries from here on have this place and site.
    size_t Alike = 1;
  };
  std::vector<Entry> All;
  for (const ThreadTrace &T : make_second_range(Block.Threads))
    for (const Event &E : T.Events)
      if (!E.MayBeOrdered && E.What->Pieces == 1 && !E.What->Synchronising &&
          E.What->Unknown.empty())
        All.push_back({{T.Intervals[E.Interval].Key, E.Var->Id, E.Offset}, &E});
  sort(All, [](const Entry &A, const Entry &B) {
    return std::tie(A.Place, A.E->Site, A.E->Thread, A.E->Order) <
           std::tie(B.Place, B.E->Site, B.E->Thread, B.E->Order);
  });
  for (size_t N = All.size(); N-- > 1;)
    if (All[N - 1].Place == All[N].Place &&
        All[N - 1].E->Site == All[N].E->Site)
      All[N - 1].Alike += All[N].Alike;

  Races Found;
  std::set<std::pair<unsigned, unsigned>> Unread;
  auto Compare = [&](const Event &Write, const Event &Other) {
    if (Other.Offset + int64_t(Other.Bytes) <= Write.Offset ||
        !conflict(Write, Other))
      return;
    std::pair<unsigned, unsigned> Pair = std::minmax(Write.Site, Other.Site);
    if (Write.What->Kind == AccessKind::Write &&
        Other.What->Kind == AccessKind::Write &&
        (Unread.count(Pair) || !isRead(Block, Write)))
      Unread.insert(Pair);
    else
      Found.insert_or_assign(Pair, Race{Write, Other});
  };
  for (auto It = All.begin(); It != All.end(); ++It) {
    const Event &Write = *It->E;
    if (!Write.writes())
      continue;
    auto [Key, Var, Offset] = It->Place;
    auto Bound = [&, Key = Key, Var = Var](int64_t At) {
      return partition_point(All, [&](const Entry &E) {
        return E.Place < std::tuple(Key, Var, At);
      });
    };
    auto End = Bound(Offset + Write.Bytes),
         Begin = Bound(Offset - MaxWidth + 1);
    // Where many threads use one place, the first and the last will do.
    for (unsigned N = 0; N != MaxRivals && Begin < End;
         ++N, Begin += Begin->Alike)
      for (const Event *Other : {Begin->E, Begin[Begin->Alike - 1].E})
        if (auto Known = Found.find(std::minmax(Write.Site, Other->Site));
            Known == Found.end() || (Known->second.inOneWarp() &&
                                     Write.Thread / 32 != Other->Thread / 32))
          Compare(Write, *Other);
  }
  addRacesByData(Block, Found);
  return Found;
}

bool trace::runTogether(const BlockTrace &Block,
                        std::pair<unsigned, unsigned> Pair) {
  std::set<uint64_t> Keys;
  for (bool Second : {false, true})
    for (const ThreadTrace &T : make_second_range(Block.Threads))
      for (const Event &E : T.Events)
        if (!Second && E.Site == Pair.first)
          Keys.insert(keyOf(Block, E));
        else if (Second && E.Site == Pair.second && Keys.count(keyOf(Block, E)))
          return true;
  return false;
}

bool trace::isMeantForManyWarps(const BlockTrace &Block, const Race &Found) {
  const Event &Write = Found.First.writes() ? Found.First : Found.Second;
  bool Elsewhere = false;
  for (const ThreadTrace &T : make_second_range(Block.Threads))
    for (const Event &E : T.Events)
      if (E.Site == Write.Site && E.Thread / 32 != Write.Thread / 32) {
        if (E.Offset == Write.Offset)
          return false;
        Elsewhere = true;
      }
  return Elsewhere && Found.First.WarpPhase == Found.Second.WarpPhase;
}

static StringRef verbOf(const Event &E) {
  return E.What->Kind == AccessKind::Read    ? "reads"
         : E.What->Kind == AccessKind::Write ? "writes"
                                             : "updates";
}

static std::string fixOf(const Race &Found, const SourceLoc &First,
                         const SourceLoc &Second, bool InOneFunction) {
  StringRef Barrier = Found.inOneWarp() ? "__syncwarp()" : "__syncthreads()";
  if (Found.First.writes() && Found.First.Site == Found.Second.Site)
    return "let one thread write it, or give each an element of its own";
  if (Found.First.OwnWrite == 0 && !Found.First.writes() &&
      Found.Second.What->Kind == AccessKind::Write &&
      Found.First.Var->Decl.Dims.empty() && First.Line + 1 >= Second.Line &&
      First.Line <= Second.Line)
    return "use an atomic operation, or let one thread write it after a " +
           Barrier.str();
  if (First.File != Second.File)
    return formatv("add {0} between {1} and {2}", Barrier, First.str(),
                   Second.str());
  if (First.Line == Second.Line)
    return formatv("read into a local variable, add {0}, and then write; in a "
                   "loop, add another at the end of the body",
                   Barrier);
  return formatv("add {0} after line {1} and before line {2}{3}, where all "
                 "threads get to it",
                 Barrier, First.Line, Second.Line,
                 InOneFunction && First.Line > Second.Line
                     ? " of the loop's next trip"
                     : "");
}

/// Puts first the access that comes first in a thread that makes both, or else
/// in the source.
static Race inOrder(const BlockTrace &Block, Race Found) {
  auto Line = [&](const Event &E) {
    return Block.Places[E.Site].location().Line;
  };
  bool Swap = Line(Found.Second) < Line(Found.First);
  for (const ThreadTrace &T : make_second_range(Block.Threads)) {
    auto Turn =
        [&](const Event &Like) -> std::optional<std::pair<unsigned, bool>> {
      for (const Event &E : concat<const Event>(T.Events, T.Scattered))
        if (E.Site == Like.Site && E.Interval == Like.Interval)
          return std::pair(E.Order,
                           !is_contained(make_pointer_range(T.Scattered), &E));
      return std::nullopt;
    };
    if (auto A = Turn(Found.First), B = Turn(Found.Second); A && B) {
      Swap = B < A;
      break;
    }
  }
  if (Swap)
    std::swap(Found.First, Found.Second);
  return Found;
}

Finding trace::describeRace(const BlockTrace &Block, Race Found) {
  Found = inOrder(Block, Found);
  const Event &A = Found.First, &B = Found.Second;
  SourceLoc First = Block.Places[A.Site].location(),
            Second = Block.Places[B.Site].location();
  int64_t Offset = std::max(A.Offset, B.Offset);
  uint64_t Bytes = std::min(A.Offset + A.Bytes, B.Offset + B.Bytes) - Offset;
  Message Fix{Second,
              fixOf(Found, First, Second,
                    Block.Places[A.Site].Calls == Block.Places[B.Site].Calls)};
  if (Found.ByData)
    return {
        Check::Race,
        Second,
        formatv("race on {0}: {1} {2} it while {3} of another warp {4} it; "
                "data choose one index, and the other takes every value",
                quoted(*B.Var), Block.nameOf(B.Thread), verbOf(B),
                Block.nameOf(A.Thread), verbOf(A)),
        {{First, formatv("{0} {1} it here", Block.nameOf(A.Thread), verbOf(A))},
         Fix}};
  return {
      Check::Race,
      Second,
      formatv("race on {0}: {1} {2} {3}, which {4} of {5} warp {6}, with "
              "no barrier between them",
              quoted(*B.Var), Block.nameOf(B.Thread), verbOf(B),
              rangeText(*B.Var, Offset, Bytes), Block.nameOf(A.Thread),
              Found.inOneWarp() ? "the same" : "another", verbOf(A)),
      {{First, formatv("{0} {1} it here", Block.nameOf(A.Thread), verbOf(A))},
       Fix}};
}
