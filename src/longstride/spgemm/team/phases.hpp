#pragma once

// The launches and waits of a product on teams.

#include <longstride/sparse/inspect.hpp>
#include <longstride/sparse/offsets.hpp>
#include <longstride/sparse/row_pieces.hpp>
#include <longstride/spgemm/factors.hpp>
#include <longstride/spgemm/team/bins.hpp>
#include <longstride/spgemm/team/spilled_rows.hpp>
#include <longstride/spgemm/team/window_rows.hpp>

namespace longstride::detail {

inline Operands operands_of(const Factors& factors, const RowArrays& arrays, bool knows_columns) {
  return {Entries::of(factors.a),
          Entries::of(factors.b),
          arrays,
          factors.b.column_count,
          static_cast<Key>(smaller<Index>(factors.b_pattern.longest_row, no_key)),
          static_cast<Key>(factors.seed()),
          factors.b_pattern.is_ascending,
          knows_columns};
}

/// The symbolic phase: one wait if all rows are merged, and otherwise two, unless some spill.
template <class Team, class Exec>
class TeamCount {
 public:
  TeamCount(const Exec& exec, const PoolLink& pool, const Factors& factors, TeamProductPlan& plan)
      : exec_(exec), pool_(pool), factors_(factors), plan_(plan) {}

  ProductSize run() {
    allocate();
    const bool is_counted = measure_rows();
    if (!is_counted) list_rows(to_count, false);
    plan_.bins = download_one(exec_, tallies_ + to_count);
    const Index products = plan_.bins.products;
    Round last = to_count;
    if (!is_counted) {
      count_binned_rows(products);
      tally_rows(last = to_multiply);
    }
    if (const Index spilled = plan_.bins.rows[spilled_bin]; spilled > 0) {
      list_rows(last, false);
      plan_.spilled = guard_host_memory(
          "spgemm", [&] { return count_spilled_rows<Team>(exec_, pool_, operands(), spilled); });
      set_bytes(exec_, sums_.words, sum_words_ * bytes_of<Index>, 0);
      tally_rows(last = after_spilling);
    }
    list_rows(last, true);
    return {products, plan_.bins.entries};
  }

 private:
  static constexpr const char* label = "longstride::spgemm::symbolic";
  static constexpr const char* bin_label = "longstride::spgemm::bin";
  enum Round : std::uint8_t { to_count, to_multiply, after_spilling, rounds };

  [[nodiscard]] Operands operands() const { return operands_of(factors_, plan_.arrays, false); }

  [[nodiscard]] bool has_long_rows() const {
    return factors_.a_pattern.longest_row > spgemm_tuning::longest_walked_row;
  }

  /// One buffer, with what must start as zeros first.
  void allocate() {
    const bool has_wide_rows = rows_ > Index{UINT32_MAX};
    const Index counter_bytes = Index{rounds} * bytes_of<Tally> + 8 * sum_words_;
    plan_.memory = borrow(pool_, "longstride::spgemm::rows", exec_,
                          counter_bytes + 8 * (rows_ + 1) + (has_wide_rows ? 12 : 8) * rows_);
    tallies_ = plan_.memory.template data<Tally>();
    sums_ = {reinterpret_cast<Index*>(tallies_ + rounds), tiles_};
    RowArrays& arrays = plan_.arrays;
    arrays.offsets = sums_.words + sum_words_;
    arrays.binned = {arrays.offsets + rows_ + 1, has_wide_rows};
    arrays.work = static_cast<Key*>(arrays.binned.data) + (has_wide_rows ? 2 : 1) * rows_;
    set_bytes(exec_, tallies_, counter_bytes + (has_long_rows() ? 8 * rows_ : 0), 0);
  }

