#pragma once

#include <longstride/spgemm/probing.hpp>
#include <longstride/spgemm/team/row_products.hpp>

namespace longstride::detail::spgemm {

/// A set of columns in scratch memory, which must never be full.
struct ScratchTable {
  Key* keys;
  Probing<Key> probing;

  /// Returns the slot of `column`, and counts it in `added` if it is new.
  template <class Team>
  LONGSTRIDE_INLINE Key insert(const Team& team, Key column, Key& added) const {
    const auto claims = [&](Key slot) {
      Key found = team.peek(keys + slot);
      if (found == no_key) found = team.compare_and_swap(keys + slot, no_key, column);
      added += found == no_key ? 1 : 0;
      return found == no_key || found == column;
    };
    // Most columns need no loop, and no step.
    Key slot = probing.first(column);
    if (claims(slot)) return slot;
    do {
      slot = probing.after(slot, column);
    } while (!claims(slot));
    return slot;
  }

  /// The same for a whole warp, in which no_key is no column. Lanes that leave a loop of atomics
  /// one by one are slow to join again, so all stay until the last has its slot.
  template <class Team>
  LONGSTRIDE_INLINE Key insert_in_step(const Team& team, Key column, Key& added) const {
    const auto claims = [&](Key slot) {
      const Key found = team.compare_and_swap(keys + slot, no_key, column);
      added += found == no_key ? 1 : 0;
      return found == no_key || found == column;
    };
    Key slot = probing.first(column);
    bool searches = column != no_key && !claims(slot);
    if (team.ballot(searches) == 0) return slot;
    const Key step = probing.step(column);
    do {
      if (searches) {
        slot = probing.wrapped(slot + step);
        searches = !claims(slot);
      }
    } while (team.ballot(searches) != 0);
    return slot;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Key find(Key column) const {
    Key slot = probing.first(column);
    while (keys[slot] != column) slot = probing.after(slot, column);
    return slot;
  }
};

}  // namespace longstride::detail::spgemm
