//===- Limits.cpp - Reading and writing limits on registers ---------------===//

#include "Limits.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;
using namespace smemguard;

unsigned smemguard::registersEach(uint64_t Threads) {
  return std::min<uint64_t>(alignDown(65536 / alignTo(Threads, ThreadStep), 8),
                            MostRegisters);
}

unsigned smemguard::mostThreads(unsigned Registers, unsigned Threads) {
  while (Threads > AlwaysFit && Registers > registersEach(Threads))
    Threads -= ThreadStep;
  return Threads;
}

static bool hasLaunchBounds(const Function &Kernel) {
  return Kernel.hasFnAttribute("nvvm.maxntid") ||
         Kernel.hasFnAttribute("nvvm.reqntid");
}

unsigned smemguard::largestBlock(const Function &Kernel) {
  unsigned Largest = FullBlock;
  for (StringRef Name : {"nvvm.maxntid", "nvvm.reqntid"})
    if (auto Extents = blockDimensions(Kernel, Name); !Extents.empty())
      Largest = std::min<uint64_t>(Largest, product_of(Extents));
  return alignTo(Largest, 32);
}

std::optional<unsigned> smemguard::declaredLimit(const Function &Kernel) {
  if (unsigned Own = Kernel.getFnAttributeAsParsedInteger("nvvm.maxnreg"))
    return Own;
  if (!hasLaunchBounds(Kernel))
    return std::nullopt;
  uint64_t Blocks = Kernel.getFnAttributeAsParsedInteger("nvvm.minctasm", 1);
  return registersEach(
      std::clamp<uint64_t>(largestBlock(Kernel) * Blocks, 1, FullProcessor));
}

void smemguard::limitBody(Function &F, unsigned Registers) {
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  CallInst *Pragma = B.CreateCall(InlineAsm::get(
      FunctionType::get(B.getVoidTy(), false),
      ".pragma \"local_maxnreg " + std::to_string(Registers) + "\";", "",
      /*hasSideEffects=*/true));
  // ptxas refuses two in one function.
  Pragma->setCannotDuplicate();
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
}

bool smemguard::holdKernel(Function &Kernel, unsigned Registers,
                           LimitForm How) {
  if (Registers >= declaredLimit(Kernel).value_or(MostRegisters))
    return false;
  Kernel.removeFnAttr("nvvm.maxnreg");
  if (How == LimitForm::BodyOnly)
    limitBody(Kernel, Registers);
  else if (How == LimitForm::BlockSize && Registers == registersEach(FullBlock))
    Kernel.addFnAttr("nvvm.maxntid", std::to_string(FullBlock));
  else
    Kernel.addFnAttr("nvvm.maxnreg", std::to_string(Registers));
  return true;
}
