//===- MarkParts.cpp - Mark the pointers that may start parts -------------===//
//
// The optimiser makes `pool[n + i]` of `float *b = pool + n; b[i]`, and nothing
// then tells which name an access went through. So each name is marked first:
//
//   %b = call ptr @__smemguard_part(ptr %p, i64 <bytes>, i32 <kind>, i32 <id>)
//   store ptr %b, ptr %b.slot
//
// Which of them are parts is decided after inlining, in Parts.cpp.
//
//===----------------------------------------------------------------------===//

#include "Instrumentation/Prepare/Markers.h"
#include "PartMarker.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "smemguard/IR/Unit.h"
#include "smemguard/Passes/Steps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

std::optional<PartMarker> PartMarker::match(Value &V) {
  auto *Call = dyn_cast<CallInst>(&V);
  if (Call && Call->getCalledOperand()->getName() == names::Part)
    return PartMarker{Call};
  return std::nullopt;
}

bool PartMarker::isIn(const Function &F) {
  const Function *Marker = F.getParent()->getFunction(names::Part);
  return Marker && any_of(instructions(F), [&](const Instruction &I) {
           return isa<CallInst>(I) &&
                  cast<CallInst>(I).getCalledOperand() == Marker;
         });
}

PartFact PartMarker::fact() const {
  PartFact Fact;
  const NamedMDNode *All = Call->getModule()->getNamedMetadata(names::Parts);
  if (!All || id() >= All->getNumOperands())
    return Fact;
  TupleReader In(*All->getOperand(id()));
  for (PartName *N : {&Fact.Own, &Fact.Before, &Fact.After})
    *N = {In.text(), In.location(), In.number(), In.number()};
  return Fact;
}

/// What the frontend has listed, if it ran.
static std::optional<PartFacts> takeFacts(Module &M) {
  std::optional<PartFacts> Facts;
  SmallVector<GlobalVariable *, 1> Carriers;
  for (GlobalVariable &GV : M.globals())
    if (GV.getName().contains(names::PartCarrier) && GV.hasInitializer())
      Carriers.push_back(&GV);
  for (GlobalVariable &GV : make_pointee_range(Carriers)) {
    auto *Data = dyn_cast<ConstantDataArray>(GV.getInitializer());
    PartFacts Own = decodePartFacts(Data ? Data->getRawDataValues() : "");
    (Facts ? *Facts : Facts.emplace()).merge(Own);
    removeFromUsedLists(M, [&](Constant *C) { return C == &GV; });
    GV.removeDeadConstantUsers();
    if (GV.use_empty())
      GV.eraseFromParent();
  }
  return Facts;
}

static bool isAnnotation(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Call->arg_size() == 2 && V.getType()->isPointerTy() &&
         Call->getArgOperand(0)->getType() == V.getType() &&
         Call->getArgOperand(1)->getType()->isIntegerTy() &&
         Callee->getName().contains("14smemguard_part");
}

/// Whether \p V is what \p Slot held, moved on: `p += n`.
static bool isStepFrom(const Value *V, const Value *Slot) {
  const auto *Old = dyn_cast<LoadInst>(getUnderlyingObject(V));
  return Old && Old->getPointerOperand()->stripPointerCasts() == Slot;
}

namespace {

/// A pointer to mark: what a store stores, or an instruction's result.
struct Candidate {
  Instruction *I;
  PartMarker::Kind Kind;
  PartFact Fact;
};

class Finder {
public:
  Finder(const SharedVariables &Vars, const Origins &Where,
         const std::optional<PartFacts> &Facts)
      : Vars(Vars), Where(Where), Facts(Facts) {}
  std::vector<Candidate> in(Function &F);

private:
  bool isShared(const Value *V) const {
    return V->getType() == PointerType::get(V->getContext(), 0) &&
           !Where.of(V).Variables.empty();
  }
  ArrayRef<PartFact> listed(const Instruction &I, uint64_t Bytes) const;
  std::optional<PartFact> asMember(Instruction &I) const;
  std::optional<PartFact> nameOf(StoreInst &Store, const Value &Slot);

  const SharedVariables &Vars;
  const Origins &Where;
  const std::optional<PartFacts> &Facts;
  /// How many pointers of the function have been seen at each location.
  StringMap<unsigned> Seen;
};

} // namespace

