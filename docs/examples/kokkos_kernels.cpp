// Conjugate gradients on two libraries: Kokkos Kernels' ILU(0) factors and vector kernels, with
// Longstride's triangular solves and products.
#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spiluk.hpp>
#include <iostream>

#include "laplacian.hpp"

#if KOKKOSKERNELS_VERSION < 40600
namespace ilu = KokkosSparse::Experimental;
#else
namespace ilu = KokkosSparse;
#endif

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Matrix::values_view;

std::pair<Matrix, Matrix> ilu_factors(const Matrix& a) {
  const auto size = static_cast<int>(a.row_count());
  const auto room = static_cast<int>(a.entry_count());  // Views that are too long do no harm.
  const auto factor = [&] {
    return Matrix(size, size, Matrix::offsets_view("offsets", size + 1),
                  Matrix::columns_view("columns", room), Vector("values", room));
  };
  Matrix l = factor();
  Matrix u = factor();
  KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Exec::memory_space,
                                                   Exec::memory_space>
      handle;
  handle.create_spiluk_handle(KokkosSparse::Experimental::SPILUKAlgorithm::SEQLVLSCHD_TP1, size,
                              room, room);
  auto [l_offsets, l_columns, l_values] = std::tuple(l.offsets(), l.columns(), l.values());
  auto [u_offsets, u_columns, u_values] = std::tuple(u.offsets(), u.columns(), u.values());
  ilu::spiluk_symbolic(&handle, 0, a.offsets(), a.columns(), l_offsets, l_columns, u_offsets,
                       u_columns);
  ilu::spiluk_numeric(&handle, 0, a.offsets(), a.columns(), a.values(), l_offsets, l_columns,
                      l_values, u_offsets, u_columns, u_values);
  return {l, u};
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  const Matrix a = laplacian(64);
  const auto [l, u] = ilu_factors(a);
  const ls::TriangularSolver lower(exec, l, {.diagonal = ls::Diagonal::unit});
  const ls::TriangularSolver upper(exec, u, {.triangle = ls::Triangle::upper});
  const ls::SpmvPlan product(exec, a);

  const auto size = a.row_count();
  const Vector x("x", size), r("r", size), z("z", size), p("p", size), ap("ap", size);
  ls::fill(exec, r, 1);
  double previous = 1;
  for (int iteration = 1; iteration <= 80; ++iteration) {  // Without ILU it takes about 120.
    lower.solve(exec, r, z);
    upper.solve(exec, z, z);
    const double rz = KokkosBlas::dot(r, z);
    KokkosBlas::axpby(1.0, z, rz / std::exchange(previous, rz), p);
    product.multiply(exec, 1, p, 0, ap);
    const double step = rz / KokkosBlas::dot(p, ap);
    KokkosBlas::axpy(step, p, x);
    KokkosBlas::axpy(-step, ap, r);
    if (KokkosBlas::dot(r, r) < 1e-16 * static_cast<double>(size)) {
      ls::fill(exec, r, 1);
      product.multiply(exec, -1, x, 1, r);
      const double relative = ls::norm2(exec, r) / Kokkos::sqrt(static_cast<double>(size));
      std::cout << iteration << " iterations, relative residual " << relative << '\n';
      return relative < 2e-8 ? 0 : 1;
    }
  }
  return 1;
}
