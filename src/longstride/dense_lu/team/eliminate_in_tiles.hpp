#pragma once

// A grid of lanes holds a matrix in its registers, cyclically in both directions. Rows stay where
// they are, and take their places as the result is stored. Registers have no run-time index, so a
// lane's columns rotate: the pivot's is always the first.

#include <longstride/base/bits.hpp>
#include <longstride/dense_lu/team/pivots.hpp>
#include <longstride/dense_lu/team/stage.hpp>
#include <longstride/dense_lu/tuning.hpp>
#include <longstride/primitives/lane_group.hpp>
#include <longstride/primitives/warp.hpp>

namespace longstride::detail::dense_lu {

template <class Team, class Scalar, int Widest, int RowLanes, int ColumnLanes>
struct EliminateInTiles {
  static constexpr int widest = Widest;
  static constexpr int rows = Widest / RowLanes;
  static constexpr int columns = Widest / ColumnLanes;
  static constexpr int lanes = RowLanes * ColumnLanes;
  static constexpr int shift = tuning::shift_of(lanes);
  static constexpr int threads = larger(lanes, 64);
  static constexpr int matrices = threads / lanes;
  static constexpr int teams_per_processor =
      tuning::teams_with_tiles(threads, (rows * columns + rows) * sizeof(Scalar));

  /// Each warp of a matrix looks for the pivot, with so many rows to a lane.
  static constexpr int searchers = smaller(lanes, int{Team::lanes});
  static constexpr int searched = (Widest + searchers - 1) / searchers;

  /// What the lanes of a matrix tell each other. All but `pivot_row` are by row.
  struct Exchange {
    Scalar column[Widest];
    Scalar multipliers[Widest];
    Scalar new_column[Widest];
    Scalar pivot_row[Widest];
    /// An inverse's rows are divided by their pivots at the end.
    Scalar scales[Widest];
    std::uint8_t row_of_step[Widest];
    std::uint8_t step_of_row[Widest];
  };
  /// In Scalars. An odd multiple of `banks` puts the matrices of a warp in different ones.
  static constexpr int banks = smaller<int>(lanes, 64 / sizeof(Scalar));
  static constexpr int exchange_distance =
      static_cast<int>(round_up(sizeof(Exchange) / sizeof(Scalar), Index{2} * banks)) + banks;

  using Stage = StageShape<matrices, Widest + 1, Widest>;
  static constexpr bool is_staged = Stage::places * sizeof(Scalar) <= tuning::most_staged_bytes;
  static constexpr int scratch_scalars =
      matrices * exchange_distance + (is_staged ? Stage::places : 0);
  static constexpr int scratch_bytes =
      scratch_scalars * static_cast<int>(sizeof(Scalar)) + 4 * (matrices + 1);

  Elimination job;
  std::uint64_t* first_singular;
  StagedMatrices<Stage> result{job.result, job.width};

  struct Lane {
    LaneGroup<Team> group;
    Exchange& exchange;
    int first_row;
    int first_column;
    /// A bit for each of the searched rows that has not been a pivot's.
    std::uint32_t candidates;
    bool is_sound;
    Scalar a[rows][columns];

    [[nodiscard]] LONGSTRIDE_INLINE int row(int r) const { return first_row + r * RowLanes; }
    [[nodiscard]] LONGSTRIDE_INLINE int column(int c) const {
      return first_column + c * ColumnLanes;
    }
    [[nodiscard]] LONGSTRIDE_INLINE int searched_row(int s) const {
      return (group.lane() & (searchers - 1)) + s * searchers;
    }
  };

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const LaneGroup<Team> group(team, shift);
    auto* scratch = team.template scratch<Scalar>();
    Scalar* stage = scratch + matrices * exchange_distance;
    Scalar* staged = stage + group.number() * Stage::matrix_distance;
    auto* is_left_out = reinterpret_cast<std::uint32_t*>(scratch + scratch_scalars);
    const Index which = team.rank() * matrices + group.number();
    const bool exists = which < job.count;
    if (group.lane() == 0) is_left_out[group.number()] = exists ? 0 : 1;
    if (team.thread() == 0) is_left_out[matrices] = job.count - which < matrices ? 1 : 0;
    team.barrier();

