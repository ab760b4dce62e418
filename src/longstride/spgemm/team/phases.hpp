#pragma once

// The launches and waits of a product on teams.

#include <longstride/core/host_result.hpp>
#include <longstride/sparse/inspect.hpp>
#include <longstride/sparse/row_pieces.hpp>
#include <longstride/spgemm/factors.hpp>
#include <longstride/spgemm/team/bins.hpp>
#include <longstride/spgemm/team/spilled_rows.hpp>
#include <longstride/spgemm/team/window_rows.hpp>

namespace longstride::detail::spgemm {

inline Inputs inputs_of(const Operands& operands, const RowArrays& arrays, bool knows_columns) {
  return {Entries::of(operands.a),
          Entries::of(operands.b),
          arrays,
          operands.b.column_count,
          static_cast<Key>(smaller<Index>(operands.b_pattern.longest_row, no_key)),
          static_cast<Key>(operands.seed()),
          operands.b_pattern.is_ascending,
          knows_columns};
}

/// Calls body(ways) with the constant for the merging kernels.
template <class Body>
void with_merged_ways(const Operands& operands, const Body& body) {
  if (operands.a_pattern.longest_row <= tuning::few_merged_ways) {
    body(std::integral_constant<int, tuning::few_merged_ways>());
  } else {
    body(std::integral_constant<int, tuning::merged_ways>());
  }
}

/// The symbolic phase: one wait if all rows are merged, and otherwise two, unless some spill.
template <class Team, class Exec>
class TeamCount {
 public:
  TeamCount(const Exec& exec, const SharedPool& pool, const Operands& operands,
            const ResultOffsets& result_offsets, bool has_workspace, TeamProductPlan& plan)
      : exec_(exec),
        pool_(pool),
        operands_(operands),
        result_offsets_(result_offsets),
        has_workspace_(has_workspace),
        plan_(plan) {}

  ProductSize run() {
    allocate();
    measure_rows();
    Round last = to_count;
    if (!merges_all()) {
      list_rows(to_count, false);
      read_tally(to_count);
      count_binned_rows();
      tally_rows(last = to_multiply);
    }
    // Allocating is slow, and costs nothing while the device counts.
    if (result_offsets_) result_offsets_();
    read_tally(last);
    if (const Index spilled = plan_.bins.rows[spilled_bin]; spilled > 0) {
      list_rows(last, false);
      plan_.spilled = guard_host_memory(
          "spgemm", [&] { return count_spilled_rows<Team>(exec_, pool_, inputs(), spilled); });
      set_bytes(exec_, sums_.words, sum_words_ * bytes_of<Index>, 0);
      tally_rows(last = after_spilling);
      read_tally(last);
    }
    list_rows(last, true);
    return {products_, plan_.bins.entries};
  }

 private:
  static constexpr const char* label = "longstride::spgemm::symbolic";
  static constexpr const char* bin_label = "longstride::spgemm::bin";
  enum Round : std::uint8_t { to_count, to_multiply, after_spilling, rounds };

  [[nodiscard]] Inputs inputs() const { return inputs_of(operands_, plan_.arrays, false); }

  [[nodiscard]] bool has_long_rows() const {
    return operands_.a_pattern.longest_row > tuning::longest_walked_row;
  }

  [[nodiscard]] bool merges() const {
    return operands_.b_pattern.is_ascending && operands_.b.column_count <= no_key &&
           operands_.b_pattern.entry_count < no_key;
  }

  [[nodiscard]] bool merges_all() const {
    return merges() && operands_.a_pattern.longest_row <= tuning::merged_ways &&
           operands_.most_row_products() <= tuning::most_merged_products;
  }

  /// One buffer, with what must start as zeros first. Merged rows need only offsets, and without a
  /// workspace those of the result save a large allocation. If they overflow, it is refused anyway.
  void allocate() {
    RowArrays& arrays = plan_.arrays;
    const bool counts_in_result = merges_all() && result_offsets_ && !has_workspace_;
    arrays.offsets.wide =
        !merges_all() ||
        saturating_product(rows_, operands_.most_row_products()) > Index{UINT32_MAX};
    arrays.binned.wide = rows_ > Index{UINT32_MAX};
    const Index counter_bytes = Index{rounds} * bytes_of<Tally> + sum_words_ * bytes_of<Index>;
    const Index offset_bytes = counts_in_result ? 0 : (rows_ + 1) * arrays.offsets.width();
    const Index bin_bytes = merges_all() ? 0 : rows_ * (arrays.binned.width() + bytes_of<Key>);
    plan_.memory =
        borrow(pool_, "longstride::spgemm::rows", exec_, counter_bytes + offset_bytes + bin_bytes);
    tallies_ = plan_.memory.template data<Tally>();
    sums_ = {reinterpret_cast<Index*>(tallies_ + rounds), tiles_};
    std::byte* by_row = plan_.memory.data() + counter_bytes;
    arrays.offsets.data = by_row;
    if (bin_bytes > 0) {
      arrays.binned.data = by_row + offset_bytes;
      arrays.work = reinterpret_cast<Key*>(by_row + offset_bytes + rows_ * arrays.binned.width());
    }
    set_bytes(exec_, tallies_, counter_bytes + (has_long_rows() ? offset_bytes : 0), 0);
    if (counts_in_result) arrays.offsets = result_offsets_();
  }

