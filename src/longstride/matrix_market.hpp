#pragma once

#include <filesystem>
#include <functional>

#include <longstride/matrix_io/host_transfer.hpp>
#include <longstride/matrix_io/matrix_files.hpp>

// Matrix Market files, plain or compressed with gzip. Link Longstride::io.
namespace longstride {

/// Reads a matrix with sorted rows: both triangles if it is symmetric, and duplicates summed.
/// `progress`, if given, is called now and then with the fraction of the file that has been read.
template <detail::SparseMatrix Matrix, detail::ExecutionSpace Exec>
  requires detail::SparseMatrixOn<Matrix, Exec>
Matrix read_matrix_market(const Exec& exec, const std::filesystem::path& path,
                          const std::function<void(double)>& progress = {}) {
  const detail::HostCsr host = detail::with_host_threads(exec, [&](const auto& threads) {
    return detail::read_matrix_file(threads, path, detail::scalar_type_of<detail::ValueOf<Matrix>>,
                                    progress);
  });
  return detail::from_host<Matrix>("read_matrix_market", exec, host);
}

/// Writes a coordinate file, compressed if the name ends in .gz. It appears whole or not at all.
template <detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> Matrix>
void write_matrix_market(const Exec& exec, const std::filesystem::path& path,
                         const Matrix& matrix) {
  const detail::HostCsr host = detail::to_host("write_matrix_market", exec, matrix);
  detail::with_host_threads(
      exec, [&](const auto& threads) { detail::write_coordinate_file(threads, path, host); });
}

/// Writes a View of rank 1 or 2 as an array file.
template <detail::ExecutionSpace Exec, detail::AnyView View>
  requires((View::rank() == 1 || View::rank() == 2) && detail::Computable<detail::ElementOf<View>>)
void write_matrix_market(const Exec& exec, const std::filesystem::path& path, const View& view) {
  using Value = detail::Wide<detail::ElementOf<View>>;
  using Columns = Kokkos::View<std::conditional_t<View::rank() == 1, Value*, Value**>,
                               Kokkos::LayoutLeft, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  const auto rows = static_cast<Index>(view.extent(0));
  const auto columns = static_cast<Index>(View::rank() == 2 ? view.extent(View::rank() - 1) : 1);
  const detail::Buffer values = detail::allocate_in<Kokkos::HostSpace>(
      "longstride::io::values", Kokkos::DefaultHostExecutionSpace(),
      rows * columns * detail::bytes_of<Value>);
  if constexpr (View::rank() == 1) {
    deep_copy(exec, Columns(values.data<Value>(), rows), view);
  } else {
    deep_copy(exec, Columns(values.data<Value>(), rows, columns), view);
  }
  exec.fence("longstride::transfer");
  detail::with_host_threads(exec, [&](const auto& threads) {
    detail::write_array_file(threads, path, rows, columns, detail::is_complex<Value> ? 2 : 1,
                             values.data<double>());
  });
}

}  // namespace longstride