  /// Returns whether that has counted them all.
  bool measure_rows() const {
    const Operands in = operands();
    if (has_long_rows()) {
      for_each_row_piece("longstride::spgemm::multiplications", exec_, factors_.a,
                         factors_.a_pattern.entry_count,
                         CountLongRows{in.a, in.b, in.arrays.offsets});
    }
    const bool merges = !getenv("KM") /* KNOB */ && in.b_ascends && in.column_count <= no_key &&
                        factors_.b_pattern.entry_count < no_key;
    const bool merges_all = merges &&
                            factors_.a_pattern.longest_row <= spgemm_tuning::merged_ways &&
                            factors_.most_row_products() <= spgemm_tuning::most_merged_products;
    launch_teams<Team>(label, exec_, tiles_,
                       MeasureRows{{}, in, tallies_ + to_count, rows_, sums_, merges, merges_all});
    return merges_all;
  }

  void count_binned_rows(Index products) {
    namespace tuning = spgemm_tuning;
    const Tally& bins = plan_.bins;
    work_shift_ = std::clamp(
        arch::ceil_log2(products / (Team::processors(exec_) * tuning::lanes_per_processor)),
        tuning::least_work_shift, tuning::most_work_shift);
    if (getenv("KW")) work_shift_ = atoi(getenv("KW"));  // KNOB
    const Index team_share =
        larger(tuning::least_spilled_work,
               (products + factors_.a_pattern.entry_count) / tuning::team_shares);
    launch_teams<Team>(
        label, exec_, bins.rows[window_bin],
        WindowRows<Team, NoValue>{operands(), {}, bins.rows[spilled_bin], team_share});
    const HashedBins hashed(bins);
    launch_teams<Team>(label, exec_, hashed.team_count(), CountHashedRows{operands(), hashed});
  }

  void tally_rows(Round round) {
    launch_teams<Team>(bin_label, exec_, tiles_,
                       TallyRows{{}, plan_.arrays, tallies_ + round, rows_, sums_, work_shift_});
    plan_.bins = download_one(exec_, tallies_ + round);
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
  const PoolLink& pool_;
  const Factors& factors_;
  TeamProductPlan& plan_;
  Index rows_ = factors_.a.row_count;
  Index tiles_ = ceil_div(rows_ + 1, RowTile::threads);
  Index sum_words_ = RowTile::Sums::words_for(tiles_);
  Tally* tallies_ = nullptr;
  RowTile::Sums sums_{};
  int work_shift_ = 0;
};

/// Whether sparing the binned rows their sort is worth a pass over the columns of C.
inline bool profits_from_known_columns(const TeamProductPlan& plan) {
  return plan.spilled.row_count > 0 || 4 * plan.bins.binned_entries > plan.bins.entries;
}

/// The numeric phase. Without `knows_columns`, it writes those too, and the offsets if `product`
/// has any.
template <class Team, class Exec>
void multiply_on_teams(const Exec& exec, const TeamProductPlan& plan, const Factors& factors,
                       const Csr& product, bool knows_columns) {
  constexpr const char* label = "longstride::spgemm::numeric";
  const Operands in = operands_of(factors, plan.arrays, knows_columns);
  const Entries c = Entries::of(product);
  const bool spills = plan.spilled.row_count > 0;
  if (spills && !knows_columns) write_spilled_columns<Team>(exec, plan.spilled, in, c);
  with_scalar(product.type, [&]<class Scalar>(Scalar) {
    if (spills) write_spilled_values<Team, Scalar>(exec, plan.spilled, in, c);
    launch_teams<Team>(label, exec, plan.bins.rows[window_bin],
                       WindowRows<Team, Scalar>{in, c, plan.bins.rows[spilled_bin], 0});
    const HashedBins hashed(plan.bins);
    launch_teams<Team>(label, exec, hashed.team_count(), MultiplyHashedRows<Scalar>{in, hashed, c});
    using Merged = MultiplyMergedRows<Team, Scalar>;
    if (c.offsets.data != nullptr || plan.bins.binned_entries < plan.bins.entries) {
      launch_teams<Team>(label, exec, ceil_div(product.row_count, Merged::threads),
                         Merged{in, c, product.row_count});
    }
  });
}

}  // namespace longstride::detail
