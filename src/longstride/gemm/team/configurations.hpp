#pragma once

// The ways in which one kernel can share a product among teams.

#include <longstride/gemm/team/batch_tile.hpp>
#include <longstride/gemm/team/choice.hpp>
#include <longstride/gemm/team/estimate.hpp>

namespace longstride::detail::gemm {

inline double bytes_in(const Operand& operand) {
  return static_cast<double>(operand.size()) * static_cast<double>(element_bytes(operand.type));
}

/// Calls visit(block, parts, load) for each way that is worth an estimate.
template <class Visit>
class Configurations {
 public:
  Configurations(const Product& product, const KernelShape& shape, Index processors,
                 int resident_teams, const Visit& visit)
      : product_(product),
        shape_(shape),
        processors_(processors),
        resident_teams_(resident_teams),
        slots_(processors * resident_teams),
        visit_(visit) {}

  void operator()() const {
    const bool is_narrow = product_.n() <= shape_.columns;
    const bool is_single = product_.count() == 1;
    const bool is_selected =
        product_.a.is_selected() || product_.b.is_selected() || product_.c.is_selected();
    switch (shape_.method) {
      case Method::tiled:
        if (is_narrow || !product_.in_place) tiled();
        return;
      case Method::tall:
        if (is_single && is_narrow && product_.k() <= shape_.k) tall();
        return;
      case Method::deep:
        if (is_single && is_narrow && !product_.in_place) deep();
        return;
      case Method::direct:
        if (!is_selected && !product_.in_place) direct();
        return;
      case Method::small_batch:
        if (!is_selected && !is_single) small_batch();
    }
  }

 private:
  /// MMA instructions take this many columns at once.
  static constexpr Index granule = 8;
  /// A processor needs no more teams than this many waves to even out their ends.
  static constexpr Index most_waves = 8;
  /// The least that memory moves.
  static constexpr Index sector_bytes = 32;

  /// The size of equal tiles, each at most `most`, and a multiple of `unit`.
  static int evened(Index extent, Index most, Index unit) {
    return static_cast<int>(round_up(ceil_div(extent, ceil_div(extent, most)), unit));
  }

  void tiled() const {
    const TeamBlock block{1, shape_.rows, evened(product_.n(), shape_.columns, granule), shape_.k};
    split(block, static_cast<double>(block.columns) / shape_.columns);
  }

  void deep() const {
    const Index side = smaller(larger(product_.m(), product_.n()), granule);
    split({1, shape_.rows, shape_.columns, shape_.k},
          static_cast<double>(Index{1} << arch::ceil_log2(side)) / granule);
  }

  /// Whole, and with k cut so that the teams just fill the processors once, twice and so on.
  void split(const TeamBlock& block, double fill) const {
    const Index tiles = teams_for(block);
    const Index steps = ceil_div(product_.k(), block.k);
    offer(block, 1, tiles, steps, fill);
    if (product_.in_place) return;
    Index splits = 1;
    for (Index teams = processors_; teams <= most_waves * slots_ && splits < steps;
         teams = teams < slots_ ? smaller(2 * teams, slots_) : 2 * teams) {
      if (teams < (splits + 1) * tiles) continue;
      splits = smaller(teams / tiles, steps);
      offer(block, splits, tiles * splits, ceil_div(steps, splits), fill);
    }
  }

  /// A team's steps go down the rows. Longer teams load B less often, but end less evenly.
  void tall() const {
    constexpr Index most_steps = 64;
    const Index rounds = ceil_div(product_.m(), shape_.rows);
    const Index steps = smaller(ceil_div(rounds, most_waves * slots_), most_steps);
    const TeamBlock block{1, static_cast<int>(steps * shape_.rows), shape_.columns, shape_.k};
    offer(block, 1, ceil_div(rounds, steps), steps,
          static_cast<double>(round_up(product_.n(), granule)) / shape_.columns);
  }

  [[nodiscard]] static bool is_interleaved(const Operand& operand) {
    return operand.matrices.extent > 1 && operand.matrices.stride != 0 &&
           operand.matrices.is_closer_than(operand.rows) &&
           operand.matrices.is_closer_than(operand.columns);
  }

