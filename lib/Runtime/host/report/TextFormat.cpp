//===- TextFormat.cpp - Reports for people --------------------------------===//

#include "Formats.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

namespace smemguard::rt::text {

static const char *plural(uint64_t Count) { return Count == 1 ? "" : "s"; }

static void addPlace(Text &Out, const char *File, uint32_t Line,
                     uint32_t Column = 0) {
  Out.add(!Line ? "%s" : !Column ? "%s:%u" : "%s:%u:%u", File, Line, Column);
}

static void addHeading(Text &Out, const char *Name) {
  Palette P = palette();
  Out.add("%ssmemguard: %s:%s %s", P.Alarm, Name, P.Plain, P.Bold);
}

static void addHintLabel(Text &Out) {
  Palette P = palette();
  Out.add("  %shint:%s ", P.Hint, P.Plain);
}

static void addShape(Text &Out, abi::Dim3 D) {
  Out.add(D.Z != 1   ? "(%u,%u,%u), "
          : D.Y != 1 ? "(%u,%u), "
                     : "%u, ",
          D.X, D.Y, D.Z);
}

static void addLaunch(Text &Out, const char *Lead, const PlacedLaunch &L,
                      bool NameKernel = false) {
  Out.add("  %s ", Lead);
  if (L.Site.File) {
    Out.add("at ");
    addPlace(Out, L.Site.File, L.Site.Line);
    Out.add(" ");
  }
  if (L.Node)
    Out.add("by graph node %p, whose sharedMemBytes is %zu, ", L.Node, L.Asked);
  char *Name = NameKernel ? sourceName(L.K->Symbol) : nullptr;
  Out.add("as %s<<<", Name ? Name : "");
  free(Name);
  addShape(Out, L.Grid);
  addShape(Out, L.Block);
  Out.add("%zu>>>", L.Asked);
  if (L.Given != L.Asked)
    Out.add(", with %zu bytes added for sized externs", L.Given - L.Asked);
  Out.add("\n");
}

static void addTitle(Text &Out, Diagnosis &D) {
  static constexpr char Positions[][20] = {
      "past the end of", "before the start of", "across the end of", "in"};
  static constexpr char Storages[][28] = {"static shared memory",
                                          "sized extern shared memory",
                                          "dynamic shared memory"};
  addHeading(Out, D.Name);
  if (*D.Headline.str())
    return Out.add("%s%s\n", D.Headline.str(), palette().Plain);
  Out.add("%" PRIu64 "-byte %s ", D.F.Bytes, D.Verb);
  const char *Operation = D.T[D.Site.Operation];
  if (D.Scope != abi::Scope::Subobject && strcmp(Operation, "load") &&
      strcmp(Operation, "store"))
    Out.add("(%s) ", Operation);
  bool IsRank = D.Scope == abi::Scope::Cluster;
  Out.add("%s ", IsRank ? "of" : Positions[D.Position]);
  if (D.OwnPart.Part)
    Out.add("'%s', a part of ", D.T[D.OwnPart.Part->Name]);
  if (D.Scope == abi::Scope::Subobject)
    Out.add("a row or member of ");
  if (IsRank)
    Out.add("'%s' in block rank %d, which does not exist",
            D.Variable ? D.T[D.Variable->Name] : "shared memory",
            int(D.F.Offset));
  else if (D.Variable)
    Out.add("'%s' (%s)", D.T[D.Variable->Name],
            Storages[unsigned(D.Variable->Kind)]);
  else
    Out.add(D.Scope == abi::Scope::Block ? "the block's shared memory"
                                         : "a shared variable");
  Out.add("%s\n", palette().Plain);
}

static void addFrames(Text &Out, Diagnosis &D) {
  const abi::Frame *Frame = D.T[D.Site.Where];
  for (bool First = true;; Frame = D.T[Frame->Caller], First = false) {
    Out.add(First ? "  at " : "  inlined at ");
    addPlace(Out, D.T[Frame->Loc.File], Frame->Loc.Line, Frame->Loc.Column);
    Out.add(" in %s", D.T[Frame->Function]);
    abi::Dim3 Thread = D.F.Thread, Block = D.F.Block;
    if (First)
      Out.add(", thread (%u,%u,%u) of block (%u,%u,%u)", Thread.X, Thread.Y,
              Thread.Z, Block.X, Block.Y, Block.Z);
    if (First && D.Device)
      Out.add(" on device %d", D.Device);
    Out.add("\n");
    if (!Frame->Caller)
      break;
  }
  const char *Kernel = D.KernelName.str();
  if (*Kernel && strcmp(Kernel, D.T[Frame->Function]))
    Out.add("  called from kernel %s\n", Kernel);
}

static void addElements(Text &Out, const Diagnosis &D, int64_t Last) {
  const abi::Variable &V = *D.Variable;
  Text From, To;
  shapeOf(D.T, V).addSubscripts(From, D.F.Offset);
  shapeOf(D.T, V).addSubscripts(To, Last);
  Out.add(strcmp(From.str(), To.str()) ? "  elements %s..%s" : "  element %s",
          From.str(), To.str());
  if (!D.extent(0))
    return Out.add(", and there are none\n");
  Out.add(", valid ");
  for (unsigned I = 0; I != V.Dims.Count; ++I)
    Out.add("[0..%u]", D.extent(I) - 1);
  Out.add("\n");
}

static void addRange(Text &Out, Diagnosis &D) {
  const abi::Fault &F = D.F;
  if (D.Scope == abi::Scope::Subobject) {
    Out.add("  element [%" PRId64 "], valid [0..%" PRId64 "]", F.Offset,
            int64_t(F.Limit) - 1);
    Out.add(*D.Subobject.str() ? " in '%s'\n" : "\n", D.Subobject.str());
  } else if (D.Scope == abi::Scope::Cluster) {
    Out.add("  the cluster has %u block%s\n", F.Limit, plural(F.Limit));
  } else {
    int64_t Last;
    if (__builtin_add_overflow(F.Offset, F.Bytes - 1, &Last))
      Last = INT64_MAX;
    Out.add("  bytes %" PRId64 "..%" PRId64 " of %u", F.Offset, Last, F.Limit);
    if (D.Position == Diagnosis::Inside && !D.Other)
      Out.add(", at an address that is %u past a multiple of %u",
              F.Address % D.Site.Alignment, D.Site.Alignment);
    Out.add("\n");
    if (D.Variable && D.Variable->Dims.Count && !D.OwnPart.Part)
      addElements(Out, D, Last);
    if (*D.Member.str())
      Out.add("  starts at '%s'\n", D.Member.str());
  }
  if (const abi::Variable *V = D.Variable) {
    Out.add("  '%s' is %s", D.T[V->Name], D.T[V->Type]);
    if (V->Loc.Line) {
      Out.add(", declared at ");
      addPlace(Out, D.T[V->Loc.File], V->Loc.Line);
    }
    Out.add("\n");
  }
}

static void addPart(Text &Out, const Diagnosis &D, const PlacedPart &P) {
  Out.add(&P == &D.HitPart ? "  would have hit '%s'," : "  '%s' is",
          D.T[P.Part->Name]);
  Out.add(" bytes %" PRId64 "..%" PRId64 " of '%s'", P.Begin, P.End - 1,
          D.T[D.Variable->Name]);
  if (P.Part->Loc.Line) {
    Out.add(", from ");
    addPlace(Out, D.T[P.Part->Loc.File], P.Part->Loc.Line);
  }
  Out.add("\n");
}

static void addHit(Text &Out, Diagnosis &D) {
  if (D.Hit.Variable) {
    Out.add("  would have hit '%s'", D.Victim.str());
  } else if (D.Stray >= 0 && D.Stray < D.MapEnd) {
    Out.add("  would have hit unused bytes");
  } else {
    Out.add("  would have gone %s the block's %sshared memory",
            D.Stray < 0 ? "below" : "past", D.MapIsWhole ? "" : "dynamic ");
  }
  Out.add(", at byte %" PRId64 " of this map:\n", D.Stray);
}

/// Shows the variable, what was hit, and their neighbours.
static void addMap(Text &Out, const Diagnosis &D) {
  auto Matters = [&](unsigned I) {
    const abi::Variable *V = I < D.regions() ? D.region(I).Variable : nullptr;
    return V && (V == D.Variable || V == D.Hit.Variable);
  };
  bool Skipping = false;
  for (unsigned I = 0; I != D.regions(); ++I) {
    bool Shown =
        D.regions() <= 8 || Matters(I - 1) || Matters(I) || Matters(I + 1);
    if (!Shown && !Skipping)
      Out.add("    %6s\n", "...");
    if ((Skipping = !Shown))
      continue;
    Region R = D.region(I);
    if (R.Begin == R.End)
      Out.add("    %6s%8s", "empty", "");
    else
      Out.add("    %6" PRId64 "..%-6" PRId64, R.Begin, R.End - 1);
    Out.add(" %s %s%s\n", D.T[R.Variable->Name], D.T[R.Variable->Type],
            R.Variable == D.Hit.Variable ? "  <- hit" : "");
  }
}

static void fault(Text &Out, Diagnosis &D) {
  addTitle(Out, D);
  addFrames(Out, D);
  Out.add("%s", D.Details.str());
  if (!D.Other || D.Variable)
    addRange(Out, D);
  if (D.OwnPart.Part)
    addPart(Out, D, D.OwnPart);
  if (D.HitPart.Part)
    addPart(Out, D, D.HitPart);
  if (D.regions()) {
    addHit(Out, D);
    addMap(Out, D);
  } else if (D.Hit.Variable) {
    Out.add("  would have hit '%s'\n", D.Victim.str());
  }
  size_t Bytes = D.F.DynamicBytes;
  if (!D.Launches.Count)
    addLaunch(Out, "launched",
              {{nullptr, D.F.GridDim, D.F.BlockDim, Bytes, Bytes}, {}});
  for (unsigned I = 0; I != D.Launches.Count; ++I)
    addLaunch(Out, I ? "or, earlier," : "launched", D.Launches.Launches[I],
              /*NameKernel=*/!*D.KernelName.str());
  for (Text &Hint : D.Hints)
    if (*Hint.str()) {
      addHintLabel(Out);
      Out.add("%s\n", Hint.str());
    }
}

/// Adds what names the kernel in a call: no result and no parameters.
static void addCallee(Text &Out, const char *Signature) {
  const char *End = Signature + strlen(Signature);
  if (End != Signature && End[-1] == ')')
    for (int Depth = 0; End != Signature;) {
      --End;
      if (!(Depth += (*End == ')') - (*End == '(')))
        break;
    }
  static constexpr char Result[] = "void ",
                        Unnamed[] = "(anonymous namespace)::";
  if (!strncmp(Signature, Result, strlen(Result)))
    Signature += strlen(Result);
  for (const char *At; (At = strstr(Signature, Unnamed)) && At < End;
       Signature = At + strlen(Unnamed))
    Out.add("%.*s", int(At - Signature), Signature);
  Out.add("%.*s", int(End - Signature), Signature);
}

static void refusal(Text &Out, const Refusal &R) {
  const Kernel &K = *R.L.K;
  addHeading(Out, "launch-limit");
  Out.add("CUDA refused to launch %s with %zu bytes of shared memory%s\n",
          R.KernelName, R.bytes(), palette().Plain);
  addLaunch(Out, "launched", R.L);
  Out.add("  %d static + %zu dynamic bytes; ", K.StaticBytes, R.L.Given);
  if (!R.optInWouldDo())
    return Out.add("this device gives a block at most %d\n", K.DeviceLimit);
  Out.add("the kernel's limit is %zu, and can be raised to %d\n", R.Limit,
          K.DeviceLimit);
  if (R.wasLowered()) {
    Out.add("  cudaFuncSetAttribute");
    if (R.OptIn.Site.File) {
      Out.add(" at ");
      addPlace(Out, R.OptIn.Site.File, R.OptIn.Site.Line);
    }
    Out.add(" set that limit, to %d dynamic bytes; the latest call holds for "
            "every launch of the kernel\n",
            R.OptIn.Bytes);
  }
  addHintLabel(Out);
  Out.add("before the launch, call cudaFuncSetAttribute(");
  addCallee(Out, R.KernelName);
  Out.add(", cudaFuncAttributeMaxDynamicSharedMemorySize, %zu)\n", R.L.Asked);
}

static void summary(Text &Out, const Tally *Sites, size_t Count, uint64_t Total,
                    const Omissions &Left) {
  addHeading(Out, "summary");
  Out.add("%" PRIu64 " fault%s at %zu site%s%s\n", Total, plural(Total), Count,
          plural(Count), palette().Plain);
  for (const Tally *S = Sites; S != Sites + Count; ++S) {
    Out.add("  %10" PRIu64 "%s  ", S->Count, S->Exact ? "" : "+");
    addPlace(Out, S->File, S->Line, S->Column);
    Out.add(S->Variable ? "  %s %s of '%s'\n" : "  %s %s\n", S->Name, S->Verb,
            S->Variable);
  }
  if (Left.Blocks)
    Out.add("  races were looked for in %" PRIu64 " of %" PRIu64
            " blocks (%.1f%%)\n",
            Left.Sampled, Left.Blocks, 100.0 * Left.Sampled / Left.Blocks);
  for (const Note *N = Left.Notes; N; N = N->Next)
    Out.add("  %s\n", N->Words);
}

} // namespace smemguard::rt::text

const smemguard::rt::Format smemguard::rt::TextFormat = {
    text::fault, text::refusal, text::summary};
