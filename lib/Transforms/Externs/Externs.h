//===- Externs.h - What the steps that rewrite externs share ----*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_EXTERNS_EXTERNS_H
#define SMEMGUARD_TRANSFORMS_EXTERNS_EXTERNS_H

#include "smemguard/Analysis/Memory/SharedVariables.h"
#include "smemguard/Support/Options.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace smemguard::externs {

/// Whether \p Var is an unsized extern that has not been given a place.
inline bool isDynamic(const SharedVariable *Var) {
  return Var->K == SharedVariable::Dynamic && !Var->Placed;
}

/// Gives each declaration the form that says what it means.
bool respell(const SharedVariables &Vars, SizedExternMode Mode);

/// A new `extern __shared__ Element Name[]`.
llvm::GlobalVariable *declareUnsized(llvm::Module &M, llvm::Type *Element,
                                     llvm::Align Alignment,
                                     const llvm::Twine &Name);

/// Replaces globals in the body of \p F alone, also inside constants.
void substitute(llvm::Function &F, llvm::ValueToValueMapTy &Map);

/// Whether \p I reads %dynamic_smem_size.
bool readsDynamicSize(const llvm::Instruction &I);
/// Makes such an instruction see \p Bytes fewer.
void reduceDynamicSize(llvm::Instruction &I, uint32_t Bytes);

/// Makes \p Kernel report and stop if its launch has fewer than \p Bytes.
void guardEntry(llvm::Function &Kernel, uint32_t Bytes, const SourceLoc &Loc,
                bool MayPrint);

/// Under -g, shows a debugger where sized externs have gone.
class DebugPlaces {
public:
  /// \p F finds \p Var at \p Offset in \p Symbol.
  void add(const SharedVariable &Var, llvm::Function &F,
           llvm::GlobalVariable &Symbol, uint64_t Offset);
  void finish();

private:
  llvm::DenseMap<const SharedVariable *, uint64_t> FirstOffsets;
  llvm::DenseMap<llvm::DICompileUnit *, llvm::SmallVector<llvm::Metadata *>>
      Added;
};

} // namespace smemguard::externs

#endif
