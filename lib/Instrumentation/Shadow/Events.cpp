//===- Events.cpp - What the shadow checkers follow -----------------------===//

#include "Events.h"
#include "Instrumentation/Common/Exemptions.h"
#include "Instrumentation/Prepare/Lines.h"
#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/Analysis/Memory/SharedVariables.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

static AccessNote noteOf(const Access &A, const SharedVariables &Vars,
                         const Origins &Where, const Exemptions &Exempt) {
  AccessNote Note;
  Origin From{{}, Origin::Unknown};
  if (A.Address)
    From = Where.ofAddress(A.Address, A.Form, *A.I);
  if (From.Variables.empty() && !(From.Flags & Origin::Unknown))
    return Note;
  Note.Where = originalPlace(A, Where);
  Note.MayBePadding = From.Flags & Origin::Unknown;
  Note.Variables.resize(std::distance(Vars.begin(), Vars.end()) + 1,
                        From.Flags & Origin::Unknown);
  Note.OptedOut = Exempt.covers(*A.I);
  for (unsigned Id : From.Variables) {
    const SharedVariable &Var = Vars[Id];
    Note.Variables.set(Var.Global->isDeclaration() ? 0 : Id + 1);
    Note.OptedOut |= Exempt.covers(Var);
    Note.MayBePadding |= !Var.Decl.Members.empty() ||
                         Var.Decl.ElementSize == 1 ||
                         Var.K == SharedVariable::Dynamic;
  }
  Note.IsInside = !From.Flags && !Note.OptedOut;
  return Note;
}

void Notes::take(Function &F, const SharedVariables &Vars, const Origins &Where,
                 const Exemptions &Exempt) {
  LLVMContext &Ctx = F.getContext();
  for (Instruction &I : instructions(F)) {
    SmallVector<AccessNote, 1> Found;
    if (!I.hasMetadata(LLVMContext::MD_nosanitize))
      for (const Access &A : accessesOf(I))
        Found.push_back(noteOf(A, Vars, Where, Exempt));
    if (none_of(Found, [](AccessNote &N) { return N.Variables.any(); }) &&
        !I.isTerminator() && !anySync(I, Sync::Exits))
      continue;
    I.setMetadata(names::Watched,
                  MDNode::get(Ctx, ConstantAsMetadata::get(ConstantInt::get(
                                       Type::getInt32Ty(Ctx), List.size()))));
    List.push_back(std::move(Found));
  }
}

bool Notes::has(const Instruction &I) const {
  return I.hasMetadata(names::Watched);
}

void Notes::erase(Function &F) {
  unsigned Kind = F.getContext().getMDKindID(names::Watched);
  for (Instruction &I : instructions(F))
    I.setMetadata(Kind, nullptr);
}

/// A loop around atomicCAS starts with a plain read, and so may a test that
/// saves an atomicMax. The atomic makes up for a stale value.
static bool precedesAtomic(const Access &A) {
  return isa<LoadInst>(A.I) && any_of(A.Address->users(), [&](User *U) {
           auto *I = dyn_cast<Instruction>(U);
           auto *Update = dyn_cast<AtomicRMWInst>(U);
           bool Bounds =
               Update &&
               is_contained({AtomicRMWInst::Max, AtomicRMWInst::Min,
                             AtomicRMWInst::UMax, AtomicRMWInst::UMin},
                            Update->getOperation());
           if (!I || I->getFunction() != A.I->getFunction() ||
               !(Bounds || isa<AtomicCmpXchgInst>(I)))
             return false;
           const BasicBlock *From = A.I->getParent(), *To = I->getParent();
           return From == To ? A.I->comesBefore(I)
                             : any_of(successors(From), [&](auto *Next) {
                                 return Next == To ||
                                        is_contained(successors(Next), To);
                               });
         });
}

bool DataAccess::isPlainStore() const {
  auto *Store = dyn_cast<StoreInst>(I);
  if (!Store || Atomic || !Bytes || Bytes > 16)
    return false;
  Type *Stored = Store->getValueOperand()->getType();
  return Stored->isPointerTy() || Stored->getPrimitiveSizeInBits() == 8 * Bytes;
}

Event Notes::eventOf(Instruction &I) const {
  Event E{&I, {}, orderingsOf(I)};
  const MDNode *Node = I.getMetadata(names::Watched);
  if (!Node) {
    // A failed bounds check exits too, but has ended the kernel by then.
    erase_if(E.Orderings, [](Ordering &O) { return O.K == Ordering::Exit; });
    return E;
  }
  ArrayRef<AccessNote> Found =
      List[mdconst::extract<ConstantInt>(Node->getOperand(0))->getZExtValue()];
  SmallVector<Access, 2> All = accessesOf(I);
  bool ByCopy = anySync(I, Sync::Starts, Sync::Copy);
  for (size_t N = 0; N < std::min(All.size(), Found.size()); ++N) {
    DataAccess A{All[N], &Found[N]};
    if (A.Name == "wgmma" && A.Shape && A.Shape->Rows && A.Guards.empty()) {
      if (!Found[N].OptedOut)
        E.Matrices.push_back(*A.Shape);
      continue;
    }
    if (Found[N].Variables.none() || A.Name == "mbarrier" ||
        A.Name == "tcgen05.commit")
      continue;
    if (A.Async && A.Synchronising && A.writes() && N + 1 < All.size()) {
      const Access &Barrier = All[++N];
      A.By = shadow::Agent::BulkWrite;
      A.Barrier = {Barrier.Address, Barrier.Displacement, Barrier.Form,
                   Barrier.Rank};
      if (!Barrier.Address)
        E.Orderings.push_back({Ordering::Unknown, A.Name});
    } else if (A.Async && A.Synchronising && A.Address && !A.Collective) {
      // The source of a copy between blocks is read until a peer's barrier says
      // otherwise.
      continue;
    } else if (A.Async) {
      A.By = ByCopy ? shadow::Agent::Copy : shadow::Agent::BulkRead;
    }
    A.Atomic |= precedesAtomic(A);
    E.Accesses.push_back(std::move(A));
  }
  return E;
}

bool smemguard::hasFence(const Body &B) {
  return any_of(B.Events,
                [](const Event &E) { return any_of(E.Orderings, isFence); });
}

static void dropRelaxedAtomics(Event &E) {
  erase_if(E.Orderings,
           [](const Ordering &O) { return isAtomic(O) && O.Relaxed; });
}

void smemguard::dropUnfencedAtomics(Body &Kernel) {
  for (Event &E : Kernel.Events)
    if (!E.MeetsFence)
      dropRelaxedAtomics(E);
}

void smemguard::settleAtomics(Body &B, bool HasFence) {
  for (Event &E : B.Events)
    if (!HasFence)
      dropRelaxedAtomics(E);
    else if (any_of(E.Orderings, isAtomic))
      for (DataAccess &A : E.Accesses)
        A.Atomic = true;
}
