#pragma once

#include <optional>

#include <longstride/base/scalar_type.hpp>
#include <longstride/core/array.hpp>
#include <longstride/workspace.hpp>

namespace longstride::detail::vector {

/// Of a dot product, or without `y` of a norm.
struct SumOperands {
  ScalarType type;
  Array x;
  std::optional<Array> y;
};

struct Coefficient {
  Parts value;
  std::optional<Array> view;  ///< If there is one, it holds the value.
};

template <class Exec>
void sum_into(const Exec& exec, const Array& result, const SumOperands& operands,
              Workspace& workspace);

template <class Exec>
Parts sum_and_wait(const Exec& exec, const SumOperands& operands, Workspace& workspace);

template <class Exec>
void combine_vectors(const Exec& exec, ScalarType type, const Coefficient& a, const Array& x,
                     const Coefficient& b, const Array& y);

}  // namespace longstride::detail::vector
