//===- Diagnosis.h - What can be said of a fault ----------------*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_HOST_REPORT_DIAGNOSIS_H
#define SMEMGUARD_RUNTIME_HOST_REPORT_DIAGNOSIS_H

#include "LaunchHistory.h"
#include "Paths.h"

namespace smemguard::rt {

/// The bytes of a variable, counted from the start of the map.
struct Region {
  const abi::Variable *Variable;
  int64_t Begin, End;
};

/// The bytes of a part, counted from the start of its variable.
struct PlacedPart {
  const abi::PartName *Part;
  int64_t Begin, End;
};

struct Diagnosis {
  Diagnosis(const abi::Tables &T, const abi::Fault &F,
            const abi::OtherAccess *Other, const MatchingLaunches &Launches,
            int Device);

  const abi::Tables &T;
  const abi::Fault &F;
  /// Null if the fault involves one access alone.
  const abi::OtherAccess *Other;
  const abi::Site *otherSite() const {
    return Other ? &T[Other->Check]->sites()[Other->Site] : nullptr;
  }
  const MatchingLaunches &Launches;
  int Device;
  const abi::Site &Site;
  abi::Scope Scope;
  /// Null if the pointer's array is unknown.
  const abi::Variable *Variable = nullptr;

  enum { PastEnd, BeforeStart, AcrossEnd, Inside } Position;
  /// The name of the check, and "read", "write" or "update".
  const char *Name, *Verb;

  /// Empty if more than one kernel could have been running.
  Text KernelName;

  /// The map is empty unless the fault bears out the layout in the tables.
  unsigned regions() const { return MapSize; }
  Region region(unsigned Index) const;
  /// Whether the map is all of the block's memory, or just the dynamic part.
  bool MapIsWhole = false;
  int64_t MapEnd = 0;
  /// The first byte of the access that is outside its variable.
  int64_t Stray = 0;
  /// The region that holds Stray; its Variable is null if none does.
  Region Hit{};
  /// What was hit, as "sums[3]", and the row or member that a subscript left,
  /// as "state.keys". Empty if not known.
  Text Victim, Subobject;
  /// Where in a variable of structs the access starts, if it starts inside.
  Text Member;
  /// The part that the access left, and the one that it hit. Each Part is null
  /// if there is none.
  PlacedPart OwnPart{}, HitPart{};

  /// For a race, a barrier or an unwritten value: what follows the name of the
  /// check, and the lines that tell of the other access.
  Text Headline, Details;

  /// Each is empty where the evidence does not support it.
  Text Hints[2];

  /// The length of a dimension of Variable in this launch.
  uint32_t extent(unsigned Dimension) const;

private:
  const abi::KernelLayout *findKernel();
  const abi::Place *findPlace(const abi::KernelLayout &K) const;
  /// Whether the access is inside its variable but for the high 32 bits.
  bool wrapsIntoArray() const;
  void drawMap(const abi::KernelLayout &K, const abi::Place *Own);
  void placeParts();
  void nameSubobject();
  uint64_t farthestEnd() const;
  void findHints();

  const abi::Place *Places = nullptr;
  unsigned MapSize = 0;
  int64_t DynamicAt = 0;
};

/// Fills in the words for the kinds of fault in ShadowABI.h.
void explainShadowFault(Diagnosis &D);
void explainNotice(Text &Out, const Diagnosis &D);

} // namespace smemguard::rt

#endif
