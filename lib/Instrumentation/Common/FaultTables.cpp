//===- FaultTables.cpp - Writes a unit's abi::Tables ----------------------===//
//
// Names and inlining chains are stored once each: in template libraries they
// are long, and shared by thousands of sites.
//
//===----------------------------------------------------------------------===//

#include "FaultTables.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/IR/Unit.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace smemguard;

/// A function that more kernels reach is listed as reached by any.
static constexpr unsigned MaxKernelsListed = 32;

template <typename T> static StringRef bytesOf(ArrayRef<T> Records) {
  return {reinterpret_cast<const char *>(Records.data()),
          Records.size() * sizeof(T)};
}

template <typename T> abi::List<T> FaultTables::append(ArrayRef<T> Records) {
  static_assert(std::has_unique_object_representations_v<T>,
                "padding would make the output differ from run to run");
  Block.resize(alignTo(Block.size(), alignof(T)));
  abi::List<T> List{{uint32_t(Block.size())}, uint32_t(Records.size())};
  Block += bytesOf(Records);
  return List;
}

template <typename T> abi::Ref<T> FaultTables::intern(const T &Record) {
  uint32_t &At = Records[bytesOf<T>(Record)];
  if (!At)
    At = append<T>(Record).First.At;
  return {At};
}

template <typename T>
void FaultTables::overwrite(abi::Ref<T> At, const T &Record) {
  assert(At.At + sizeof Record <= Block.size() && "not a record of this block");
  std::memcpy(&Block[At.At], &Record, sizeof Record);
}

abi::Ref<char> FaultTables::text(StringRef Text) {
  uint32_t &At = Texts[Text];
  if (!At) {
    At = Block.size();
    (Block += Text) += '\0';
  }
  return {At};
}

abi::Location FaultTables::location(const SourceLoc &Loc) {
  return {text(Loc.File), Loc.Line, Loc.Column};
}

abi::Ref<abi::Frame> FaultTables::frames(const SourceChain &Chain) {
  abi::Ref<abi::Frame> Caller{};
  for (const SourceFrame &Frame : reverse(Chain))
    Caller = intern(abi::Frame{location(Frame.Loc), text(Frame.Function),
                               Caller, isUserFile(M, Frame.Loc.File)});
  return Caller;
}

static std::string lastingName(const SharedVariable &Var) {
  std::string Name = Var.Global->getName().str();
  if (Var.Placed)
    Name += "+" + std::to_string(Var.Offset) + Var.Decl.Name +
            Var.Decl.typeName() + Var.Decl.Loc.str();
  return Name;
}

abi::List<uint32_t> FaultTables::dims(ArrayRef<uint64_t> Dims) {
  return append<uint32_t>(to_vector_of<uint32_t>(Dims));
}

abi::List<abi::Member> FaultTables::members(const Declaration &Decl) {
  SmallVector<abi::Member> Members;
  for (const MemberFact &M : Decl.Members)
    Members.push_back({text(M.Name), uint32_t(M.Offset), uint32_t(M.Bytes),
                       uint32_t(M.ElementSize), dims(M.Dims)});
  return append<abi::Member>(Members);
}

abi::Variable FaultTables::variable(const SharedVariable &Var) {
  return {text(Var.Decl.Name),
          text(Var.Decl.typeName()),
          location(Var.Decl.Loc),
          Var.K == SharedVariable::Static    ? abi::Storage::Static
          : Var.K == SharedVariable::Dynamic ? abi::Storage::Dynamic
                                             : abi::Storage::SizedExtern,
          uint32_t(Var.Size),
          uint32_t(Var.Decl.ElementSize),
          dims(Var.Decl.Dims)};
}

uint32_t FaultTables::addVariable(const SharedVariable &Var) {
  Variables.push_back(variable(Var));
  Members.push_back(members(Var.Decl));
  return Variables.size() - 1;
}

FaultTables::FaultTables(Module &M, const SharedVariables &Vars)
    : M(M), Block(sizeof Header, '\0') {
  for (const SharedVariable &Var : Vars)
    Ids[lastingName(Var)] = addVariable(Var);
}

