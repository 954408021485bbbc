//===- Provenance.h - An address as a variable and an offset ----*- C++ -*-===//
//
// Beside each address that a check needs, computes in plain integer arithmetic
// which variable it is in and how far from its start:
//
//   %p = select i1 %c, ptr @a, ptr @b      %id = select i1 %c, i32 0, i32 1
//   %q = gep float, ptr %p, i64 %i         %offset = mul i64 %i, 4
//
// The pair goes with the address through private functions, aggregates and
// stack objects. What ends up unused is deleted.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_INSTRUMENTATION_COMMON_PROVENANCE_H
#define SMEMGUARD_INSTRUMENTATION_COMMON_PROVENANCE_H

#include "smemguard/Analysis/Memory/Origins.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueHandle.h"

namespace smemguard {

/// For an aggregate, both parts are aggregates of its own type, in the form
/// that they have in memory.
struct Provenance {
  /// The Id of an address that is in no known variable.
  static constexpr int NoVariable = -1;

  llvm::Value *Id = nullptr;     ///< i32.
  llvm::Value *Offset = nullptr; ///< i64, with no flags that could be broken.
};

class ProvenanceBuilder {
public:
  /// Changes the private functions and the stack objects that addresses pass
  /// through, and keeps \p Where up to date.
  ProvenanceBuilder(llvm::Module &M, const SharedVariables &Vars,
                    Origins &Where);

  const Origins &origins() const { return Where; }
  /// For use just before \p User.
  Provenance of(llvm::Value *Address, llvm::Instruction &User);
  /// Deletes the instructions that no check came to use.
  void eraseUnused();

private:
  // Values, in Provenance.cpp.
  Provenance available(llvm::Value *V);
  Provenance compute(llvm::Value &V);
  Provenance advance(llvm::User &U, llvm::Value &Carrier);
  llvm::Value *widenOffset(llvm::CastInst &Cast, llvm::Value *Offset);
  void complete(llvm::Value &V);
  Provenance none(llvm::Type *Of);

  // Calls, in ProvenanceInCalls.cpp.
  void widenSignatures(llvm::Module &M);
  void widenSignature(llvm::Function &F, bool ForResult);
  llvm::SmallVector<llvm::Type *, 2> partsFor(llvm::Value &V,
                                              llvm::Function &F);
  llvm::SmallVector<llvm::Value *, 2> send(llvm::Value &V, llvm::Function &To,
                                           llvm::Instruction &Before);
  Provenance ofArgument(llvm::Argument &Arg);
  llvm::Value *resultPart(llvm::CallBase &Call, unsigned N);
  void completeArgument(llvm::Argument &Arg);
  void completeResult(llvm::Function &F);

  // Recursion, in ProvenanceInRecursion.cpp.
  bool isPacked(llvm::Value &V) const;
  llvm::Value *wordOf(llvm::Value &V, llvm::Instruction &Before);
  Provenance unpack(llvm::Value *Word, llvm::Value &V);

  // Memory, in ProvenanceInMemory.cpp.
  void widenObjects(llvm::Module &M);
  void widenClass(const Origin &Place, const llvm::DataLayout &DL);
  uint64_t strideOf(llvm::Value *Pointer) const;
  llvm::Value *isOnStack(llvm::Value *Pointer);
  llvm::Value *partAt(llvm::Value *Pointer, unsigned Part, llvm::Type *Ty);
  Provenance encode(Provenance P, llvm::Type *Ty);
  Provenance decode(Provenance P);
  Provenance ofLoad(llvm::LoadInst &Load);
  void copyParts(llvm::Value *To, uint64_t Stride, llvm::Value *From,
                 llvm::Value *Length);
  void mirrorWrite(llvm::Instruction &Write);
  void passByValue(llvm::CallBase &Call, llvm::Argument &Arg);

  const SharedVariables &Vars;
  Origins &Where;
  llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> B;
  std::vector<llvm::WeakVH> Made;
  llvm::DenseMap<llvm::Value *, Provenance> Done;
  /// Phis, arguments and functions whose inputs are yet to be wired.
  llvm::SmallVector<llvm::Value *> Incomplete;
  /// The first of the parameters that were added for an argument.
  llvm::DenseMap<llvm::Value *, unsigned> Added;
  /// The results of widened functions, and the call that each is a part of.
  llvm::DenseMap<llvm::Value *, llvm::CallBase *> Results;
  llvm::DenseSet<llvm::Function *> Returning;
  /// In a recursive function, the word of a phi or a select; null for an
  /// argument whose word has been put on the stack.
  llvm::DenseMap<llvm::Value *, llvm::Value *> Words;
  /// By class of objects: the distance from a byte to its Id, and on from there
  /// to its Offset.
  llvm::DenseMap<unsigned, uint64_t> Strides;
};

} // namespace smemguard

#endif
