//===- Checks.cpp - The checks and their names ----------------------------===//

#include "smemguard/Support/Checks.h"

using namespace llvm;
using namespace smemguard;

static constexpr CheckInfo Table[] = {
#define SMEMGUARD_CHECK(Id, Name, Default, Summary)                            \
  {Check::Id, Name, Severity::Default, Summary},
#include "smemguard/Support/Checks.def"
};

ArrayRef<CheckInfo> smemguard::allChecks() { return Table; }

const CheckInfo &smemguard::infoOf(Check C) {
  return Table[static_cast<unsigned>(C)];
}

std::optional<Check> smemguard::checkNamed(StringRef Name) {
  Name.consume_front("smemguard-");
  for (const CheckInfo &Info : Table)
    if (Info.Name == Name)
      return Info.Id;
  return std::nullopt;
}
