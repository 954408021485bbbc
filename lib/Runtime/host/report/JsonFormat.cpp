//===- JsonFormat.cpp - Reports for programs, one object a line -----------===//
//
// Within a version, members are only ever added; docs/reports.md lists them.
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

namespace smemguard::rt::json {

/// Adds \p Lead, which ends in a member's name, and then its value.
[[gnu::noinline]] static void add(Text &Out, const char *Lead,
                                  const char *Value) {
  Out.add("%s", Lead);
  Out.addJson(Value);
}

/// Null if \p Value is empty.
static void add(Text &Out, const char *Lead, Text &Value) {
  add(Out, Lead, *Value.str() ? Value.str() : nullptr);
}

static void add(Text &Out, const char *Lead, abi::Dim3 D) {
  Out.add("%s[%u,%u,%u]", Lead, D.X, D.Y, D.Z);
}

static const char *spell(bool Value) { return Value ? "true" : "false"; }
static const char *comma(size_t Index) { return Index ? "," : ""; }

static void open(Text &Out, const char *Name) {
  Out.add(R"({"version":1,"name":"%s","pid":%d)", Name, getpid());
}

static void addPlace(Text &Out, const char *File, uint32_t Line,
                     uint32_t Column) {
  add(Out, R"("file":)", File);
  Out.add(R"(,"line":%u,"column":%u)", Line, Column);
}

static void addPlace(Text &Out, const abi::Tables &T, abi::Location Loc) {
  addPlace(Out, T[Loc.File], Loc.Line, Loc.Column);
}

static void addLaunch(Text &Out, const PlacedLaunch &L) {
  char *Name = sourceName(L.K->Symbol);
  add(Out, R"({"kernel":)", Name);
  free(Name);
  add(Out, R"(,"file":)", L.Site.File);
  Out.add(R"(,"line":%u)", L.Site.Line);
  add(Out, R"(,"grid_dim":)", L.Grid);
  add(Out, R"(,"block_dim":)", L.Block);
  if (L.Node)
    Out.add(R"(,"graph_node":"%p")", L.Node);
  Out.add(R"(,"asked_bytes":%zu})", L.Asked);
}

static void addVariable(Text &Out, const Diagnosis &D) {
  static constexpr char Storages[][16] = {"static", "sized-extern", "dynamic"};
  const abi::Variable *V = D.Variable;
  if (!V)
    return Out.add("null");
  add(Out, R"({"name":)", D.T[V->Name]);
  add(Out, R"(,"type":)", D.T[V->Type]);
  Out.add(R"(,"storage":"%s",)", Storages[unsigned(V->Kind)]);
  addPlace(Out, D.T, V->Loc);
  Out.add("}");
}

static void addPart(Text &Out, const abi::Tables &T, const char *Lead,
                    const PlacedPart &P) {
  Out.add(P.Part ? "%s" : "%snull", Lead);
  if (!P.Part)
    return;
  add(Out, R"({"name":)", T[P.Part->Name]);
  Out.add(R"(,"offset":%)" PRId64 R"(,"bytes":%)" PRId64 ",", P.Begin,
          P.End - P.Begin);
  addPlace(Out, T, P.Part->Loc);
  Out.add("}");
}

static void addRange(Text &Out, const Diagnosis &D) {
  if (D.Scope == abi::Scope::Cluster)
    return Out.add(R"(,"rank":%d,"cluster_size":%u)", int(D.F.Offset),
                   D.F.Limit);
  if (D.Scope == abi::Scope::Subobject)
    return Out.add(R"(,"index":[%)" PRId64 R"(],"extents":[%u])", D.F.Offset,
                   D.F.Limit);
  Out.add(R"(,"offset":%)" PRId64 R"(,"limit":%u,"alignment":%u)", D.F.Offset,
          D.F.Limit, D.Site.Alignment);
  if (D.OwnPart.Part) {
    addPart(Out, D.T, R"(,"part":)", D.OwnPart);
    return addPart(Out, D.T, R"(,"hit_part":)", D.HitPart);
  }
  if (!D.Variable || !D.Variable->Dims.Count)
    return;
  shapeOf(D.T, *D.Variable)
      .addSubscripts(Out, D.F.Offset, R"(,"index":[)", ",");
  Out.add(R"(,"extents":[)");
  for (unsigned I = 0; I != D.Variable->Dims.Count; ++I)
    Out.add("%s%u", comma(I), D.extent(I));
  Out.add("]");
}

static void addMap(Text &Out, const Diagnosis &D) {
  add(Out, R"(,"hit":)", D.Hit.Variable ? D.T[D.Hit.Variable->Name] : nullptr);
  Out.add(R"(,"map":[)");
  for (unsigned I = 0; I != D.regions(); ++I) {
    Region R = D.region(I);
    Out.add(R"(%s{"offset":%)" PRId64 R"(,"bytes":%)" PRId64, comma(I), R.Begin,
            R.End - R.Begin);
    add(Out, R"(,"name":)", D.T[R.Variable->Name]);
    Out.add("}");
  }
  Out.add("]");
}

static void fault(Text &Out, Diagnosis &D) {
  open(Out, D.Name);
  Out.add(R"(,"access":"%s","bytes":%)" PRIu64, D.Verb, D.F.Bytes);
  add(Out, R"(,"operation":)", D.T[D.Site.Operation]);
  Out.add(R"(,"variable":)");
  addVariable(Out, D);
  if (D.F.Kind != abi::FaultKind::Barrier)
    addRange(Out, D);
  add(Out, R"(,"subobject":)", D.Subobject);
  add(Out, R"(,"hit_element":)", D.Victim);
  addMap(Out, D);
  if (const abi::Site *Second = D.otherSite()) {
    Out.add(R"(,"other":{"access":"%s",)", nameOf(Second->Kind));
    addPlace(Out, D.T, D.T.usersFrame(*Second)->Loc);
    add(Out, R"(,"thread":)", D.Other->Thread);
    Out.add(R"(,"rank":%u},"rank":%u)", D.Other->Rank, D.Other->OwnRank);
    add(Out, R"(,"message":)", D.Headline);
  }
  if (D.Other && D.Other->LastSync) {
    const abi::Site &Sync = *D.T[D.Other->LastSync]->sites();
    add(Out, R"(,"last_synchronisation":{"operation":)", D.T[Sync.Operation]);
    Out.add(",");
    addPlace(Out, D.T, D.T.usersFrame(Sync)->Loc);
    Out.add("}");
  }
  Out.add(R"(,"frames":[)");
  for (auto At = D.Site.Where; At; At = D.T[At]->Caller) {
    const abi::Frame &Frame = *D.T[At];
    Out.add("{");
    addPlace(Out, D.T, Frame.Loc);
    add(Out, R"(,"function":)", D.T[Frame.Function]);
    Out.add(R"(,"user":%s}%s)", spell(Frame.InUserFile),
            comma(Frame.Caller.At));
  }
  add(Out, R"(],"kernel":)", D.KernelName);
  add(Out, R"(,"thread":)", D.F.Thread);
  add(Out, R"(,"block":)", D.F.Block);
  add(Out, R"(,"grid_dim":)", D.F.GridDim);
  add(Out, R"(,"block_dim":)", D.F.BlockDim);
  Out.add(R"(,"dynamic_bytes":%u,"device":%d,"recovered":%s,"launches":[)",
          D.F.DynamicBytes, D.Device, spell(D.F.Recovered));
  for (unsigned I = 0; I != D.Launches.Count; ++I) {
    Out.add("%s", comma(I));
    addLaunch(Out, D.Launches.Launches[I]);
  }
  Out.add(R"(],"hints":[)");
  unsigned Hints = 0;
  for (Text &Hint : D.Hints)
    if (*Hint.str())
      add(Out, comma(Hints++), Hint.str());
  Out.add("]}\n");
}

static void refusal(Text &Out, const Refusal &R) {
  const Kernel &K = *R.L.K;
  open(Out, "launch-limit");
  Out.add(R"(,"static_bytes":%d,"dynamic_bytes":%zu,"limit":%zu,)"
          R"("device_limit":%d,"device":%d,"launches":[)",
          K.StaticBytes, R.L.Given, R.Limit, K.DeviceLimit, K.Device);
  addLaunch(Out, R.L);
  Out.add("]");
  if (R.wasLowered()) {
    add(Out, R"(,"limit_set_by":{"file":)", R.OptIn.Site.File);
    Out.add(R"(,"line":%u,"bytes":%d})", R.OptIn.Site.Line, R.OptIn.Bytes);
  }
  Out.add("}\n");
}

static void summary(Text &Out, const Tally *Sites, size_t Count, uint64_t Total,
                    const Omissions &Left) {
  open(Out, "summary");
  Out.add(R"(,"faults":%)" PRIu64 R"(,"sites":[)", Total);
  for (size_t I = 0; I != Count; ++I) {
    const Tally &S = Sites[I];
    Out.add(R"(%s{"name":"%s","access":"%s",)", comma(I), S.Name, S.Verb);
    addPlace(Out, S.File, S.Line, S.Column);
    add(Out, R"(,"variable":)", S.Variable);
    Out.add(R"(,"count":%)" PRIu64 R"(,"exact":%s})", S.Count, spell(S.Exact));
  }
  for (const Note *N = Left.Notes; N; N = N->Next)
    add(Out, N == Left.Notes ? R"(],"notes":[)" : ",", N->Words);
  Out.add("]");
  if (Left.Blocks)
    Out.add(R"(,"blocks":%)" PRIu64 R"(,"blocks_checked":%)" PRIu64,
            Left.Blocks, Left.Sampled);
  Out.add("}\n");
}

} // namespace smemguard::rt::json

const smemguard::rt::Format smemguard::rt::JsonFormat = {
    json::fault, json::refusal, json::summary};
