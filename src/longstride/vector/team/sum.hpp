#pragma once

#include <longstride/base/scaling.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/primitives/last_arrival.hpp>
#include <longstride/vector/squares.hpp>
#include <longstride/vector/summands.hpp>
#include <longstride/vector/tuning.hpp>

namespace longstride::detail::vector {

/// What a thread loads of one column in one sweep: packs of consecutive rows, zero beyond the end.
/// Which thread takes which row does not depend on whether a pack moves in one instruction.
template <class T>
struct SweepOf {
  static constexpr bool fills_chunk = sizeof(Chunk) % sizeof(T) == 0;
  static constexpr int pack = fills_chunk ? bytes_of<Chunk> / bytes_of<T> : 1;
  static constexpr int packs = tuning::packs_in_flight;
  static constexpr int size = pack * packs;

  T values[size];

  template <class Stored>
  LONGSTRIDE_INLINE void load(const DenseColumns& from, Index column, Span rows, int step) {
    const std::byte* first = from.address(rows.begin, column);
    if constexpr (fills_chunk && std::is_same_v<Stored, T>) {
      if (from.row_stride == bytes_of<T> && rows.size() >= (packs - 1) * step + pack &&
          reinterpret_cast<std::uintptr_t>(first) % sizeof(Chunk) == 0) {
        LONGSTRIDE_UNROLL
        for (int p = 0; p < packs; ++p) {
          const Chunk chunk = *reinterpret_cast<const Chunk*>(first + p * step * bytes_of<T>);
          memcpy(static_cast<void*>(values + p * pack), &chunk, sizeof(chunk));
        }
        return;
      }
    }
    LONGSTRIDE_UNROLL
    for (int i = 0; i < size; ++i) {
      const int row = i / pack * step + i % pack;
      values[i] = row < rows.size()
                      ? T(*reinterpret_cast<const Stored*>(first + row * from.row_stride))
                      : T{};
    }
  }
};

enum class SumTerms : std::uint8_t { products, mixed_products, squares, partial_sums };

/// A team sums one part of the rows in a few columns of Ts. It writes results if there is no other
/// part, and otherwise partial sums. With `arrivals`, the last team of a column adds those up.
template <class Team, class T, class Sum, SumTerms Terms>
struct SumColumns {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_processor = 4;
  struct Shared {
    Sum sums[threads];
    bool is_last;
  };
  static constexpr int scratch_bytes = sizeof(Shared);
  using Sweep = SweepOf<T>;

  Summands x;
  Summands y;
  tuning::SumGrid grid;
  int across_shift;
  bool is_row_major;
  DenseColumns results{};
  DenseColumns partial_sums{};
  ArrivalCounter* arrivals = nullptr;  ///< Only for teams that take one column.

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const int down_shift = tuning::threads_shift - across_shift;
    const int thread = team.thread();
    const int down = is_row_major ? thread >> across_shift : thread & ((1 << down_shift) - 1);
    const int across = is_row_major ? thread & ((1 << across_shift) - 1) : thread >> down_shift;
    const Index part = grid.groups == 1 ? team.rank() : team.rank() / grid.groups;
    const Index column = ((team.rank() - part * grid.groups) << across_shift) + across;

    Sum sum{};
    Span rows = tile(x.rows, grid.part_rows, part);
    rows.begin += down * Sweep::pack;
    LONGSTRIDE_NO_UNROLL
    for (; column < x.count && rows.size() > 0; rows.begin += Sweep::size << down_shift) {
      add_sweep(sum, column, rows, Sweep::pack << down_shift);
    }
    join_threads(team, down, sum);

    const bool leads = down == 0 && column < x.count;
    if (grid.parts > 1) {
      if (leads) *reinterpret_cast<Sum*>(partial_sums.address(part, column)) = sum;
      bool& verdict = team.template scratch<Shared>()->is_last;
      if (arrivals == nullptr || !team_arrives_last(team, arrivals + column, grid.parts, verdict))
        return;
      sum = share_of_parts(reinterpret_cast<const Sum*>(partial_sums.address(0, column)), thread);
      join_threads(team, down, sum);
    }
    if (leads) store_result(sum, results.address(0, column));
  }

