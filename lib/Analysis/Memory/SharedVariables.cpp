//===- SharedVariables.cpp - The module's shared variables ----------------===//

#include "smemguard/Analysis/Memory/SharedVariables.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "smemguard/IR/Unit.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

std::string Declaration::typeName() const {
  std::string Text = ElementType;
  for (uint64_t Dim : Dims)
    Text += Dim ? "[" + std::to_string(Dim) + "]" : "[]";
  return Text;
}

static void write(TupleWriter &Out, const Declaration &Decl) {
  Out << Decl.Name << Decl.ElementType << Decl.ElementSize << Decl.Loc;
  for (uint64_t Dim : Decl.Dims)
    Out << Dim;
  for (const MemberFact &M : Decl.Members) {
    Out << M.Name << M.Offset << M.Bytes << M.ElementSize;
    for (uint64_t Dim : M.Dims)
      Out << Dim;
  }
}

static Declaration read(TupleReader &In) {
  Declaration Decl{In.text(), In.text(), std::max<uint64_t>(In.number(), 1)};
  Decl.Loc = In.location();
  In.numbers(Decl.Dims);
  while (!In.done()) {
    Decl.Members.push_back({In.text(), In.number(), In.number(), In.number()});
    In.numbers(Decl.Members.back().Dims);
  }
  return Decl;
}

void smemguard::setDeclaration(GlobalVariable &GV, const Declaration &Decl) {
  TupleWriter Out(GV.getContext());
  write(Out, Decl);
  GV.setMetadata(names::Declaration, Out.node());
}

/// All unsized externs are the same memory, whatever their names.
static StringRef identityOf(const SharedVariable &Var) {
  return Var.K == SharedVariable::Dynamic ? "" : StringRef(Var.Decl.Name);
}

void smemguard::addOwnDeclaration(Function &Kernel, const SharedVariable &Var,
                                  const Declaration &Own) {
  TupleWriter Out(Kernel.getContext());
  write(Out << identityOf(Var), Own);
  Kernel.setMetadata(
      names::OwnDeclarations,
      MDNode::concatenate(Kernel.getMetadata(names::OwnDeclarations),
                          MDNode::get(Kernel.getContext(), Out.node())));
}

SharedVariable smemguard::asDeclaredIn(const Function &Kernel,
                                       SharedVariable Var) {
  const MDNode *List = Kernel.getMetadata(names::OwnDeclarations);
  if (List && Var.K != SharedVariable::Static)
    for (const MDOperand &Entry : List->operands())
      if (TupleReader In(*cast<MDNode>(Entry)); In.text() == identityOf(Var)) {
        Var.Decl = read(In);
        break;
      }
  return Var;
}

void smemguard::markPlace(Instruction &GEP, const SharedVariable &Var) {
  TupleWriter Out(GEP.getContext());
  Out << Var.Size << Log2(Var.Alignment);
  write(Out, Var.Decl);
  GEP.setMetadata(names::Place, Out.node());
}

static uint64_t sizeOf(Type *Ty, const DataLayout &DL) {
  return Ty->isSized() ? DL.getTypeAllocSize(Ty).getKnownMinValue() : 0;
}

static const Instruction *firstUse(const Value &V, unsigned Depth = 4) {
  for (const User *U : V.users()) {
    if (auto *I = dyn_cast<Instruction>(U))
      return I;
    if (const Instruction *I = Depth ? firstUse(*U, Depth - 1) : nullptr)
      return I;
  }
  return nullptr;
}

/// What the IR alone tells of \p GV.
static Declaration inferDeclaration(const GlobalVariable &GV) {
  Declaration Decl;
  Type *Element = GV.getValueType();
  for (; Element->isArrayTy(); Element = Element->getArrayElementType())
    Decl.Dims.push_back(Element->getArrayNumElements());
  Decl.ElementSize = std::max<uint64_t>(sizeOf(Element, GV.getDataLayout()), 1);
  raw_string_ostream Type(Decl.ElementType);
  Element->print(Type, /*IsForDebug=*/false, /*NoDetails=*/true);

  SmallVector<DIGlobalVariableExpression *, 1> Debug;
  GV.getDebugInfo(Debug);
  if (!Debug.empty()) {
    const DIGlobalVariable *Var = Debug.front()->getVariable();
    Decl.Name = Var->getName();
    Decl.Loc = {Var->getFilename().str(), Var->getLine()};
    return Decl;
  }
  // A function's static is called "kernel(float*)::tile".
  Decl.Name = demangle(GV.getName());
  if (size_t Scope = Decl.Name.rfind(")::"); Scope != std::string::npos)
    Decl.Name.erase(0, Scope + 3);
  const Instruction *Use = firstUse(GV);
  Decl.Loc =
      Use ? locate(*Use) : SourceLoc{GV.getParent()->getSourceFileName()};
  return Decl;
}

