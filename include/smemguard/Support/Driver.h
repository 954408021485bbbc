//===- Driver.h - What Clang's driver was asked to do -----------*- C++ -*-===//

#ifndef SMEMGUARD_SUPPORT_DRIVER_H
#define SMEMGUARD_SUPPORT_DRIVER_H

#include <string>
#include <vector>

namespace smemguard {

/// Under opt, or any other program than Clang, the defaults hold.
struct DriverCommand {
  /// Whether the device code goes straight into a host object.
  bool EmbedsDeviceCode = false;
  bool RunsPtxas = false;
  /// The values of --ptxas-path, --cuda-path and each -Xcuda-ptxas.
  std::string Ptxas, Toolkit;
  std::vector<std::string> PtxasArguments;

  static const DriverCommand &get();
};

} // namespace smemguard

#endif
