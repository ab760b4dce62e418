#pragma once

// Measures the rows of C, and sorts them into bins by their work.

#include <longstride/primitives/last_arrival.hpp>
#include <longstride/primitives/team_scan.hpp>
#include <longstride/sparse/team/sort_tiles.hpp>
#include <longstride/spgemm/team/hashed_rows.hpp>
#include <longstride/spgemm/team/merged_rows.hpp>
#include <longstride/spgemm/team/tile_sums.hpp>

namespace longstride::detail::spgemm {

/// The products of rows that are too long for one thread to add up.
struct CountLongRows {
  Entries a;
  Entries b;
  Index* by_row;

  LONGSTRIDE_INLINE void operator()(Index row, Span entries) const {
    if (a.row(row).size() <= tuning::longest_walked_row) return;
    Index count = 0;
    for (Index i = entries.begin; i < entries.end; ++i) count += b.row(a.columns[i]).size();
    if (count > 0) Kokkos::atomic_add(by_row + row, count);
  }
};

/// Counts the sampled rows of A whose first and last columns are far from those of the next row.
struct SampleDistantRows {
  Entries a;
  Index row_count;

  KOKKOS_FUNCTION void operator()(Index sample, Index& distant) const {
    const auto row = static_cast<Index>(arch::multiply_high(mix_bits(sample), row_count - 1));
    const Span mine = a.row(row);
    const Span next = row + 1 < row_count ? a.row(row + 1) : Span{};
    if (mine.size() == 0 || next.size() == 0) return;
    const auto is_far = [&](Index one, Index other) {
      return Kokkos::abs(a.columns[one] - a.columns[other]) > tuning::near_rows;
    };
    distant += is_far(mine.begin, next.begin) && is_far(mine.end - 1, next.end - 1) ? 1 : 0;
  }
};

inline constexpr int no_bin = -1;

/// The bin of a row with so much work, or with one of the marks of RowArrays.
struct Binning {
  bool has_wide_columns;
  int work_shift;  ///< A lane multiplies up to 2^work_shift products.

  [[nodiscard]] LONGSTRIDE_INLINE int to_count(Key work) const {
    return work == RowArrays::merged ? no_bin
           : work == RowArrays::spilled
               ? spilled_bin
               : smaller(bin_for(ceil_div(work, tuning::counted_work_per_lane)),
                         window_bin - (has_wide_columns ? 1 : 0));
  }

  [[nodiscard]] LONGSTRIDE_INLINE int to_multiply(Key work, Index length) const {
    if (work == RowArrays::merged || work == RowArrays::spilled) return to_count(work);
    return bin_for(larger(ceil_div(length, hashed_entries_per_lane(has_wide_columns)),
                          smaller<Index>(work >> work_shift, hashed_row_threads)));
  }

 private:
  LONGSTRIDE_INLINE static int bin_for(Index lanes) {
    return smaller(larger(arch::ceil_log2(lanes), int{tuning::fewest_lanes_shift}),
                   int{window_bin});
  }
};

/// What the kernels with a thread for each row share.
struct RowTile {
  static constexpr int threads = 256;
  using Sums = TileSums<threads>;

  struct Scratch {
    Index starts[bin_count];
    WarpTotals<Index, threads> warp_totals[2];
    Key counts[bin_count];
    bool is_last;
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  /// There is a thread for the last offset too.
  LONGSTRIDE_INLINE static Index tiles_for(Index row_count) { return row_count / threads + 1; }

  /// Adds the team's rows to `counters`, and returns how many came before this one in its bin. A
  /// team reserves room for all at once, so neighbouring rows, which share rows of B, stay
  /// together.
  template <class Team>
  LONGSTRIDE_INLINE static Index join_bin(const Team& team, int bin, Index* counters,
                                          bool needs_place) {
    auto& scratch = *team.template scratch<Scratch>();
    const int thread = team.thread();
    if (thread < bin_count) scratch.counts[thread] = 0;
    team.barrier();
    const Key place = bin != no_bin ? team.add(scratch.counts + bin, Key{1}) : 0;
    team.barrier();
    if (thread < bin_count && scratch.counts[thread] > 0) {
      const Index count = scratch.counts[thread];
      if (needs_place) {
        scratch.starts[thread] = Kokkos::atomic_fetch_add(counters + thread, count);
      } else {
        Kokkos::atomic_add(counters + thread, count);
      }
    }
    if (!needs_place) return 0;
    team.barrier();
    return bin != no_bin ? scratch.starts[bin] + place : 0;
  }

  /// `which` tells apart the scans of one kernel.
  template <class Team>
  LONGSTRIDE_INLINE static TeamScan<Index> scan(const Team& team, Index mine, int which = 0) {
    return scan_over_team<threads>(team, mine,
                                   team.template scratch<Scratch>()->warp_totals[which]);
  }

  template <class Team>
  LONGSTRIDE_INLINE static Index add_up(const Team& team, Index mine, Index* total, int which = 0) {
    const Index sum = scan(team, mine, which).total;
    if (team.thread() == 0 && sum > 0) Kokkos::atomic_add(total, sum);
    return sum;
  }

