//===- SharedVariables.h - The module's shared variables --------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_MEMORY_SHAREDVARIABLES_H
#define SMEMGUARD_ANALYSIS_MEMORY_SHAREDVARIABLES_H

#include "smemguard/IR/SourceFacts.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Alignment.h"
#include <deque>

namespace llvm {
class Function;
class GlobalVariable;
class Module;
class Value;
} // namespace llvm

namespace smemguard {

/// What the start of dynamic shared memory is aligned to, at the least.
inline constexpr llvm::Align DynamicAlignment = llvm::Align::Constant<16>();

/// A variable as the source declares it.
struct Declaration {
  std::string Name;
  std::string ElementType; ///< "float" for `float a[4][8]`.
  uint64_t ElementSize = 1;
  /// Outermost first; 0 where no size is given; empty for a scalar or struct.
  llvm::SmallVector<uint64_t, 2> Dims;
  SourceLoc Loc;
  std::vector<MemberFact> Members;

  /// "float[4][8]".
  std::string typeName() const;
};

struct SharedVariable {
  enum Kind {
    Static,      ///< Defined in this module.
    SizedExtern, ///< Declared with a size; placed, or not yet, or kept.
    Dynamic,     ///< Unsized or a placeholder: whatever the launch gives.
  };

  unsigned Id; ///< Its position in SharedVariables.
  Kind K;
  /// For a placed variable, the dynamic symbol that it lies in.
  llvm::GlobalVariable *Global;
  /// Whether lowering gave it a place, Offset bytes into Global. A placed
  /// Dynamic variable holds %dynamic_smem_size less Offset bytes.
  bool Placed = false;
  uint64_t Offset = 0;
  uint64_t Size = 0; ///< 0 for Dynamic.
  llvm::Align Alignment;
  Declaration Decl;
};

/// Every address-space-3 global, then every place that lowering made, in module
/// order. A variable with different offsets in different kernels appears once
/// for each.
class SharedVariables {
public:
  explicit SharedVariables(llvm::Module &M);

  /// The variable whose first byte \p V is: a global, or an instruction marked
  /// with markPlace().
  const SharedVariable *lookup(const llvm::Value *V) const {
    auto It = Roots.find(V);
    return It == Roots.end() ? nullptr : &Variables[It->second];
  }
  const SharedVariable &operator[](unsigned Id) const { return Variables[Id]; }
  auto begin() const { return Variables.begin(); }
  auto end() const { return Variables.end(); }
  bool empty() const { return Variables.empty(); }

private:
  std::deque<SharedVariable> Variables;
  llvm::DenseMap<const llvm::Value *, unsigned> Roots;
};

/// Records what the frontend knows of \p GV.
void setDeclaration(llvm::GlobalVariable &GV, const Declaration &Decl);

/// An extern is one variable, however many functions declare it. This records
/// the declaration of \p Var that \p Kernel, or a function under it, uses.
void addOwnDeclaration(llvm::Function &Kernel, const SharedVariable &Var,
                       const Declaration &Own);
/// \p Var, with the first such declaration if there is one.
SharedVariable asDeclaredIn(const llvm::Function &Kernel, SharedVariable Var);

/// Whether \p GV is declared as `T a[1]`. That stands for the whole dynamic
/// region, except in a relocatable unit or after markSized(), where another
/// unit may define just such an array.
bool isOneElementExtern(const llvm::GlobalVariable &GV);
void markSized(llvm::GlobalVariable &GV);

/// Marks \p GEP, a `getelementptr i8, <dynamic symbol>, <constant>`, as the
/// start of \p Var, so that checks still test accesses against Var's own
/// bounds.
void markPlace(llvm::Instruction &GEP, const SharedVariable &Var);

} // namespace smemguard

#endif
