#pragma once

// Whether the hooks are on, and what they have served. Nothing here needs Kokkos Kernels.

#include <cstdint>
#include <string>

namespace longstride::hooks {

enum class Call : std::uint8_t {
  gemm,
  gemv,
  dot,
  nrm2,
  axpby,
  spmv,
  spgemm,
  spgemm_symbolic,
  spgemm_numeric,
  spadd_symbolic,
  spadd_numeric,
  sptrsv_symbolic,
  sptrsv_solve,
  spiluk_symbolic,
  spiluk_numeric,
};

/// All but the first leave the call to Kokkos Kernels, and say why.
enum class Outcome : std::uint8_t {
  served,
  turned_off,
  types,
  option,
  empty,
  slower,
  no_analysis,
  extents,
  overlap,
  pattern,
  singular,
  too_large,
};

/// On unless LONGSTRIDE_HOOKS is `off`. Throws Error if that has any other value but `on`.
bool are_on();
void turn_on(bool on);

void record(Call call, Outcome outcome);
std::int64_t count_of(Call call, Outcome outcome);

/// A line for each kind of call that was made. LONGSTRIDE_HOOKS_REPORT=on prints it at exit.
std::string report();

}  // namespace longstride::hooks
