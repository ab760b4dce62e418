// Conjugate gradients with ILU(0), written for Kokkos Kernels alone. Linking it to the hooks is all
// that it takes; LONGSTRIDE_HOOKS=off runs it as before.
#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_spiluk.hpp>
#include <KokkosSparse_spmv.hpp>
#include <KokkosSparse_sptrsv.hpp>
#include <iostream>
#include <utility>
#include <vector>

#if KOKKOSKERNELS_VERSION < 40600
namespace sparse = KokkosSparse::Experimental;
#else
namespace sparse = KokkosSparse;
#endif

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, std::size_t>;
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<std::size_t, int, double, Exec,
                                                                Memory, Memory>;
template <class T>
using Array = Kokkos::View<T*, Kokkos::LayoutLeft, Exec::device_type>;

template <class T>
Array<T> on_device(const std::vector<T>& items) {
  const Array<T> array("matrix", items.size());
  Kokkos::deep_copy(array, Kokkos::View<const T*, Kokkos::HostSpace>(items.data(), items.size()));
  return array;
}

Matrix laplacian(int side) {
  const int size = side * side;
  std::vector<std::size_t> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (int row = 0; row < size; ++row) {
    for (const int column : {row - side, row - 1, row, row + 1, row + side}) {
      const bool is_in_line = column / side == row / side || column % side == row % side;
      if (column < 0 || column >= size || !is_in_line) continue;
      columns.push_back(column);
      values.push_back(column == row ? 4 : -1);
    }
    offsets.push_back(columns.size());
  }
  return {
      "a", size, size, values.size(), on_device(values), on_device(offsets), on_device(columns)};
}

struct Factor {
  Factor(const Matrix& a, bool is_lower)
      : offsets("offsets", a.numRows() + 1),
        columns("columns", a.nnz()),
        values("values", a.nnz()) {
    handle.create_sptrsv_handle(KokkosSparse::Experimental::SPTRSVAlgorithm::SEQLVLSCHD_TP1,
                                a.numRows(), is_lower);
  }

  void analyse() { sparse::sptrsv_symbolic(&handle, offsets, columns); }
  void solve(const Array<double>& b, const Array<double>& x) {
    sparse::sptrsv_solve(&handle, offsets, columns, values, b, x);
  }

  Array<std::size_t> offsets;
  Array<int> columns;
  Array<double> values;
  Handle handle;
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Matrix a = laplacian(64);
  const int size = a.numRows();
  Factor l(a, true);
  Factor u(a, false);
  Handle handle;
  handle.create_spiluk_handle(KokkosSparse::Experimental::SPILUKAlgorithm::SEQLVLSCHD_TP1, size,
                              a.nnz(), a.nnz());
  sparse::spiluk_symbolic(&handle, 0, a.graph.row_map, a.graph.entries, l.offsets, l.columns,
                          u.offsets, u.columns);
  sparse::spiluk_numeric(&handle, 0, a.graph.row_map, a.graph.entries, a.values, l.offsets,
                         l.columns, l.values, u.offsets, u.columns, u.values);
  l.analyse();
  u.analyse();

  const Array<double> x("x", size), r("r", size), z("z", size), p("p", size), work("work", size);
  Kokkos::deep_copy(r, 1);
  const double goal = 1e-8 * KokkosBlas::nrm2(r);
  double previous = 1;
  for (int iteration = 1; iteration <= 80; ++iteration) {  // Without ILU it takes about 120.
    l.solve(r, work);
    u.solve(work, z);
    const double rz = KokkosBlas::dot(r, z);
    KokkosBlas::axpby(1.0, z, rz / std::exchange(previous, rz), p);
    KokkosSparse::spmv("N", 1.0, a, p, 0.0, work);
    const double step = rz / KokkosBlas::dot(p, work);
    KokkosBlas::axpy(step, p, x);
    KokkosBlas::axpy(-step, work, r);
    if (KokkosBlas::nrm2(r) < goal) {
      std::cout << "converged in " << iteration << " iterations\n" << std::flush;
      return 0;
    }
  }
  return 1;
}
