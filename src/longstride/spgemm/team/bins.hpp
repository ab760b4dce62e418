#pragma once

// Sorts the rows of C into bins by their work, and runs the kernel that suits each bin.

#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/spgemm/team/hashed_rows.hpp>
#include <longstride/spgemm/team/window_rows.hpp>

namespace longstride::detail {

/// The first launch counts the rows of each bin, and the second lists them. A team reserves room
/// for all its rows at once, so neighbouring rows, which share rows of B, stay together.
struct BinRows {
  static constexpr int threads = 512;
  static constexpr int teams_per_processor = 2;
  static constexpr int scratch_bytes = bin_count * static_cast<int>(sizeof(Index) + sizeof(Key));
  static constexpr Index most_products_per_lane = 256;

  RowArrays arrays;
  Index row_count;
  bool lengths_known;
  bool lists;

  /// Empty rows are in no bin.
  [[nodiscard]] LONGSTRIDE_INLINE int bin_of(Index row) const {
    const Index products = row < row_count ? arrays.multiplications[row] : 0;
    if (products == 0) return -1;
    const Index lanes =
        lengths_known
            ? larger(
                  ceil_div(arrays.offsets[row + 1] - arrays.offsets[row], hashed_entries_per_lane),
                  smaller<Index>(products / most_products_per_lane, hashed_row_threads))
            : ceil_div(products, CountHashedRows::products_per_lane);
    return smaller(larger(arch::ceil_log2(lanes), int{fewest_lanes_shift}), int{window_bin});
  }

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto* starts = team.template scratch<Index>();
    auto* counts = reinterpret_cast<Key*>(starts + bin_count);
    const int thread = team.thread();
    if (thread < bin_count) counts[thread] = 0;
    team.barrier();

    const Index row = team.rank() * threads + thread;
    const int bin = bin_of(row);
    const Key place = bin >= 0 ? team.add(counts + bin, Key{1}) : 0;
    team.barrier();

    if (thread < bin_count && counts[thread] > 0) {
      Index* counter = arrays.counters + (lists ? bin_count + thread : thread);
      starts[thread] = Kokkos::atomic_fetch_add(counter, Index{counts[thread]});
      for (int earlier = 0; lists && earlier < thread; ++earlier) {
        starts[thread] += arrays.counters[earlier];
      }
    }
    team.barrier();
    if (lists && bin >= 0) arrays.binned_rows[starts[bin] + place] = row;
  }
};

template <class Team, class Exec>
void bin_rows(const Exec& exec, SpgemmAnalysis& plan, bool lengths_known) {
  const RowArrays arrays = plan.rows();
  set_bytes(exec, arrays.counters, bytes_of<Index> * 2 * bin_count, 0);
  for (const bool lists : {false, true}) {
    launch_teams<Team>("longstride::spgemm::bin", exec,
                       ceil_div(plan.a.row_count, BinRows::threads),
                       BinRows{arrays, plan.a.row_count, lengths_known, lists});
  }
  download(exec, plan.bin_sizes.data(), arrays.counters, bin_count);
}

/// With Scalar = NoValue this counts the rows of C, and otherwise it writes them.
template <class Team, class Scalar, class Exec>
void run_bins(const char* label, const Exec& exec, const SpgemmAnalysis& plan, const Csr& a,
              const Csr& b, const Csr& c) {
  BinnedRows bin{a, b, plan.rows(), plan.rows().binned_rows, 0};
  for (int shift = fewest_lanes_shift; shift <= most_lanes_shift; ++shift, bin.rows += bin.count) {
    bin.count = plan.bin_sizes[shift];
    const Index teams = ceil_div(bin.count, hashed_row_threads >> shift);
    if constexpr (std::is_same_v<Scalar, NoValue>) {
      launch_teams<Team>(label, exec, teams, CountHashedRows{bin, shift});
    } else {
      launch_teams<Team>(label, exec, teams, MultiplyHashedRows<Scalar>{bin, shift, c});
    }
  }
  bin.count = plan.bin_sizes[window_bin];
  launch_teams<Team>(label, exec, bin.count, WindowRows<Team, Scalar>{bin, c});
}

}  // namespace longstride::detail
