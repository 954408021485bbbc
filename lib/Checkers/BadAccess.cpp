//===- BadAccess.cpp - Bad accesses in words ------------------------------===//

#include "BadAccess.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;

std::string smemguard::triple(const Dim3 &D) {
  auto Part = [](Fixed N) { return N ? std::to_string(*N) : "?"; };
  return "(" + Part(D[0]) + "," + Part(D[1]) + "," + Part(D[2]) + ")";
}

static std::string threadText(const Thread &T) {
  return "thread " + triple(T.ThreadIdx) + " of block " + triple(T.BlockIdx);
}

/// "4-byte write".
static std::string accessText(const BadAccess &Bad) {
  return formatv("{0}-byte {1}", Bad.Bytes, nameOf(Bad.What->Kind));
}

std::string smemguard::rangeText(const SharedVariable &Var, int64_t First,
                                 uint64_t Bytes) {
  auto Last = int64_t(uint64_t(First) + Bytes - 1);
  auto Size = int64_t(Var.Decl.ElementSize);
  int64_t Low = divideFloorSigned(First, Size);
  int64_t High = divideFloorSigned(Last, Size);
  return formatv("bytes {0}..{1} ({2})", First, Last,
                 Low == High ? formatv("element {0}", Low).str()
                             : formatv("elements {0}..{1}", Low, High).str());
}

static std::string bytesText(const BadAccess &Bad) {
  return rangeText(*Bad.Address.Var, *Bad.Address.offset(), Bad.Bytes);
}

static void addLaunch(Finding &F, const BadAccess &Bad,
                      const LaunchFact *Launch) {
  if (Bad.Caller)
    F.Notes.push_back({Bad.Caller, "called from here"});
  if (!Launch)
    return;
  F.Notes.push_back({Launch->Loc, "in this launch, with a grid of " +
                                      triple(Launch->Grid) + " and blocks of " +
                                      triple(Launch->Block) + " threads"});
  noteCaller(F, *Launch);
}

Finding smemguard::describeAccess(const BadAccess &Bad, const Extent &Needed,
                                  const LaunchFact *Launch) {
  const SharedVariable &Var = *Bad.Address.Var;
  Finding F{Check::OutOfBounds, Bad.Loc, accessText(Bad)};
  Message Fix{Var.Decl.Loc};
  switch (Bad.K) {
  case BadAccess::PastEnd:
    F.Text += " past the end of " + quoted(Var) + ": " + bytesText(Bad) +
              " of " + sizeText(Var.Size, Var.Decl);
    Fix.Text = "guard the access, or give " + quoted(Var) + " at least " +
               sizeText(Needed.Bytes, Var.Decl);
    break;
  case BadAccess::BeforeStart:
    F.Text += " before the start of " + quoted(Var) + ": " + bytesText(Bad);
    Fix = {Bad.Loc, "guard the access, or shift the index so that it is never "
                    "negative"};
    break;
  case BadAccess::Misaligned: {
    uint64_t Alignment = Bad.What->Alignment.value();
    std::optional<int64_t> Offset = Bad.Address.offset();
    F.Id = Check::Misaligned;
    F.Text += formatv(" at {0} of {1} is not aligned to {2} bytes",
                      Offset ? formatv("byte {0}", *Offset).str() : "an offset",
                      quoted(Var), Alignment);
    Fix = {Bad.Loc, formatv("round the offset up to a multiple of {0}, or put "
                            "the most aligned type first",
                            Alignment)};
    break;
  }
  case BadAccess::Subobject:
    F.Id = Check::Subobject;
    F.Text += formatv(" at index {0} of a row or member of {1} that has {2}",
                      Bad.Index, quoted(Var), counted(Bad.Length, "element"));
    Fix = {Bad.Loc, formatv("keep the index in 0..{0}, or make the row or "
                            "member longer",
                            Bad.Length - 1)};
    break;
  }
  if (Bad.By.ThreadIdx[0])
    F.Text += ", in " + threadText(Bad.By);
  addLaunch(F, Bad, Launch);
  F.Notes.push_back(Fix);
  return F;
}

Finding smemguard::describeBlockIndex(const BadAccess &Bad,
                                      const LaunchFact *Launch) {
  const SharedVariable &Var = *Bad.Address.Var;
  Finding F{Check::BlockIndex, Bad.Loc,
            "index into " + quoted(Var) +
                " grows with blockIdx, but each block has its own " +
                (Var.Size ? sizeText(Var.Size, Var.Decl) : "shared memory")};
  if (!Bad.By.ImaginaryBlock)
    F.Text += "; " + threadText(Bad.By) + " touches " + bytesText(Bad);
  addLaunch(F, Bad, Launch);
  F.Notes.push_back({Bad.Loc, "index it by threadIdx, not by the thread's "
                              "place in the grid"});
  return F;
}

/// The type whose elements the launch seems to count, if any.
static StringRef countedType(const BadAccess &Bad, uint64_t Given,
                             uint64_t Needed) {
  const Declaration &Decl = Bad.Address.Var->Decl;
  uint64_t Meant = SaturatingMultiply(Given, Decl.ElementSize);
  // A few elements to spare are usual; twice as many would be chance.
  if (Decl.ElementSize > 1 && Meant >= Needed && Meant / 2 < Needed)
    return Decl.ElementType;
  return "";
}

static Message fixLaunch(const BadAccess &Bad, const Extent &Needed,
                         const LaunchFact &Launch) {
  Message Fix{Launch.Loc, "", Launch.BytesArgument};
  if (Fix.Fix.Loc)
    Fix.Loc = Fix.Fix.Loc;
  if (StringRef Type = countedType(Bad, *Launch.Bytes, Needed.Bytes);
      !Type.empty()) {
    Fix.Text =
        formatv("{0} looks like a count of elements, but the third "
                "launch argument is in bytes; multiply it by sizeof({1})",
                *Launch.Bytes, Type);
    Fix.Fix.Text += (" * sizeof(" + Type + ")").str();
    return Fix;
  }
  Fix.Text = "pass " + std::string(Needed.AtLeast ? "at least " : "") +
             sizeText(Needed.Bytes, Bad.Address.Var->Decl) +
             " as the third launch argument";
  // A number is no fix for an expression, nor where it may be too small.
  if (Fix.Fix.Length || Needed.AtLeast || Needed.SkippedCode || Launch.Caller)
    Fix.Fix = {};
  else
    Fix.Fix.Text = ", " + std::to_string(Needed.Bytes);
  return Fix;
}

Finding smemguard::describeLaunchSize(const BadAccess &Bad,
                                      const Extent &Needed,
                                      const LaunchFact &Launch,
                                      const Function &Kernel) {
  const SharedVariable &Var = *Bad.Address.Var;
  Finding F{
      Check::LaunchSize, Launch.Loc,
      formatv("launch of {0} gives {1} dynamic shared memory: needs {2}{3}{4}, "
              "gets {5}",
              quoted(Kernel), *Launch.Bytes ? "too little" : "no",
              Needed.AtLeast ? "at least " : "", counted(Needed.Bytes, "byte"),
              Needed.Threads ? " for " + counted(Needed.Threads, "thread") : "",
              *Launch.Bytes)};
  noteCaller(F, Launch);
  F.Notes.push_back(
      {Bad.Loc, threadText(Bad.By) + " makes a " + accessText(Bad) + " in " +
                    quoted(Var) +
                    (Bad.Address.offset() ? " at " + bytesText(Bad) : "")});
  addLaunch(F, Bad, nullptr);
  F.Notes.push_back(fixLaunch(Bad, Needed, Launch));
  return F;
}
