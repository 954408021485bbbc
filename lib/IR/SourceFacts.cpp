//===- SourceFacts.cpp - What the frontend tells the passes ---------------===//
//
// The encoding is LEB128 numbers and counted strings rather than JSON, because
// file names need not be UTF-8.
//
//===----------------------------------------------------------------------===//

#include "smemguard/IR/SourceFacts.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;
using namespace smemguard;

static constexpr uint64_t Version = 4, OldestVersion = 3;

namespace {

/// Visits each field in turn, so that one list serves writing and reading.
class Coder {
public:
  virtual ~Coder() = default;

  uint64_t Spoken = Version;

  template <typename... Ts> void fields(Ts &...Fields) { (code(Fields), ...); }

private:
  virtual void number(uint64_t &N) = 0;
  virtual void text(std::string &S) = 0;
  virtual uint64_t longestList() const { return UINT64_MAX; }

  template <typename T> void code(T &Scalar) {
    auto N = static_cast<uint64_t>(Scalar);
    number(N);
    Scalar = static_cast<T>(N);
  }
  template <typename T> void code(std::vector<T> &List) {
    uint64_t Size = List.size();
    number(Size);
    List.resize(std::min(Size, longestList()));
    for (T &Item : List)
      code(Item);
  }
  void code(std::string &S) { text(S); }
  void code(Fixed &F) {
    bool Known = F.has_value();
    uint64_t N = F.value_or(0);
    fields(Known, N);
    F = Known ? Fixed(N) : std::nullopt;
  }
  template <typename T> void code(std::array<T, 3> &A) {
    fields(A[0], A[1], A[2]);
  }
  void code(Term &T) { fields(T.K, T.Operands, T.Value, T.Name, T.Size); }
  void code(LaunchFormula::Argument &A) {
    fields(A.Number, A.Offset, A.Bits, A.Value);
  }
  void code(LaunchFormula &L) {
    fields(L.Terms.Terms, L.Grid, L.Block, L.Bytes, L.Arguments, L.Guards);
  }
  void code(SourceLoc &L) { fields(L.File, L.Line, L.Column); }
  void code(Edit &E) { fields(E.Loc, E.Length, E.Text); }
  void code(MemberFact &M) {
    fields(M.Name, M.Offset, M.Bytes, M.ElementSize, M.Dims);
  }
  void code(VariableFact &V) {
    fields(V.Symbol, V.Name, V.ElementType, V.ElementSize, V.Dims, V.Alignment,
           V.MayBeUnused, V.Loc, V.Fix, V.Members);
    if (Spoken >= 4)
      fields(V.AtFileScope);
  }
  void code(LaunchFact &L) {
    fields(L.Kernel, L.Loc, L.Caller, L.Grid, L.Block, L.Bytes, L.Arguments,
           L.OptIn, L.Conditional, L.BytesArgument);
    if (Spoken >= 4)
      fields(L.GridMayBeBounded, L.Formula);
  }
  void code(KernelFact::Member &M) { fields(M.Number, M.Offset, M.Name); }
  void code(KernelFact &K) { fields(K.Symbol, K.Parameters, K.Members); }
  void code(SourceFacts &F) {
    fields(F.Flags, F.UserFiles, F.Shared, F.LocalArrays, F.Launches);
    if (Spoken >= 4)
      fields(F.Kernels);
  }
};

struct Writer : Coder {
  std::string Bytes;
  raw_string_ostream OS{Bytes};

  void number(uint64_t &N) override { encodeULEB128(N, OS); }
  void text(std::string &S) override {
    encodeULEB128(S.size(), OS);
    OS << S;
  }
};

struct Reader : Coder {
  DataExtractor Data;
  DataExtractor::Cursor At{0};

  explicit Reader(StringRef Bytes) : Data(Bytes, /*IsLittleEndian=*/true, 8) {}
  void number(uint64_t &N) override { N = Data.getULEB128(At); }
  void text(std::string &S) override {
    S = Data.getBytes(At, Data.getULEB128(At));
  }
  uint64_t longestList() const override { return Data.size() - At.tell(); }
};

} // namespace

std::string smemguard::encodeFacts(SourceFacts F) {
  Writer Out;
  Out.fields(Out.Spoken, F);
  return Out.Bytes;
}

static bool isWellFormed(const LaunchFact &Launch) {
  const LaunchFormula &L = Launch.Formula;
  auto Exists = [&](TermId Id) { return Id < L.Terms.Terms.size(); };
  return L.Terms.isWellFormed() && Exists(L.Bytes) && all_of(L.Grid, Exists) &&
         all_of(L.Block, Exists) && all_of(L.Guards, Exists) &&
         all_of(L.Arguments, [&](const LaunchFormula::Argument &A) {
           return Exists(A.Value) && A.Bits && A.Bits <= 128;
         });
}

std::optional<SourceFacts> smemguard::decodeFacts(StringRef Bytes) {
  Reader In(Bytes);
  SourceFacts F;
  In.fields(In.Spoken);
  bool Known = OldestVersion <= In.Spoken && In.Spoken <= Version;
  // Version 3 ends in one more list, which nothing needs.
  if (Known)
    In.fields(F);
  if (errorToBool(In.At.takeError()) || !Known ||
      !all_of(F.Launches, isWellFormed) ||
      any_of(F.Flags, [](UnitFlag Flag) { return Flag > UnitFlag::Last; }))
    return std::nullopt;
  return F;
}

void smemguard::keepFacts(Module &M, StringRef Bytes) {
  M.getOrInsertNamedMetadata(names::KeptFacts)
      ->addOperand((TupleWriter(M.getContext()) << Bytes).node());
}

SourceFacts smemguard::keptFacts(const Module &M) {
  const NamedMDNode *Kept = M.getNamedMetadata(names::KeptFacts);
  if (!Kept)
    return {};
  // Linking renames internal symbols, so the facts of several units could be
  // matched to the wrong ones.
  std::optional<SourceFacts> F;
  if (Kept->getNumOperands() == 1)
    F = decodeFacts(TupleReader(*Kept->getOperand(0)).text());
  return F.value_or(SourceFacts());
}

bool smemguard::dropFacts(Module &M) {
  NamedMDNode *Kept = M.getNamedMetadata(names::KeptFacts);
  if (Kept)
    Kept->eraseFromParent();
  return Kept;
}
