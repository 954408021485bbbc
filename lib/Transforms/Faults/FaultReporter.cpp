//===- FaultReporter.cpp - The call that a failed check makes -------------===//
//
//   call void @__smemguard_report(ptr <a group in @__smemguard_tables>,
//       i64 %offset, i32 %limit, i32 %address, i32 %variable, i64 %bytes)
//
// All that is constant is in the table, and an operand that is not needed is
// poison, for which the backend emits nothing.
//
//===----------------------------------------------------------------------===//

#include "smemguard/Transforms/FaultReporter.h"
#include "FaultTables.h"
#include "smemguard/Transforms/LinkRuntime.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// By Fault::Recover.
static constexpr StringLiteral ReportNames[] = {"__smemguard_report",
                                                "__smemguard_report_recover"};
static constexpr StringLiteral TablesName = "__smemguard_tables";
static constexpr StringLiteral SitesName = "__smemguard_sites";

struct FaultReporter::Tables {
  Module &M;
  const SharedVariables &Vars;
  std::optional<FaultTables> Contents;
  /// Stands for the tables until their size is known.
  GlobalVariable *Placeholder = nullptr;
};

FaultReporter::FaultReporter(Module &M, const SharedVariables &Vars)
    : T(new Tables{M, Vars}) {}

FaultReporter::~FaultReporter() = default;

/// A module that was linked from checked and unchecked parts holds a runtime
/// already, which goes with other tables.
static void retireEarlierRuntime(Module &M) {
  for (StringRef Name : {ReportNames[0], ReportNames[1], TablesName, SitesName})
    if (GlobalValue *Old = M.getNamedValue(Name))
      Old->setName(Name + "_earlier");
}

void FaultReporter::emit(IRBuilderBase &B, const Fault &F) {
  Module &M = T->M;
  if (!T->Contents) {
    retireEarlierRuntime(M);
    T->Contents.emplace(M, T->Vars);
    T->Placeholder = new GlobalVariable(M, B.getInt8Ty(), /*isConstant=*/true,
                                        GlobalValue::ExternalLinkage, nullptr);
  }
  uint32_t At = T->Contents->add(F, *B.GetInsertBlock()->getParent()).At;
  Value *Operands[] = {B.CreatePtrAdd(T->Placeholder, B.getInt64(At)),
                       F.Offset,
                       F.Limit,
                       F.Address,
                       F.Variable ? F.Variable : B.getInt32(abi::NoVariable),
                       F.Bytes ? F.Bytes : PoisonValue::get(B.getInt64Ty())};
  Type *I32 = B.getInt32Ty(), *I64 = B.getInt64Ty();
  CallInst *Call =
      B.CreateCall(M.getOrInsertFunction(ReportNames[F.Recover], B.getVoidTy(),
                                         B.getPtrTy(), I64, I32, I32, I32, I64),
                   Operands);
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::Cold);
  // ptxas takes even a noreturn call to fall into the next block in the text,
  // and keeps that block's registers alive across it.
  if (!F.Recover)
    B.CreateIntrinsic(Intrinsic::nvvm_exit, {});
}

/// Replaces \p Declared by a definition that only this unit sees.
static void define(GlobalVariable &Declared, Constant *Contents,
                   bool IsConstant) {
  auto *Defined =
      new GlobalVariable(*Declared.getParent(), Contents->getType(), IsConstant,
                         GlobalValue::InternalLinkage, Contents);
  Defined->setAlignment(Align(8));
  Defined->takeName(&Declared);
  Declared.replaceAllUsesWith(Defined);
  Declared.eraseFromParent();
}

void FaultReporter::finish() {
  if (!T->Contents)
    return;
  Module &M = T->M;
  Type *Word = Type::getInt64Ty(M.getContext());
  StringRef Block = T->Contents->finish();
  T->Placeholder->setName(TablesName);
  M.getOrInsertGlobal(SitesName, Word);
  linkDeviceRuntime(M);

  define(*M.getNamedGlobal(TablesName),
         ConstantDataArray::getRaw(Block, Block.size() / 8, Word),
         /*IsConstant=*/true);
  uint64_t StateWords = T->Contents->sites() * sizeof(abi::SiteState) / 8;
  define(*M.getNamedGlobal(SitesName),
         Constant::getNullValue(ArrayType::get(Word, StateWords)),
         /*IsConstant=*/false);
  for (StringRef Name : ReportNames) {
    Function *Report = M.getFunction(Name);
    if (!Report || Report->isDeclaration())
      continue;
    Report->setLinkage(GlobalValue::InternalLinkage);
    Report->addFnAttr(Attribute::Cold);
    // Or the exit after each call would be dropped.
    Report->removeFnAttr(Attribute::NoReturn);
    for (Argument &Parameter : Report->args())
      Parameter.removeAttr(Attribute::NoUndef);
  }
  T->Contents.reset();
}