    Lane me{group,
            *reinterpret_cast<Exchange*>(scratch + group.number() * exchange_distance),
            group.lane() % RowLanes,
            group.lane() / RowLanes,
            0,
            true,
            {}};
    if (exists) load(me, which);
    const int rotations = eliminate(me);
    finish_rows(me);
    if (exists && !me.is_sound) {
      team.set_bits(is_left_out + group.number(), std::uint32_t{1});
      team.set_bits(is_left_out + matrices, std::uint32_t{1});
      Kokkos::atomic_min(first_singular, static_cast<std::uint64_t>(which));
    }
    if (exists && !job.inverts()) {
      LONGSTRIDE_NO_UNROLL
      for (int k = group.lane(); k < job.width; k += lanes)
        job.row_order[which * job.width + k] = me.exchange.row_of_step[k];
    }
    if constexpr (is_staged) {
      for_each_result(me, rotations, [&](int i, int j, const Scalar& value) {
        staged[j * Stage::column_distance + i] = value;
      });
      result.template store<threads>(team, stage, is_left_out);
    } else {
      group.barrier();
      if (is_left_out[group.number()] != 0) return;
      for_each_result(me, rotations, [&](int i, int j, const Scalar& value) {
        store_value(value, job.result.at(which, i, j));
      });
    }
  }

  LONGSTRIDE_INLINE void load(Lane& me, Index which) const {
    const Matrices& given = job.given;
    const std::byte* corner = given.at(which, me.first_row, me.first_column);
    LONGSTRIDE_UNROLL
    for (int c = 0; c < columns; ++c) {
      LONGSTRIDE_UNROLL
      for (int r = 0; r < rows; ++r) {
        if (me.row(r) >= job.width || me.column(c) >= job.width) continue;
        me.a[r][c] = load_value<Scalar>(
            corner + (given.row_stride * r * RowLanes + given.column_stride * c * ColumnLanes));
      }
    }
  }

  /// Returns how often the columns have rotated.
  LONGSTRIDE_INLINE int eliminate(Lane& me) const {
    LONGSTRIDE_UNROLL
    for (int s = 0; s < searched; ++s)
      me.candidates |= me.searched_row(s) < job.width ? 1U << s : 0;
    const int rotations = (job.width + ColumnLanes - 1) / ColumnLanes;
    // A bit for each of a lane's columns that a step changes.
    std::uint32_t changing = (1U << rotations) - 1;
    LONGSTRIDE_NO_UNROLL
    for (int first = 0; first < job.width; first += ColumnLanes) {
      LONGSTRIDE_NO_UNROLL
      for (int k = first; k < smaller(first + ColumnLanes, job.width); ++k)
        eliminate_column(me, k, k - first, changing);
      changing = changing >> 1 | (job.inverts() ? 1U << (columns - 1) : 0);
      LONGSTRIDE_UNROLL
      for (int r = 0; r < rows; ++r) {
        const Scalar finished = me.a[r][0];
        LONGSTRIDE_UNROLL
        for (int c = 1; c < columns; ++c) me.a[r][c - 1] = me.a[r][c];
        me.a[r][columns - 1] = finished;
      }
    }
    return rotations;
  }

