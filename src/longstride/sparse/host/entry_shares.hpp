#pragma once

#include <vector>

#include <longstride/core/geometry.hpp>

namespace longstride::detail {

/// One thread's entries of a matrix. It has a counter of its own for each group that they reach.
struct EntryShare {
  static constexpr Index least_entries = Index{1} << 14;

  Span entries;
  Span groups;
  Index shift;  ///< From a group to its counter.
};

inline void join_neighbours(std::vector<EntryShare>& shares) {
  for (std::size_t i = 0; i < shares.size(); i += 2) {
    const EntryShare first = shares[i];
    const EntryShare second = shares[smaller(i + 1, shares.size() - 1)];
    shares[i / 2] = {{first.entries.begin, second.entries.end},
                     {smaller(first.groups.begin, second.groups.begin),
                      larger(first.groups.end, second.groups.end)},
                     0};
  }
  shares.resize((shares.size() + 1) / 2);
}

/// Sets the shifts, and returns the number of counters. Shares are joined until that is within a
/// few for each entry and group.
inline Index number_counters(std::vector<EntryShare>& shares, Index group_count) {
  for (;; join_neighbours(shares)) {
    Index counters = 0;
    for (EntryShare& each : shares) {
      each.shift = counters - each.groups.begin;
      counters = saturating_sum(counters, larger<Index>(each.groups.size(), 0));
    }
    if (counters - group_count <= 4 * shares.back().entries.end) return counters;
  }
}

}  // namespace longstride::detail
