//===- DebugPlaces.cpp - Where a debugger finds a sized extern ------------===//
//
// Clang describes no variable that is only declared, so the description may
// have to be made from its Declaration. A variable with several offsets becomes
// a static local of each function that uses it.
//
//===----------------------------------------------------------------------===//

#include "Externs.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// The IR has no signs, so this goes by the type's spelling.
static bool isUnsigned(StringRef Type) {
  Type.consume_front("std::");
  return Type.starts_with("u") || Type == "size_t";
}

static DIType *describeType(DIBuilder &B, const SharedVariable &Var) {
  Type *Element = Var.Global->getValueType();
  while (Element->isArrayTy())
    Element = Element->getArrayElementType();
  StringRef Name = Var.Decl.ElementType;
  uint64_t Bits = Var.Decl.ElementSize * 8;
  auto ArrayOf = [&](DIType *Ty, uint64_t Size, ArrayRef<uint64_t> Dims) {
    SmallVector<Metadata *> Ranges;
    for (uint64_t Dim : Dims)
      Ranges.push_back(B.getOrCreateSubrange(0, Dim));
    return B.createArrayType(Size, 0, Ty, B.getOrCreateArray(Ranges));
  };

  DIType *Ty = nullptr;
  if (Element->isFloatingPointTy())
    Ty = B.createBasicType(Name, Bits, dwarf::DW_ATE_float);
  else if (Element->isIntOrPtrTy())
    Ty = B.createBasicType(Name, Bits,
                           Element->isPointerTy() || isUnsigned(Name)
                               ? dwarf::DW_ATE_unsigned
                               : dwarf::DW_ATE_signed);
  else // The IR does not have the names of members.
    Ty = B.createTypedef(ArrayOf(B.createBasicType("unsigned char", 8,
                                                   dwarf::DW_ATE_unsigned_char),
                                 Bits, Var.Decl.ElementSize),
                         Name, nullptr, 0, nullptr);
  return Var.Decl.Dims.empty() ? Ty : ArrayOf(Ty, Var.Size * 8, Var.Decl.Dims);
}

void externs::DebugPlaces::add(const SharedVariable &Var, Function &F,
                               GlobalVariable &Symbol, uint64_t Offset) {
  LLVMContext &Ctx = F.getContext();
  SmallVector<uint64_t, 2> Plus;
  DIExpression::appendOffset(Plus, Offset);
  SmallVector<DIGlobalVariableExpression *, 1> Given;
  Var.Global->getDebugInfo(Given);

  DIExpression *Where = DIExpression::get(Ctx, Plus);
  auto [First, IsFirst] = FirstOffsets.try_emplace(&Var, Offset);
  if (!Given.empty()) {
    Where = DIExpression::append(Given[0]->getExpression(), Plus);
    if (IsFirst)
      Symbol.addDebugInfo(
          DIGlobalVariableExpression::get(Ctx, Given[0]->getVariable(), Where));
    if (First->second == Offset)
      return;
  }

  DISubprogram *SP = F.getSubprogram();
  if (!SP || !SP->getUnit() ||
      SP->getUnit()->getEmissionKind() != DICompileUnit::FullDebug)
    return;
  DIBuilder B(*F.getParent());
  DIGlobalVariableExpression *Entry = B.createGlobalVariableExpression(
      SP, Var.Decl.Name, "", SP->getFile(),
      StringRef(Var.Decl.Loc.File).ends_with(SP->getFilename())
          ? Var.Decl.Loc.Line
          : 0,
      Given.empty() ? describeType(B, Var) : Given[0]->getVariable()->getType(),
      /*IsLocalToUnit=*/true, /*isDefined=*/true, Where);
  Symbol.addDebugInfo(Entry);
  Added[SP->getUnit()].push_back(Entry);
}

void externs::DebugPlaces::finish() {
  for (auto &[Unit, Entries] : Added) {
    append_range(Entries, Unit->getGlobalVariables());
    Unit->replaceGlobalVariables(MDTuple::get(Unit->getContext(), Entries));
  }
}
