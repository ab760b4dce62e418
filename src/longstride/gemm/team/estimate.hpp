#pragma once

// How long a kernel takes. Three things bound it: the work of the busiest processor, the delays
// that its teams meet one after another, and memory. They overlap, but not perfectly.

#include <cmath>
#include <iterator>
#include <span>

#include <longstride/gemm/team/kernels.hpp>

namespace longstride::detail::gemm {

/// A number for each thing that takes time. As a load, it counts what falls to the busiest
/// processor; as rates, it holds the nanoseconds of each.
struct CostTerms {
  // Work, which the teams of a processor do one after another.
  double team = 0;
  double result_byte = 0;
  double step = 0;               ///< Of a team's loop.
  double multiply_add = 0;       ///< In units of one in double by MMA, or in float without it.
  double idle_multiply_add = 0;  ///< One that a tile smaller than the kernel's leaves out.
  double load = 0;               ///< An element of A or B.
  double scattered_load = 0;     ///< One of A whose neighbouring lanes read other lines.
  double unaligned_load = 0;     ///< One that is not part of a chunk.
  double conversion = 0;         ///< One that is widened as it is loaded.
  // Delays, which teams that run together meet at the same time.
  double wave = 0;
  double step_delay = 0;
  double multiply_add_delay = 0;
  double conversion_delay = 0;  ///< A step that widens.
  double update_delay = 0;      ///< An element of C that must be read.
  // Memory.
  double kilobyte = 0;
  double panel_kilobyte = 0;  ///< That is read again, by teams that have drifted apart.
  double partial_store = 0;   ///< A sector of C that a store fills only in part.
  // What follows: the parts of a tail meet, and one team adds up their bytes.
  double join = 0;
  double join_byte = 0;
  // Or the launch that adds up split-K, and the kilobytes of its partial sums.
  double reduction = 0;
  double reduction_kilobyte = 0;
};

/// How much longer than its method's rates say one kernel takes.
struct Slowdown {
  ScalarType inputs;  ///< float16 stands for both half types.
  Method method;
  int rows;
  int columns;
  int k;
  double ratio;
  double work_ratio = 1;  ///< For its work alone, on top of that.
};

/// Each method has its rates. Half types have their own, as their MMA is bound by other things.
inline constexpr int half_rates = std::size(method_names);
inline constexpr int rate_groups = half_rates + 1;

constexpr int rate_group_of(ScalarType inputs, Method method) {
  return inputs <= ScalarType::bfloat16 ? half_rates : static_cast<int>(method);
}

/// What scripts/calibrate fits.
struct Costs {
  CostTerms rates[rate_groups];
  std::span<const Slowdown> slowdowns;

  /// 1 for a kernel that has not been measured.
  [[nodiscard]] constexpr Slowdown slowdown_of(ScalarType inputs, const KernelShape& shape) const {
    if (inputs == ScalarType::bfloat16) inputs = ScalarType::float16;
    for (const Slowdown& each : slowdowns) {
      if (each.inputs == inputs && each.method == shape.method && each.rows == shape.rows &&
          each.columns == shape.columns && each.k == shape.k)
        return each;
    }
    return {inputs, shape.method, shape.rows, shape.columns, shape.k, 1};
  }
};

/// In nanoseconds.
struct Estimate {
  double work;
  double delays;
  double memory;
  double reduction;

  Estimate(const CostTerms& load, const CostTerms& rates, double work_ratio = 1)
      : work(work_ratio *
             (load.team * rates.team + load.result_byte * rates.result_byte +
              load.step * rates.step + load.multiply_add * rates.multiply_add +
              load.idle_multiply_add * rates.idle_multiply_add + load.load * rates.load +
              load.unaligned_load * rates.unaligned_load +
              load.scattered_load * rates.scattered_load + load.conversion * rates.conversion)),
        delays(load.wave * rates.wave + load.step_delay * rates.step_delay +
               load.multiply_add_delay * rates.multiply_add_delay +
               load.conversion_delay * rates.conversion_delay +
               load.update_delay * rates.update_delay),
        memory(load.kilobyte * rates.kilobyte + load.panel_kilobyte * rates.panel_kilobyte +
               load.partial_store * rates.partial_store),
        reduction(load.join * rates.join + load.join_byte * rates.join_byte +
                  load.reduction * rates.reduction +
                  load.reduction_kilobyte * rates.reduction_kilobyte) {}

  [[nodiscard]] double kernel() const {
    return std::sqrt(work * work + delays * delays + memory * memory);
  }
  [[nodiscard]] double total(double slowdown) const { return slowdown * kernel() + reduction; }
};

}  // namespace longstride::detail::gemm
