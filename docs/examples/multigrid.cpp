// Smoothed-aggregation multigrid. Its hierarchy is made once, and refreshed as the matrix changes.
#include "multigrid.hpp"

/// A hierarchy that is right needs fewer than 20 cycles, on grids of 32 to 400 points a side.
constexpr int most_cycles = 25;

int solve(const Exec& exec, const Multigrid& multigrid, const ls::SpmvPlan<Matrix>& product,
          const Vector& b, const Vector& x) {
  const Vector r("r", b.size()), correction("correction", b.size());
  ls::fill(exec, x, 0);
  ls::deep_copy(exec, r, b);
  const double goal = 1e-8 * ls::norm2(exec, b);
  int cycles = 0;
  for (; cycles < most_cycles && ls::norm2(exec, r) > goal; ++cycles) {
    multigrid.cycle(r, correction);
    ls::axpby(exec, 1, correction, 1, x);
    product.multiply(exec, -1, correction, 1, r);
  }
  return cycles;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  constexpr int side = 96;
  constexpr int size = side * side;
  const Matrix stiffness = laplacian(side);
  const Matrix mass = from_rows(size, size, [](int i) { return Row{{i, i < size / 2 ? 1 : 5}}; });
  const Vector b("b", size), x("x", size);
  ls::fill(exec, b, 1);

  const Matrix a = ls::add(exec, 1, stiffness, 0, mass);
  ls::SpmvPlan product(exec, a);
  Multigrid multigrid(exec, a);
  if (!is_solved(exec, a, b, x, solve(exec, multigrid, product, b, x))) return 1;

  for (const double time_step : {10.0, 1000.0}) {
    ls::add(exec, time_step, stiffness, 1, mass, a);
    product.update_values(exec, a);
    multigrid.update_values();
    if (!is_solved(exec, a, b, x, solve(exec, multigrid, product, b, x))) return 1;
  }
}
