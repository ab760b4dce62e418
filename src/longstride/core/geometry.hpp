#pragma once

// How a range is cut among launches, teams and threads. Everything here is a pure function of the
// size, and none of it forms a value beyond the end of the range.

#include <longstride/base/index.hpp>

namespace longstride::detail {

struct Span {
  Index begin = 0;
  Index end = 0;
  [[nodiscard]] LONGSTRIDE_INLINE constexpr Index size() const { return end - begin; }
};

/// Tile `which` of [0, count), cut into ceil_div(count, size) tiles.
LONGSTRIDE_INLINE constexpr Span tile(Index count, Index size, Index which) {
  const Index begin = which * size;
  return {begin, begin + smaller(size, count - begin)};
}

/// Share `which` of [0, count), cut into `shares` nearly equal parts.
LONGSTRIDE_INLINE constexpr Span share(Index count, Index shares, Index which) {
  const Index size = count / shares;
  const Index longer = count % shares;
  const Index begin = which * size + smaller(which, longer);
  return {begin, begin + size + (which < longer ? 1 : 0)};
}

/// The same, with every share beginning at a multiple of `granule`. Some may be empty.
LONGSTRIDE_INLINE constexpr Span granular_share(Index count, Index granule, Index shares,
                                                Index which) {
  const Index granules = ceil_div(count, granule);
  const Span mine = share(granules, shares, which);
  return {mine.begin < granules ? mine.begin * granule : count,
          mine.end < granules ? mine.end * granule : count};
}

/// Calls body(span) for consecutive tiles of `range`, each at most `size` long.
template <class Body>
void for_each_tile(Span range, Index size, const Body& body) {
  while (range.size() > 0) {
    const Index end = range.begin + smaller(size, range.size());
    body(Span{range.begin, end});
    range.begin = end;
  }
}

/// Gives each device thread up to `most_steps` indices, `width` apart so that accesses coalesce.
/// One index a thread cannot keep a large device's memory busy; a short range needs the threads,
/// and is soonest done in one wave of them.
class Batches {
 public:
  static constexpr int most_steps = 4;
  static constexpr Index width = 256;

  constexpr Batches(Index count, Index resident_threads)
      : count_(count),
        steps_(static_cast<int>(smaller<Index>(count / resident_threads + 1, most_steps))) {}

  [[nodiscard]] constexpr Index threads() const { return ceil_div(count_, width * steps_) * width; }

  [[nodiscard]] LONGSTRIDE_INLINE constexpr Index first(Index thread) const {
    const Index lane = thread & (width - 1);
    return (thread - lane) * steps_ + lane;
  }

  /// Whether the thread that starts at `first` owns first + step * width.
  [[nodiscard]] LONGSTRIDE_INLINE constexpr bool owns(Index first, int step) const {
    return step < steps_ && step * width < count_ - first;
  }

 private:
  Index count_;
  int steps_;
};

}  // namespace longstride::detail
