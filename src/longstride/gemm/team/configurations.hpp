#pragma once

// The configurations in which one kernel can share a product among teams, and the load of each.

#include <longstride/arch/bits.hpp>
#include <longstride/gemm/team/choice.hpp>
#include <longstride/gemm/team/estimate.hpp>
#include <longstride/gemm/tuning.hpp>

namespace longstride::detail::gemm {

/// Memory moves whole sectors, so the gaps between close elements move too.
inline double bytes_moved(const Operand& operand) {
  Index closest = tuning::sector_bytes;
  for (const Axis& axis : {operand.rows, operand.columns, operand.matrices}) {
    if (axis.extent > 1 && axis.stride > 0) closest = smaller(closest, axis.stride);
  }
  return static_cast<double>(operand.size()) *
         static_cast<double>(larger(closest, element_bytes(operand.type)));
}

/// What all kernels' loads share. Kilobytes are a processor's share.
struct Traffic {
  double input_kilobytes;
  double result_kilobytes;
  double packed_result_kilobytes;

  Traffic(const Product& product, const Device& device) {
    const double unit = 1 / (1024 * static_cast<double>(device.processors));
    input_kilobytes = unit * (bytes_moved(product.a) + bytes_moved(product.b));
    result_kilobytes = unit * bytes_moved(product.c);
    packed_result_kilobytes =
        unit * static_cast<double>(product.c.size() * element_bytes(product.c.type));
  }
};

/// Calls visit(block, splits, load) for each configuration that is worth an estimate.
template <class Visit>
class Configurations {
 public:
  Configurations(const Product& product, ScalarType inputs, const KernelShape& shape,
                 const Device& device, int resident_teams, const Traffic& traffic, bool may_split,
                 const Visit& visit)
      : product_(product),
        shape_(shape),
        inputs_(inputs),
        has_double_mma_(device.has_double_mma),
        processors_(device.processors),
        resident_teams_(resident_teams),
        slots_(processors_ * resident_teams),
        traffic_(traffic),
        may_split_(may_split && !product.in_place),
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
    }
  }

 private:
  /// The size of equal tiles, each at most `most`, and a multiple of `unit`.
  static int evened(Index extent, Index most, Index unit) {
    return static_cast<int>(round_up(ceil_div(extent, ceil_div(extent, most)), unit));
  }

  void tiled() const {
    const TeamBlock block{1, shape_.rows,
                          evened(product_.n(), shape_.columns, tuning::column_granule), shape_.k};
    split(block, static_cast<double>(block.columns) / shape_.columns);
  }

  void deep() const {
    const Index side = smaller(larger(product_.m(), product_.n()), tuning::column_granule);
    split({1, shape_.rows, shape_.columns, shape_.k},
          static_cast<double>(Index{1} << arch::ceil_log2(side)) / tuning::column_granule);
  }

  /// Whole, and with k cut so that the teams just fill the processors once, twice and so on.
  void split(const TeamBlock& block, double fill) const {
    const Index tiles = teams_for(block);
    const Index steps = ceil_div(product_.k(), block.k);
    offer(block, 1, tiles, steps, fill);
    if (!may_split_) return;
    Index splits = 1;
    for (Index teams = processors_; teams <= tuning::most_waves * slots_ && splits < steps;
         teams = teams < slots_ ? smaller(2 * teams, slots_) : 2 * teams) {
      if (teams < (splits + 1) * tiles) continue;
      splits = smaller(teams / tiles, steps);
      offer(block, splits, tiles * splits, ceil_div(steps, splits), fill);
    }
  }

  /// A team's steps go down the rows. Longer teams load B less often, but end less evenly.
  void tall() const {
    const Index rounds = ceil_div(product_.m(), shape_.rows);
    const Index steps =
        smaller(ceil_div(rounds, tuning::most_waves * slots_), tuning::most_tall_rounds);
    const TeamBlock block{1, static_cast<int>(steps * shape_.rows), shape_.columns, shape_.k};
    offer(block, 1, ceil_div(rounds, steps), steps,
          static_cast<double>(round_up(product_.n(), tuning::column_granule)) / shape_.columns);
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
    if (neighbours == 1 && shape_.rows > 2) return;
    const Index down = ceil_div(product_.m(), shape_.rows);
    const Index threads = down * ceil_div(product_.n(), shape_.columns);
    const Operand& a = product_.a;
    const Index bytes_between_lanes =
        neighbours > 1 ? a.matrices.stride
                       : larger(down > 1 ? a.rows.stride : 0, a.matrices.stride / threads);
    offer({static_cast<int>(neighbours), shape_.rows, shape_.columns, shape_.k}, 1,
          ceil_div(round_up(product_.count(), neighbours) * threads, direct_threads),
          ceil_div(product_.k(), shape_.k), 1,
          smaller(static_cast<double>(bytes_between_lanes) / tuning::line_bytes, 1.0));
  }

  [[nodiscard]] Index teams_for(const TeamBlock& block) const {
    return ceil_div(product_.count(), block.matrices) * ceil_div(product_.m(), block.rows) *
           ceil_div(product_.n(), block.columns);
  }

  void offer(const TeamBlock& block, Index splits, Index teams, Index steps, double fill) const {
    offer(block, splits, teams, steps, fill,
          product_.a.rows.is_closer_than(product_.a.columns) ? 0 : 1);
  }

  /// `fill` is the share of the kernel's columns that a team has, and `scatter` that of its loads
  /// of A that take a line each.
  void offer(const TeamBlock& block, Index splits, Index all_teams, Index steps_of_team,
             double fill, double scatter) const {
    const auto teams = static_cast<double>(ceil_div(all_teams, processors_));
    const auto waves = static_cast<double>(ceil_div(all_teams, slots_));
    const auto steps = static_cast<double>(steps_of_team);
    const double copies = shape_.method == Method::direct ? direct_threads : 1;
    const double columns = shape_.columns * fill;
    const double of_a = copies * shape_.rows * shape_.k;
    const double loads = shape_.method == Method::tall ? of_a
                         : shape_.method == Method::deep
                             ? fill * (shape_.rows + shape_.columns) * shape_.k
                             : of_a + copies * columns * shape_.k;
    const double multiply_adds = of_a * columns * multiply_add_units();
    const double results =
        copies * shape_.rows * columns * (shape_.method == Method::tall ? steps : 1);
    const double converts = is_converted(product_.a) || is_converted(product_.b) ? 1 : 0;
    const double updates = is_zero(product_.beta) ? 0 : 1;

    const double reduces = splits > 1 ? 1 : 0;
    visit_(block, splits,
           CostTerms{
               .team = teams,
               .result_byte = teams * results * static_cast<double>(element_bytes(product_.c.type)),
               .step = teams * steps,
               .multiply_add = teams * steps * multiply_adds,
               .load = teams * steps * loads,
               .scattered_load = teams * steps * of_a * scatter,
               .conversion = teams * steps * loads * converts,
               .wave = waves,
               .step_delay = waves * steps,
               .multiply_add_delay = waves * steps * multiply_adds,
               .conversion_delay = waves * steps * converts,
               .update_delay = waves * results * updates,
               .kilobyte = traffic_.input_kilobytes +
                           (store_traffic() + updates) * traffic_.result_kilobytes,
               .reduction = reduces,
               .reduction_kilobyte =
                   reduces * static_cast<double>(splits) * traffic_.packed_result_kilobytes});
  }

  /// The tall kernel stores a few columns at a time. In long rows that start anywhere in a sector,
  /// each store then fills only parts of sectors.
  [[nodiscard]] double store_traffic() const {
    const Operand& c = product_.c;
    const bool has_long_rows = !c.rows.is_closer_than(c.columns) &&
                               static_cast<double>(c.rows.stride) > tuning::line_bytes;
    return shape_.method == Method::tall && has_long_rows &&
                   c.rows.stride % tuning::sector_bytes != 0
               ? tuning::partial_sector_traffic
               : 1;
  }

  /// Halves in lines that are not whole chunks take the same slow loaders as a narrower type.
  [[nodiscard]] bool is_converted(const Operand& operand) const {
    return operand.type != inputs_ ||
           (element_bytes(inputs_) == 2 &&
            larger(operand.rows.stride, operand.columns.stride) % 16 != 0);
  }

  [[nodiscard]] double multiply_add_units() const {
    if (inputs_ <= ScalarType::bfloat16) return tuning::half_multiply_add_units;
    const bool is_double = inputs_ == ScalarType::float64 || inputs_ == ScalarType::complex128;
    const bool uses_mma = has_double_mma_ && shape_.method < Method::direct;
    return (is_complex_type(inputs_) ? 4 : 1) *
           (is_double && !uses_mma ? tuning::simt_double_units : 1);
  }

  const Product& product_;
  const KernelShape& shape_;
  ScalarType inputs_;
  bool has_double_mma_;
  Index processors_;
  int resident_teams_;
  Index slots_;
  const Traffic& traffic_;
  bool may_split_;
  const Visit& visit_;
};

}  // namespace longstride::detail::gemm
