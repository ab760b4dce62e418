#pragma once

// The checks of DenseLu and invert, and the choice of a form.

#include <longstride/core/forms.hpp>
#include <longstride/dense_lu/host/kernels.hpp>
#include <longstride/dense_lu/plan.hpp>
#include <longstride/dense_lu/team/eliminate.hpp>
#include <longstride/dense_lu/team/substitute.hpp>
#include <longstride/elementwise/temporary.hpp>

namespace longstride::detail::dense_lu {

inline Index count_of(const Array& blocks) { return blocks.rank == 3 ? blocks.extent[0] : 1; }
inline Index width_of(const Array& blocks) { return blocks.extent[blocks.rank - 1]; }

/// `first` is the dimension of the rows. Dimensions that the array lacks have a stride of 0.
inline Matrices matrices_of(const Array& array, int first) {
  return {array.data, first > 0 ? array.stride[0] : 0, array.stride[first],
          first + 1 < array.rank ? array.stride[first + 1] : 0};
}

inline void require_square(const char* function, const Array& blocks) {
  require_allocated(function, "the matrices", blocks);
  if (blocks.extent[blocks.rank - 2] != width_of(blocks))
    throw ShapeError(message(function, "the matrices (", blocks.shape(), ") are not square"));
  if (blocks.size() > 0 && width_of(blocks) > tuning::widest) {
    throw ShapeError(
        message(function, "the matrices (", blocks.shape(), ") are wider than ", tuning::widest));
  }
}

/// Waits for `exec`.
template <class Form, class Exec>
void eliminate(const char* function, const Exec& exec, ScalarType type, const Array& blocks,
               const Matrices& result, Row* row_order = nullptr, std::byte** address = nullptr) {
  const Elimination job{type,
                        count_of(blocks),
                        static_cast<int>(width_of(blocks)),
                        matrices_of(blocks, blocks.rank - 2),
                        result,
                        row_order,
                        address};
  Index first_singular = 0;
  if constexpr (TeamForm<Form>) {
    first_singular = eliminate_on_teams<Form>(exec, job);
  } else {
    await_host_kernels(elimination_label, exec);
    const KokkosHostExecutor<Exec> host(exec);
    const HostShares shares = share_elimination(host, job);
    const Lease work = temporary(elimination_label, exec, shares.bytes());
    first_singular = eliminate_on_threads(host, job, shares, work.data());
    if (address != nullptr && first_singular >= job.count) *address = result.data;
  }
  if (first_singular < job.count) {
    throw SingularError(
        message(function, "matrix ", first_singular,
                " (counted from 0) is singular, or holds or overflows to Inf or NaN"),
        first_singular);
  }
}

template <class Form, class Exec>
void factor_into_spare(const char* function, const Exec& exec, Factors& factors,
                       const Array& blocks) {
  constexpr const char* label = "longstride::dense_lu::factors";
  if (blocks.size() == 0) return;
  const Index width = width_of(blocks);
  const Index line = width * blocks.element_bytes;
  const Index lines = saturating_product(count_of(blocks), width);
  if (factors.spare.bytes() == 0)
    factors.spare = allocate(label, exec, saturating_product(lines, line + bytes_of<Row>));
  if (factors.address.bytes() == 0) factors.address = allocate<std::byte*>(label, exec, 1);
  std::byte* const made = factors.spare.data();
  eliminate<Form>(function, exec, factors.type, blocks,
                  {made, width * line, blocks.element_bytes, line},
                  reinterpret_cast<Row*>(made + lines * line), factors.address.data<std::byte*>());
  std::swap(factors.current, factors.spare);
}

template <class Form, class Exec>
Factors check_and_factor(const Exec& exec, ScalarType type, const Array& blocks) {
  require_square("DenseLu", blocks);
  Factors factors;
  factors.type = type;
  factors.shape = blocks;
  factor_into_spare<Form>("DenseLu", exec, factors, blocks);
  return factors;
}

template <class Form, class Exec>
void check_and_update(const Exec& exec, Factors& factors, const Array& blocks) {
  constexpr const char* function = "DenseLu::update_values";
  require_allocated(function, "the matrices", blocks);
  if (blocks.extent != factors.shape.extent) {
    throw ShapeError(message(function, "the matrices are ", blocks.shape(), " but the factors ",
                             factors.shape.shape()));
  }
  factor_into_spare<Form>(function, exec, factors, blocks);
}

template <class Form, class Exec>
void check_and_solve(const Exec& exec, const Factors& factors, const Array& b, const Array& x) {
  constexpr const char* function = "DenseLu::solve";
  require_same_shape(function, x, b);
  const int first = x.rank > 1 ? 1 : 0;
  const Index count = first > 0 ? x.extent[0] : 1;
  if (x.extent[first] != width_of(factors.shape) ||
      (factors.shape.rank == 3 && count != count_of(factors.shape))) {
    throw ShapeError(message(function, "b and x are ", x.shape(), " but the matrices ",
                             factors.shape.shape(), "; the count comes first, and then the rows"));
  }
  const SafeInput input(function, "longstride::dense_lu::temporary", exec, x, b);
  if (x.size() == 0) return;
  const Substitution job{factors.type,
                         count,
                         static_cast<int>(x.extent[first]),
                         x.rank == 3 ? x.extent[2] : 1,
                         matrices_of(input.array(), first),
                         matrices_of(x, first),
                         factors.address.data<const std::byte*>(),
                         count_of(factors.shape)};
  if constexpr (TeamForm<Form>) {
    substitute_on_teams<Form>(exec, factors.pool, job);
  } else {
    await_host_kernels(substitution_label, exec);
    const KokkosHostExecutor<Exec> host(exec);
    const HostShares shares = share_substitution(host, job);
    const Lease work = borrow(factors.pool, substitution_label, exec, shares.bytes());
    substitute_on_threads(host, job, shares, work.data());
  }
}

template <class Form, class Exec>
void check_and_invert(const Exec& exec, ScalarType type, const Array& blocks,
                      const Array& inverses) {
  require_square("invert", blocks);
  require_same_shape("invert", inverses, blocks);
  const SafeInput input("invert", "longstride::dense_lu::temporary", exec, inverses, blocks);
  if (blocks.size() == 0) return;
  eliminate<Form>("invert", exec, type, input.array(), matrices_of(inverses, inverses.rank - 2));
}

}  // namespace longstride::detail::dense_lu
