#pragma once

// Counts what a configuration gives the busiest processor to do.

#include <longstride/gemm/team/choice.hpp>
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

/// The teams of the busiest processor.
struct Share {
  double teams;
  double steps;       ///< Of all of them.
  double waves;       ///< The teams that run one after another,
  double wave_steps;  ///< and their steps.
  double parts = 0;   ///< Of a tile in the tail.
};

/// The loads of one kernel with one block.
class BlockLoad {
 public:
  /// `scatter` is the share of the loads of A that take a line each.
  BlockLoad(const Product& product, ScalarType inputs, const KernelShape& shape,
            const TeamBlock& block, bool has_double_mma, const Traffic& traffic, double scatter)
      : traffic_(traffic),
        converts_(is_converted(product.a, inputs) || is_converted(product.b, inputs) ? 1 : 0),
        updates_(is_zero(product.beta) ? 0 : 1),
        result_bytes_(static_cast<double>(element_bytes(product.c.type))),
        kilobytes_(traffic.input_kilobytes +
                   (store_traffic(product.c, shape) + updates_) * traffic.result_kilobytes),
        step_k_(shape.k),
        per_warp_(4.0 / shape.warps),
        units_(multiply_add_units(inputs, has_double_mma && shape.method <= Method::deep)),
        scatter_(scatter),
        is_tall_(shape.method == Method::tall) {
    switch (shape.method) {
      case Method::tiled:
        count_tiled(product, inputs, shape, block, has_double_mma);
        break;
      case Method::tall:
        count_tall(product.c, shape, block);
        break;
      case Method::deep:
        count_deep(product, shape);
        break;
      case Method::matrix_vector:
        count_matrix_vector(shape, block);
        break;
      case Method::direct:
        count_threads(direct_threads, shape);
        if (block.matrices == 1) partial_stores_ = results_ * partial_share(product.c, shape);
    }
  }

  [[nodiscard]] static bool is_row_major(const Operand& operand) {
    return !operand.rows.is_closer_than(operand.columns);
  }

  [[nodiscard]] CostTerms operator()(const Share& share, Index splits) const {
    const double k_of_team = step_k_ * share.wave_steps / share.waves;
    const double drift = k_of_team / (k_of_team + tuning::drifting_k);
    const double reduces = splits > 1 ? 1 : 0;
    const double blocks = is_tall_ ? share.steps : share.teams;
    return {.team = share.teams,
            .result_byte = blocks * results_ * result_bytes_,
            .step = share.steps,
            .multiply_add = share.steps * multiply_adds_,
            .idle_multiply_add = share.steps * idle_multiply_adds_,
            .load = share.steps * loads_,
            .scattered_load = share.steps * scattered_loads_,
            .unaligned_load = share.steps * unaligned_loads_,
            .conversion = share.steps * loads_ * converts_,
            .wave = share.waves,
            .step_delay = share.wave_steps,
            .multiply_add_delay = share.wave_steps * multiply_adds_ * per_warp_,
            .conversion_delay = share.wave_steps * converts_,
            .update_delay =
                (is_tall_ ? share.wave_steps : share.waves) * results_ * updates_ * per_warp_,
            .kilobyte = kilobytes_,
            .panel_kilobyte =
                drift * larger(0.0, share.steps * panel_kilobytes_ - traffic_.input_kilobytes),
            .partial_store = blocks * partial_stores_,
            .join = share.parts > 0 ? 1.0 : 0.0,
            .join_byte = share.parts * part_bytes_,
            .reduction = reduces,
            .reduction_kilobyte =
                reduces * static_cast<double>(splits) * traffic_.packed_result_kilobytes};
  }

 private:
  void count_step(double rows, double columns, double k) {
    loads_ = (rows + columns) * k;
    scattered_loads_ = rows * k * scatter_;
    multiply_adds_ = rows * columns * k * units_;
    results_ = rows * columns;
  }

  /// Its scattered loads and partial stores count whole lines.
  void count_tiled(const Product& product, ScalarType inputs, const KernelShape& shape,
                   const TeamBlock& block, bool has_double_mma) {
    const auto k = static_cast<double>(smaller<Index>(shape.k, round_up(product.k(), 4)));
    count_step(block.rows, block.columns, k);
    idle_multiply_adds_ = shape.rows * shape.columns * k * units_ - multiply_adds_;
    if (has_double_mma && inputs > ScalarType::bfloat16 && results_ >= tuning::large_tile_elements)
      multiply_adds_ *= tuning::full_tile_units;
    const Operand b = product.b.transposed();
    scattered_loads_ = scatter_ * block.rows + (is_row_major(b) ? block.columns : 0);
    unaligned_loads_ =
        k * ((is_unaligned(product.a) ? block.rows : 0) + (is_unaligned(b) ? block.columns : 0));
    panel_kilobytes_ = loads_ * static_cast<double>(element_bytes(inputs)) / 1024;
    if (has_ragged_lines(product.c))
      partial_stores_ = is_row_major(product.c) ? block.rows : block.columns;
    part_bytes_ = results_ * shape.warps_k * (is_complex_type(inputs) ? 16 : 8);
  }

