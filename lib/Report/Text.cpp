//===- Text.cpp - The report as tables and maps ---------------------------===//

#include "smemguard/Report/Report.h"
#include "llvm/Support/Locale.h"
#include "llvm/Support/raw_ostream.h"
#include <array>

using namespace llvm;
using namespace smemguard;
using Variable = KernelReport::Variable;

/// The letter that stands for a kernel's Nth variable in its table and map.
static char keyOf(size_t N) { return char((N / 26 % 2 ? 'a' : 'A') + N % 26); }

static void printTable(const KernelReport &Kernel, raw_ostream &OS) {
  constexpr unsigned Columns = 9, FirstNumber = 4, LastNumber = 7;
  using Row = std::array<std::string, Columns>;
  std::vector<Row> Rows = {{"", "name", "type", "memory", "offset", "size",
                            "align", "padding", "declared at"}};
  for (auto [N, Var] : enumerate(Kernel.Variables))
    Rows.push_back(
        {std::string(1, keyOf(N)), Var.Name, Var.Type, Var.memoryName().str(),
         Var.In == Variable::External ? "-" : std::to_string(Var.Offset),
         Var.isUnsized() ? "rest" : std::to_string(Var.Size),
         std::to_string(Var.Alignment), std::to_string(Var.Padding),
         Var.Loc.str()});

  auto WidthOf = [](StringRef Text) {
    int Width = sys::locale::columnWidth(Text);
    return Width < 0 ? Text.size() : size_t(Width);
  };
  std::array<size_t, Columns> Widths{};
  for (const Row &R : Rows)
    for (auto [Width, Cell] : zip(Widths, R))
      Width = std::max(Width, WidthOf(Cell));
  for (const Row &R : Rows) {
    for (unsigned C = 0; C != Columns - 1; ++C) {
      size_t Room = Widths[C] - WidthOf(R[C]);
      bool Number = C >= FirstNumber && C <= LastNumber;
      OS.indent(2 + (Number ? Room : 0)) << R[C];
      OS.indent(Number ? 0 : Room);
    }
    OS << "  " << R.back() << '\n';
  }
}

/// To scale, but that nothing takes less than one character.
static void printMap(const KernelReport &Kernel, raw_ostream &OS) {
  constexpr double Width = 56;
  double Total =
      std::max(1.0, double(Kernel.StaticBytes) + Kernel.DynamicBytes);
  auto Draw = [&](char Key, uint64_t Bytes) {
    if (Bytes)
      OS << std::string(size_t(std::clamp(Bytes * Width / Total, 1.0, Width)),
                        Key);
  };
  OS << "  map       [";
  bool InStatic = true;
  for (auto [N, Var] : enumerate(Kernel.Variables)) {
    if (Var.In == Variable::External)
      continue;
    if (Var.In == Variable::Dynamic && std::exchange(InStatic, false))
      OS << '|';
    Draw('.', Var.Padding);
    Draw(keyOf(N), Var.Size);
    if (Var.isUnsized())
      OS << keyOf(N) << '>';
  }
  OS << "]\n";
}

static void printTotals(const KernelReport &Kernel, raw_ostream &OS) {
  const Architecture &Arch = Kernel.Arch;
  auto Excess = [&](uint64_t Bytes, uint64_t Limit) {
    if (Bytes > Limit)
      OS << " (" << Bytes - Limit << " too many)";
  };
  OS << "  static    " << Kernel.StaticBytes << " of " << Arch.StaticLimit
     << " bytes";
  Excess(Kernel.StaticBytes, Arch.StaticLimit);

  OS << "\n  dynamic   ";
  std::string Unsized = Kernel.Formula + " bytes";
  if (!Kernel.FormulaIsComplete)
    Unsized += ", and perhaps more: some of its accesses have no known bound";
  if (!Kernel.DynamicBytes) {
    OS << (!Kernel.HasUnsized       ? "none"
           : Kernel.Formula.empty() ? "what the launch gives"
                                    : "needs " + Unsized)
       << '\n';
    return;
  }
  OS << "needs " << Kernel.DynamicBytes << " bytes";
  if (Kernel.HasUnsized)
    OS << ", plus those of its unsized extern"
       << (Kernel.Formula.empty() ? "" : ": " + Unsized);
  uint64_t Both = Kernel.StaticBytes + Kernel.DynamicBytes;
  if (Both > DefaultBlockBytes) {
    OS << "\n  opt-in    needed: " << Both << " of " << Arch.OptInLimit
       << " bytes";
    Excess(Both, Arch.OptInLimit);
  }
  OS << '\n';
}

static void printAccesses(const Coverage &C, raw_ostream &OS) {
  OS << "  accesses  " << C.Proved << " proved, "
     << C.CheckedAtEntry + C.CheckedInPlace << " checked";
  if (C.CheckedAtEntry)
    OS << " (" << C.CheckedAtEntry << " at entry)";
  OS << ", " << C.Unchecked.size() << " unchecked\n";
  for (const Coverage::Gap &Gap : C.Unchecked)
    OS << "    " << Gap.Loc.str() << ": " << Gap.Reason << '\n';
  for (const Coverage::Part &P : C.Parts)
    OS << "  part      '" << P.Name << "' of '" << P.Variable << "', "
       << (P.Extent.empty() ? "to its end" : P.Extent + " bytes") << ", at "
       << P.Loc.str() << '\n';
}

void smemguard::printReport(ArrayRef<KernelReport> Kernels, raw_ostream &OS) {
  if (Kernels.empty())
    OS << "no kernels\n";
  for (const KernelReport &Kernel : Kernels) {
    if (&Kernel != Kernels.begin())
      OS << '\n';
    OS << "kernel " << Kernel.Name << " in " << Kernel.Loc.str();
    if (!Kernel.Arch.Name.empty())
      OS << ", for " << Kernel.Arch.Name;
    OS << '\n';
    if (!Kernel.Variables.empty()) {
      printTable(Kernel, OS);
      printMap(Kernel, OS);
    }
    printTotals(Kernel, OS);
    printAccesses(Kernel.Accesses, OS);
  }
}
