//===- ShadowDiagnosis.cpp - The words for races and their kin ------------===//

#include "Diagnosis.h"
#include "smemguard/ShadowABI.h"
#include <inttypes.h>
#include <string.h>

namespace smemguard::rt {

using shadow::Cause;

/// The user's line, unless that is one call of a library that holds both sites.
static abi::Location locationOf(const Diagnosis &D, const abi::Site &S) {
  const abi::Frame *Users = D.T.usersFrame(S);
  bool IsInsideCall = Users == D.T.usersFrame(D.Site) &&
                      Users == D.T.usersFrame(*D.otherSite()) &&
                      D.Site.Where.At != D.otherSite()->Where.At;
  return (IsInsideCall ? D.T[S.Where] : Users)->Loc;
}

static void addLocation(Text &Out, const Diagnosis &D, const abi::Site &S) {
  abi::Location Loc = locationOf(D, S);
  Out.add(!Loc.Line     ? "%s"
          : !Loc.Column ? "%s:%u"
                        : "%s:%u:%u",
          D.T[Loc.File], Loc.Line, Loc.Column);
}

static void addOtherThread(Text &Out, const Diagnosis &D) {
  abi::Dim3 By = D.Other->Thread;
  Out.add("thread (%u,%u,%u)", By.X, By.Y, By.Z);
  if (D.Other->Rank != D.Other->OwnRank)
    Out.add(" of the cluster's block %u", D.Other->Rank);
}

/// Adds "write", or "write (cp.async)".
static void addAction(Text &Out, const Diagnosis &D, const abi::Site &S) {
  const char *Operation = D.T[S.Operation];
  bool Plain = !strcmp(Operation, "load") || !strcmp(Operation, "store");
  Out.add(Plain ? "%s" : "%s (%s)", nameOf(S.Kind), Operation);
}

/// Adds "4-byte write of 'tile[3]'".
static void addAccess(Text &Out, const Diagnosis &D) {
  Out.add("%" PRIu64 "-byte ", D.F.Bytes);
  addAction(Out, D, D.Site);
  if (!D.Variable)
    return Out.add(" of shared memory");
  Out.add(" of '");
  addPath(Out, D.T, *D.Variable, D.F.Offset);
  Out.add("'");
}

static void addOtherAccess(Diagnosis &D) {
  const abi::Site &Second = *D.otherSite();
  D.Details.add("  the other access is a%s ",
                Second.Kind == abi::Access::Update ? "n" : "");
  addAction(D.Details, D, Second);
  D.Details.add(" by ");
  addOtherThread(D.Details, D);
  D.Details.add(" at ");
  addLocation(D.Details, D, Second);
  D.Details.add("\n");
}

/// Whether the last synchronisation may lie between these lines of \p File.
static bool mayHaveSynchronised(const Diagnosis &D, abi::Ref<char> File,
                                uint32_t From, uint32_t To) {
  if (!D.Other->LastSync)
    return false;
  abi::Location Sync = locationOf(D, *D.T[D.Other->LastSync]->sites());
  return Sync.File.At != File.At || (From <= Sync.Line && Sync.Line <= To);
}

/// Adds "after line 7 and before line 9". The order in which the two accesses
/// ran is chance, unless a barrier between their lines shows a loop.
static void addInterval(Text &Out, const Diagnosis &D) {
  abi::Location Other = locationOf(D, *D.otherSite()),
                Own = locationOf(D, D.Site);
  bool OwnIsFirst = Own.File.At == Other.File.At && Own.Line < Other.Line &&
                    !mayHaveSynchronised(D, Own.File, Own.Line, Other.Line);
  abi::Location First = OwnIsFirst ? Own : Other,
                Second = OwnIsFirst ? Other : Own;
  if (First.File.At != Second.File.At)
    Out.add("between %s:%u and %s:%u", D.T[First.File], First.Line,
            D.T[Second.File], Second.Line);
  else if (First.Line == Second.Line)
    Out.add("between the two accesses on line %u", First.Line);
  else
    Out.add("after line %u and before line %u", First.Line, Second.Line);
}

/// What to add between the accesses.
static const char *missingStep(Cause Why) {
  switch (Why) {
  case Cause::WarpBarrier:
    return "the two threads are in one warp; add __syncwarp()";
  case Cause::ClusterBarrier:
    return "the two threads are in different blocks; add cluster.sync()";
  case Cause::BarrierBeforeArrival:
    return "another lane arrives for the whole warp without waiting for this "
           "one; add __syncwarp() ahead of that arrival,";
  case Cause::CopyWait:
    return "the copy may be under way, and no barrier completes it; have its "
           "thread commit it and wait for it with cp.async.wait_group, and "
           "then add __syncthreads(),";
  case Cause::BarrierAfterWait:
    return "only the thread that waited knows that the operation is complete; "
           "add __syncthreads() behind that wait,";
  case Cause::BulkReadWait:
    return "the bulk copy may still be reading; have its thread commit it and "
           "wait for it with cp.async.bulk.wait_group.read, leaving fewer "
           "groups pending,";
  case Cause::BulkWriteWait:
    return "the bulk copy may be under way; wait for the present phase of its "
           "mbarrier";
  case Cause::MultiplyWait:
    return "the multiply may still be reading; commit it and wait for it with "
           "wgmma.wait_group";
  case Cause::ProxyFence:
    return "asynchronous reads need not see ordinary writes, even after a "
           "barrier; have the writer run fence.proxy.async";
  default:
    return "add __syncthreads()";
  }
}

static void explainRace(Diagnosis &D, Cause Why) {
  const abi::Site &Second = *D.otherSite();
  addAccess(D.Headline, D);
  if (Why == Cause::PeerStart) {
    D.Headline.add(" in a block that may not have started");
    return D.Hints[0].add("add cluster.sync() before the first access to "
                          "another block's shared memory");
  }
  if (Why == Cause::PeerExit) {
    D.Headline.add(" in a block that may have exited");
    D.Details.add("  the cluster's block %u exits at ", D.Other->Rank);
    addLocation(D.Details, D, Second);
    D.Details.add("\n");
    return D.Hints[0].add("a block's shared memory ends with it; add "
                          "cluster.sync() before the kernel returns");
  }

  bool BothWrite =
      D.Site.Kind == abi::Access::Write && Second.Kind == abi::Access::Write;
  D.Headline.add(" races with a%s %s",
                 Second.Kind == D.Site.Kind           ? "nother"
                 : Second.Kind == abi::Access::Update ? "n"
                                                      : "",
                 nameOf(Second.Kind));
  addOtherAccess(D);
  if (D.Other->LastSync) {
    const abi::Site &Sync = *D.T[D.Other->LastSync]->sites();
    D.Details.add("  the last synchronisation, %s at ", D.T[Sync.Operation]);
    addLocation(D.Details, D, Sync);
    D.Details.add(", does not order them\n");
  } else {
    D.Details.add("  nothing orders them\n");
  }

  // Had the threads come the other way round, the copy would have been named.
  if (Why <= Cause::ClusterBarrier && D.Site.Kind == abi::Access::Write &&
      !strncmp(D.T[D.Site.Operation], "cp.", 3))
    D.Hints[1].add("or, if that access is meant to follow the copy, have its "
                   "thread wait for the copy first");
  D.Hints[0].add("%s ", missingStep(Why));
  addInterval(D.Hints[0], D);
  if (Why > Cause::ClusterBarrier || *D.Hints[1].str())
    return;
  if (BothWrite)
    D.Hints[1].add("if the threads were meant to write different elements, "
                   "check the index; if the same one, use an atomic");
  else if (!D.Variable || !D.Variable->Dims.Count)
    D.Hints[1].add("if several threads update this value, use an atomic such "
                   "as atomicAdd");
}

static void explainBarrier(Diagnosis &D, Cause Why) {
  if (Why == Cause::MaskWithoutCaller) {
    D.Headline.add("the mask 0x%08x of __syncwarp leaves out its caller",
                   D.F.Address);
    return D.Hints[0].add("set the bit of every lane that makes the call, or "
                          "let only the lanes in the mask make it");
  }
  D.Headline.add("threads of one block wait at different __syncthreads");
  D.Details.add("  ");
  addOtherThread(D.Details, D);
  D.Details.add(" waits at ");
  addLocation(D.Details, D, *D.otherSite());
  D.Details.add("\n");
  D.Hints[0].add("move the barrier out of the condition, so that every thread "
                 "reaches the same one");
}

static void explainUninit(Diagnosis &D, Cause Why) {
  addAccess(D.Headline, D);
  D.Headline.add(", which nothing in this block has written");
  if (Why != Cause::Atomic || D.Other->Check.At != D.F.Check.At) {
    D.Details.add("  the value %s at ",
                  Why == Cause::Stored    ? "reaches global memory"
                  : Why == Cause::Address ? "goes into an address"
                  : Why == Cause::Branch  ? "decides a branch"
                                          : "is updated by an atomic");
    addLocation(D.Details, D, *D.otherSite());
    D.Details.add("\n");
  }
  D.Hints[0].add("shared memory does not start as zero; write this element, "
                 "and add __syncthreads(), before it is read");
}

void explainShadowFault(Diagnosis &D) {
  auto Why = Cause(D.Other->Cause);
  switch (D.F.Kind) {
  case abi::FaultKind::Race:
    D.Name = "race";
    return explainRace(D, Why);
  case abi::FaultKind::Barrier:
    D.Name = "barrier";
    D.Verb = "wait";
    return explainBarrier(D, Why);
  case abi::FaultKind::Uninit:
    D.Name = "uninit";
    return explainUninit(D, Why);
  default:
    return addOtherAccess(D);
  }
}

void explainNotice(Text &Out, const Diagnosis &D) {
  auto Why = Cause(D.Other->Cause);
  Out.add("not checked: ");
  if (Why == Cause::NoRoom) {
    Out.add("some blocks of the kernel at ");
    addLocation(Out, D, D.Site);
    return Out.add(", for lack of shadow memory");
  }
  Out.add(Why == Cause::UnknownAccess ? "the bytes of the %s at "
          : Why == Cause::ClockOverflow
              ? "the rest of a block that has synchronised 16 million times, "
                "after the %s at "
              : "the rest of each block that runs the %s at ",
          D.T[D.Site.Operation]);
  addLocation(Out, D, D.Site);
  Out.add(Why == Cause::UnknownCall     ? ", whose callee cannot be followed"
          : Why == Cause::ClockOverflow ? ""
                                        : ", which is not understood");
}

} // namespace smemguard::rt
