#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/base/unaligned.hpp>
#include <longstride/triangular/team/lane.hpp>
#include <longstride/triangular/team/pack.hpp>

namespace longstride::detail::triangular {

/// Entries in a lane's registers. One that it lacks has the position -1 and the coefficient zero.
template <class Stored, class Int>
struct LaneTerms {
  Int position[entries_per_lane];
  Stored coefficient[entries_per_lane];

  /// Trades with `next`, so that these hold the unknowns that will be solved later. A long row
  /// then keeps for last what it would have to wait for, wherever in the row that lies.
  LONGSTRIDE_INLINE void keep_later(LaneTerms& next) {
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane; ++t) {
      if (next.position[t] < position[t]) continue;
      Kokkos::kokkos_swap(position[t], next.position[t]);
      Kokkos::kokkos_swap(coefficient[t], next.coefficient[t]);
    }
  }
};

/// What a solve for one pass of columns works on, and the steps that all its kernels share.
/// InPlace says that the triangle has stored_offsets.
template <class Scalar, class Stored, int Count, class Int, bool InPlace>
struct SolveArrays {
  using Position = Int;
  using Terms = LaneTerms<Stored, Int>;
  using Unknown = Pack<Scalar, Count>;
  using Coefficient = Stored;

  struct Lane : SliceLane<Int> {
    /// In place, entry e of its row lies at this plus stored_step times e, modulo 2^32.
    std::uint32_t stored_base = 0;
  };

  const Slice* slices;
  OrderedTriangle triangle;
  const std::uint8_t* inner_needs;
  Index size;
  Vectors b;
  Vectors x;
  bool writes_x;
  int columns;
  int given_packs_shift;
  Index* counter;
  Unknown* unknowns;

  /// What the first lane of a row has of it. A piece's sum starts from zero and is not divided.
  struct Row {
    Int number;
    Scalar diagonal{1};
    Unknown right_side{};
  };

  /// The logarithm of the packs in an unknown. For a narrow schedule, small packs mean one column.
  [[nodiscard]] LONGSTRIDE_INLINE int packs_shift() const {
    return sizeof(Int) == 4 && sizeof(Unknown) < largest_pack_bytes ? 0 : given_packs_shift;
  }

  template <class Team>
  [[nodiscard]] LONGSTRIDE_INLINE Lane lane_of(const Team& team, const Slice& slice) const {
    Lane lane{{team, slice, triangle.offsets, packs_shift()}};
    if (InPlace && lane.has_row) {
      const int is_upper = triangle.stored_step < 0 ? 1 : 0;
      const Int row = index_at(triangle.row_at_position, lane.position);
      const Int first = index_at(triangle.offsets, lane.position);
      lane.stored_base = triangle.stored_offsets[row + is_upper] -
                         static_cast<std::uint32_t>(is_upper + triangle.stored_step * first);
    }
    return lane;
  }

  /// A lane's pack of an unknown, among `all` of the pass or those of a team.
  [[nodiscard]] LONGSTRIDE_INLINE Unknown* place(Unknown* all, Int position,
                                                 const Lane& lane) const {
    return all + lane.pack + (Index{position} << packs_shift());
  }

  [[nodiscard]] LONGSTRIDE_INLINE Unknown* unknown(Int position, const Lane& lane) const {
    return place(unknowns, position, lane);
  }

  /// Where the sum of a piece goes. No two pieces begin within piece_entries of each other.
  [[nodiscard]] LONGSTRIDE_INLINE Unknown* piece_sum(const Lane& lane, Int piece) const {
    return unknown(static_cast<Int>(size) +
                       index_at(triangle.offsets, lane.position) / Int{piece_entries} + piece,
                   lane);
  }

  [[nodiscard]] LONGSTRIDE_INLINE Stored value(const Lane& lane, Int entry) const {
    if constexpr (InPlace) {
      return load_value<Stored>(
          triangle.values,
          lane.stored_base + static_cast<std::uint32_t>(triangle.stored_step * entry));
    } else {
      return static_cast<const Stored*>(triangle.values)[entry];
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE Stored diagonal(const Lane& lane) const {
    if constexpr (InPlace) {
      return value(lane, index_at(triangle.offsets, lane.position + 1));
    } else {
      return static_cast<const Stored*>(triangle.diagonal)[lane.position];
    }
  }

  /// Takes the next of a lane's entries.
  LONGSTRIDE_INLINE Terms take_terms(Lane& lane) const {
    Terms terms;
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane; ++t, lane.entry += lane.lanes) {
      const bool present = lane.has_entries();
      terms.position[t] = present ? index_at(triangle.keys, lane.entry) : -1;
      terms.coefficient[t] = present ? value(lane, lane.entry) : Stored{};
    }
    return terms;
  }

  /// The row that the lane leads, or -1.
  [[nodiscard]] LONGSTRIDE_INLINE Int row_number(const Lane& lane, Slice::Kind kind) const {
    const bool leads = lane.leads && kind != Slice::Kind::piece;
    return leads ? index_at(triangle.row_at_position, lane.position) : -1;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Row load_row(const Lane& lane, Int number) const {
    Row row{number};
    if (number < 0) return row;
    if (triangle.diagonal != nullptr) row.diagonal = Scalar(diagonal(lane));
    LONGSTRIDE_UNROLL
    for (int c = 0; c < Count; ++c) {
      const int column = lane.pack * Count + c;
      if (column < columns) row.right_side.value[c] = b.at<Scalar>(row.number, column);
    }
    return row;
  }

  LONGSTRIDE_INLINE static void subtract(Unknown& sum, const Stored& coefficient,
                                         const Unknown& found) {
    LONGSTRIDE_UNROLL
    for (int c = 0; c < Count; ++c) sum.value[c] -= Scalar(coefficient) * found.value[c];
  }

  LONGSTRIDE_INLINE static void subtract(Unknown& sum, const Terms& terms,
                                         const Unknown (&found)[entries_per_lane]) {
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane; ++t) subtract(sum, terms.coefficient[t], found[t]);
  }

  /// divide_value(v) is v over the row's diagonal entry.
  template <class Divide>
  [[nodiscard]] LONGSTRIDE_INLINE Unknown solved(Unknown sum, const Divide& divide_value) const {
    if (triangle.diagonal == nullptr) return sum;
    LONGSTRIDE_UNROLL
    for (Scalar& value : sum.value) value = divide_value(value);
    return sum;
  }

  LONGSTRIDE_INLINE void write_x(const Lane& lane, Index row, const Unknown& found) const {
    LONGSTRIDE_UNROLL
    for (int c = 0; c < Count; ++c) {
      const int column = lane.pack * Count + c;
      if (writes_x && column < columns) x.at<Scalar>(row, column) = found.value[c];
    }
  }
};

}  // namespace longstride::detail::triangular
