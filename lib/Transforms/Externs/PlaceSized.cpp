//===- PlaceSized.cpp - Move sized externs into dynamic shared memory -----===//
//
//   @tags = external addrspace(3) global [33 x i8]
//   @sums = external addrspace(3) global [32 x double]
//   @rest = external addrspace(3) global [0 x i32]
//   define ptx_kernel void @k() { ... @tags ... @sums ... @rest ... }
//
// becomes
//
//   @__smemguard_dynamic = external addrspace(3) global [0 x i8], align 16
//   @__smemguard_need_k = addrspace(1) global [2 x i32] [i32 304, i32 1]
//   define ptx_kernel void @k() {
//     ; report and stop if %dynamic_smem_size < 304
//     %sums = getelementptr i8, ptr addrspace(3) @__smemguard_dynamic, i32 0
//     %tags = getelementptr i8, ptr addrspace(3) @__smemguard_dynamic, i32 256
//     %rest = getelementptr i8, ptr addrspace(3) @__smemguard_dynamic, i32 304
//     ... %tags ... %sums ... %rest ...
//   }
//
// One symbol is what the hardware has, and constant offsets cost nothing. The
// price is that a helper is cloned for each layout that it can tell apart. The
// places are instructions so that they can say whose they are: see markPlace().
//
//===----------------------------------------------------------------------===//

#include "Externs.h"
#include "Layout.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/PlacedExterns.h"
#include "smemguard/IR/LaunchNeed.h"
#include "smemguard/IR/Names.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/Support/Diagnostics.h"
#include "smemguard/Support/Target.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include <map>

using namespace llvm;
using namespace smemguard;
using namespace smemguard::externs;

namespace {
/// A function as it runs under one layout.
struct Version {
  Function *Original, *Body;
  const Layout *Memory;
  DenseMap<Function *, Function *> Callees{0};
};

class Placer {
public:
  Placer(Module &M, const SharedVariables &Vars, const Reachability &Graph)
      : M(M), Vars(Vars), Graph(Graph), Plan(M, Graph) {}
  /// Reports the layouts that cannot be made.
  bool isPossible(const Options &Opts) const;
  void run();

private:
  void declareSymbol();
  Function *versionOf(Function &F, const Layout &L, bool IsEntry = false);
  void rewrite(const Version &V);
  void eraseMoved();
  SourceLoc locationOf(const Entry &E) const;

  Module &M;
  const SharedVariables &Vars;
  const Reachability &Graph;
  LayoutPlan Plan;
  GlobalVariable *Symbol = nullptr;
  std::deque<Version> Versions;
  /// By original, then by the offsets of all that it uses.
  DenseMap<Function *, std::map<SmallVector<uint64_t, 4>, Function *>> Bodies;
  DenseSet<const SharedVariable *> Moved;
  DebugPlaces Debug;
};
} // namespace

/// The declaration of the first sized extern, or else the function itself.
SourceLoc Placer::locationOf(const Entry &E) const {
  for (const SharedVariable *Var : Plan.uses(*E.F))
    if (Var && Var->Size && Var->Decl.Loc)
      return Var->Decl.Loc;
  return locate(*E.F);
}

bool Placer::isPossible(const Options &Opts) const {
  Diagnostics Diags(M, Opts);
  bool Possible = true;
  auto Refuse = [&](const Entry &E, StringRef Problem, StringRef Fix) {
    SourceLoc Loc = locationOf(E);
    Diags.report(
        {Check::ExternLayout,
         Loc,
         ("the sized externs of '" + sourceName(*E.F) + "' " + Problem).str(),
         {{Loc, Fix.str()}}});
    Possible = false;
  };
  for (const Entry &E : Plan.entries())
    if (!isUInt<31>(E.Memory->bytes()))
      Refuse(E, "take 2 GB or more",
             "make them fit in a block's shared memory");
    else if (E.Memory->bytes() && launchNeed(*E.F))
      Refuse(E, "were placed before it came to reach these",
             "link the modules first, and then run smemguard");
  Diags.finish(/*CanGoOn=*/false);
  return Possible;
}

void Placer::declareSymbol() {
  Symbol = M.getNamedGlobal(names::DynamicMemory);
  if (!Symbol)
    Symbol = declareUnsized(M, Type::getInt8Ty(M.getContext()),
                            DynamicAlignment, names::DynamicMemory);
  setDeclaration(*Symbol, {"dynamic shared memory", "char", 1, {0}});
}

Function *Placer::versionOf(Function &F, const Layout &L, bool IsEntry) {
  SmallVector<uint64_t, 4> Offsets;
  for (const SharedVariable *Var : Plan.uses(F))
    Offsets.push_back(L.offsetOf(Var));
  if (Offsets.empty())
    return &F;
  auto &Known = Bodies[&F];
  Function *&Body = Known[Offsets];
  if (Body)
    return Body;
  Body = &F;
  if (Known.size() > 1) {
    ValueToValueMapTy Map;
    Body = CloneFunction(&F, Map);
    Body->setName(F.getName() + ".smemguard." + Twine(Known.size() - 1));
  }
  // The linker must not choose another unit's copy, with that unit's offsets.
  if (Body != &F || (!IsEntry && L.bytes() && F.isDiscardableIfUnused())) {
    Body->setLinkage(GlobalValue::InternalLinkage);
    Body->setComdat(nullptr);
  }
  Versions.push_back({&F, Body, &L});
  return Body;
}

