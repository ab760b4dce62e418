#pragma once

// The launches and waits of a product on teams.

#include <longstride/core/host_result.hpp>
#include <longstride/sparse/inspect.hpp>
#include <longstride/sparse/row_pieces.hpp>
#include <longstride/spgemm/factors.hpp>
#include <longstride/spgemm/team/bins.hpp>
#include <longstride/spgemm/team/repeated_rows.hpp>
#include <longstride/spgemm/team/spilled_rows.hpp>
#include <longstride/spgemm/team/tile_values.hpp>
#include <longstride/spgemm/team/wide_rows.hpp>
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

inline bool has_wide_columns(const Operands& operands) { return operands.b.column_count > no_key; }

/// Calls body(column, ways) with the type and the constant for the merging kernels.
template <class Body>
void with_merged_ways(const Operands& operands, const Body& body) {
  constexpr std::integral_constant<int, tuning::merged_ways> all_ways;
  if (has_wide_columns(operands)) {
    body(WideKey{}, all_ways);
  } else if (operands.a_pattern.longest_row <= tuning::few_merged_ways) {
    body(Key{}, std::integral_constant<int, tuning::few_merged_ways>());
  } else {
    body(Key{}, all_ways);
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
    find_repeated_rows();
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
    if (plan_.bins.tiles > 0) {
      plan_.tiles =
          borrow(pool_, "longstride::spgemm::tiles", exec_, plan_.bins.tiles * bytes_of<GroupTile>);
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

  /// A thread that merges reads a word at a time. Unless its neighbours read the same lines of B,
  /// those leave the cache in between.
  [[nodiscard]] bool pays_to_merge() const {
    const Inspection& a = operands_.a_pattern;
    const Inspection& b = operands_.b_pattern;
    if (!b.is_ascending || b.entry_count >= no_key) return false;
    if (a.row_count < tuning::fewest_merged_rows * Team::processors(exec_))
      return are_all_rows_short();
    if (b.entry_count < tuning::cached_entries ||
        a.entry_count < tuning::least_scattered_length * a.row_count ||
        a.entry_count > tuning::merged_ways * a.row_count ||
        b.entry_count < tuning::least_scattered_length * b.row_count)
      return true;
    Index distant = 0;
    reduce_indices(label, exec_, tuning::scatter_samples,
                   SampleDistantRows{Entries::of(operands_.a), a.row_count}, distant);
    return 2 * distant < tuning::scatter_samples;
  }

  [[nodiscard]] bool merges_all() const { return merges_ && are_all_rows_short(); }

  [[nodiscard]] bool are_all_rows_short() const {
    return operands_.a_pattern.longest_row <= tuning::merged_ways &&
           operands_.most_row_products() <= tuning::most_merged_products;
  }

  /// Shorter rows would not repay the pass.
  [[nodiscard]] bool may_repeat(const Inspection& matrix) const {
    return !merges_all() &&
           matrix.entry_count >= larger(tuning::least_repeated_length * matrix.row_count,
                                        tuning::least_repeated_entries);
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
    const Index a_flags = may_repeat(operands_.a_pattern) ? rows_ : 0;
    const Index b_flags = may_repeat(operands_.b_pattern) ? operands_.b.row_count : 0;
    plan_.memory = borrow(pool_, "longstride::spgemm::rows", exec_,
                          counter_bytes + offset_bytes + bin_bytes + a_flags + b_flags);
    tallies_ = plan_.memory.template data<Tally>();
    sums_ = {reinterpret_cast<Index*>(tallies_ + rounds), tiles_};
    std::byte* by_row = plan_.memory.data() + counter_bytes;
    arrays.offsets.data = by_row;
    if (bin_bytes > 0) {
      arrays.binned.data = by_row + offset_bytes;
      arrays.work = reinterpret_cast<Key*>(by_row + offset_bytes + rows_ * arrays.binned.width());
    }
    auto* flags = reinterpret_cast<bool*>(by_row + offset_bytes + bin_bytes);
    if (b_flags > 0) arrays.b_repeats = flags;
    if (a_flags > 0) arrays.a_repeats = flags + (operands_.a == operands_.b ? 0 : b_flags);
    set_bytes(exec_, tallies_, counter_bytes + (has_long_rows() ? offset_bytes : 0), 0);
    if (counts_in_result) arrays.offsets = result_offsets_();
  }

  void find_repeated_rows() const {
    const auto find = [&](const Csr& matrix, Index entries, bool* repeats,
                          Index* repeated_entries) {
      const int lanes_shift =
          smaller(arch::ceil_log2(entries / matrix.row_count / 8), int{Team::lanes_shift});
      launch_teams<Team>(label, exec_,
                         ceil_div(matrix.row_count, FindRepeatedRows::threads >> lanes_shift),
                         FindRepeatedRows{Entries::of(matrix), matrix.row_count, lanes_shift,
                                          repeats, repeated_entries});
    };
    const RowArrays& arrays = plan_.arrays;
    if (arrays.b_repeats != nullptr) {
      find(operands_.b, operands_.b_pattern.entry_count, arrays.b_repeats,
           &tallies_[to_count].repeated_entries);
    }
    if (arrays.a_repeats != nullptr && arrays.a_repeats != arrays.b_repeats)
      find(operands_.a, operands_.a_pattern.entry_count, arrays.a_repeats, nullptr);
  }

  /// If all rows are merged, this counts them too.
  void measure_rows() {
    const Inputs in = inputs();
    if (has_long_rows()) {
      for_each_row_piece("longstride::spgemm::multiplications", exec_, operands_.a,
                         operands_.a_pattern.entry_count,
                         CountLongRows{in.a, in.b, in.arrays.wide_offsets()});
    }
    with_merged_ways(operands_, [&]<class Column>(Column, auto ways) {
      launch_teams<Team>(label, exec_, tiles_,
                         MeasureRows<Column, decltype(ways)::value>{
                             {}, in, tallies_ + to_count, reported_.data(), rows_, sums_, merges_});
    });
  }

  void count_binned_rows() {
    const Tally& bins = plan_.bins;
    binning_.work_shift = std::clamp(
        arch::ceil_log2(products_ /
                        (resident_threads<Team>(exec_) * tuning::lanes_per_resident_thread)),
        tuning::least_work_shift, tuning::most_work_shift);
    plan_.joins_repeats =
        tuning::repeated_parts * bins.repeated_entries > operands_.b_pattern.entry_count;
    const Index a_entries = operands_.a_pattern.entry_count;
    const Index shares = Team::processors(exec_) * tuning::team_shares;
    const TeamShare share{
        larger(tuning::least_spilled_work, (products_ + a_entries) / shares),
        larger(tuning::least_spilled_entries, (products_ / Team::lanes + a_entries) / shares)};
    launch_teams<Team>(label, exec_, bins.rows[window_bin],
                       CountWindowRows<Team>{inputs(), bins.rows[spilled_bin], share});
    const HashedBins hashed(bins);
    if (binning_.has_wide_columns) {
      launch_teams<Team>(label, exec_, hashed.team_count(),
                         CountHashedRows<WideKey>{inputs(), hashed, share});
    } else {
      launch_teams<Team>(label, exec_, hashed.team_count(),
                         CountHashedRows<Key>{inputs(), hashed, share});
    }
  }

  void tally_rows(Round round) {
    launch_teams<Team>(
        bin_label, exec_, tiles_,
        TallyRows{{}, plan_.arrays, tallies_ + round, reported_.data(), rows_, sums_, binning_});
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
                                binning_,
                                plan_.tiles.template data<GroupTile>(),
                                round != to_count,
                                sets_offsets});
  }

  const Exec& exec_;
  const SharedPool& pool_;
  const Operands& operands_;
  const ResultOffsets& result_offsets_;
  bool has_workspace_;
  TeamProductPlan& plan_;
  bool merges_ = pays_to_merge();
  Index rows_ = operands_.a.row_count;
  Index tiles_ = RowTile::tiles_for(rows_);
  Index sum_words_ = RowTile::Sums::words_for(tiles_);
  Tally* tallies_ = nullptr;
  HostResult<Tally> reported_{exec_};
  RowTile::Sums sums_{};
  Index products_ = 0;
  Binning binning_{has_wide_columns(operands_), 0};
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
  if (!knows_columns && has_wide_columns(operands)) {
    launch_teams<Team>(label, exec, plan.bins.rows[window_bin],
                       WriteWideColumns{in, c, plan.bins.rows[spilled_bin]});
  } else if (!knows_columns) {
    launch_teams<Team>(
        label, exec, plan.bins.rows[window_bin],
        WriteWindowColumns<Team>{in, c, plan.bins.rows[spilled_bin], product.row_count});
  }
  with_scalar(product.type, [&]<class Scalar>(Scalar) {
    if (spills) write_spilled_values<Team, Scalar>(exec, pool, plan.spilled, in, c);
    const HashedBins hashed(plan.bins);
    const auto multiply_binned = [&]<class Column, bool Deep>(Column, std::bool_constant<Deep>) {
      launch_teams<Team>(
          label, exec, plan.bins.tiles,
          MultiplyTiles<Team, Scalar, Column, Deep>{in, c, plan.tiles.data<GroupTile>()});
      launch_teams<Team>(label, exec, hashed.team_count(),
                         MultiplyHashedRows<Team, Scalar, Column, Deep>{in, hashed, c});
    };
    if (has_wide_columns(operands)) {
      multiply_binned(WideKey{}, std::true_type());
    } else if (plan.joins_repeats || operands.b_pattern.entry_count > no_key) {
      multiply_binned(Key{}, std::true_type());
    } else {
      multiply_binned(Key{}, std::bool_constant<(sizeof(Scalar) > 8)>());
    }
    if (c.offsets.data == nullptr && plan.bins.binned_entries == plan.bins.entries) return;
    with_merged_ways(operands, [&]<class Column>(Column, auto ways) {
      using Merged = MultiplyMergedRows<Team, Scalar, Column, decltype(ways)::value>;
      launch_teams<Team>(label, exec, ceil_div(product.row_count, Merged::threads),
                         Merged{in, c, product.row_count});
    });
  });
}

}  // namespace longstride::detail::spgemm
