//===- JSON.cpp - The report for programs ---------------------------------===//
//
// docs/usage.md describes the format. Fields may be added; any other change
// needs a new version.
//
//===----------------------------------------------------------------------===//

#include "llvm/Support/JSON.h"
#include "smemguard/Report/Report.h"

using namespace llvm;
using namespace smemguard;
using Variable = KernelReport::Variable;

static json::Value text(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

static void write(json::OStream &J, const SourceLoc &Loc) {
  J.attribute("file", text(Loc.File));
  J.attribute("line", Loc.Line);
  J.attribute("column", Loc.Column);
}

static void write(json::OStream &J, const Variable &Var) {
  json::Value Null = nullptr;
  J.attribute("name", text(Var.Name));
  J.attribute("type", text(Var.Type));
  J.attribute("memory", Var.memoryName());
  J.attribute("offset", Var.In == Variable::External ? Null : Var.Offset);
  J.attribute("size", Var.isUnsized() ? Null : Var.Size);
  J.attribute("alignment", Var.Alignment);
  J.attribute("padding", Var.Padding);
  write(J, Var.Loc);
}

static void write(json::OStream &J, const Coverage::Gap &Gap) {
  write(J, Gap.Loc);
  J.attribute("reason", text(Gap.Reason));
}

static void write(json::OStream &J, const Coverage::Part &Part) {
  J.attribute("name", text(Part.Name));
  J.attribute("variable", text(Part.Variable));
  J.attribute("bytes", Part.Extent.empty() ? nullptr : text(Part.Extent));
  write(J, Part.Loc);
}

static void write(json::OStream &J, const KernelReport &Kernel);

template <typename Range>
static void writeAll(json::OStream &J, StringRef Key, const Range &Items) {
  J.attributeArray(Key, [&] {
    for (const auto &Item : Items)
      J.object([&] { write(J, Item); });
  });
}

static void write(json::OStream &J, const KernelReport &Kernel) {
  J.attribute("name", text(Kernel.Name));
  J.attribute("symbol", text(Kernel.Symbol));
  write(J, Kernel.Loc);
  J.attribute("architecture", text(Kernel.Arch.Name));
  J.attribute("static_bytes", Kernel.StaticBytes);
  J.attribute("static_limit", Kernel.Arch.StaticLimit);
  J.attribute("dynamic_bytes", Kernel.DynamicBytes);
  J.attribute("has_unsized", Kernel.HasUnsized);
  J.attribute("opt_in_limit", Kernel.Arch.OptInLimit);
  writeAll(J, "variables", Kernel.Variables);
  const Coverage &C = Kernel.Accesses;
  J.attributeObject("accesses", [&] {
    J.attribute("proved", C.Proved);
    J.attribute("checked", C.CheckedAtEntry + C.CheckedInPlace);
    J.attribute("unchecked", C.Unchecked.size());
  });
  J.attribute("checked_at_entry", C.CheckedAtEntry);
  writeAll(J, "unchecked_accesses", C.Unchecked);
  if (!C.Parts.empty())
    writeAll(J, "parts", C.Parts);
  J.attribute("dynamic_formula",
              Kernel.Formula.empty() ? nullptr : text(Kernel.Formula));
  J.attribute("dynamic_formula_complete", Kernel.FormulaIsComplete);
}

void smemguard::printReportJSON(ArrayRef<KernelReport> Kernels,
                                raw_ostream &OS) {
  json::OStream J(OS, /*IndentSize=*/2);
  J.object([&] {
    J.attribute("version", 1);
    writeAll(J, "kernels", Kernels);
  });
  OS << '\n';
}
