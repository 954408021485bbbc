//===- Checks.h - The checks and their names --------------------*- C++ -*-===//

#ifndef SMEMGUARD_SUPPORT_CHECKS_H
#define SMEMGUARD_SUPPORT_CHECKS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <optional>

namespace smemguard {

enum class Check {
#define SMEMGUARD_CHECK(Id, Name, Default, Summary) Id,
#include "smemguard/Support/Checks.def"
};

enum class Severity { Note, Warning, Error };

struct CheckInfo {
  Check Id;
  llvm::StringRef Name;
  Severity Default;
  llvm::StringRef Summary;
};

llvm::ArrayRef<CheckInfo> allChecks();
const CheckInfo &infoOf(Check C);
/// Takes a name with or without the "smemguard-" that findings show.
std::optional<Check> checkNamed(llvm::StringRef Name);

} // namespace smemguard

#endif
