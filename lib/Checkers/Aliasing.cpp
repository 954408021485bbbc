//===- Aliasing.cpp - Unsized externs used as separate storage ------------===//
//
// Two names for dynamic memory are fine where they split it by hand, take turns
// with it, or view one array as two types. The mistake is to write the same
// bytes under each name and then expect both values to be there.
//
//===----------------------------------------------------------------------===//

#include "Verifier.h"

using namespace llvm;
using namespace smemguard;

namespace {

class AliasWatcher : public Observer {
public:
  struct Write {
    const SharedVariable *Var;
    uint64_t Bytes;
    unsigned Barriers;
    SourceLoc Loc;
  };
  struct Clash {
    Write First, Second;
    bool FirstRead = false, SecondRead = false;
  };

  void touch(const Touch &T) override {
    const SharedVariable *Var = T.Address.Var;
    if (Var->K != SharedVariable::Dynamic)
      return;
    if (T.What.Kind == AccessKind::Read)
      read(*Var, T);
    else
      write(*Var, T);
  }

  std::optional<Clash> Found;

private:
  void read(const SharedVariable &Var, const Touch &T) {
    if (!Open)
      return;
    // The first name may go on in a part that the second never wrote, so past
    // the second's phase only the clobbered bytes count.
    bool SamePhase = Open->First.Barriers == Open->Second.Barriers;
    auto Last = writeAt(T);
    bool Clobbered = Last != Writes.end() && Last->second.Var != &Var;
    Open->FirstRead |= &Var == Open->First.Var &&
                       (SamePhase || !FirstWroteElsewhere || Clobbered);
    Open->SecondRead |= &Var == Open->Second.Var;
    if (Open->FirstRead && Open->SecondRead && !Found)
      Found = Open;
  }

  void write(const SharedVariable &Var, const Touch &T) {
    std::optional<int64_t> Offset = T.Address.offset();
    auto Earlier = writeAt(T);
    bool Overwrites = Earlier != Writes.end() && Earlier->second.Var != &Var;
    // The first name has taken the bytes back for a later phase.
    if (Open && &Var == Open->First.Var &&
        T.BarriersPassed != Open->Second.Barriers)
      Open.reset();
    if (!Offset)
      return;
    Write Now{&Var, T.Bytes, T.BarriersPassed,
              userLocation(*T.What.I, T.Calls)};
    if (Overwrites && T.What.Kind == AccessKind::Write &&
        !isView(Earlier->second, Now) && !Open) {
      Open = {Earlier->second, Now};
      FirstWroteElsewhere = count_if(Writes, [&](auto &Entry) {
                              return Entry.second.Var == Open->First.Var;
                            }) > 1;
    }
    Writes[*Offset] = Now;
  }

  /// As when vectors clear an array that scalars then fill.
  static bool isView(const Write &First, const Write &Second) {
    return First.Barriers != Second.Barriers &&
           First.Var->Decl.ElementType != Second.Var->Decl.ElementType;
  }

  std::map<int64_t, Write>::iterator writeAt(const Touch &T) {
    std::optional<int64_t> Offset = T.Address.offset();
    if (!Offset || *Offset < 0)
      return Writes.end();
    auto It = Writes.upper_bound(*Offset);
    if (It != Writes.begin() &&
        uint64_t(*Offset - std::prev(It)->first) < std::prev(It)->second.Bytes)
      return std::prev(It);
    return It != Writes.end() && uint64_t(It->first - *Offset) < T.Bytes
               ? It
               : Writes.end();
  }

  std::map<int64_t, Write> Writes;
  std::optional<Clash> Open;
  bool FirstWroteElsewhere = false;
};

} // namespace

void smemguard::checkAliasing(Verifier &V, const Root &R) {
  if (R.Reached.Variables.empty() || !V.Diags.isEnabled(Check::ExternAlias))
    return;
  Thread T = firstThread(R.Launches.empty() ? nullptr : R.Launches.front());
  T.Undecided = Arms::Likely;
  checkPointerPairs(V, R, T);
  if (R.variables(SharedVariable::Dynamic).size() < 2)
    return;
  AliasWatcher Watcher;
  V.Threads.run(R.F, T, Watcher, V.ThreadSteps);
  if (!Watcher.Found)
    return;
  const AliasWatcher::Clash &C = *Watcher.Found;
  const SharedVariable *A = C.First.Var, *B = C.Second.Var;
  if (std::tie(B->Decl.Loc.Line, B->Decl.Loc.Column) <
      std::tie(A->Decl.Loc.Line, A->Decl.Loc.Column))
    std::swap(A, B);
  V.Diags.report(
      {Check::ExternAlias,
       B->Decl.Loc,
       quoted(*B) + " and " + quoted(*A) + " start at the same address, but " +
           quoted(R.F) + " uses them as separate arrays",
       {{C.Second.Loc, "this write to " + quoted(*C.Second.Var) +
                           " destroys what " + C.First.Loc.str() +
                           " wrote to " + quoted(*C.First.Var)},
        {B->Decl.Loc, "give each a size, or make " + quoted(*B) +
                          " a pointer past the end of " + quoted(*A)}}});
}