  template <class Team>
  LONGSTRIDE_INLINE static void add_entries(const Team& team, Index length, Tally* tally,
                                            const Sums& entries) {
    const Index sum = add_up(team, length, &tally->entries, 1);
    if (team.thread() == 0) entries.add(team.rank(), sum);
  }

  /// The last team copies the finished tally to where the host reads it.
  template <class Team>
  LONGSTRIDE_INLINE static void report(const Team& team, Index row_count, Tally* tally, Tally* to) {
    bool& verdict = team.template scratch<Scratch>()->is_last;
    const bool is_last = team_arrives_last(team, &tally->arrivals, tiles_for(row_count), verdict);
    if (is_last && team.thread() == 0) *to = *tally;
  }
};

/// Finds the work of each row, and already the length of those that one thread can merge.
template <class Column, int Ways>
struct MeasureRows : RowTile {
  static constexpr int teams_per_processor = Ways < tuning::merged_ways ? 8 : 5;

  Inputs in;
  Tally* tally;
  Tally* on_host;
  Index row_count;
  Sums entries;
  bool merges;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index row = team.rank() * threads + team.thread();
    Index products = 0;
    Index length = 0;
    Key work = RowArrays::merged;
    if (row < row_count) {
      const Span mine = in.a.row(row);
      if (merges && mine.size() <= Ways) {
        RowMerger<NoValue, Column, Ways> merger(in.a, in.b, mine);
        products = merger.products();
        if (products <= tuning::most_merged_products) {
          for (Column column = 0; (column = merger.least()) != no_column<Column>; ++length)
            merger.take(column);
        }
      } else if (mine.size() <= tuning::longest_walked_row) {
        for (Index i = mine.begin; i < mine.end; ++i) products += in.b.row(in.a.columns[i]).size();
      } else {
        products = in.arrays.offsets[row];
      }
      if (length == 0 && products > 0) {
        const Index needed = larger(products, mine.size());
        work = needed > INT32_MAX ? RowArrays::spilled : static_cast<Key>(needed);
      }
      in.arrays.offsets.set(row, length > 0 ? length : products);
      if (in.arrays.work != nullptr) in.arrays.work[row] = work;
    }
    add_up(team, products, &tally->products);
    if (in.arrays.work == nullptr) {
      add_entries(team, length, tally, entries);
    } else {
      const Binning binning{sizeof(Column) > sizeof(Key), 0};
      const bool counts = row < row_count && !in.arrays.repeats(row);
      join_bin(team, counts ? binning.to_count(work) : no_bin, tally->rows, false);
    }
    report(team, row_count, tally, on_host);
  }
};

/// Counts the entries of C, and the rows of each bin of the numeric phase. A row that repeats
/// another gets its length here.
struct TallyRows : RowTile {
  static constexpr int teams_per_processor = 8;

  RowArrays arrays;
  Tally* tally;
  Tally* on_host;
  Index row_count;
  Sums entries;
  Binning binning;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index row = team.rank() * threads + team.thread();
    Index length = 0;
    int bin = no_bin;
    if (row < row_count) {
      Index counted = row;
      while (arrays.repeats(counted)) --counted;
      length = arrays.offsets[counted];
      const Key work = arrays.work[counted];
      if (counted != row) {
        arrays.offsets.set(row, length);
        arrays.work[row] = work;
      }
      bin = binning.to_multiply(work, length);
    }
    if (bin == window_bin)
      Kokkos::atomic_add(&tally->tiles, ceil_div(length, tuning::tile_entries));
    join_bin(team, bin, tally->rows, false);
    add_up(team, bin != no_bin ? length : 0, &tally->binned_entries);
    add_entries(team, length, tally, entries);
    report(team, row_count, tally, on_host);
  }
};

/// Lists the rows of the bins, from the last bin down. With `sets_offsets`, it also turns the
/// lengths into offsets.
struct ListRows : RowTile {
  static constexpr int teams_per_processor = 8;

  RowArrays arrays;
  Tally* tally;
  Index row_count;
  Sums entries;
  Binning binning;
  GroupTile* tiles;  ///< Null until the offsets are set.
  bool bins_by_length;
  bool sets_offsets;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index row = team.rank() * threads + team.thread();
    const Index length =
        row < row_count && (bins_by_length || sets_offsets) ? arrays.offsets[row] : 0;
    const bool is_listed = row < row_count && (bins_by_length || !arrays.repeats(row));
    const Key work = is_listed ? arrays.work_of(row) : RowArrays::merged;
    const int bin = bins_by_length ? binning.to_multiply(work, length) : binning.to_count(work);
    Index place = join_bin(team, bin, tally->listed, true);
    if (bin != no_bin) {
      for (int later = bin + 1; later < bin_count; ++later) place += tally->rows[later];
      arrays.binned.set(place, row);
    }
    if (!sets_offsets) return;
    if (bin == window_bin) {
      const Index count = ceil_div(length, tuning::tile_entries);
      GroupTile* own = tiles + Kokkos::atomic_fetch_add(&tally->listed_tiles, count);
      for (Index i = 0; i < count; ++i) own[i] = {row, i * tuning::tile_entries};
    }
    const Index offset = scan(team, entries.share_before(team.rank(), team.thread())).total +
                         scan(team, length, 1).before;
    if (row <= row_count) arrays.offsets.set(row, offset);
  }
};

}  // namespace longstride::detail::spgemm
