#pragma once

#include <longstride/matrix_market.hpp>
#include "common/trial.hpp"

namespace longstride::benchmarks {

struct MatrixSource {
  std::string name;  ///< Of a generator or a Matrix Market file.
  bool is_transposed = false;

  bool operator==(const MatrixSource&) const = default;
};

detail::HostCsr load(const MatrixSource& source);

/// Throws NotApplicable unless the matrix is real and square.
detail::HostCsr load_square(const std::string& name);

/// With a dominant diagonal.
detail::HostCsr triangle_of(const detail::HostCsr& matrix, bool is_upper);

template <class Matrix>
Matrix on_device(const detail::HostCsr& matrix) {
  return detail::matrix_io::from_host<Matrix>("benchmarks", Exec(), matrix);
}

}  // namespace longstride::benchmarks
