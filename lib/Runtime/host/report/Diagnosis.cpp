//===- Diagnosis.cpp - What can be said of a fault ------------------------===//

#include "Diagnosis.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

namespace smemguard::rt {

/// More than any device gives a block: no launch could make room for it.
constexpr uint32_t BeyondAnyBlock = 256 * 1024;

Diagnosis::Diagnosis(const abi::Tables &T, const abi::Fault &F,
                     const abi::OtherAccess *Other,
                     const MatchingLaunches &Launches, int Device)
    : T(T), F(F), Other(Other), Launches(Launches), Device(Device),
      Site(T[F.Check]->sites()[F.Site]), Scope(T[F.Check]->Of) {
  bool IsPart = Scope == abi::Scope::Part;
  if (uint32_t Id = IsPart ? T[F.Check]->part()->Variable : F.Variable;
      Id < T.Variables.Count)
    Variable = &T[T.Variables][Id];
  bool IsSubobject = Scope == abi::Scope::Subobject;
  if (F.Offset < 0)
    Position = BeforeStart;
  else if (IsSubobject || F.Offset >= F.Limit)
    Position = PastEnd;
  else
    Position = abi::isOutside(F.Offset, F.Bytes, F.Limit) ? AcrossEnd : Inside;
  // An object from a later release may know more kinds.
  Name = F.Kind != abi::FaultKind::Bounds ? "fault"
         : IsSubobject                    ? "subobject"
         : IsPart                         ? "part"
         : Position == Inside             ? "misaligned"
                                          : "out-of-bounds";
  Verb = nameOf(Site.Kind);
  const abi::KernelLayout *K = findKernel();
  const abi::Place *Own = K && Variable ? findPlace(*K) : nullptr;
  if (Own)
    Variable = &T[T.Variables][Own->Variable];
  if (Own && Scope == abi::Scope::Variable && Position != Inside &&
      !wrapsIntoArray())
    drawMap(*K, Own);
  if (Variable && IsSubobject)
    nameSubobject();
  if (IsPart)
    placeParts();
  if (Variable && Scope == abi::Scope::Variable && Position > BeforeStart &&
      T[T.Members][Variable - T[T.Variables]].Count)
    addPath(Member, T, *Variable, F.Offset);
  findHints();
  if (Other)
    explainShadowFault(*this);
}

/// Names the kernel; returns its record if it is in the faulting unit.
const abi::KernelLayout *Diagnosis::findKernel() {
  auto Reaching = T[F.Check]->Kernels;
  const char *Symbol = nullptr;
  if (Reaching.Count == 1)
    Symbol = T[T[*T[Reaching]]->Symbol];
  else if (Launches.Count)
    Symbol = Launches.Launches[0].K->Symbol;
  for (unsigned I = 0; I != Launches.Count; ++I)
    if (strcmp(Symbol, Launches.Launches[I].K->Symbol))
      return nullptr;
  if (!Symbol)
    return nullptr;

  for (uint32_t I = 0; I != T.Kernels.Count; ++I) {
    const abi::KernelLayout *K = T[T[T.Kernels][I]];
    if (!strcmp(T[K->Symbol], Symbol)) {
      KernelName.add("%s", T[K->Name]);
      return K;
    }
  }
  char *Demangled = sourceName(Symbol);
  KernelName.add("%s", Demangled);
  free(Demangled);
  return nullptr;
}

Region Diagnosis::region(unsigned Index) const {
  const abi::Place &P = Places[Index];
  const abi::Variable &V = T[T.Variables][P.Variable];
  int64_t Begin = P.Offset + (P.InDynamic ? DynamicAt : 0);
  int64_t End = V.Kind == abi::Storage::Dynamic ? MapEnd : Begin + V.Bytes;
  return {&V, Begin, End > Begin ? End : Begin};
}

/// Where \p K keeps the variable, perhaps under a declaration of its own.
const abi::Place *Diagnosis::findPlace(const abi::KernelLayout &K) const {
  const abi::Place *Redeclared = nullptr;
  for (uint32_t I = 0; I != K.Places.Count; ++I) {
    const abi::Place &P = T[K.Places][I];
    const abi::Variable &V = T[T.Variables][P.Variable];
    if (&V == Variable)
      return &P;
    if (P.InDynamic && V.Kind == Variable->Kind &&
        (V.Kind == abi::Storage::Dynamic || V.Name.At == Variable->Name.At))
      Redeclared = &P;
  }
  return Redeclared;
}

bool Diagnosis::wrapsIntoArray() const {
  return Scope == abi::Scope::Variable && F.Offset > int64_t(UINT32_MAX) &&
         !abi::isOutside(uint32_t(F.Offset), F.Bytes, F.Limit);
}

void Diagnosis::drawMap(const abi::KernelLayout &K, const abi::Place *Own) {
  const abi::Place *All = T[K.Places], *End = All + K.Places.Count;
  // ptxas has the last word on static memory. The forecast counts only if it
  // agrees with the variable's real address and the kernel's real total.
  uint32_t Forecast = Own->Offset + (Own->InDynamic ? K.StaticBytes : 0);
  uint32_t Base = (F.Address - uint32_t(F.Offset) - Forecast) & abi::WindowMask;
  uint32_t Total = Launches.Count ? Launches.Launches[0].K->StaticBytes : ~0u;
  MapIsWhole =
      (Base == 0 || Base == abi::ReservedBytes) && Total == K.StaticBytes;
  if (!MapIsWhole && !Own->InDynamic)
    return;
  for (Places = All; !MapIsWhole && !Places->InDynamic;)
    ++Places;
  MapSize = End - Places;
  DynamicAt = MapIsWhole ? K.StaticBytes : 0;
  MapEnd = DynamicAt + F.DynamicBytes;

  int64_t Begin = region(Own - Places).Begin;
  if (__builtin_add_overflow(Begin, Position == AcrossEnd ? F.Limit : F.Offset,
                             &Stray))
    Stray = INT64_MAX;
  for (unsigned I = 0; I != MapSize; ++I)
    if (Region R = region(I); R.Begin <= Stray && Stray < R.End)
      Hit = R;
  if (Hit.Variable)
    addPath(Victim, T, *Hit.Variable, Stray - Hit.Begin);
}

void Diagnosis::placeParts() {
  const abi::Part &P = *T[F.Check]->part();
  int64_t Start = int32_t(F.Address) - F.Offset, End = Start + F.Limit,
          Room = int32_t(F.Variable);
  OwnPart = {&P.Own, Start, End};
  PlacedPart Neighbour =
      Position == BeforeStart
          ? PlacedPart{&P.Before, Start - Room, Start - P.Before.Gap}
          : PlacedPart{&P.After, End + P.After.Gap, End + Room};
  if (*T[Neighbour.Part->Name] && Neighbour.Begin < Neighbour.End)
    HitPart = Neighbour;
  Hints[0].add("if this is meant, wrap the pointer in smemguard_part(..., 0); "
               "'smemguard explain part' says how");
}

void Diagnosis::nameSubobject() {
  if (F.Offset != int32_t(F.Offset))
    return;
  int64_t At = int32_t(F.Address);
  addArrayPath(Subobject, T, *Variable, At - F.Offset * int64_t(F.Bytes),
               F.Limit, F.Bytes);
  bool IsDynamic = Variable->Kind == abi::Storage::Dynamic;
  if (At >= 0 && At < (IsDynamic ? F.DynamicBytes : Variable->Bytes)) {
    Hit.Variable = Variable;
    addPath(Victim, T, *Variable, At);
  }
}

/// How far the threads that stopped at this site were about to reach, here and
/// at the sites that follow it under the same check.
uint64_t Diagnosis::farthestEnd() const {
  const abi::Group &Check = *T[F.Check];
  int64_t Beyond = 0;
  for (const abi::Site *S = &Site; S != Check.sites() + Check.Count; ++S) {
    int64_t Past = uint64_t(S->Delta) + S->Size - Site.Delta - Site.Size;
    Beyond = Past > Beyond ? Past : Beyond;
  }
  return F.FarthestEnd + uint64_t(Beyond);
}

void Diagnosis::findHints() {
  if (F.Kind != abi::FaultKind::Bounds || Scope >= abi::Scope::Subobject ||
      Position == BeforeStart)
    return;
  if (Position == Inside) {
    if (Variable && F.Offset % Site.Alignment)
      Hints[0].add("round the offset up to a multiple of %u", Site.Alignment);
    else if (Variable)
      Hints[0].add("declare '%s' with __align__(%u)", T[Variable->Name],
                   Site.Alignment);
    return;
  }

  if (wrapsIntoArray())
    return Hints[0].add(
        "an unsigned index has wrapped; it lands in the array, at byte %u, "
        "only because shared addresses have 32 bits; use a signed index",
        uint32_t(F.Offset));

  // A last block that alone faults is more likely a ragged edge.
  uint64_t Blocks = uint64_t(F.GridDim.X) * F.GridDim.Y * F.GridDim.Z;
  if (Site.FromBlockIndex && F.FirstBlock &&
      (F.FarthestBlock > F.FirstBlock || Blocks == 2))
    return Hints[0].add(
        "block 0 did not fault here and later blocks did; each block has its "
        "own shared memory, so its index should not grow with blockIdx");

  if (!Variable || Variable->Kind != abi::Storage::Dynamic)
    return;
  uint64_t Needed = farthestEnd(), Element = Variable->ElementBytes;
  uint64_t Threads = F.BlockDim.X * F.BlockDim.Y * F.BlockDim.Z;
  bool TypeIsBytes = Element == 1;
  if (TypeIsBytes)
    Element = F.Bytes;
  bool FitsAsElements = Element < BeyondAnyBlock && Needed <= F.Limit * Element;
  // A launch that is only just short has counted bytes.
  bool IsOdd =
      Element > 1 && F.Limit % Element && Needed >= F.Limit + 2 * Element;
  bool IsNode = Launches.Count && Launches.Launches[0].Node;
  if (!F.Limit && IsNode)
    Hints[0].add("the graph node gives no dynamic bytes; set sharedMemBytes in "
                 "its parameters");
  else if (!F.Limit)
    Hints[0].add("the launch gives no bytes at all; pass their number as the "
                 "third argument of <<<>>>");
  else if (Element > 1 && FitsAsElements &&
           (Needed == F.Limit * Element ||
            (!TypeIsBytes && (F.Limit == Threads || IsOdd))))
    Hints[0].add("%u looks like a count of elements, but the third launch "
                 "argument is in "
                 "bytes: %u * %" PRIu64 " = %" PRIu64,
                 F.Limit, F.Limit, Element, F.Limit * Element);
  if (Needed < BeyondAnyBlock)
    Hints[1].add("this launch needs at least %" PRIu64 " dynamic bytes",
                 Needed);
}

uint32_t Diagnosis::extent(unsigned Dimension) const {
  return Dimension ? T[Variable->Dims][Dimension]
                   : F.Limit / shapeOf(T, *Variable).stride(0);
}

} // namespace smemguard::rt
