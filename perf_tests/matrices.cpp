#include "matrices.hpp"

#include <longstride/matrix_market.hpp>
#include "generators/generators.hpp"

namespace longstride::benchmarks {

using detail::HostCsr;
using detail::HostExecutor;

HostCsr load_square(const std::string& source) {
  HostCsr matrix = detail::with_host_threads(Exec(), [&](const HostExecutor& host) {
    return generators::names_generator(source)
               ? generators::generate(host, source)
               : detail::read_matrix_file(host, source, detail::ScalarType::complex128, {});
  });
  if (matrix.row_count != matrix.column_count) throw NotApplicable("the matrix is not square");
  if (matrix.parts != 1) throw NotApplicable("the matrix is complex");
  return matrix;
}

HostCsr lower_triangle(const HostCsr& matrix) {
  HostCsr lower = detail::with_host_threads(Exec(), [&](const HostExecutor& host) {
    return generators::with_dominant_diagonal(host, matrix);
  });
  Index kept = 0;
  for (Index row = 0; row < lower.row_count; ++row) {
    for (Index i = std::exchange(lower.offsets[row], kept);
         i < lower.offsets[row + 1] && lower.columns[i] <= row; ++i) {
      lower.columns[kept] = lower.columns[i];
      lower.values[kept++] = lower.values[i];
    }
  }
  lower.offsets.back() = kept;
  return lower;
}

template <class Matrix>
Matrix on_device(const HostCsr& matrix) {
  return detail::from_host<Matrix>("benchmarks", Exec(), matrix);
}

template peers::Matrix on_device(const HostCsr&);
template peers::WideMatrix on_device(const HostCsr&);
template peers::WidestMatrix on_device(const HostCsr&);

std::string matrix_name(const std::string& path) {
  std::filesystem::path name = std::filesystem::path(path).filename();
  if (name.extension() == ".gz") name = name.stem();
  return name.stem();
}

}  // namespace longstride::benchmarks
