//===- FaultTables.h - Writes a unit's abi::Tables --------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_COMMON_FAULTTABLES_H
#define SMEMGUARD_INSTRUMENTATION_COMMON_FAULTTABLES_H

#include "FaultReporter.h"
#include "smemguard/ABI.h"
#include "smemguard/Analysis/Memory/StaticLayout.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"

namespace smemguard {

class FaultTables {
public:
  FaultTables(llvm::Module &M, const SharedVariables &Vars);

  /// Adds the group of a check in \p In.
  abi::Ref<abi::Group> add(const Fault &F, const llvm::Function &In);
  unsigned sites() const { return Sites; }
  /// Adds the kernels, and returns the whole block.
  llvm::StringRef finish(llvm::ModuleAnalysisManager &AM);

private:
  template <typename T> abi::List<T> append(llvm::ArrayRef<T> Records);
  template <typename T> abi::Ref<T> intern(const T &Record);
  template <typename T> void overwrite(abi::Ref<T> At, const T &Record);
  abi::Ref<char> text(llvm::StringRef Text);
  abi::Location location(const SourceLoc &Loc);
  abi::Ref<abi::Frame> frames(const SourceChain &Chain);
  abi::List<uint32_t> dims(llvm::ArrayRef<uint64_t> Dims);
  abi::List<abi::Member> members(const Declaration &Decl);
  abi::Variable variable(const SharedVariable &Var);
  uint32_t addVariable(const SharedVariable &Var);
  abi::Ref<abi::KernelLayout> kernel(const llvm::Function &F, const Reach &R,
                                     const StaticLayout &Statics);

  llvm::Module &M;
  std::string Block;
  abi::Tables Header{};
  std::vector<abi::Variable> Variables;
  std::vector<abi::List<abi::Member>> Members;
  unsigned Sites = 0;
  llvm::StringMap<uint32_t> Texts, Records;
  /// Variable ids, by a name that outlasts changes to the module.
  llvm::StringMap<uint32_t> Ids;
  struct Check {
    abi::Ref<abi::Group> At;
    abi::Group Group;
  };
  llvm::MapVector<const llvm::Function *, std::vector<Check>> Checks;
};

} // namespace smemguard

#endif
