#pragma once

#include <longstride/core/borrow.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/gemm/team/reduce_split_k.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail::gemm {

inline constexpr const char* partial_sums_label = "longstride::gemm::partial_sums";

template <class Scalar>
struct ReduceSplitKOnHost {
  Update<Scalar, Wide<Scalar>> update;
  ElementOrder c;
  const Scalar* partials;
  Index partial_size;
  Index count;

  LONGSTRIDE_INLINE void operator()(Index element) const {
    Wide<Scalar> sum{};
    for (Index split = 0; split < count; ++split)
      sum += Wide<Scalar>(partials[split * partial_size + element]);
    update(c(element), sum);
  }
};

/// Split-K: has multiply(product, split) write the plain products of `splits` shares of k to memory
/// from `pool`, and then adds those into C in a fixed order.
template <class Form, class Scalar, class Exec, class Multiply>
void multiply_by_split_k(const Exec& exec, const Product& product, Index splits,
                         const SharedPool& pool, const Multiply& multiply) {
  constexpr const char* label = partial_sums_label;
  const Index partial_size = product.c.size();
  const Index partial_bytes = saturating_product(partial_size, bytes_of<Scalar>);
  const Lease memory = borrow(pool, label, exec, saturating_product(splits, partial_bytes));
  std::byte* data = memory.data();
  const ElementOrder order(product.c);
  multiply(Product{product.a, product.b, order.packed_at(data)}, SplitK{splits, partial_bytes});

  const auto* sums = reinterpret_cast<const Scalar*>(data);
  if constexpr (TeamForm<Form>) {
    const ReduceSplitKInTeams<Form, Scalar> kernel(product, sums, splits);
    launch_teams<Form>(label, exec, kernel.teams(), kernel);
  } else {
    const Update<Scalar, Wide<Scalar>> update(product);
    for_each_index(label, exec, partial_size,
                   ReduceSplitKOnHost<Scalar>{update, order, sums, partial_size, splits});
  }
}

/// The same, but a single part goes straight to C.
template <class Form, class Scalar, class Exec, class Multiply>
void multiply_split(const Exec& exec, const Product& product, Index splits, const SharedPool& pool,
                    const Multiply& multiply) {
  if (splits <= 1) return multiply(product, SplitK{});
  multiply_by_split_k<Form, Scalar>(exec, product, splits, pool, multiply);
}

}  // namespace longstride::detail::gemm
