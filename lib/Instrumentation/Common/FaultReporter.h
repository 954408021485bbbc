//===- FaultReporter.h - The call that a failed check makes -----*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_COMMON_FAULTREPORTER_H
#define SMEMGUARD_INSTRUMENTATION_COMMON_FAULTREPORTER_H

#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/IR/PartNames.h"
#include "llvm/IR/IRBuilder.h"
#include <memory>

namespace smemguard {

/// One access under a check.
struct FaultSite {
  SourceChain Where;
  AccessKind Kind;
  llvm::StringRef Name;
  int64_t Delta;  ///< Its distance from Fault::Offset.
  uint64_t Bytes; ///< 0 if the size is Fault::Bytes.
  llvm::Align Alignment;
  bool FromBlockIndex;
};

/// What a failed check knows. The runtime works out which site is at fault.
struct Fault {
  abi::Scope Of;
  /// In program order.
  llvm::ArrayRef<FaultSite> Sites;
  /// i32: an Id; for Scope::Part, the neighbour's size; null for Scope::Block.
  llvm::Value *Variable = nullptr;
  llvm::Value *Offset = nullptr; ///< i64, signed.
  llvm::Value *Limit = nullptr;  ///< i32.
  llvm::Value *Bytes = nullptr;  ///< i64; null if all sizes are fixed.
  /// i32: the shared-window address that Offset stands for or, for
  /// Scope::Subobject and Scope::Part, the offset in the variable.
  llvm::Value *Address = nullptr;
  /// Whether the thread goes on afterwards.
  bool Recover = false;
  /// For Scope::Part, the part and the Id of its variable.
  const PartInfo *Part = nullptr;
  unsigned PartOf = 0;
};

class FaultReporter {
public:
  FaultReporter(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
  ~FaultReporter();

  /// Emits one call, which does not return unless F.Recover is set.
  void emit(llvm::IRBuilderBase &B, const Fault &F);
  /// Puts \p Site in the tables, for a checker with a runtime of its own.
  abi::Ref<abi::Group> describe(const FaultSite &Site,
                                const llvm::Function &In);
  /// The address of the tables.
  llvm::Constant *tables();
  /// Writes the tables and links the device runtime, if anything was emitted.
  void finish(llvm::ModuleAnalysisManager &AM);

private:
  struct Tables;
  std::unique_ptr<Tables> T;
};

} // namespace smemguard

#endif
