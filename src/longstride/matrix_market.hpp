#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include <longstride/matrix_io/host_transfer.hpp>
#include <longstride/matrix_io/matrix_files.hpp>

// Matrix Market files, plain or compressed with gzip. Link Longstride::io.
namespace longstride {

/// Reads a matrix with sorted rows: both triangles if it is symmetric, and duplicates summed.
/// Waits for `exec`.
///
/// `progress`, if given, is called now and then with the fraction of the file that has been read.
/// `warn`, if given, gets a message for each way in which the file is ambiguous. Without it, such
/// a file is refused.
///
/// Throws FileError if the file cannot be read or understood, OverflowError if the index types are
/// too narrow for it, and MemoryError if it does not fit. Each names the file.
///
///     const auto m = ls::read_matrix_market<ls::CsrMatrix<double>>(exec, "m.mtx.gz");
template <detail::SparseMatrix Matrix, detail::ExecutionSpace Exec>
  requires detail::SparseMatrixOn<Matrix, Exec>
Matrix read_matrix_market(const Exec& exec, const std::filesystem::path& path,
                          const std::function<void(double)>& progress = {},
                          const std::function<void(const std::string&)>& warn = {}) {
  const detail::ProfilingRegion region("longstride::read_matrix_market");
  const detail::HostCsr host = detail::matrix_io::with_host_threads(exec, [&](const auto& threads) {
    return detail::matrix_io::read_matrix_file(
        threads, path, detail::scalar_type_of<detail::Native<detail::ValueOf<Matrix>>>, progress,
        warn);
  });
  try {
    return detail::matrix_io::from_host<Matrix>("read_matrix_market", exec, host);
  } catch (const MemoryError& error) {
    throw MemoryError(error.what() + (", for " + path.string()));
  } catch (const OverflowError& error) {
    throw OverflowError(error.what() + (", for " + path.string()));
  }
}

/// Writes `matrix` as a coordinate file, compressed if the name ends in .gz. The file appears whole
/// or not at all. Waits for `exec`.
///
/// Throws StructureError if the matrix is invalid, FileError if the file cannot be written, and
/// MemoryError if the host has no room for a copy.
///
///     ls::write_matrix_market(exec, "product.mtx", c);
template <detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> Matrix>
void write_matrix_market(const Exec& exec, const std::filesystem::path& path,
                         const Matrix& matrix) {
  const detail::ProfilingRegion region("longstride::write_matrix_market");
  const detail::HostCsr host = detail::matrix_io::to_host("write_matrix_market", exec, matrix);
  detail::matrix_io::with_host_threads(exec, [&](const auto& threads) {
    detail::matrix_io::write_coordinate_file(threads, path, host);
  });
}

/// The same for a View of rank 1 or 2, as an array file. An unallocated View is a ShapeError.
///
///     ls::write_matrix_market(exec, "solution.mtx", x);
template <detail::ExecutionSpace Exec, detail::AnyView View>
  requires((View::rank() == 1 || View::rank() == 2) &&
           detail::Computable<detail::Native<detail::ElementOf<View>>> &&
           detail::NativeOrOnHost<detail::ElementOf<View>, detail::copy::OwnSpace<View>>)
void write_matrix_market(const Exec& exec, const std::filesystem::path& path, const View& view) {
  const detail::ProfilingRegion region("longstride::write_matrix_market");
  detail::require_allocated("write_matrix_market", "the View", detail::lower(view));
  using Value = detail::WideLike<detail::ElementOf<View>>;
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
  detail::matrix_io::with_host_threads(exec, [&](const auto& threads) {
    detail::matrix_io::write_array_file(threads, path, rows, columns,
                                        detail::is_complex<detail::Native<Value>> ? 2 : 1,
                                        values.data<double>());
  });
}

}  // namespace longstride
