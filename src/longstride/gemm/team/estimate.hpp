#pragma once

// How long a kernel takes. Three things bound it: the work of the busiest processor, the delays
// that its teams meet one after another, and memory. They overlap, but not perfectly.

#include <cmath>

#include <longstride/gemm/team/kernels.hpp>

namespace longstride::detail::gemm {

/// What falls to the busiest processor.
struct ProcessorLoad {
  double teams;
  double waves;  ///< Of teams that run together.
  double steps;  ///< Of a team.
  double fill;   ///< The share of a full tile; in direct, of lanes that start a new column.
  double kilobytes;
  double scatter;  ///< 1 if each lane reads a line of its own, 0 if they read neighbours.
};

inline double nanoseconds_for(const ProcessorLoad& load, const KernelCost& cost) {
  const double step = cost.step + load.fill * cost.arithmetic + load.scatter * cost.scatter;
  const double work = load.teams * (cost.team + load.fill * cost.result + load.steps * step);
  const double delays = load.waves * (cost.first_delay + load.steps * cost.step_delay);
  const double memory = load.kilobytes * cost.kilobyte;
  return std::sqrt(work * work + delays * delays + memory * memory);
}

/// Operands that are widened as they are loaded take slower loops.
constexpr double cost_of_converting(Method method) { return method == Method::direct ? 1.1 : 1.4; }

/// The tall kernel waits for each block of columns of a C that it must read.
inline constexpr double cost_of_updating_tall = 1.3;

/// Writing partial sums and adding them, for a processor's share of them.
inline double nanoseconds_to_reduce(double kilobytes) { return 4000 + 50 * kilobytes; }

/// A further launch that moves so much of a processor's share through memory.
inline double nanoseconds_to_move(double kilobytes) { return 1500 + 40 * kilobytes; }

}  // namespace longstride::detail::gemm
