#pragma once

#include <optional>

#include <longstride/base/scalar_type.hpp>
#include <longstride/core/array.hpp>
#include <longstride/core/pool.hpp>

namespace longstride::detail::vector {

/// Of a dot product, or without `y` of a norm.
struct SumOperands {
  ScalarType type;  ///< In which it is summed.
  Array x;
  std::optional<Array> y;
  ScalarType x_type = type;
  ScalarType y_type = type;
};

struct Coefficient {
  Parts value;
  std::optional<Array> view;  ///< If there is one, it holds the value.
};

/// Of y = a x + b y.
struct CombinationOperands {
  ScalarType type;  ///< Of y.
  Coefficient a;
  Array x;
  Coefficient b;
  Array y;
  ScalarType x_type = type;
};

template <class Exec>
void sum_into(const Exec& exec, const Array& result, const SumOperands& operands,
              const SharedPool& pool);

template <class Exec>
Parts sum_and_wait(const Exec& exec, const SumOperands& operands, const SharedPool& pool);

template <class Exec>
void combine_vectors(const Exec& exec, CombinationOperands operands);

}  // namespace longstride::detail::vector