abi::Ref<abi::Group> FaultTables::add(const Fault &F, const Function &In) {
  SmallVector<abi::Site> Records;
  for (const FaultSite &S : F.Sites)
    Records.push_back(
        {S.Delta, S.Bytes, S.Where.empty() ? 0 : S.Where.front().Loc.Line,
         S.FromBlockIndex,
         F.Of >= abi::Scope::Subobject ? 1 : uint32_t(S.Alignment.value()),
         S.Kind, text(S.Name), frames(S.Where), Sites++});
  auto Named = [&](const PartName &N, uint64_t Gap) {
    return abi::PartName{text(N.Name), location(N.Loc), uint32_t(Gap)};
  };
  abi::Part Part{};
  if (const PartInfo *P = F.Part)
    Part = {F.PartOf, Named(P->Own, 0), Named(P->Before, P->GapBefore),
            Named(P->After, P->GapAfter)};
  abi::Group Group{uint32_t(Records.size()), F.Of};
  abi::Ref<abi::Group> At = append<abi::Group>(Group).First;
  append<abi::Site>(Records);
  if (F.Part)
    append<abi::Part>(Part);
  Checks[&In].push_back({At, Group});
  return At;
}

abi::Ref<abi::KernelLayout> FaultTables::kernel(const Function &F,
                                                const Reach &R,
                                                const StaticLayout &Statics) {
  SmallVector<abi::Place> Places;
  auto Place = [&](const SharedVariable &Var, uint64_t Offset, bool InDynamic) {
    auto It = Ids.find(lastingName(Var));
    if (It == Ids.end())
      return;
    SharedVariable Own = asDeclaredIn(F, Var);
    Places.push_back({Own.Decl.Loc.str() == Var.Decl.Loc.str()
                          ? It->second
                          : addVariable(Own),
                      uint32_t(Offset), InDynamic});
  };
  // Under -fgpu-rdc the order is nvlink's, and other units add to it.
  bool KnowsStatics = !hasFlag(M, UnitFlag::Relocatable);
  if (KnowsStatics)
    for (const StaticLayout::Slot &Slot : Statics.Slots)
      Place(*Slot.Var, Slot.Offset, /*InDynamic=*/false);
  for (const SharedVariable *Var : R.Variables)
    if (Var->Placed || Var->K == SharedVariable::Dynamic)
      Place(*Var, Var->Offset, /*InDynamic=*/true);
  sort(Places, [](const abi::Place &A, const abi::Place &B) {
    return std::tie(A.InDynamic, A.Offset, A.Variable) <
           std::tie(B.InDynamic, B.Offset, B.Variable);
  });
  abi::KernelLayout Record{text(F.getName()), text(sourceName(F)),
                           KnowsStatics ? uint32_t(Statics.Bytes) : 0,
                           append<abi::Place>(Places)};
  return append<abi::KernelLayout>(Record).First;
}

StringRef FaultTables::finish(ModuleAnalysisManager &AM) {
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  const Reachability &Graph = AM.getResult<ReachabilityAnalysis>(M);
  StaticLayouts Layouts(M, Vars, Graph);
  using KernelList = SmallVector<abi::Ref<abi::KernelLayout>, 1>;
  KernelList Kernels;
  DenseMap<const Function *, KernelList> Reaching;
  for (Function *K : Graph.kernels()) {
    Reach R = Graph.from(*K);
    Kernels.push_back(kernel(*K, R, Layouts.of(R.Variables)));
    for (const Function *F : R.Functions)
      if (Checks.contains(F))
        Reaching[F].push_back(Kernels.back());
  }
  Header.Variables = append<abi::Variable>(Variables);
  Header.Members = append<abi::List<abi::Member>>(Members).First;
  Header.Kernels = append<abi::Ref<abi::KernelLayout>>(Kernels);

  for (auto &[F, InF] : Checks) {
    KernelList &Callers = Reaching[F];
    bool OtherUnitsCall = hasFlag(M, UnitFlag::Relocatable) && !isKernel(*F);
    if (OtherUnitsCall || Callers.size() > MaxKernelsListed)
      continue;
    auto List = append<abi::Ref<abi::KernelLayout>>(Callers);
    for (Check &C : InF) {
      C.Group.Kernels = List;
      overwrite(C.At, C.Group);
    }
  }

  Block.resize(alignTo(Block.size(), 8));
  Header.Hash = xxh3_64bits(Block);
  Header.Size = Block.size();
  overwrite(abi::Ref<abi::Tables>{}, Header);
  return Block;
}
