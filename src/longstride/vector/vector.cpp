#include <longstride/vector/calls.hpp>

#include <longstride/core/host_result.hpp>
#include <longstride/elementwise/separate.hpp>
#include <longstride/elementwise/temporary.hpp>
#include <longstride/vector/host/axpby.hpp>
#include <longstride/vector/sum.hpp>
#include <longstride/vector/team/axpby.hpp>

namespace longstride::detail::vector {
namespace {

constexpr const char* temporary_label = "longstride::vector::temporary";

const char* function_of(const SumOperands& operands) { return operands.y ? "dot" : "norm2"; }

void check_vectors(const char* function, const Array& x, const Array& y) {
  if (x.extent != y.extent) {
    throw ShapeError(message(function, "x is ", x.shape(), " but y is ", y.shape()));
  }
  require_allocated(function, "x", x);
  require_allocated(function, "y", y);
}

/// A View of rank 0 stands for all columns.
void require_value_per_column(const char* function, const char* name, const Array& values,
                              const Array& x) {
  const Index columns = DenseColumns::of(x).count;
  if (values.rank == 1 && values.extent[0] != columns) {
    throw ShapeError(message(function, name, " has ", values.extent[0], " values but x (",
                             x.shape(), ") has ", columns, columns == 1 ? " column" : " columns"));
  }
  require_allocated(function, name, values);
}

}  // namespace

template <class Exec>
void sum_into(const Exec& exec, const Array& result, const SumOperands& operands,
              const SharedPool& pool) {
  const char* function = function_of(operands);
  const Array& y = operands.y ? *operands.y : operands.x;
  check_vectors(function, operands.x, y);
  require_value_per_column(function, "the result", result, operands.x);
  require_distinct_elements(function, result);
  const bool may_meet_x = is_undecided(function, "the result", result, "x", operands.x);
  const bool may_meet_y = is_undecided(function, "the result", result, "y", y);
  if (result.size() == 0) return;

  if (!may_meet_x && !may_meet_y) return sum_columns<FormOf<Exec>>(exec, result, operands, pool);
  const Temporary apart(temporary_label, exec, result);
  sum_columns<FormOf<Exec>>(exec, apart.array, operands, pool);
  copy_bytes(exec, result, apart.array);
}

template <class Exec>
Parts sum_and_wait(const Exec& exec, const SumOperands& operands, const SharedPool& pool) {
  check_vectors(function_of(operands), operands.x, operands.y.value_or(operands.x));

  HostResult<Chunk> result(exec);
  sum_columns<FormOf<Exec>>(exec, Array{reinterpret_cast<std::byte*>(result.data())}, operands,
                            pool);
  if constexpr (!runs_on_host<Exec>) exec.fence("longstride::vector::result");

  const ScalarType real_type = operands.type == ScalarType::complex64    ? ScalarType::float32
                               : operands.type == ScalarType::complex128 ? ScalarType::float64
                                                                         : operands.type;
  Parts parts{};
  with_scalar(operands.y ? operands.type : real_type, [&]<class Sum>(Sum sum) {
    std::memcpy(static_cast<void*>(&sum), result.data(), sizeof(sum));
    parts = to_parts(sum);
  });
  return parts;
}

template <class Exec>
void combine_vectors(const Exec& exec, CombinationOperands operands) {
  constexpr const char* function = "axpby";
  const Array x = operands.x;
  const Array& y = operands.y;
  check_vectors(function, x, y);
  std::optional<Temporary> copies[2];
  for (int i = 0; i < 2; ++i) {
    std::optional<Array>& view = (i == 0 ? operands.a : operands.b).view;
    const char* name = i == 0 ? "a" : "b";
    if (!view) continue;
    require_value_per_column(function, name, *view, x);
    if (is_undecided(function, "y", y, name, *view)) {
      view = copies[i].emplace(temporary_label, exec, *view).array;
    }
  }
  const SafeInput input(function, temporary_label, exec, y, x);
  if (y.size() == 0) return;
  operands.x = input.array();

  with_scalar(operands.type, [&]<class Scalar>(Scalar) {
    const Combination<Scalar> terms(operands);
    if constexpr (runs_on_host<Exec>) {
      combine_on_host(KokkosHostExecutor<Exec>(exec), terms);
    } else {
      combine_on_device(exec, terms);
    }
  });
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                        \
  template void sum_into(const Exec&, const Array&, const SumOperands&, const SharedPool&); \
  template Parts sum_and_wait(const Exec&, const SumOperands&, const SharedPool&);          \
  template void combine_vectors(const Exec&, CombinationOperands);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::vector
