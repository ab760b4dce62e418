// Conjugate gradients, preconditioned with Kokkos Kernels' ILU(0) factors through TriangularSolver.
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

void multiply(const Matrix& a, const Vector& x, const Vector& y) {
  ls::for_each_index(
      "multiply", Exec(), a.row_count(), KOKKOS_LAMBDA(ls::Index row) {
        y(row) = 0;
        for (int i = a.offsets()(row); i < a.offsets()(row + 1); ++i)
          y(row) += a.values()(i) * x(a.columns()(i));
      });
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  const Matrix a = laplacian(64);
  const auto [l, u] = ilu_factors(a);
  const ls::TriangularSolver lower(exec, l, {.diagonal = ls::Diagonal::unit});
  const ls::TriangularSolver upper(exec, u, {.triangle = ls::Triangle::upper});

  const auto size = a.row_count();
  const Vector x("x", size), r("r", size), z("z", size), p("p", size), ap("ap", size);
  ls::fill(exec, r, 1);
  double previous = 1;
  for (int iteration = 1; iteration <= 80; ++iteration) {  // Without ILU it takes about 120.
    lower.solve(exec, r, z);
    upper.solve(exec, z, z);
    const double rz = KokkosBlas::dot(r, z);
    KokkosBlas::axpby(1.0, z, rz / std::exchange(previous, rz), p);
    multiply(a, p, ap);
    const double step = rz / KokkosBlas::dot(p, ap);
    KokkosBlas::axpy(step, p, x);
    KokkosBlas::axpy(-step, ap, r);
    if (KokkosBlas::dot(r, r) < 1e-16 * static_cast<double>(size)) {
      std::cout << "converged in " << iteration << " iterations\n";
      return 0;
    }
  }
  return 1;
}
