#pragma once

#include <longstride/core/transfer.hpp>
#include <longstride/deep_copy.hpp>
#include <longstride/sparse/host_csr.hpp>
#include <longstride/sparse/inspect.hpp>
#include <longstride/sparse/traits.hpp>

// Between a HostCsr and a matrix of any types in any memory.
namespace longstride::detail::matrix_io {

template <class T, class Element>
auto host_view(Element* data, Index count) {
  return Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(
      reinterpret_cast<T*>(data), static_cast<std::size_t>(count));
}

/// A complex `host` needs a complex Matrix. Waits for `exec`.
template <SparseMatrix Matrix, class Exec>
Matrix from_host(const char* function, const Exec& exec, const HostCsr& host) {
  const Index entries = host.entry_count();
  const auto matrix =
      allocate_csr<Matrix>(function, exec, host.row_count, host.column_count, entries);
  deep_copy(exec, matrix.offsets(),
            host_view<const Index>(host.offsets.data(), host.row_count + 1));
  deep_copy(exec, matrix.columns(), host_view<const Index>(host.columns.get(), entries));
  if (host.parts == 1) {
    deep_copy(exec, matrix.values(), host_view<const double>(host.values.get(), entries));
  } else if constexpr (is_complex<Native<ValueOf<Matrix>>>) {
    deep_copy(exec, matrix.values(),
              host_view<const WideLike<ValueOf<Matrix>>>(host.values.get(), entries));
  }
  exec.fence("longstride::transfer");
  return SparseTraits<Matrix>::adopt(matrix);
}

/// Checks the matrix, and keeps its entries as they are stored. Waits for `exec`.
template <class Exec, SparseMatrixOn<Exec> Matrix>
HostCsr to_host(const char* function, const Exec& exec, const Matrix& given) {
  using Value = WideLike<ValueOf<Matrix>>;
  const auto& matrix = SparseTraits<Matrix>::share(given);
  const Index rows = matrix.row_count();
  const Pattern pattern = inspect(function, "the matrix", exec, lower_sparse(given));
  const Index entries = pattern.entry_count;
  const Index first = pattern.first_entry;
  require_memory<Kokkos::HostSpace>(function, exec, rows * 8 + entries * (8 + bytes_of<Value>));
  const auto used = [&](const auto& view) {
    return Kokkos::subview(view, std::pair(first, first + entries));
  };

  HostCsr host{rows, matrix.column_count(), is_complex<Native<Value>> ? 2 : 1, {}, {}, {}};
  guard_host_memory(function, [&] {
    host.offsets.assign(static_cast<std::size_t>(rows) + 1, first + entries);
    host.allocate_entries();
  });
  deep_copy(exec, host_view<Index>(host.offsets.data(), rows),
            Kokkos::subview(matrix.offsets(), std::pair(Index{0}, rows)));
  deep_copy(exec, host_view<Index>(host.columns.get(), entries), used(matrix.columns()));
  deep_copy(exec, host_view<Value>(host.values.get(), entries), used(matrix.values()));
  exec.fence("longstride::transfer");
  for (Index& offset : host.offsets) offset -= first;
  return host;
}

/// Calls body with the threads of `exec`, or with the default host threads if it is a device.
template <class Exec, class Body>
auto with_host_threads([[maybe_unused]] const Exec& exec, const Body& body) {
  if constexpr (runs_on_host<Exec>) {
    return body(KokkosHostExecutor<Exec>(exec));
  } else {
    return with_host_threads(Kokkos::DefaultHostExecutionSpace(), body);
  }
}

}  // namespace longstride::detail::matrix_io
