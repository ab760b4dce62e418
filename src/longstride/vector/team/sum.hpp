#pragma once

#include <longstride/core/allocate.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/elementwise/dense_columns.hpp>
#include <longstride/vector/squares.hpp>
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

  LONGSTRIDE_INLINE SweepOf(const DenseColumns& from, Index column, Span rows, int step) {
    const std::byte* first = from.address(rows.begin, column);
    if constexpr (fills_chunk) {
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
      values[i] =
          row < rows.size() ? *reinterpret_cast<const T*>(first + row * from.row_stride) : T{};
    }
  }
};

enum class SumTerms : std::uint8_t { products, squares, partial_sums };

/// A team sums one part of the rows in a few columns of Ts. It writes results if there is no other
/// part, and otherwise partial sums.
template <class Team, class T, class Sum, SumTerms Terms>
struct SumColumns {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_processor = 4;
  static constexpr int scratch_bytes = threads * sizeof(Sum);
  using Sweep = SweepOf<T>;

  DenseColumns x;
  DenseColumns y;
  DenseColumns output;
  tuning::SumGrid grid;
  int across_shift;
  bool is_row_major;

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

    Sum* mine = team.template scratch<Sum>() + thread;
    for (int distance = (1 << down_shift) / 2; distance > 0; distance /= 2) {
      if (down >= distance && down < 2 * distance) *mine = sum;
      team.barrier();
      if (down < distance) sum += mine[is_row_major ? distance << across_shift : distance];
    }
    if (down > 0 || column >= x.count) return;
    if (grid.parts == 1) {
      store_result(sum, output.address(0, column));
    } else {
      *reinterpret_cast<Sum*>(output.address(part, column)) = sum;
    }
  }

  LONGSTRIDE_INLINE void add_sweep(Sum& sum, Index column, Span rows, int step) const {
    const Sweep left(x, column, rows, step);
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
    } else if constexpr (Terms == SumTerms::products) {
      const Sweep right(y, column, rows, step);
      Sum products{};
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Sweep::size; ++i) {
        products += conjugate_if(true, left.values[i]) * right.values[i];
      }
      sum += products;
    } else {
      LONGSTRIDE_UNROLL
      for (const Sum& value : left.values) sum += value;
    }
  }

  /// The kernel for these columns, without its output.
  static SumColumns over(const DenseColumns& x, const DenseColumns& y, bool may_split) {
    const bool is_row_major = x.is_row_major();
    const int shift = tuning::across_shift(x.rows, x.count, Sweep::pack, is_row_major);
    const Index sweep = Index{Sweep::size} << (tuning::threads_shift - shift);
    const bool splits = may_split && x.rows > tuning::most_sweeps_alone * sweep;
    const tuning::SumGrid grid(x.rows, x.count, Index{1} << shift, sweep,
                               splits ? tuning::most_teams : 1);
    return {x, y, {}, grid, shift, is_row_major};
  }
};

/// `results` has one row.
template <class Team, class Scalar, bool IsNorm, class Exec>
void sum_on_teams(const Exec& exec, const DenseColumns& results, const DenseColumns& x,
                  const DenseColumns& y, const SharedPool& pool) {
  using Sum = SumFor<Scalar, IsNorm>;
  constexpr const char* label = "longstride::vector::partial_sums";
  const auto launch = [&](const char* name, auto kernel, const DenseColumns& output) {
    kernel.output = output;
    launch_teams<Team>(name, exec, kernel.grid.groups * kernel.grid.parts, kernel);
  };
  constexpr SumTerms terms = IsNorm ? SumTerms::squares : SumTerms::products;
  const auto first = SumColumns<Team, Scalar, Sum, terms>::over(x, y, true);
  const Index parts = first.grid.parts;
  if (parts == 1) return launch("longstride::vector::sum", first, results);

  const Index column_bytes = parts * bytes_of<Sum>;
  const Lease memory = borrow(pool, label, exec, x.count * column_bytes);
  const DenseColumns partial{memory.data(), parts, x.count, bytes_of<Sum>, column_bytes};
  launch("longstride::vector::sum", first, partial);
  launch(label, SumColumns<Team, Sum, Sum, SumTerms::partial_sums>::over(partial, {}, false),
         results);
}

}  // namespace longstride::detail::vector
