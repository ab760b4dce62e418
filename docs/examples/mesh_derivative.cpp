// Differentiates a field on a mesh of quadratic squares, with one small product for each element.

#include <iostream>

#include <longstride/gemm.hpp>
namespace ls = longstride;

namespace {

constexpr int side = 300;  // Elements along each axis of the unit square.
constexpr int nodes = 3;   // Along each axis of an element.
constexpr double spacing = 1.0 / (side * (nodes - 1));

using Field = Kokkos::View<double***>;  // Element, node along x, node along y.
using Nodes = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;

KOKKOS_FUNCTION double coordinate(int element, int node) {
  return spacing * (element * (nodes - 1) + node);
}

/// Entry (i, j) is the slope at node i of the parabola that is 1 at node j and 0 at the others.
Kokkos::View<double**> derivative_matrix() {
  constexpr double slopes[nodes][nodes] = {{-1.5, 2, -0.5}, {-0.5, 0, 0.5}, {0.5, -2, 1.5}};
  const Kokkos::View<double**> matrix("derivative", nodes, nodes);
  const auto on_host = Kokkos::create_mirror_view(matrix);
  for (int i = 0; i < nodes; ++i) {
    for (int j = 0; j < nodes; ++j) on_host(i, j) = slopes[i][j] / spacing;
  }
  Kokkos::deep_copy(matrix, on_host);
  return matrix;
}

double largest_error() {
  const Kokkos::DefaultExecutionSpace exec;
  const Nodes all(exec, {0, 0, 0}, {side * side, nodes, nodes});
  const Field u("u", side * side, nodes, nodes);
  Kokkos::parallel_for(
      "x squared y", all, KOKKOS_LAMBDA(int e, int i, int j) {
        const double x = coordinate(e % side, i);
        u(e, i, j) = x * x * coordinate(e / side, j);
      });

  // The derivative along x plus that along y: D u + u D', with one D for all elements.
  const auto d = derivative_matrix();
  const Field slope("slope", side * side, nodes, nodes);
  ls::gemm(exec, 1, d, u, 0, slope);
  ls::gemm(exec, 1, u, ls::transposed(d), 1, slope);

  double error = 0;
  Kokkos::parallel_reduce(
      "error", all,
      KOKKOS_LAMBDA(int e, int i, int j, double& most) {
        const double x = coordinate(e % side, i);
        const double exact = 2 * x * coordinate(e / side, j) + x * x;
        most = Kokkos::max(most, Kokkos::abs(slope(e, i, j) - exact));
      },
      Kokkos::Max<double>(error));
  return error;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const double error = largest_error();
  std::cout << side * side << " elements, largest error " << error << '\n';
  return error < 1e-10 ? 0 : 1;
}