  /// If all rows are merged, this counts them too.
  void measure_rows() {
    const Inputs in = inputs();
    if (has_long_rows()) {
      for_each_row_piece("longstride::spgemm::multiplications", exec_, operands_.a,
                         operands_.a_pattern.entry_count,
                         CountLongRows{in.a, in.b, in.arrays.wide_offsets()});
    }
    with_merged_ways(operands_, [&](auto ways) {
      launch_teams<Team>(
          label, exec_, tiles_,
          MeasureRows<decltype(ways)::value>{
              {}, in, tallies_ + to_count, reported_.data(), rows_, sums_, merges()});
    });
  }

  void count_binned_rows() {
    const Tally& bins = plan_.bins;
    work_shift_ = std::clamp(arch::ceil_log2(products_ / (resident_threads<Team>(exec_) *
                                                          tuning::lanes_per_resident_thread)),
                             tuning::least_work_shift, tuning::most_work_shift);
    const Index team_share =
        larger(tuning::least_spilled_work, (products_ + operands_.a_pattern.entry_count) /
                                               (Team::processors(exec_) * tuning::team_shares));
    launch_teams<Team>(label, exec_, bins.rows[window_bin],
                       CountWindowRows<Team>{inputs(), bins.rows[spilled_bin], team_share});
    const HashedBins hashed(bins);
    launch_teams<Team>(label, exec_, hashed.team_count(), CountHashedRows{inputs(), hashed});
  }

  void tally_rows(Round round) {
    launch_teams<Team>(
        bin_label, exec_, tiles_,
        TallyRows{{}, plan_.arrays, tallies_ + round, reported_.data(), rows_, sums_, work_shift_});
  }

  void read_tally(Round round) {
    exec_.fence(label);
    plan_.bins = *reported_.data();
    if (round == to_count) products_ = plan_.bins.products;
  }

  void list_rows(Round round, bool sets_offsets) const {
    launch_teams<Team>(bin_label, exec_, tiles_,
                       ListRows{{},
                                plan_.arrays,
                                tallies_ + round,
                                rows_,
                                sums_,
                                work_shift_,
                                round != to_count,
                                sets_offsets});
  }

  const Exec& exec_;
  const SharedPool& pool_;
  const Operands& operands_;
  const ResultOffsets& result_offsets_;
  bool has_workspace_;
  TeamProductPlan& plan_;
  Index rows_ = operands_.a.row_count;
  Index tiles_ = RowTile::tiles_for(rows_);
  Index sum_words_ = RowTile::Sums::words_for(tiles_);
  Tally* tallies_ = nullptr;
  HostResult<Tally> reported_{exec_};
  RowTile::Sums sums_{};
  Index products_ = 0;
  int work_shift_ = 0;
};

/// Whether sparing the binned rows their sort is worth a pass over the columns of C.
inline bool profits_from_known_columns(const TeamProductPlan& plan) {
  return plan.spilled.row_count > 0 || 4 * plan.bins.binned_entries > plan.bins.entries;
}

/// The numeric phase. Without `knows_columns`, it writes those too, and the offsets if `product`
/// has any.
template <class Team, class Exec>
void multiply_on_teams(const Exec& exec, const SharedPool& pool, const TeamProductPlan& plan,
                       const Operands& operands, const Csr& product, bool knows_columns) {
  constexpr const char* label = "longstride::spgemm::numeric";
  const Inputs in = inputs_of(operands, plan.arrays, knows_columns);
  Entries c = Entries::of(product);
  if (product.offsets == plan.arrays.offsets) c.offsets = {};
  const bool spills = plan.spilled.row_count > 0;
  if (spills && !knows_columns) write_spilled_columns<Team>(exec, pool, plan.spilled, in, c);
  with_scalar(product.type, [&]<class Scalar>(Scalar) {
    if (spills) write_spilled_values<Team, Scalar>(exec, plan.spilled, in, c);
    launch_teams<Team>(label, exec, plan.bins.rows[window_bin],
                       MultiplyWindowRows<Team, Scalar>{in, c, plan.bins.rows[spilled_bin]});
    const HashedBins hashed(plan.bins);
    launch_teams<Team>(label, exec, hashed.team_count(), MultiplyHashedRows<Scalar>{in, hashed, c});
    if (c.offsets.data == nullptr && plan.bins.binned_entries == plan.bins.entries) return;
    with_merged_ways(operands, [&](auto ways) {
      using Merged = MultiplyMergedRows<Team, Scalar, decltype(ways)::value>;
      launch_teams<Team>(label, exec, ceil_div(product.row_count, Merged::threads),
                         Merged{in, c, product.row_count});
    });
  });
}

}  // namespace longstride::detail::spgemm
