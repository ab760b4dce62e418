#pragma once

#include <longstride/base/scaling.hpp>
#include <longstride/elementwise/dense_columns.hpp>
#include <longstride/elementwise/traversal.hpp>
#include <longstride/vector/calls.hpp>

namespace longstride::detail::vector {

/// A coefficient of axpby, as a kernel holds it.
template <class Scalar>
struct ColumnCoefficients {
  Scalar value;
  const std::byte* data = nullptr;
  Index stride = 0;
  bool is_real = false;

  explicit ColumnCoefficients(const Coefficient& coefficient)
      : value(from_parts<Scalar>(coefficient.value)) {
    if (!coefficient.view) return;
    data = coefficient.view->data;
    stride = coefficient.view->stride[0];
    is_real = coefficient.view->element_bytes < bytes_of<Scalar>;
  }

  LONGSTRIDE_INLINE Scalar operator[](Index column) const {
    if (data == nullptr) return value;
    const std::byte* place = data + column * stride;
    return is_complex<Scalar> && is_real ? Scalar(load_value<RealOf<Scalar>>(place))
                                         : load_value<Scalar>(place);
  }
};

/// y = a x + b y as two loops. They are merged where they can be, unless coefficients vary by
/// column.
template <class Scalar>
struct Combination {
  std::byte* y;
  const std::byte* x;
  Loop inner;
  Loop outer;
  ColumnCoefficients<Scalar> a;
  ColumnCoefficients<Scalar> b;
  ScalarType x_type;
  bool varies_within_runs = false;

  explicit Combination(const CombinationOperands& given)
      : y(given.y.data), x(given.x.data), a(given.a), b(given.b), x_type(given.x_type) {
    const Array& input = given.x;
    const Array& output = given.y;
    if (a.stride == 0 && b.stride == 0) {
      Traversal traversal(output, input);
      inner = traversal.take(0);
      outer = traversal.take(0);
      return;
    }
    inner = {output.extent[0], output.stride[0], input.stride[0]};
    outer = {output.extent[1], output.stride[1], input.stride[1]};
    varies_within_runs = inner.extent == 1 || outer.output_stride < inner.output_stride;
    if (varies_within_runs) std::swap(inner, outer);
  }

  [[nodiscard]] LONGSTRIDE_INLINE std::byte* y_at(Index run, Index i) const {
    return y + run * outer.output_stride + i * inner.output_stride;
  }
  [[nodiscard]] LONGSTRIDE_INLINE const std::byte* x_at(Index run, Index i) const {
    return x + run * outer.input_stride + i * inner.input_stride;
  }
  [[nodiscard]] LONGSTRIDE_INLINE bool has_contiguous_runs() const {
    return inner.output_stride == bytes_of<Scalar> && inner.input_stride == bytes_of<Scalar> &&
           !varies_within_runs && x_type == scalar_type_of<Scalar>;
  }

  /// The new value of one element.
  [[nodiscard]] LONGSTRIDE_INLINE Scalar at(Index run, Index i) const {
    const Index column = varies_within_runs ? i : run;
    const Scalar left = a[column];
    const Scalar right = b[column];
    return linear_combination(
        left, left != Scalar{} ? load_widened<Scalar>(x_type, x_at(run, i)) : Scalar{}, right,
        right != Scalar{} ? load_value<Scalar>(y_at(run, i)) : Scalar{});
  }
};

}  // namespace longstride::detail::vector
