#pragma once

// The configurations in which one kernel can share a product among teams.

#include <utility>

#include <longstride/arch/bits.hpp>
#include <longstride/gemm/team/load.hpp>

namespace longstride::detail::gemm {

/// The ways to cut k that may pay for what they add.
struct WorthTrying {
  bool split;
  bool tail;
};

/// Calls visit(block, splits, tail, load) for each configuration that is worth an estimate.
template <class Visit>
class Configurations {
 public:
  Configurations(const Product& product, ScalarType inputs, const KernelShape& shape,
                 const Device& device, int resident_teams, const Traffic& traffic,
                 WorthTrying worth, const Visit& visit)
      : product_(product),
        shape_(shape),
        inputs_(inputs),
        has_double_mma_(device.has_double_mma),
        processors_(device.processors),
        resident_teams_(resident_teams),
        slots_(processors_ * resident_teams),
        traffic_(traffic),
        worth_(product.in_place ? WorthTrying{} : worth),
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
        if (is_single && (is_narrow || !product_.in_place) && product_.k() <= shape_.k) tall();
        return;
      case Method::deep:
        if (is_single && is_narrow && !product_.in_place) deep();
        return;
      case Method::matrix_vector:
        if (is_single && is_narrow && !is_selected && !product_.converts() && !product_.in_place)
          matrix_vector();
        return;
      case Method::direct:
        if (!is_selected && !product_.in_place) direct();
    }
  }

 private:
  struct Tiles {
    TeamBlock block;
    Index count;
    Index steps;  ///< Of a whole one.
    BlockLoad load;
  };

  /// The size of equal tiles, each at most `most`, and a multiple of `unit`.
  static int evened(Index extent, Index most, Index unit) {
    return static_cast<int>(round_up(ceil_div(extent, ceil_div(extent, most)), unit));
  }

  void tiled() const {
    const int warp_rows = shape_.rows * shape_.warps_across * shape_.warps_k / shape_.warps;
    const TeamBlock block{1, evened(product_.m(), shape_.rows, warp_rows),
                          evened(product_.n(), shape_.columns, tuning::column_granule), shape_.k};
    const Tiles tiles = tiles_of(block);
    split(tiles);
    if (!worth_.tail || tiles.steps < tuning::fewest_tail_steps) return;
    cut_tail(tiles, slots_);
    if (resident_teams_ > 1 && tiles.count < processors_) cut_tail(tiles, processors_);
  }

  void deep() const { split(tiles_of({1, shape_.rows, shape_.columns, shape_.k})); }

  /// Whole, and with k cut so that the teams just fill the processors once, twice and so on.
  void split(const Tiles& tiles) const {
    offer(tiles, 1, {}, even_share(tiles.count, tiles.steps));
    if (!worth_.split) return;
    Index splits = 1;
    for (Index teams = processors_; teams <= tuning::most_waves * slots_ && splits < tiles.steps;
         teams = teams < slots_ ? smaller(2 * teams, slots_) : 2 * teams) {
      if (teams < (splits + 1) * tiles.count) continue;
      splits = smaller(teams / tiles.count, tiles.steps);
      offer(tiles, splits, {}, even_share(tiles.count * splits, ceil_div(tiles.steps, splits)));
    }
  }

  /// Spreads the steps of the last wave evenly over `slots` teams that run at once, as Stream-K
  /// does. Every tile gets the same long parts, so that teams still share panels in the cache. The
  /// slots that those leave take the short parts, several in turn.
  void cut_tail(const Tiles& tiles, Index slots) const {
    const Index waves = tiles.count / slots;
    const Index left = tiles.count - waves * slots;
    if (left == 0 || waves > tuning::most_waves_before_tail) return;
    const auto offer_parts = [&](Index part_steps, Index turns) {
      if (part_steps >= tiles.steps) return;
      const Index parts = ceil_div(tiles.steps, part_steps);
      const Index whole = waves * resident_teams_;
      const Index together = ceil_div(smaller(left * parts, slots), processors_);
      offer(tiles, 1, {left, part_steps},
            {.teams = static_cast<double>(whole + ceil_div(left * parts, processors_)),
             .steps = static_cast<double>(whole * tiles.steps + together * part_steps),
             .waves = static_cast<double>(waves + turns),
             .wave_steps = static_cast<double>(waves * tiles.steps + part_steps),
             .parts = static_cast<double>(parts)});
    };
    const Index long_parts = smaller(slots / left, tuning::most_tail_parts);
    offer_parts(ceil_div(tiles.steps, long_parts), 1);
    // Fewer parts are quicker to add up.
    if (long_parts >= 9) offer_parts(ceil_div(tiles.steps, long_parts / 3), 1);
    const Index spare = slots - long_parts * left;
    if (long_parts > 3 || spare == 0) return;
    const Index turns = ceil_div(left, spare);
    offer_parts(ceil_div(tiles.steps * turns, long_parts * turns + 1), turns);
  }

  /// Short and long lines of threads, along the closer axis of A.
  void matrix_vector() const {
    const bool along_k = BlockLoad::is_row_major(product_.a);
    const Index needed_down = ceil_div(product_.m(), shape_.rows);
    const Index needed = along_k ? ceil_div(product_.k(), shape_.k) : needed_down;
    const auto offer_lines = [&](Index line) {
      const Index down = along_k ? smaller(matrix_vector_threads / line, needed_down) : line;
      const Index sharers = along_k && down < needed_down ? line : matrix_vector_threads / down;
      cut_all(tiles_of(
          {1, static_cast<int>(down * shape_.rows), 1, static_cast<int>(sharers * shape_.k)}));
    };
    const auto [shortest, middle, longest] = tuning::matrix_vector_lines;
    if (along_k && needed > shortest && needed <= longest) offer_lines(shortest);
    offer_lines(smaller(needed, middle));
    if (needed > middle) offer_lines(smaller(needed, longest));
  }

  /// Whole, and with all tiles in a tail that fills the processors by half, once or four times.
  void cut_all(const Tiles& tiles) const {
    offer(tiles, 1, {}, even_share(tiles.count, tiles.steps));
    if (!worth_.tail) return;
    Index steps = tiles.steps;
    for (const Index teams : {slots_ / 2, slots_, 4 * slots_}) {
      const Index fewer = ceil_div(tiles.steps, larger<Index>(teams / tiles.count, 1));
      if (std::exchange(steps, fewer) == fewer) continue;
      const Index parts = ceil_div(tiles.steps, steps);
      Share share = even_share(tiles.count * parts, steps);
      share.parts = static_cast<double>(parts);
      offer(tiles, 1, {tiles.count, steps}, share);
    }
  }

  /// A team's steps go down the rows. Longer teams load B less often, but end less evenly.
  void tall() const {
    const int columns = evened(product_.n(), shape_.columns, tuning::column_granule);
    const Index across = ceil_div(product_.n(), columns);
    const Index rounds = ceil_div(product_.m(), shape_.rows);
    const Index most_steps =
        smaller(ceil_div(rounds * across, tuning::most_waves * slots_), tuning::most_tall_rounds);
    const int steps = evened(rounds, most_steps, 1);
    offer({1, steps * shape_.rows, columns, shape_.k}, ceil_div(rounds, steps) * across, steps,
          scatter_of_a());
  }

  [[nodiscard]] static bool is_interleaved(const Operand& operand) {
    return operand.matrices.extent > 1 && operand.matrices.stride != 0 &&
           operand.matrices.is_closer_than(operand.rows) &&
           operand.matrices.is_closer_than(operand.columns);
  }

  void direct() const {
    const bool fills_sectors =
        product_.c.rows.is_closer_than(product_.c.columns) ||
        product_.n() * element_bytes(product_.c.type) <= tuning::sector_bytes;
    if (product_.count() == 1 && !fills_sectors) return;
    const Index neighbours = is_interleaved(product_.c) ? tuning::direct_neighbours : 1;
    // A thread's rows share its loads of B, but scatter its stores unless matrices are neighbours.
    if (neighbours == 1 && shape_.rows > 2 && product_.count() > 1) return;
    const Index down = ceil_div(product_.m(), shape_.rows);
    const Index threads = down * ceil_div(product_.n(), shape_.columns);
    const Operand& a = product_.a;
    const Index bytes_between_lanes =
        neighbours > 1 ? a.matrices.stride
                       : larger(down > 1 ? a.rows.stride : 0, a.matrices.stride / threads);
    offer({static_cast<int>(neighbours), shape_.rows, shape_.columns, shape_.k},
          ceil_div(round_up(product_.count(), neighbours) * threads, direct_threads),
          ceil_div(product_.k(), shape_.k),
          smaller(static_cast<double>(bytes_between_lanes) / tuning::line_bytes, 1.0));
  }

  [[nodiscard]] Index teams_for(const TeamBlock& block) const {
    return ceil_div(product_.count(), block.matrices) * ceil_div(product_.m(), block.rows) *
           ceil_div(product_.n(), block.columns);
  }

  [[nodiscard]] double scatter_of_a() const { return BlockLoad::is_row_major(product_.a) ? 1 : 0; }

  [[nodiscard]] Tiles tiles_of(const TeamBlock& block) const {
    return {block, teams_for(block), ceil_div(product_.k(), block.k),
            load_of(block, scatter_of_a())};
  }

  [[nodiscard]] BlockLoad load_of(const TeamBlock& block, double scatter) const {
    return {product_, inputs_, shape_, block, has_double_mma_, traffic_, scatter};
  }

  [[nodiscard]] Share even_share(Index all_teams, Index steps_of_team) const {
    const auto teams = static_cast<double>(ceil_div(all_teams, processors_));
    const auto waves = static_cast<double>(ceil_div(all_teams, slots_));
    const auto steps = static_cast<double>(steps_of_team);
    return {teams, teams * steps, waves, waves * steps};
  }

  void offer(const Tiles& tiles, Index splits, const Tail& tail, const Share& share) const {
    visit_(tiles.block, splits, tail, tiles.load(share, splits));
  }

  /// For the kernels that never cut k.
  void offer(const TeamBlock& block, Index teams, Index steps, double scatter) const {
    visit_(block, 1, Tail{}, load_of(block, scatter)(even_share(teams, steps), 1));
  }

  const Product& product_;
  const KernelShape& shape_;
  ScalarType inputs_;
  bool has_double_mma_;
  Index processors_;
  int resident_teams_;
  Index slots_;
  const Traffic& traffic_;
  WorthTrying worth_;
  const Visit& visit_;
};

}  // namespace longstride::detail::gemm