ArrayRef<PartFact> Finder::listed(const Instruction &I, uint64_t Bytes) const {
  auto It = Facts->find({partKey(locate(I)), Bytes});
  return It == Facts->end() ? ArrayRef<PartFact>() : It->second;
}

std::optional<PartFact> Finder::asMember(Instruction &I) const {
  auto *GEP = dyn_cast<GetElementPtrInst>(&I);
  auto *Struct =
      GEP ? dyn_cast<StructType>(GEP->getSourceElementType()) : nullptr;
  if (!Struct || GEP->getNumIndices() != 2 || !isShared(GEP) ||
      !GEP->getResultElementType()->isAggregateType())
    return std::nullopt;
  // The members of a variable that is declared as a struct are strict's.
  if (all_of(Where.of(GEP).Variables, [&](unsigned Id) {
        return Vars[Id].K != SharedVariable::Dynamic &&
               Vars[Id].Decl.ElementSize >=
                   I.getDataLayout().getTypeAllocSize(Struct);
      }))
    return std::nullopt;
  const DataLayout &DL = I.getDataLayout();
  unsigned Field = cast<ConstantInt>(GEP->getOperand(2))->getZExtValue();
  uint64_t Bytes = DL.getTypeAllocSize(GEP->getResultElementType()),
           Offset = DL.getStructLayout(Struct)->getElementOffset(Field);
  if (Facts) {
    for (const PartFact &Fact : listed(I, Bytes))
      if (Bytes && Fact.Own.Offset == Offset)
        return Fact;
    return std::nullopt;
  }
  auto *Array = dyn_cast<ArrayType>(GEP->getResultElementType());
  if (!Array || Array->getNumElements() < 2 ||
      Field + 1 == Struct->getNumElements())
    return std::nullopt;
  return PartFact{{"member " + std::to_string(Field + 1), {}, Offset, Bytes}};
}

std::optional<PartFact> Finder::nameOf(StoreInst &Store, const Value &Slot) {
  SourceLoc Loc = locate(Store);
  if (!Facts)
    return PartFact{{Slot.hasName() ? Slot.getName().str()
                                    : "pointer of line " + utostr(Loc.Line),
                     Loc}};
  ArrayRef<PartFact> Here = listed(Store, 0);
  if (Here.empty())
    return std::nullopt;
  return Here[std::min<size_t>(Seen[Loc.str()]++, Here.size() - 1)];
}

std::vector<Candidate> Finder::in(Function &F) {
  Seen.clear();
  std::vector<Candidate> Found, Pointers;
  // A variable is its stack slot, and a member is its struct and its number.
  using Slot = std::pair<const void *, const Value *>;
  SmallVector<Slot> Slots;
  DenseMap<Slot, unsigned> Changes;
  for (Instruction &I : instructions(F)) {
    if (std::optional<PartFact> Member = asMember(I))
      Found.push_back({&I, PartMarker::Member, *Member});
    if (isAnnotation(I) && isShared(&I))
      Found.push_back(
          {&I, PartMarker::Stated, {{"smemguard_part", locate(I)}}});
    if (auto *Call = dyn_cast<CallBase>(&I); Call && !isa<IntrinsicInst>(I))
      for (Value *Arg : Call->args())
        ++Changes[{Arg->stripPointerCasts(), nullptr}];

    auto *Store = dyn_cast<StoreInst>(&I);
    if (!Store || !I.getDebugLoc() ||
        !Store->getValueOperand()->getType()->isPointerTy())
      continue;
    Value *Stored = Store->getValueOperand(), *To = Store->getPointerOperand();
    auto *Field = dyn_cast<GetElementPtrInst>(To);
    if (Field ? !Facts || !Field->getSourceElementType()->isStructTy()
              : !isa<AllocaInst>(To = To->stripPointerCasts()))
      continue;
    std::optional<PartFact> Name = nameOf(*Store, *To);
    if (!isShared(Stored) || (Field && !Name))
      continue;
    Slot In = Field ? Slot{Field->getSourceElementType(), Field->idx_end()[-1]}
                    : Slot{To, nullptr};
    ++Changes[In];
    if (isAnnotation(*Stored) && !Found.empty() && Found.back().I == Stored) {
      Found.back().Fact = Name.value_or(Found.back().Fact);
    } else if (!isa<Argument>(Stored) && !isStepFrom(Stored, To)) {
      Pointers.push_back({&I, Name ? PartMarker::Named : PartMarker::Cursor,
                          Name.value_or(PartFact())});
      Slots.push_back(In);
    }
  }

  // A marker costs the optimiser a little, and one name has no neighbour.
  DenseMap<unsigned, unsigned> Names;
  auto VariablesOf = [&](const Candidate &C) {
    return Where.of(C.I->getOperand(0)).Variables;
  };
  for (auto [C, In] : zip(Pointers, Slots))
    if (Changes[In] != 1)
      C.Kind = PartMarker::Cursor;
  for (const Candidate &C : concat<Candidate>(Pointers, Found))
    if (C.Kind != PartMarker::Cursor)
      for (unsigned Id : VariablesOf(C))
        ++Names[Id];
  for (const Candidate &C : Pointers)
    if (any_of(VariablesOf(C), [&](unsigned Id) { return Names[Id] > 1; }))
      Found.push_back(C);
  return Found;
}

