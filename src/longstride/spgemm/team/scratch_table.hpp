#pragma once

#include <longstride/primitives/lane_group.hpp>
#include <longstride/spgemm/probing.hpp>
#include <longstride/spgemm/team/row_products.hpp>

namespace longstride::detail::spgemm {

/// Sets PerLane items for each lane of a group to copies of `word`.
template <int PerLane, class Group, class Item>
LONGSTRIDE_INLINE void fill_scratch(const Group& group, Item* start, Key word) {
  auto* chunks = reinterpret_cast<Keys*>(start);
  LONGSTRIDE_UNROLL
  for (int i = 0; i < static_cast<int>(PerLane * sizeof(Item) / sizeof(Keys)); ++i)
    chunks[(i * group.size()) + group.lane()] = {{word, word, word, word}};
}

/// A set of columns in scratch memory, which must never be full.
template <class Column>
struct ScratchTable {
  static constexpr Column none = no_column<Column>;

  Column* keys;
  Probing<Column> probing;

  /// Returns the slot of `column`, and counts it in `added` if it is new.
  template <class Team>
  LONGSTRIDE_INLINE int insert(const Team& team, Column column, Key& added) const {
    // Most columns need no loop, and no step.
    Column slot = probing.first(column);
    if (claims(team, slot, column, added)) return static_cast<int>(slot);
    do {
      slot = probing.after(slot, column);
    } while (!claims(team, slot, column, added));
    return static_cast<int>(slot);
  }

  /// The same for a whole warp, in which some lanes may have no column. Lanes that leave a loop of
  /// atomics one by one are slow to join again, so all stay until the last has its slot.
  template <class Team>
  LONGSTRIDE_INLINE int insert_in_step(const Team& team, Column column, Key& added) const {
    Column slot = probing.first(column);
    Column found = none;
    if (column != none) found = team.compare_and_swap(keys + slot, none, column);
    const auto collides = [&] { return found != none && found != column; };
    if (team.ballot(collides()) != 0) {
      const Column step = probing.step(column);
      do {
        if (collides()) {
          slot = probing.wrapped(slot + step);
          found = team.compare_and_swap(keys + slot, none, column);
        }
      } while (team.ballot(collides()) != 0);
    }
    added += found == none && column != none ? 1 : 0;
    return static_cast<int>(slot);
  }

  /// The set has `column`, and no longer changes.
  [[nodiscard]] LONGSTRIDE_INLINE int find(Column column) const {
    Column slot = probing.first(column);
    while (keys[slot] != column) slot = probing.after(slot, column);
    return static_cast<int>(slot);
  }

  /// Turns the set of a whole team, with PerThread slots each, into a sorted list. Empty slots go
  /// to the end. It ends with a barrier.
  template <int PerThread, class Team>
  LONGSTRIDE_INLINE void sort(const LaneGroup<Team>& group) const {
    auto* fours = reinterpret_cast<FourKeys<Column>*>(keys);
    Column mine[PerThread];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < PerThread; ++i) mine[i] = keys[i * group.size() + group.lane()];
    group.barrier();
    sort_in_registers(group, mine, fours);
    LONGSTRIDE_UNROLL
    for (int i = 0; i < PerThread; i += 4)
      fours[(PerThread * group.lane() + i) / 4] = {
          {mine[i], mine[i + 1], mine[i + 2], mine[i + 3]}};
    group.barrier();
  }

 private:
  template <class Team>
  LONGSTRIDE_INLINE bool claims(const Team& team, Column slot, Column column, Key& added) const {
    Column found = team.peek(keys + slot);
    if (found == none) found = team.compare_and_swap(keys + slot, none, column);
    added += found == none ? 1 : 0;
    return found == none || found == column;
  }
};

}  // namespace longstride::detail::spgemm
