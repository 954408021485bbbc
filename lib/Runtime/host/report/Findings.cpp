//===- Findings.cpp - Says each thing once, and keeps count ---------------===//
//
// The device reports each of its sites once, but one place in the source is
// many sites after unrolling, in several units, or on several devices.
//
//===----------------------------------------------------------------------===//

#include "Findings.h"
#include "Environment.h"
#include "Formats.h"
#include "Shadow.h"
#include <stdlib.h>
#include <string.h>

namespace smemguard::rt {
namespace {

struct Counted {
  Counted *Next;
  const uint64_t *Counter;
};

struct Finding {
  Finding *Next;
  char *Key;
  /// Sum.Count holds the faults that have no counter.
  Tally Sum;
  GrowingList<Counted> Counters;
};

} // namespace

static Mutex Reporting;
static GrowingList<Finding> Findings;
static GrowingList<Note> Notes;
/// Grows with all that a summary says.
static uint64_t Summarised;

static const Format &chosenFormat() {
  return options().Format == Options::AsJson ? JsonFormat : TextFormat;
}

static Finding *findingFor(Text &Key) {
  Finding *F = Findings.first();
  while (F && strcmp(F->Key, Key.str()))
    F = F->Next;
  return F;
}

static Finding *addFinding(Text &Key) {
  auto *F = static_cast<Finding *>(calloc(1, sizeof(Finding)));
  if (!F || !(F->Key = strdup(Key.str()))) {
    free(F);
    return nullptr;
  }
  Findings.push(F);
  return F;
}

static Tally emptyTally(const Diagnosis &D) {
  const abi::Frame *Where = D.T.usersFrame(D.Site);
  return {D.Name,
          D.Verb,
          D.Variable ? strdup(D.T[D.Variable->Name]) : nullptr,
          strdup(D.T[Where->Loc.File]),
          Where->Loc.Line,
          Where->Loc.Column,
          /*Count=*/0,
          /*Exact=*/true};
}

void addNote(Text &Words) {
  Locked Guard(Reporting);
  for (const Note *N = Notes.first(); N; N = N->Next)
    if (!strcmp(N->Words, Words.str()))
      return;
  auto *N = static_cast<Note *>(malloc(sizeof(Note) + strlen(Words.str()) + 1));
  if (!N)
    return;
  N->Words = strcpy(reinterpret_cast<char *>(N + 1), Words.str());
  Notes.push(N);
}

/// The same for a pair of lines in either order. An unwritten value counts by
/// its read alone.
static void addPair(Text &Key, const Diagnosis &D) {
  abi::Location A = D.T.usersFrame(D.Site)->Loc,
                B = D.F.Kind == abi::FaultKind::Uninit
                        ? A
                        : D.T.usersFrame(*D.otherSite())->Loc;
  int Order = strcmp(D.T[A.File], D.T[B.File]);
  bool Swap = Order ? Order > 0 : A.Line > B.Line;
  Key.add("%s", D.Name);
  for (abi::Location Loc : (abi::Location[]){Swap ? B : A, Swap ? A : B})
    Key.add("\n%s:%u", D.T[Loc.File], Loc.Line);
}

static void addSite(Text &Key, const Diagnosis &D) {
  const abi::Tables &T = D.T;
  Key.add("%s %s %s", D.Name, D.Verb, D.Variable ? T[D.Variable->Name] : "");
  for (auto At = D.Site.Where; At; At = T[At]->Caller) {
    abi::Location Loc = T[At]->Loc;
    // Without lines, one site cannot be told from the next but by its number.
    Key.add("\n%s:%u:%u %s", T[Loc.File], Loc.Line,
            Loc.Line ? Loc.Column : D.Site.Index, T[T[At]->Function]);
  }
}

void reportFault(const abi::Tables &T, const abi::Fault &F,
                 const abi::OtherAccess *Other,
                 const MatchingLaunches &Launches, int Device,
                 const uint64_t *Counter) {
  Diagnosis D(T, F, Other, Launches, Device);
  Text Key;
  if (Other && F.Kind == abi::FaultKind::Notice) {
    explainNotice(Key, D);
    return addNote(Key);
  }
  (Other ? addPair : addSite)(Key, D);

  Locked Guard(Reporting);
  Finding *Found = findingFor(Key);
  if (!Found) {
    Text Out;
    chosenFormat().fault(Out, D);
    send(Out);
    if (!(Found = addFinding(Key)))
      return;
    Found->Sum = emptyTally(D);
  }
  if (auto *C =
          Counter ? static_cast<Counted *>(malloc(sizeof(Counted))) : nullptr) {
    C->Counter = Counter;
    Found->Counters.push(C);
  } else if (F.Recovered) {
    ++Found->Sum.Count;
    Found->Sum.Exact = false;
  }
}

void explainRefusal(const Launch &L) {
  char *Name = sourceName(L.K->Symbol);
  Refusal R{place(L), Name, L.K->StaticBytes + L.K->allowedDynamicBytes(),
            latestOptIn(*L.K)};
  Text Key;
  Key.add("%s\n%s:%u", L.K->Symbol, R.L.Site.File ? R.L.Site.File : "",
          R.L.Site.Line);
  Locked Guard(Reporting);
  if (Name && !findingFor(Key)) {
    addFinding(Key);
    Text Out;
    chosenFormat().refusal(Out, R);
    send(Out);
  }
  free(Name);
}

static int bySourceOrder(const void *Left, const void *Right) {
  auto *A = static_cast<const Tally *>(Left);
  auto *B = static_cast<const Tally *>(Right);
  if (int Order = strcmp(A->File, B->File))
    return Order;
  if (A->Line != B->Line)
    return int(A->Line - B->Line);
  return A->Column != B->Column ? int(A->Column - B->Column)
                                : strcmp(A->Verb, B->Verb);
}

void reportSummary() {
  Locked Guard(Reporting);
  size_t Count = 0;
  for (const Finding *F = Findings.first(); F; F = F->Next)
    ++Count;
  auto *Sites = static_cast<Tally *>(calloc(Count, sizeof(Tally)));
  if (!Sites)
    return;
  uint64_t Total = Count = 0;
  for (const Finding *F = Findings.first(); F; F = F->Next) {
    Tally Sum = F->Sum;
    for (const Counted *C = F->Counters.first(); C; C = C->Next)
      Sum.Count += acquire(*C->Counter);
    Total += Sum.Count;
    if (Sum.Count && Sum.File)
      Sites[Count++] = Sum;
  }
  Omissions Left{Notes.first()};
  countBlocks(Left.Blocks, Left.Sampled);
  uint64_t Said = Total + Left.Blocks;
  for (const Note *N = Left.Notes; N; N = N->Next)
    ++Said;
  if (Said != Summarised) {
    Summarised = Said;
    qsort(Sites, Count, sizeof(Tally), bySourceOrder);
    Text Out;
    chosenFormat().summary(Out, Sites, Count, Total, Left);
    send(Out);
  }
  free(Sites);
}

} // namespace smemguard::rt
