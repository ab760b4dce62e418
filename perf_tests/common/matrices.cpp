#include "common/matrices.hpp"

#include <iostream>
#include <thread>

#include "generators/generators.hpp"

namespace longstride::benchmarks {
namespace {

using detail::HostCsr;
using detail::HostExecutor;

/// A build for a device may have no host back end but Serial, on which making the inputs would take
/// most of a survey's time.
class AllCores final : public HostExecutor {
 public:
  [[nodiscard]] Index concurrency() const override {
    return std::clamp<Index>(std::thread::hardware_concurrency(), 1, 16);
  }

 private:
  void run_erased(const char*, Index count, const std::function<void(Index)>& task) const override {
    std::atomic<Index> next = 0;
    std::vector<std::jthread> threads(std::min(count, concurrency()));
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (Index which = next++; which < count; which = next++) task(which);
      });
    }
  }
};

template <class Body>
HostCsr with_threads(const Body& body) {
  const bool is_serial = !on_host && Kokkos::DefaultHostExecutionSpace().concurrency() == 1;
  return is_serial ? body(AllCores()) : detail::matrix_io::with_host_threads(Exec(), body);
}

HostCsr transposed(const HostExecutor& host, const HostCsr& matrix) {
  std::vector<detail::EntryList> lists(1);
  lists[0].values.assign(&matrix.values[0], &matrix.values[matrix.entry_count() * matrix.parts]);
  lists[0].places.reserve(static_cast<std::size_t>(matrix.entry_count()));
  for (Index row = 0; row < matrix.row_count; ++row) {
    for (Index i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i)
      lists[0].places.push_back({matrix.columns[i], row});
  }
  return detail::assemble(host, matrix.column_count, matrix.row_count, matrix.parts,
                          std::move(lists));
}

}  // namespace

HostCsr load(const MatrixSource& source) {
  return with_threads([&](const HostExecutor& host) {
    HostCsr matrix =
        generators::names_generator(source.name)
            ? generators::generate(host, source.name)
            : detail::matrix_io::read_matrix_file(
                  host, source.name, detail::ScalarType::complex128, {},
                  [](const std::string& warning) { std::cerr << "warning: " << warning << '\n'; });
    return source.is_transposed ? transposed(host, matrix) : std::move(matrix);
  });
}

HostCsr load_square(const std::string& name) {
  HostCsr matrix = load({name});
  if (matrix.row_count != matrix.column_count) throw NotApplicable("the matrix is not square");
  if (matrix.parts != 1) throw NotApplicable("the matrix is complex");
  return matrix;
}

HostCsr triangle_of(const HostCsr& matrix, bool is_upper) {
  HostCsr triangle = with_threads(
      [&](const HostExecutor& host) { return generators::with_dominant_diagonal(host, matrix); });
  Index kept = 0;
  for (Index row = 0; row < triangle.row_count; ++row) {
    for (Index i = std::exchange(triangle.offsets[row], kept); i < triangle.offsets[row + 1]; ++i) {
      if (is_upper ? triangle.columns[i] < row : triangle.columns[i] > row) continue;
      triangle.columns[kept] = triangle.columns[i];
      triangle.values[kept++] = triangle.values[i];
    }
  }
  triangle.offsets.back() = kept;
  return triangle;
}

}  // namespace longstride::benchmarks