  /// `owner` is the first column of the lanes that hold column k.
  LONGSTRIDE_INLINE void eliminate_column(Lane& me, int k, int owner,
                                          std::uint32_t changing) const {
    Exchange& exchange = me.exchange;
    if (me.first_column == owner) {
      LONGSTRIDE_UNROLL
      for (int r = 0; r < rows; ++r) exchange.column[me.row(r)] = me.a[r][0];
    }
    me.group.barrier();

    const int pivot_row = find_pivot(me);
    if (pivot_row % RowLanes == me.first_row) publish_row<0, rows>(me, pivot_row / RowLanes);
    divide_column(me, k, pivot_row);
    me.group.barrier();

    Scalar multipliers[rows];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < rows; ++r) multipliers[r] = exchange.multipliers[me.row(r)];
    LONGSTRIDE_UNROLL
    for (int c = 0; c < columns; ++c) {
      const bool changes =
          c == 0 ? job.inverts() || me.first_column > owner : (changing >> c & 1) != 0;
      const Scalar above = changes ? exchange.pivot_row[me.column(c)] : Scalar{};
      LONGSTRIDE_UNROLL
      for (int r = 0; r < rows; ++r) subtract_product(me.a[r][c], multipliers[r], above);
    }
    if (me.first_column == owner) {
      LONGSTRIDE_UNROLL
      for (int r = 0; r < rows; ++r) me.a[r][0] = exchange.new_column[me.row(r)];
    }
  }

  /// Branches to row r of a lane's, which lies in [First, End).
  template <int First, int End>
  LONGSTRIDE_INLINE static void publish_row(const Lane& me, int r) {
    if constexpr (End - First == 1) {
      LONGSTRIDE_UNROLL
      for (int c = 0; c < columns; ++c) me.exchange.pivot_row[me.column(c)] = me.a[First][c];
      // Or the compiler joins the branches, and indexes the tile in memory.
      arch::kept_in_registers(First);
    } else if (r < (First + End) / 2) {
      publish_row<First, (First + End) / 2>(me, r);
    } else {
      publish_row<(First + End) / 2, End>(me, r);
    }
  }

  /// The row takes the place of a size's last bits, so that one maximum finds both. Sizes are
  /// rounded up, which keeps the least apart from zero.
  LONGSTRIDE_INLINE static int find_pivot(const Lane& me) {
    using Bits = std::conditional_t<sizeof(RealOf<Scalar>) == 4, std::uint32_t, std::uint64_t>;
    constexpr Bits row_bits = 127;
    static_assert(Widest <= row_bits + 1);
    Bits best = 0;
    LONGSTRIDE_UNROLL
    for (int s = 0; s < searched; ++s) {
      if ((me.candidates >> s & 1) == 0) continue;
      const int row = me.searched_row(s);
      const Bits size = detail::bit_cast<Bits>(pivot_size(me.exchange.column[row])) & ~Bits{0} >> 1;
      best = larger(best, ((size + row_bits) | row_bits) ^ row);
    }
    return static_cast<int>(~low_word_of_greatest(me.group.team(), best) & row_bits);
  }

  template <class Bits>
  LONGSTRIDE_INLINE static std::uint32_t low_word_of_greatest(const Team& team, Bits bits) {
    if constexpr (!Team::reduces_warps || searchers < Team::lanes) {
      return static_cast<std::uint32_t>(reduce_over_lanes(
          team, bits, searchers, [](Bits& most, Bits other) { most = larger(most, other); }));
    } else if constexpr (sizeof(Bits) == 4) {
      return team.greatest_in_warp(bits);
    } else {
      const auto high = static_cast<std::uint32_t>(bits >> 32);
      return team.greatest_in_warp(
          high == team.greatest_in_warp(high) ? static_cast<std::uint32_t>(bits) : 0);
    }
  }

  /// The warps of a matrix share the searched rows.
  LONGSTRIDE_INLINE void divide_column(Lane& me, int k, int pivot_row) const {
    Exchange& exchange = me.exchange;
    const Scalar pivot = exchange.column[pivot_row];
    me.is_sound &= is_sound_pivot(pivot);
    if (pivot_row % searchers == me.searched_row(0)) me.candidates ^= 1U << pivot_row / searchers;
    LONGSTRIDE_UNROLL
    for (int first = 0; first < Widest; first += lanes) {
      const int row = first + me.group.lane();
      if (Widest % lanes != 0 && row >= Widest) continue;
      const Scalar value = exchange.column[row];
      const bool is_pivot = row == pivot_row;
      const bool changes = job.inverts() ? !is_pivot : (me.candidates >> row / searchers & 1) != 0;
      const Scalar quotient =
          over_pivot(changes ? value : Scalar(is_pivot && job.inverts() ? 1 : 0), pivot);
      exchange.multipliers[row] = changes ? quotient : Scalar{};
      exchange.new_column[row] =
          job.inverts() ? (changes ? -quotient : Scalar(1)) : (changes ? quotient : value);
      if (is_pivot) {
        exchange.scales[row] = quotient;
        exchange.row_of_step[k] = static_cast<std::uint8_t>(row);
        exchange.step_of_row[row] = static_cast<std::uint8_t>(k);
      }
    }
  }

  LONGSTRIDE_INLINE void finish_rows(Lane& me) const {
    LONGSTRIDE_UNROLL
    for (int r = 0; r < rows; ++r) {
      if (me.row(r) >= job.width) continue;
      const Scalar scale = job.inverts() ? me.exchange.scales[me.row(r)] : Scalar(1);
      LONGSTRIDE_UNROLL
      for (int c = 0; c < columns; ++c) {
        me.a[r][c] *= scale;
        me.is_sound &= is_finite(me.a[r][c]);
      }
    }
  }

  /// Calls visit(i, j, value). The inverse of a matrix whose rows were reordered has its columns in
  /// that order.
  template <class Visit>
  LONGSTRIDE_INLINE void for_each_result(const Lane& me, int rotations, const Visit& visit) const {
    int steps[rows];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < rows; ++r)
      steps[r] = me.row(r) < job.width ? me.exchange.step_of_row[me.row(r)] : -1;
    LONGSTRIDE_UNROLL
    for (int c = 0; c < columns; ++c) {
      const int k = me.column(c + rotations - (c + rotations < columns ? 0 : columns));
      if (k >= job.width) continue;
      const int j = job.inverts() ? me.exchange.row_of_step[k] : k;
      LONGSTRIDE_UNROLL
      for (int r = 0; r < rows; ++r) {
        if (steps[r] >= 0) visit(steps[r], j, me.a[r][c]);
      }
    }
  }
};

}  // namespace longstride::detail::dense_lu
