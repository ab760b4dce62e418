#include "peers/kokkos_kernels.hpp"

#include <KokkosSparse_spiluk.hpp>
#include <algorithm>
#include <vector>

#include <longstride/core/allocate.hpp>
#include "peers/ilu_peers.hpp"

#if KOKKOSKERNELS_VERSION < 40600
namespace spiluk = KokkosSparse::Experimental;
#else
namespace spiluk = KokkosSparse;
#endif

namespace longstride::peers {
namespace {

/// Linux would grant spiluk's table, and then kill the process.
void require_host_table(const Matrix& matrix) {
  const Index size = matrix.row_count();
  std::vector<int> levels(size);
  std::vector<Index> widths(size + 1);
  for (Index row = 0; row < size; ++row) {
    for (int i = matrix.offsets()(row); i < matrix.offsets()(row + 1); ++i) {
      const int column = matrix.columns()(i);
      if (column < row) levels[row] = std::max(levels[row], levels[column] + 1);
    }
    ++widths[levels[row]];
  }
  detail::require_memory<Matrix::memory_space>("spiluk's table, with a margin", DefaultSpace(),
                                               2 * size * std::ranges::max(widths) * 4);
}

template <class View>
View uninitialized(Index count) {
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, "peers::spiluk"), count);
}

struct Triangle {
  Triangle(Index size, Index room)
      : offsets("peers::spiluk", size + 1),
        columns(uninitialized<Matrix::columns_view>(room)),
        values(uninitialized<Matrix::values_view>(room)) {}

  void shrink(Index entry_count) {
    columns = Kokkos::subview(columns, std::pair(Index{0}, entry_count));
    values = Kokkos::subview(values, std::pair(Index{0}, entry_count));
  }

  [[nodiscard]] Matrix matrix(Index size) const { return {size, size, offsets, columns, values}; }

  Matrix::offsets_view offsets;
  Matrix::columns_view columns;
  Matrix::values_view values;
};

}  // namespace

Factor kokkos_kernels_ilu(const Matrix& matrix, LevelSchedule schedule, int chain_width,
                          Fill fill) {
  // With fill the levels are narrower than the matrix shows.
  if (detail::runs_on_host<DefaultSpace> && fill.level == 0) require_host_table(matrix);
  const Index size = matrix.row_count();
  const Index room = std::max(matrix.entry_count(), fill.entry_count);
  return [=] {
    const auto handle = std::make_shared<Handle<Matrix>>();
    handle->create_spiluk_handle(KokkosSparse::Experimental::SPILUKAlgorithm::SEQLVLSCHD_TP1,
                                 static_cast<int>(size), static_cast<int>(room),
                                 static_cast<int>(room));
    Triangle l(size, room);
    Triangle u(size, room);
    spiluk::spiluk_symbolic(handle.get(), fill.level, matrix.offsets(), matrix.columns(), l.offsets,
                            l.columns, u.offsets, u.columns);
    l.shrink(handle->get_spiluk_handle()->get_nnzL());
    u.shrink(handle->get_spiluk_handle()->get_nnzU());
    Call factor = [=]() mutable {
      spiluk::spiluk_numeric(handle.get(), fill.level, matrix.offsets(), matrix.columns(),
                             matrix.values(), l.offsets, l.columns, l.values, u.offsets, u.columns,
                             u.values);
    };
    factor();
    const Apply lower = kokkos_kernels_substitution(l.matrix(size), false, schedule, chain_width);
    const Apply upper = kokkos_kernels_substitution(u.matrix(size), true, schedule, chain_width);
    const auto between = uninitialized<Matrix::values_view>(size);
    return Preconditioner{[=](const double* b, double* x) {
                            lower(b, between.data());
                            upper(between.data(), x);
                          },
                          std::move(factor)};
  };
}

}  // namespace longstride::peers
