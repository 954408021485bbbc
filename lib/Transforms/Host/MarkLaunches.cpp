//===- MarkLaunches.cpp - Tells the runtime each launch's line ------------===//
//
// A report gives the line of the launch. That is seldom
// the line of the CUDA call, which sits in a stub or a library's header, so the
// user's own call leaves it in a thread-local:
//
//   store @site, @__smemguard_launch_site_v1
//   call @__device_stub__kernel(...)
//   store null, @__smemguard_launch_site_v1
//
//===----------------------------------------------------------------------===//

#include "MarkLaunches.h"
#include "smemguard/ABI.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/SourceLoc.h"
#include "smemguard/IR/Unit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace smemguard;

static bool isStub(const Function &F) {
  return F.getName().contains("__device_stub__");
}

static bool isInUserFile(const Instruction &I) {
  const DILocation *Loc = I.getDebugLoc();
  return Loc && Loc->getLine() && isUserFile(*I.getModule(), locate(*Loc).File);
}

/// The calls in the user's files that launch a kernel or set its limit,
/// themselves or through library code.
static SetVector<CallBase *> findLaunches(Module &M,
                                          ArrayRef<Function *> Wrapped) {
  SetVector<CallBase *> Launches;
  SetVector<Function *> Launchers;
  for (Function *F : Wrapped)
    if (F->getName().contains("cudaLaunch") ||
        F->getName() == "cudaFuncSetAttribute" ||
        F->getName().starts_with("cudaGraph"))
      Launchers.insert(F);
  for (Function &F : M)
    if (isStub(F))
      Launchers.insert(&F);

  // `pointer<<<...>>>(...)` shows only as a configuration and an indirect call.
  if (Function *Configure = M.getFunction("__cudaPushCallConfiguration")) {
    DenseSet<std::pair<const Function *, unsigned>> Lines;
    SetVector<Function *> Configuring;
    for (User *U : Configure->users())
      if (auto *Call = dyn_cast<CallBase>(U)) {
        Lines.insert({Call->getFunction(), locate(*Call).Line});
        Configuring.insert(Call->getFunction());
      }
    for (Function *F : Configuring)
      for (Instruction &I : instructions(F)) {
        auto *Call = dyn_cast<CallBase>(&I);
        if (!Call || !Call->isIndirectCall())
          continue;
        if (!isInUserFile(I))
          Launchers.insert(F);
        else if (Lines.contains({F, locate(I).Line}))
          Launches.insert(Call);
      }
  }

  for (unsigned I = 0; I != Launchers.size(); ++I)
    for (Use &U : Launchers[I]->uses()) {
      auto *Call = dyn_cast<CallBase>(U.getUser());
      if (!Call || !Call->isCallee(&U) || isStub(*Call->getFunction()))
        continue;
      if (isInUserFile(*Call))
        Launches.insert(Call);
      else
        Launchers.insert(Call->getFunction());
    }
  return Launches;
}

void smemguard::markLaunches(Module &M, ArrayRef<Function *> Wrapped) {
  IRBuilder<> B(M.getContext());
  Constant *Null = Constant::getNullValue(B.getPtrTy());
  // Not hidden: the stub, and so the wrapper, may be in another library.
  auto *Current = new GlobalVariable(M, B.getPtrTy(), /*isConstant=*/false,
                                     GlobalValue::WeakAnyLinkage, Null,
                                     SMEMGUARD_LAUNCH_SITE_SYMBOL, nullptr,
                                     GlobalValue::GeneralDynamicTLSModel);
  auto Set = [&](BasicBlock::iterator Before, Constant *Site) {
    B.SetInsertPoint(Before);
    B.CreateStore(Site, B.CreateThreadLocalAddress(Current));
  };

  StringMap<Constant *> Files;
  for (CallBase *Call : findLaunches(M, Wrapped)) {
    if (Call->isMustTailCall())
      continue;
    SourceLoc Loc = locate(*Call);
    Constant *&File = Files[Loc.File];
    if (!File)
      File = B.CreateGlobalString(Loc.File, names::LaunchFile, 0, &M);
    Constant *Fields = ConstantStruct::getAnon({File, B.getInt32(Loc.Line)});
    Set(Call->getIterator(),
        new GlobalVariable(M, Fields->getType(), /*isConstant=*/true,
                           GlobalValue::PrivateLinkage, Fields,
                           names::LaunchSite));
    if (!Call->isTerminator())
      Set(std::next(Call->getIterator()), Null);
    else
      for (BasicBlock *After : successors(Call))
        Set(After->getFirstInsertionPt(), Null);
  }
}