  /// Leaves each column's sum in its first thread.
  LONGSTRIDE_INLINE void join_threads(const Team& team, int down, Sum& sum) const {
    Sum* mine = team.template scratch<Shared>()->sums + team.thread();
    for (int distance = (threads >> across_shift) / 2; distance > 0; distance /= 2) {
      if (down >= distance && down < 2 * distance) *mine = sum;
      team.barrier();
      if (down < distance) sum += mine[is_row_major ? distance << across_shift : distance];
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE Sum share_of_parts(const Sum* parts, int thread) const {
    Sum sum{};
    LONGSTRIDE_UNROLL
    for (int first = 0; first < tuning::most_teams; first += threads)
      sum += first + thread < grid.parts ? parts[first + thread] : Sum{};
    return sum;
  }

  LONGSTRIDE_INLINE void add_sweep(Sum& sum, Index column, Span rows, int step) const {
    const Sweep left = load(x, column, rows, step);
    if constexpr (Terms == SumTerms::squares) {
      const auto scaled_by = [&](RealOf<T> multiplier) {
        RealOf<T> squares = 0;
        LONGSTRIDE_UNROLL
        for (const T& value : left.values) squares += squared_size(value * multiplier);
        return squares;
      };
      const RealOf<T> plain = scaled_by(1);
      const RealOf<T> multiplier = Sum::coefficient_for(plain);
      sum.add(multiplier == 1 ? plain : scaled_by(multiplier), multiplier);
    } else if constexpr (Terms == SumTerms::partial_sums) {
      LONGSTRIDE_UNROLL
      for (const Sum& value : left.values) sum += value;
    } else {
      const Sweep right = load(y, column, rows, step);
      Sum products{};
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Sweep::size; ++i) {
        const T conjugate = conjugate_if(true, left.values[i]);
        products += Terms == SumTerms::products ? conjugate * right.values[i]
                                                : times(conjugate, right.values[i]);
      }
      sum += products;
    }
  }

  LONGSTRIDE_INLINE static Sweep load(const Summands& from, Index column, Span rows, int step) {
    Sweep sweep;
    if constexpr (Terms == SumTerms::mixed_products) {
      with_type_within<T>(from.type, [&]<class Stored>(Stored) {
        sweep.template load<Stored>(from, column, rows, step);
      });
    } else {
      sweep.template load<T>(from, column, rows, step);
    }
    return sweep;
  }

  /// The kernel for these columns, without its outputs.
  static SumColumns over(const Summands& x, const Summands& y, bool may_split) {
    const bool is_row_major = x.is_row_major();
    const int shift = tuning::across_shift(x.rows, x.count, Sweep::pack, is_row_major);
    const Index sweep = Index{Sweep::size} << (tuning::threads_shift - shift);
    const Index across = Index{1} << shift;
    const Index teams = tuning::most_teams_for(ceil_div(x.rows, sweep), ceil_div(x.count, across));
    const tuning::SumGrid grid(x.rows, x.count, across, sweep, may_split ? teams : 1);
    return {x, y, grid, shift, is_row_major};
  }
};

/// Teams that take many columns have too few threads for each, so a second launch adds their parts.
template <class Team, class Scalar, class Sum, SumTerms Terms, class Exec>
void launch_sums(const Exec& exec, const DenseColumns& results, const Summands& x,
                 const Summands& y, const SharedPool& pool) {
  constexpr const char* label = "longstride::vector::partial_sums";
  auto first = SumColumns<Team, Scalar, Sum, Terms>::over(x, y, true);
  const Index parts = first.grid.parts;
  const bool needs_second = parts > 1 && first.across_shift > 0;
  const Index column_bytes = parts > 1 ? parts * bytes_of<Sum> : 0;
  const Lease memory = borrow(pool, label, exec, x.count * column_bytes);
  const Lease arrivals = borrow_counters(pool, exec, parts > 1 && !needs_second ? x.count : 0);
  first.results = results;
  first.partial_sums = {memory.data(), parts, x.count, bytes_of<Sum>, column_bytes};
  first.arrivals = arrivals.data<ArrivalCounter>();
  launch_teams<Team>("longstride::vector::sum", exec, first.grid.groups * parts, first);
  if (!needs_second) return;

  auto second = SumColumns<Team, Sum, Sum, SumTerms::partial_sums>::over(
      {first.partial_sums, x.type}, {}, false);
  second.results = results;
  launch_teams<Team>(label, exec, second.grid.groups, second);
}

/// `results` has one row.
template <class Team, class Scalar, bool IsNorm, class Exec>
void sum_on_teams(const Exec& exec, const DenseColumns& results, const Summands& x,
                  const Summands& y, const SharedPool& pool) {
  using Sum = SumFor<Scalar, IsNorm>;
  if constexpr (!IsNorm && !std::is_same_v<Scalar, float>) {
    if (x.type != y.type)
      return launch_sums<Team, Scalar, Sum, SumTerms::mixed_products>(exec, results, x, y, pool);
  }
  constexpr SumTerms terms = IsNorm ? SumTerms::squares : SumTerms::products;
  launch_sums<Team, Scalar, Sum, terms>(exec, results, x, y, pool);
}

}  // namespace longstride::detail::vector
