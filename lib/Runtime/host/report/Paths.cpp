//===- Paths.cpp - A byte of a variable, as the source names it -----------===//

#include "Paths.h"
#include <inttypes.h>

namespace smemguard::rt {

int64_t Shape::stride(unsigned Dimension) const {
  int64_t Bytes = ElementBytes;
  for (unsigned I = Dimension + 1; I < Rank; ++I)
    Bytes *= Dims[I];
  return Bytes ? Bytes : 1;
}

void Shape::addSubscripts(Text &Out, int64_t Offset, const char *Open,
                          const char *Between) const {
  for (unsigned I = 0; I != Rank; ++I) {
    int64_t Step = stride(I);
    Out.add("%s%" PRId64, I ? Between : Open,
            Offset / Step - (Offset % Step < 0));
    Offset = (Offset % Step + Step) % Step;
  }
  if (Rank)
    Out.add("]");
}

Shape shapeOf(const abi::Tables &T, const abi::Variable &V) {
  return {T[V.Dims], V.Dims.Count, V.ElementBytes};
}

/// Adds the path to byte \p Offset as far as the innermost shape that \p Suits,
/// which may cut that shape short.
template <typename Test>
static void addPathIf(Text &Out, const abi::Tables &T, const abi::Variable &V,
                      int64_t Offset, Test Suits) {
  Shape Outer = shapeOf(T, V);
  auto AddElement = [&] {
    Out.add("%s", T[V.Name]);
    Outer.addSubscripts(Out, Offset);
  };
  abi::List<abi::Member> Members = T[T.Members][&V - T[T.Variables]];
  // The members of a union overlap, so several may hold the byte.
  for (uint32_t I = 0; I != Members.Count; ++I) {
    const abi::Member &M = T[Members][I];
    uint64_t Within = Offset % V.ElementBytes - M.Offset;
    Shape Inner{T[M.Dims], M.Dims.Count, M.ElementBytes};
    if (Within < M.Bytes && Suits(Inner)) {
      AddElement();
      Out.add(".%s", T[M.Name]);
      return Inner.addSubscripts(Out, Within);
    }
  }
  if (Suits(Outer))
    AddElement();
}

void addPath(Text &Out, const abi::Tables &T, const abi::Variable &V,
             int64_t Offset) {
  addPathIf(Out, T, V, Offset, [](Shape &) { return true; });
}

void addArrayPath(Text &Out, const abi::Tables &T, const abi::Variable &V,
                  int64_t Offset, uint32_t Count, uint64_t Bytes) {
  addPathIf(Out, T, V, Offset, [&](Shape &S) {
    for (unsigned I = 0; I != S.Rank; ++I)
      if (S.Dims[I] == Count && uint64_t(S.stride(I)) == Bytes) {
        S = {S.Dims, I, uint32_t(Count * Bytes)};
        return true;
      }
    return false;
  });
}

} // namespace smemguard::rt
