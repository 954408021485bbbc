//===- LaunchHistory.cpp - The recent launches of each kernel -------------===//

#include "LaunchHistory.h"
#include "Channels.h"
#include "Monitor.h"
#include <stdlib.h>
#include <string.h>

// The pass defines it, and sets it around each call that leads to a launch.
extern thread_local const smemguard::abi::LaunchSite *
    CurrentSite asm(SMEMGUARD_LAUNCH_SITE_SYMBOL);

namespace smemguard::rt {

struct History {
  History *Next;
  bool IsChecked;
  /// Launches that differ in line or sizes; the stalest makes room.
  struct Entry {
    PlacedLaunch L;
    uint64_t Time;
  } Entries[16];
};

namespace {
struct FileName {
  FileName *Next;
  const char *Text;
};
} // namespace

static GrowingList<History> Histories;
static GrowingList<FileName> FileNames;
/// Guards the entries and their clock. Never held across a CUDA call, which
/// may wait for a thread that waits for its report.
static Mutex Remembering;
static uint64_t Clock;

/// A copy of \p Name that outlives the library that it came from.
static const char *keep(const char *Name) {
  for (FileName *F = FileNames.first(); F; F = F->Next)
    if (!strcmp(F->Text, Name))
      return F->Text;
  auto *F =
      static_cast<FileName *>(malloc(sizeof(FileName) + strlen(Name) + 1));
  if (!F)
    return nullptr;
  F->Text = strcpy(reinterpret_cast<char *>(F + 1), Name);
  FileNames.push(F);
  return F->Text;
}

PlacedLaunch place(const Launch &L) {
  if (const abi::LaunchSite *Site = CurrentSite)
    return {L, {keep(Site->File), Site->Line}};
  return {L, {}};
}

static bool operator==(abi::Dim3 A, abi::Dim3 B) {
  return A.X == B.X && A.Y == B.Y && A.Z == B.Z;
}

static bool isSameLaunch(const PlacedLaunch &A, const PlacedLaunch &B) {
  return A.Site.Line == B.Site.Line && A.Site.File == B.Site.File &&
         A.Grid == B.Grid && A.Block == B.Block && A.Given == B.Given &&
         A.Node == B.Node && A.K &&
         (A.K == B.K || !strcmp(A.K->Symbol, B.K->Symbol));
}

static History *historyOf(Kernel &K) {
  if (History *H = K.Launches)
    return H;
  auto *H = static_cast<History *>(calloc(1, sizeof(History)));
  if (!H)
    return nullptr;
  H->IsChecked = connect(K);
  // Threads that race here each add one, and all of them are searched.
  Histories.push(H);
  K.Launches = H;
  return H;
}

void noteLaunch(const Launch &L) {
  History *H = historyOf(*L.K);
  if (!H || !H->IsChecked)
    return;
  listen();
  PlacedLaunch New = place(L);
  Locked Guard(Remembering);
  History::Entry *Into = H->Entries;
  for (History::Entry &E : H->Entries) {
    bool Same = isSameLaunch(E.L, New);
    if (Same || E.Time < Into->Time)
      Into = &E;
    if (Same)
      break;
  }
  *Into = {New, ++Clock};
}

void noteOptIn(Kernel &K, int Bytes) {
  abi::LaunchSite Site = place({}).Site;
  Locked Guard(Remembering);
  K.OptIn = {true, Bytes, Site};
}

Setting latestOptIn(const Kernel &K) {
  Locked Guard(Remembering);
  return K.OptIn;
}

static bool canRun(const Kernel &K, const abi::Tables &T,
                   const abi::Group &Check) {
  for (uint32_t I = 0; I != Check.Kernels.Count; ++I)
    if (!strcmp(K.Symbol, T[T[T[Check.Kernels][I]]->Symbol]))
      return true;
  return !Check.Kernels.Count;
}

MatchingLaunches matchLaunches(unsigned long long ContextId,
                               const abi::Tables &T, const abi::Fault &F) {
  MatchingLaunches Found{};
  auto Fits = [&](const PlacedLaunch &L) {
    for (unsigned I = 0; I != Found.Count; ++I)
      if (isSameLaunch(L, Found.Launches[I]))
        return false;
    return L.K->ContextId == ContextId && L.Grid == F.GridDim &&
           L.Block == F.BlockDim && L.Given == F.DynamicBytes &&
           canRun(*L.K, T, *T[F.Check]);
  };
  Locked Guard(Remembering);
  while (Found.Count != MatchingLaunches::Most) {
    const History::Entry *Latest = nullptr;
    for (const History *H = Histories.first(); H; H = H->Next)
      for (const History::Entry &E : H->Entries)
        if (E.Time > (Latest ? Latest->Time : 0) && Fits(E.L))
          Latest = &E;
    if (!Latest)
      break;
    Found.Launches[Found.Count++] = Latest->L;
  }
  return Found;
}

} // namespace smemguard::rt
