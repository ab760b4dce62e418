#pragma once

#include <longstride/core/forms.hpp>
#include <longstride/vector/calls.hpp>
#include <longstride/vector/host/sum.hpp>
#include <longstride/vector/team/sum.hpp>

namespace longstride::detail::vector {

/// The operands have been checked, and have at least one column.
template <class Form, class Exec>
void sum_columns(const Exec& exec, const Array& result, const SumOperands& operands,
                 const SharedPool& pool) {
  const Summands x{DenseColumns::of(operands.x), operands.x_type};
  const Summands y{DenseColumns::of(operands.y.value_or(operands.x)), operands.y_type};
  const DenseColumns results{result.data, 1, x.count, 0, result.stride[0]};
  with_scalar(operands.type, [&]<class Scalar>(Scalar) {
    if constexpr (TeamForm<Form>) {
      (operands.y ? sum_on_teams<Form, Scalar, false, Exec>
                  : sum_on_teams<Form, Scalar, true, Exec>)(exec, results, x, y, pool);
    } else {
      (operands.y ? sum_on_host<Scalar, false, Exec>
                  : sum_on_host<Scalar, true, Exec>)(exec, results, x, y, pool);
    }
  });
}

}  // namespace longstride::detail::vector