  void direct() const {
    constexpr double line_bytes = 128;
    constexpr Index lanes = 32;  // That share their loads, at least.
    const bool fills_sectors = product_.c.rows.is_closer_than(product_.c.columns) ||
                               product_.n() * element_bytes(product_.c.type) <= sector_bytes;
    if (product_.count() == 1 && !fills_sectors) return;
    const Index neighbours = is_interleaved(product_.c) ? lanes : 1;
    // A thread's rows share its loads of B, but scatter its stores unless matrices are neighbours.
    if (neighbours == 1 && shape_.rows > 2) return;
    const Index down = ceil_div(product_.m(), shape_.rows);
    const Index threads = down * ceil_div(product_.n(), shape_.columns);
    const Operand& a = product_.a;
    const Index bytes_between_lanes =
        neighbours > 1 ? a.matrices.stride
                       : larger(down > 1 ? a.rows.stride : 0, a.matrices.stride / threads);
    offer({static_cast<int>(neighbours), shape_.rows, shape_.columns, shape_.k}, 1,
          ceil_div(round_up(product_.count(), neighbours) * threads, direct_threads),
          ceil_div(product_.k(), shape_.k),
          neighbours > 1 ? 0 : 1 / static_cast<double>(smaller(down, lanes)),
          smaller(static_cast<double>(bytes_between_lanes) / line_bytes, 1.0));
  }

  void small_batch() const {
    const bool interleaves =
        is_interleaved(product_.a) || is_interleaved(product_.b) || is_interleaved(product_.c);
    const Index neighbours = interleaves ? 2 * sector_bytes / element_bytes(product_.c.type) : 1;
    const TeamBlock block = small_block(
        static_cast<int>(product_.in_place ? 1 : smaller(neighbours, product_.count())));
    const Index shares = block.matrices * ceil_div(block.rows, shape_.rows) *
                         ceil_div(block.columns, shape_.columns);
    const Index rounds = ceil_div(shares, small_batch_threads);
    offer(block, 1, teams_for(block), rounds * product_.k(), 1, interleaves ? 1 : 0);
  }

  /// As much of each matrix as leaves room for `fewest` of them, then as many as fit.
  [[nodiscard]] TeamBlock small_block(int fewest) const {
    constexpr Index longest_side = 64;
    const Index room =
        small_batch_scratch(shape_.teams_per_processor) / element_bytes(product_.c.type);
    int rows = evened(product_.m(), longest_side, 1);
    int columns = evened(product_.n(), longest_side, 1);
    const auto matrices_that_fit = [&](Index k_count) {
      return room / (BatchTile::matrix_size(rows, columns) +
                     (rows + columns) * smaller(k_count, product_.k()) + 2);
    };
    while (matrices_that_fit(4) < fewest) {
      if (rows >= columns || product_.in_place) {
        rows = evened(product_.m(), rows - 1, 1);
      } else {
        columns = evened(product_.n(), columns - 1, 1);
      }
    }
    const Index matrices = smaller(
        larger<Index>(matrices_that_fit(longest_side) / fewest, 1) * fewest, product_.count());
    const Index room_for_inputs = room / matrices - BatchTile::matrix_size(rows, columns) - 2;
    return {static_cast<int>(matrices), rows, columns,
            evened(product_.k(), room_for_inputs / (rows + columns), 1)};
  }

  [[nodiscard]] Index teams_for(const TeamBlock& block) const {
    return ceil_div(product_.count(), block.matrices) * ceil_div(product_.m(), block.rows) *
           ceil_div(product_.n(), block.columns);
  }

  void offer(const TeamBlock& block, Index splits, Index teams, Index steps, double fill) const {
    offer(block, splits, teams, steps, fill,
          product_.a.rows.is_closer_than(product_.a.columns) ? 0 : 1);
  }

  void offer(const TeamBlock& block, Index splits, Index teams, Index steps, double fill,
             double scatter) const {
    const auto processors = static_cast<double>(processors_);
    const double own_teams = std::ceil(static_cast<double>(teams) / processors);
    visit_(block, splits,
           ProcessorLoad{own_teams, std::ceil(own_teams / resident_teams_),
                         static_cast<double>(steps), fill,
                         (bytes_in(product_.a) + bytes_in(product_.b) + bytes_in(product_.c)) /
                             1024 / processors,
                         scatter});
  }

  const Product& product_;
  const KernelShape& shape_;
  Index processors_;
  int resident_teams_;
  Index slots_;
  const Visit& visit_;
};

}  // namespace longstride::detail::gemm