bool smemguard::isOneElementExtern(const GlobalVariable &GV) {
  auto *Array = dyn_cast<ArrayType>(GV.getValueType());
  return GV.isDeclaration() && Array && Array->getNumElements() == 1 &&
         !Array->getElementType()->isArrayTy();
}

void smemguard::markSized(GlobalVariable &GV) {
  GV.setMetadata(names::Sized, MDNode::get(GV.getContext(), {}));
}

/// Spellings that stand for the whole dynamic region although they have a size
/// or a definition.
static bool isPlaceholder(const GlobalVariable &GV) {
  auto *Array = dyn_cast<ArrayType>(GV.getValueType());
  if (!GV.isDeclaration()) // MLIR's.
    return Array && Array->getNumElements() == 0 &&
           Array->getElementType()->isIntegerTy(8) && GV.hasLocalLinkage();
  if (isOneElementExtern(GV))
    return !GV.hasMetadata(names::Sized) &&
           !hasFlag(*GV.getParent(), UnitFlag::Relocatable);
  return GV.getName() == "_Zcuda_std_dyn_shared"; // Rust-CUDA's.
}

static SharedVariable describe(GlobalVariable &GV, unsigned Id) {
  const DataLayout &DL = GV.getDataLayout();
  SharedVariable Var{Id, SharedVariable::Static, &GV};
  Var.Size = sizeOf(GV.getValueType(), DL);
  Var.Alignment = GV.getAlign().value_or(
      GV.getValueType()->isSized() ? DL.getPrefTypeAlign(GV.getValueType())
                                   : Align());
  if (isPlaceholder(GV) || (GV.isDeclaration() && !Var.Size)) {
    Var.K = SharedVariable::Dynamic;
    Var.Size = 0;
  } else if (GV.isDeclaration()) {
    Var.K = SharedVariable::SizedExtern;
  }
  if (const MDNode *Node = GV.getMetadata(names::Declaration)) {
    TupleReader In(*Node);
    Var.Decl = read(In);
  } else {
    Var.Decl = inferDeclaration(GV);
  }
  return Var;
}

SharedVariables::SharedVariables(Module &M) {
  for (GlobalVariable &GV : M.globals())
    if (GV.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED) {
      Roots[&GV] = Variables.size();
      Variables.push_back(describe(GV, Variables.size()));
    }
  if (none_of(Variables,
              [](auto &V) { return V.K == SharedVariable::Dynamic; }))
    return;

  unsigned Kind = M.getContext().getMDKindID(names::Place);
  DenseMap<std::pair<const MDNode *, uint64_t>, unsigned> Places;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      const MDNode *Node = I.getMetadata(Kind);
      if (!Node || !isa<GetElementPtrInst>(I) || I.getNumOperands() != 2)
        continue;
      auto *Symbol = dyn_cast<GlobalVariable>(I.getOperand(0));
      auto *Offset = dyn_cast<ConstantInt>(I.getOperand(1));
      if (!Symbol || !Offset)
        continue;
      auto [It, New] = Places.try_emplace({Node, Offset->getLimitedValue()},
                                          Variables.size());
      Roots[&I] = It->second;
      if (!New)
        continue;
      TupleReader In(*Node);
      uint64_t Size = In.number();
      Align Alignment(uint64_t(1) << (In.number() & 31));
      Variables.push_back(
          {It->second,
           Size ? SharedVariable::SizedExtern : SharedVariable::Dynamic, Symbol,
           /*Placed=*/true, Offset->getLimitedValue(), Size, Alignment,
           read(In)});
    }
}