static void mark(const Candidate &C, DenseMap<MDNode *, unsigned> &MemberIds) {
  Instruction &I = *C.I;
  Module &M = *I.getModule();
  TupleWriter Out(M.getContext());
  for (const PartName &N : {C.Fact.Own, C.Fact.Before, C.Fact.After})
    Out << N.Name << N.Loc << N.Offset << N.Bytes;
  NamedMDNode *All = M.getOrInsertNamedMetadata(names::Parts);
  unsigned Id = All->getNumOperands();
  // With one id, the optimiser can merge the markers of a member.
  if (C.Kind == PartMarker::Member)
    Id = MemberIds.try_emplace(Out.node(), Id).first->second;
  if (Id == All->getNumOperands())
    All->addOperand(Out.node());

  bool IsStore = isa<StoreInst>(I);
  IRBuilder<> B(IsStore ? &I : I.getNextNode());
  B.SetCurrentDebugLocation(I.getDebugLoc());
  Function *Marker =
      declareMarker(M, names::Part,
                    FunctionType::get(B.getPtrTy(),
                                      {B.getPtrTy(), B.getInt64Ty(),
                                       B.getInt32Ty(), B.getInt32Ty()},
                                      false));
  Marker->setDoesNotAccessMemory();
  Marker->setSpeculatable();
  Value *Bytes = C.Kind == PartMarker::Stated
                     ? B.CreateZExtOrTrunc(I.getOperand(1), B.getInt64Ty())
                     : B.getInt64(C.Fact.Own.Bytes);
  CallInst *Call = B.CreateCall(Marker, {IsStore ? I.getOperand(0) : &I, Bytes,
                                         B.getInt32(C.Kind), B.getInt32(Id)});
  if (IsStore)
    I.setOperand(0, Call);
  else
    I.replaceUsesWithIf(Call, [&](Use &U) { return U.getUser() != Call; });
}

bool smemguard::markParts(Module &M, ModuleAnalysisManager &AM,
                          const Options &Opts) {
  std::optional<PartFacts> Facts = takeFacts(M);
  if (!Opts.Parts || isChecked(M) || M.getNamedMetadata(names::Parts))
    return Facts.has_value();
  M.getOrInsertNamedMetadata(names::Parts);
  forgetAnalyses(M, AM);
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  if (Vars.empty())
    return true;
  const FunctionSet &Unaffected = AM.getResult<UnaffectedAnalysis>(M);
  Finder Find(Vars, *AM.getResult<OriginsAnalysis>(M), Facts);
  std::vector<Candidate> All;
  for (Function &F : M)
    if (!F.isDeclaration() && !Unaffected.contains(&F) &&
        isUserFile(M, locate(F).File))
      append_range(All, Find.in(F));
  DenseMap<MDNode *, unsigned> MemberIds;
  for (const Candidate &C : All)
    mark(C, MemberIds);
  return true;
}

bool smemguard::unmarkParts(Module &M) {
  NamedMDNode *All = M.getNamedMetadata(names::Parts);
  if (All)
    All->eraseFromParent();
  Function *Marker = M.getFunction(names::Part);
  if (!Marker)
    return All;
  for (User *U : make_early_inc_range(Marker->users())) {
    U->replaceAllUsesWith(U->getOperand(0));
    cast<Instruction>(U)->eraseFromParent();
  }
  Marker->eraseFromParent();
  return true;
}
