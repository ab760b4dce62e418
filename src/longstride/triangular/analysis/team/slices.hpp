#pragma once

// The kernels that cut sorted rows into slices.

#include <longstride/core/borrow.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/loops.hpp>
#include <longstride/primitives/search.hpp>
#include <longstride/triangular/analysis/team/row_keys.hpp>
#include <longstride/triangular/plan.hpp>

namespace longstride::detail::triangular {

struct KeysByPosition {
  RowKeys keys;
  IndexArray row_at_position;

  LONGSTRIDE_INLINE Index operator[](Index position) const {
    return keys(row_at_position[position]);
  }
};

/// Notes for each position how many entries and how many slices begin there.
struct CountAtPositions {
  KeysByPosition sorted;
  IndexArray position_of_row;
  std::uint8_t* inner_needs;
  IndexArray entries;
  IndexArray slices;

  KOKKOS_FUNCTION void operator()(Index position) const {
    const StepShapes& shapes = sorted.keys.shapes;
    const Index row = sorted.row_at_position[position];
    const Index step = sorted.keys.rows.step(row);
    const Index terms = shapes.term_counts[step];
    position_of_row.set(row, position);
    inner_needs[position] = shapes.inner_needs[step];
    entries.set(position, terms);
    if (shapes.kinds[step] == StepShapes::in_pieces) {
      return slices.set(position, ceil_div(terms, piece_entries));
    }
    const int last_in_slice = (1 << (shapes.warp_shift - shapes.kinds[step])) - 1;
    const Index origin = last_in_slice == 0 ? 0 : origin_of_slices(position, sorted.keys(row));
    slices.set(position, ((position - origin) & last_in_slice) == 0 ? 1 : 0);
  }

  /// Slices are counted from the first row with this key if that is near, and otherwise from
  /// position 0. That costs a wide level one more slice, and spares its rows the search.
  [[nodiscard]] LONGSTRIDE_INLINE Index origin_of_slices(Index position, Index key) const {
    constexpr Index reach = 256;
    if (position > reach && sorted[position - reach - 1] == key) return 0;
    return first_at_least(sorted, {larger<Index>(position - reach, 0), position}, key);
  }
};

/// Both counts, for the sum that makes them offsets.
struct PositionCounts {
  struct value_type {
    Index entries = 0;
    Index slices = 0;

    LONGSTRIDE_INLINE value_type& operator+=(const value_type& other) {
      entries += other.entries;
      slices += other.slices;
      return *this;
    }
  };

  IndexArray entries;
  IndexArray slices;
  Index size;

  [[nodiscard]] LONGSTRIDE_INLINE value_type load(Index position) const {
    return position < size ? value_type{entries[position], slices[position]} : value_type{};
  }
  LONGSTRIDE_INLINE void store(Index position, const value_type& sum) const {
    entries.set(position, sum.entries);
    slices.set(position, sum.slices);
  }
};

struct MakeSlices {
  KeysByPosition sorted;
  IndexArray first_slices;
  Slice* slices;

  KOKKOS_FUNCTION void operator()(Index which) const {
    const TriangleRows& rows = sorted.keys.rows;
    const StepShapes& shapes = sorted.keys.shapes;
    const Index position = last_at_most(first_slices, Index{0}, rows.size, which);
    const Index step = rows.step(sorted.row_at_position[position]);
    Slice slice{position, -1, 0, 1, shapes.kinds[step], Slice::Kind::rows, shapes.levels[step]};
    if (slice.lanes_shift == StepShapes::in_pieces) {
      slice.piece = static_cast<std::uint32_t>(which - first_slices[position]);
      slice.lanes_shift = static_cast<std::uint8_t>(shapes.warp_shift);
      slice.kind =
          which + 1 < first_slices[position + 1] ? Slice::Kind::piece : Slice::Kind::last_piece;
    } else {
      const Index next = skip_to(first_slices, {position + 1, rows.size + 1}, which + 2) - 1;
      slice.row_count = static_cast<std::uint8_t>(next - position);
    }
    slices[which] = slice;
  }
};

/// A slice's gate ends a slice that it needs through others.
struct FindGates {
  Slice* slices;

  LONGSTRIDE_INLINE Index operator[](Index which) const { return slices[which].first_position; }

  /// The last slice that `which` needs, or one further back. Negative if there is none.
  [[nodiscard]] LONGSTRIDE_INLINE Index needed_by(Index which) const {
    if (which < gate_distance) return -1;
    return first_at_least(*this, {0, which - gate_distance + 1}, slices[which].order + 1) - 1;
  }

  KOKKOS_FUNCTION void operator()(Index which) const {
    Index needed = which;
    for (int step = 0; step < gate_steps; ++step) needed = needed_by(needed);
    if (needed >= 0) slices[which].gate = slices[needed + 1].first_position - 1;
  }
};

/// Where each level's slices begin, and then its pieces.
struct LocateWavefronts {
  const Slice* slices;
  Index slice_count;
  Index* starts;

  LONGSTRIDE_INLINE Index operator[](Index which) const {
    return 2 * slices[which].order + (slices[which].kind != Slice::Kind::rows ? 1 : 0);
  }

  KOKKOS_FUNCTION void operator()(Index i) const {
    starts[i] = first_at_least(*this, {0, slice_count}, i);
  }
};

/// Waits for `exec`.
template <class Exec>
std::vector<Wavefront> find_wavefronts(const char* label, const Exec& exec,
                                       const SliceSchedule& schedule, Index level_count) {
  std::vector<Index> starts(static_cast<std::size_t>(2 * level_count + 1));
  const Lease found = temporary<Index>(label, exec, std::ssize(starts));
  for_each_index(
      label, exec, std::ssize(starts),
      LocateWavefronts{schedule.slices.data<Slice>(), schedule.slice_count, found.data<Index>()});
  download(exec, starts.data(), found.data<Index>(), std::ssize(starts));
  std::vector<Wavefront> wavefronts;
  for (Index i = 0; i < 2 * level_count; ++i) {
    if (starts[i] < starts[i + 1]) wavefronts.push_back({{starts[i], starts[i + 1]}, i % 2 == 1});
  }
  return wavefronts;
}

}  // namespace longstride::detail::triangular