void Placer::rewrite(const Version &V) {
  Function &F = *V.Body;
  const Layout &L = *V.Memory;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (L.Rest && readsDynamicSize(I))
      reduceDynamicSize(I, L.Rest);
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      auto *Callee = dyn_cast<Function>(
          Call->getCalledOperand()->stripPointerCastsAndAliases());
      if (Function *Own = V.Callees.lookup(Callee); Own && Own != Callee)
        Call->setCalledOperand(Own);
    }
  }

  // Constants belong to the whole module, and a global of this function's own
  // sets apart those that must become instructions here.
  ValueToValueMapTy Map;
  SmallVector<const SharedVariable *> Named;
  SmallVector<Constant *> StandIns;
  Type *Byte = Type::getInt8Ty(M.getContext());
  for (const SharedVariable *Var : Graph.namedIn(*V.Original))
    if (isUnplaced(*Var) && (Var->Size || L.Rest)) {
      Named.push_back(Var);
      StandIns.push_back(declareUnsized(M, Byte, Align(), ""));
      Map[Var->Global] = StandIns.back();
    }
  if (Named.empty())
    return;
  substitute(F, Map);
  Map.clear();
  convertUsersOfConstantsToInstructions(StandIns);

  BasicBlock::iterator Start = F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  for (auto [Var, StandIn] : zip(Named, StandIns)) {
    uint64_t Offset = L.offsetOf(Var);
    Instruction *Place = GetElementPtrInst::Create(
        Byte, Symbol,
        ConstantInt::get(Type::getInt32Ty(M.getContext()), Offset),
        Var->Decl.Name, Start);
    markPlace(*Place, *Var);
    StandIn->replaceAllUsesWith(Place);
    cast<GlobalVariable>(StandIn)->eraseFromParent();
    Symbol->setAlignment(
        std::max(Symbol->getAlign().valueOrOne(), Var->Alignment));
    Moved.insert(Var);
    if (Var->Size)
      Debug.add(*Var, F, *Symbol, Offset);
  }
}

void Placer::eraseMoved() {
  removeFromUsedLists(M, [&](Constant *C) {
    const SharedVariable *Var = Vars.lookup(C);
    return Var && Var->K == SharedVariable::SizedExtern;
  });
  for (const SharedVariable &Var : Vars) {
    if (!isUnplaced(Var))
      continue;
    GlobalVariable *GV = Var.Global;
    GV->removeDeadConstantUsers();
    // Another global's initialiser, which the verifier reports, may remain.
    if (GV->use_empty() && (Var.Size || Moved.contains(&Var)))
      GV->eraseFromParent();
  }
}

/// ptxas refuses to spill to shared memory in a kernel that has dynamic memory.
static void dropSharedSpilling(Function &F) {
  static const Regex Pragma(
      R"re(\.pragma[[:space:]]*"enable_smem_spilling"[[:space:]]*;)re");
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
    if (!Asm || !Pragma.match(Asm->getAsmString()))
      continue;
    Call->setCalledOperand(InlineAsm::get(
        Asm->getFunctionType(), Pragma.sub("", Asm->getAsmString()),
        Asm->getConstraintString(), Asm->hasSideEffects()));
    OptimizationRemarkEmitter(&F, nullptr).emit([&] {
      return OptimizationRemarkMissed("smemguard", "SharedSpilling", Call)
             << "enable_smem_spilling is ignored beside a sized extern; "
                "-smemguard-sized-extern=static keeps it";
    });
  }
}

void Placer::run() {
  declareSymbol();
  // An entry cannot be cloned, so each claims its body before any call does.
  for (const Entry &E : Plan.entries())
    versionOf(*E.F, *E.Memory, /*IsEntry=*/true);
  // Code that has nothing to move keeps its own callees.
  for (bool Moves : {false, true})
    for (unsigned N = 0; N != Versions.size(); ++N)
      if (Version &V = Versions[N]; Moves == (V.Memory->bytes() != 0))
        for (Function *Callee : Graph.calledIn(*V.Original))
          V.Callees[Callee] = versionOf(*Callee, *V.Memory);
  for (const Version &V : Versions)
    rewrite(V);
  Debug.finish();

  SmallVector<GlobalValue *> Needs;
  for (const Entry &E : Plan.entries()) {
    abi::Need Need{uint32_t(E.Memory->bytes()), E.Memory->HasRest};
    if (!Need.Bytes || !isKernel(*E.F))
      continue;
    Needs.push_back(recordLaunchNeed(*E.F, Need));
    Reach R = Graph.from(*E.F);
    for (Function *F : R.Functions)
      dropSharedSpilling(*F);
    // ptxas serialises all the wgmma of a kernel that can call printf.
    guardEntry(*E.F, Need.Bytes, locationOf(E),
               /*MayPrint=*/!usesWarpgroups(R));
    OptimizationRemarkEmitter(E.F, nullptr).emit([&] {
      return OptimizationRemark("smemguard", "LaunchBytes", E.F)
             << "'" << ore::NV("Kernel", sourceName(*E.F)) << "' needs "
             << ore::NV("Bytes", Need.Bytes)
             << " bytes of dynamic shared memory for its sized externs"
             << (Need.HasUnsized ? ", plus those of its unsized extern" : "");
    });
  }
  eraseMoved();
  if (!Needs.empty())
    appendToCompilerUsed(M, Needs);
  if (Symbol->use_empty())
    Symbol->eraseFromParent();
}

bool smemguard::placeSizedExterns(Module &M, ModuleAnalysisManager &AM,
                                  const Options &Opts) {
  if (Opts.sizedExternMode(M) != SizedExternMode::Dynamic)
    return false;
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  if (none_of(Vars, [](auto &Var) { return isUnplaced(Var) && Var.Size; }))
    return false;
  Placer P(M, Vars, AM.getResult<ReachabilityAnalysis>(M));
  if (!P.isPossible(Opts))
    return false;
  P.run();
  forgetAnalyses(M, AM);
  recordPlaces(AM.getResult<ReachabilityAnalysis>(M));
  return true;
}
