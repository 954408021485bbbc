//===- Barriers.cpp - Divergent barriers in a block's trace ---------------===//

#include "BlockTrace.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::trace;

std::optional<Divergence> trace::findDivergence(const BlockTrace &Block) {
  // A thread that has ended keeps no other waiting.
  std::vector<std::pair<unsigned, unsigned>> First;
  for (const auto &[Number, T] : Block.Threads)
    for (auto [N, Next] : enumerate(drop_begin(T.Intervals))) {
      if (!Next.Certain)
        break;
      if (N == First.size())
        First.emplace_back(Number, Next.Site);
      if (First[N].second != Next.Site)
        return Divergence{{First[N].first, Number},
                          {First[N].second, Next.Site}};
    }
  return std::nullopt;
}

Finding trace::describeDivergence(const BlockTrace &Block, Divergence Found) {
  const Site &A = Block.Places[Found.Sites[0]],
             &B = Block.Places[Found.Sites[1]];
  // Where one helper holds both, the calls of it are what differ.
  size_t Common = std::mismatch(A.Calls.begin(), A.Calls.end(), B.Calls.begin(),
                                B.Calls.end())
                      .first -
                  A.Calls.begin();
  auto Where = [&](const Site &S) {
    return userLocation(Common < S.Calls.size() ? *S.Calls[Common] : *S.I,
                        ArrayRef(S.Calls).take_front(Common));
  };
  SourceLoc One = Where(A), Other = Where(B);
  if (Other.Line < One.Line) {
    std::swap(One, Other);
    std::swap(Found.Threads[0], Found.Threads[1]);
  }
  std::string Second = Block.nameOf(Found.Threads[1]);
  return {
      Check::Barrier,
      One,
      formatv("{0} waits at this __syncthreads() while {1} waits at another",
              Block.nameOf(Found.Threads[0]), Second),
      {{Other, Second + " waits here"},
       {One, "move the barrier out of the condition or loop that the two "
             "threads take differently"}}};
}