  void count_tall(const Operand& c, const KernelShape& shape, const TeamBlock& block) {
    count_step(shape.rows, block.columns, shape.k);
    loads_ = shape.rows * shape.k;
    if (is_row_major(c) || has_ragged_lines(c)) partial_stores_ = results_;
  }

  void count_deep(const Product& product, const KernelShape& shape) {
    const Index side = smaller(larger(product.m(), product.n()), tuning::column_granule);
    const auto folded_side = static_cast<double>(Index{1} << arch::ceil_log2(side));
    count_step(shape.rows, folded_side, shape.k);
    loads_ = 2 * folded_side * shape.k;
  }

  /// Its scattered loads are lines of threads, its unaligned ones those along k, and its results
  /// the sums that threads hand on. A join takes rounds of loads, however many bytes they have.
  void count_matrix_vector(const KernelShape& shape, const TeamBlock& block) {
    const double sharers = static_cast<double>(block.k) / shape.k;
    const double line = scatter_ > 0 ? sharers : static_cast<double>(block.rows) / shape.rows;
    count_step(block.rows, 1, block.k);
    scattered_loads_ = loads_ / line;
    unaligned_loads_ = scatter_ * loads_;
    results_ = block.rows * (sharers - 1);
    part_bytes_ = 1 / (sharers * shape.k);
  }

  /// Where each thread loads for itself.
  void count_threads(double threads, const KernelShape& shape) {
    count_step(threads * shape.rows, shape.columns, shape.k);
    loads_ = threads * (shape.rows + shape.columns) * shape.k;
  }

  /// The tall kernel stores a few columns at a time. In long rows that start anywhere in a sector,
  /// each store then fills only parts of sectors.
  static double store_traffic(const Operand& c, const KernelShape& shape) {
    const bool has_long_rows = !c.rows.is_closer_than(c.columns) &&
                               static_cast<double>(c.rows.stride) > tuning::line_bytes;
    return shape.method == Method::tall && has_long_rows &&
                   c.rows.stride % tuning::sector_bytes != 0
               ? tuning::partial_sector_traffic
               : 1;
  }

  static bool has_ragged_lines(const Operand& c) {
    return larger(c.rows.stride, c.columns.stride) % tuning::sector_bytes != 0;
  }

  /// Of the stores of the direct kernel, whose lanes go down a column as far as they can.
  static double partial_share(const Operand& c, const KernelShape& shape) {
    if (is_row_major(c))
      return smaller(static_cast<double>(c.rows.stride) / tuning::line_bytes, 1.0);
    const auto lanes = static_cast<double>(ceil_div(c.rows.extent, shape.rows));
    return 1 / smaller(lanes, 32.0) / 4;
  }

  /// Its lines are not whole chunks.
  static bool is_unaligned(const Operand& operand) {
    return larger(operand.rows.stride, operand.columns.stride) % 16 != 0;
  }

  /// Unaligned halves take the same slow loaders as a narrower type.
  static bool is_converted(const Operand& operand, ScalarType inputs) {
    return operand.type != inputs || (element_bytes(inputs) == 2 && is_unaligned(operand));
  }

  static double multiply_add_units(ScalarType inputs, bool uses_mma) {
    if (inputs <= ScalarType::bfloat16) return tuning::half_multiply_add_units;
    const bool is_double = inputs == ScalarType::float64 || inputs == ScalarType::complex128;
    return (is_complex_type(inputs) ? 4 : 1) *
           (is_double && !uses_mma ? tuning::simt_double_units : 1);
  }

  const Traffic& traffic_;
  double converts_;
  double updates_;
  double result_bytes_;
  double kilobytes_;
  double step_k_;
  double per_warp_;  ///< More warps than four shorten a team's delays.
  double units_;
  double scatter_;
  bool is_tall_;  ///< Each of its steps has results of its own.
  double results_ = 0;
  double partial_stores_ = 0;
  double part_bytes_ = 0;
  // Of a step.
  double multiply_adds_ = 0;
  double idle_multiply_adds_ = 0;
  double loads_ = 0;
  double scattered_loads_ = 0;
  double unaligned_loads_ = 0;
  double panel_kilobytes_ = 0;
};

}  // namespace longstride::detail::gemm
