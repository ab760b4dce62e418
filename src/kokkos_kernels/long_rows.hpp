#pragma once

// Kernels that give each row to one thread or warp take as long as the longest row.

#include <algorithm>
#include <map>
#include <tuple>

#include <longstride/loops.hpp>

namespace longstride::hooks {

template <class Offset>
struct FindLongestRow {
  const Offset* offsets;

  KOKKOS_FUNCTION void operator()(Index row, Index& longest) const {
    longest = Kokkos::max(longest, static_cast<Index>(offsets[row + 1] - offsets[row]));
  }
};

/// Finding it takes a wait, so the answer is remembered. A stale one costs only speed.
template <class Exec, class Offset>
Index longest_row(const Exec& exec, const Offset* offsets, Index rows, Index entries) {
  constexpr std::size_t most_remembered = 256;
  thread_local std::map<std::tuple<const void*, Index, Index>, Index> known;
  if (const auto found = known.find({offsets, rows, entries}); found != known.end())
    return found->second;
  Index longest = 0;
  reduce_indices("longstride::hooks::longest_row", exec, rows, FindLongestRow<Offset>{offsets},
                 Kokkos::Max<Index>(longest));
  if (known.size() == most_remembered) known.clear();
  return known[{offsets, rows, entries}] = longest;
}

/// Whether a row has over `harmless_length` entries, and far more than the mean or than its share
/// of a device.
template <class Exec, class Offset>
bool has_long_row(const Exec& exec, const Offset* offsets, Index rows, Index entries,
                  Index harmless_length) {
  constexpr Index most_over_mean = 16;
  if (rows == 0) return false;
  const Index share = 2048 + entries / 1024;
  const Index most = std::max(harmless_length, std::min(most_over_mean * entries / rows, share));
  return entries > most && longest_row(exec, offsets, rows, entries) > most;
}

}  // namespace longstride::hooks
