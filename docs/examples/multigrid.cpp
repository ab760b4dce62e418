// The coarse operator R A P of a multigrid method, made once and then refreshed as A changes.
#include <iostream>

#include "laplacian.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  constexpr int side = 256;
  const Matrix a = laplacian(side);
  // Each 2 x 2 block of the grid becomes one coarse point.
  const Matrix p = from_rows(side * side, side * side / 4, [](int i) {
    return Row{{i / side / 2 * (side / 2) + i % side / 2, 1}};
  });
  const Matrix r = ls::transpose(exec, p);

  const ls::SpgemmPlan right(exec, a, p);
  const Matrix ap = right.multiply(exec, a, p);
  const ls::SpgemmPlan left(exec, r, ap);
  const Matrix coarse = left.multiply(exec, r, ap);

  for (int step = 1; step <= 3; ++step) {
    const auto& values = a.values();
    ls::for_each_index(
        "scale", exec, a.entry_count(), KOKKOS_LAMBDA(ls::Index i) { values(i) *= 2; });
    right.multiply(exec, a, p, ap);  // These two allocate nothing.
    left.multiply(exec, r, ap, coarse);

    double diagonal = 0;
    ls::deep_copy(diagonal, Kokkos::subview(coarse.values(), 0));
    std::cout << "step " << step << ": " << coarse.entry_count() << " entries, diagonal "
              << diagonal << '\n';
    if (diagonal != 8 << step) return 1;
  }
}
