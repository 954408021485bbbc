//===- Paths.h - A byte of a variable, as the source names it ---*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_HOST_REPORT_PATHS_H
#define SMEMGUARD_RUNTIME_HOST_REPORT_PATHS_H

#include "Output.h"
#include "smemguard/ABI.h"

namespace smemguard::rt {

/// The dimensions of a variable or a member.
struct Shape {
  const uint32_t *Dims;
  uint32_t Rank, ElementBytes;

  /// The bytes from one index of \p Dimension to the next.
  int64_t stride(unsigned Dimension) const;
  /// Adds the subscripts of the element at byte \p Offset, as "[2][7]".
  void addSubscripts(Text &Out, int64_t Offset, const char *Open = "[",
                     const char *Between = "][") const;
};

Shape shapeOf(const abi::Tables &T, const abi::Variable &V);

/// Adds what lies at byte \p Offset of \p V, as "cells[2].keys[7]".
void addPath(Text &Out, const abi::Tables &T, const abi::Variable &V,
             int64_t Offset);
/// Adds the row or member of \p Count elements, each of \p Bytes, that holds
/// byte \p Offset of \p V; or nothing, if there is none.
void addArrayPath(Text &Out, const abi::Tables &T, const abi::Variable &V,
                  int64_t Offset, uint32_t Count, uint64_t Bytes);

} // namespace smemguard::rt

#endif
