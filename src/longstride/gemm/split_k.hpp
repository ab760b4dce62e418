#pragma once

#include <longstride/core/allocate.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/gemm/team/reduce_split_k.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail::gemm {

inline constexpr const char* partial_sums_label = "longstride::gemm::partial_sums";

template <class Scalar>
struct AddPartsOnHost {
  Update<Scalar, Wide<Scalar>> update;
  ElementOrder c;
  const Scalar* parts;
  Index part_size;
  Index count;

  LONGSTRIDE_INLINE void operator()(Index element) const {
    Wide<Scalar> sum{};
    for (Index part = 0; part < count; ++part)
      sum += Wide<Scalar>(parts[part * part_size + element]);
    update(c(element), sum);
  }
};

/// Has multiply(product, split) write the plain products of `parts` shares of k to memory from
/// `pool`, and then adds those into C in a fixed order.
template <class Form, class Scalar, class Exec, class Multiply>
void multiply_in_parts(const Exec& exec, const Product& product, Index parts,
                       const SharedPool& pool, const Multiply& multiply) {
  constexpr const char* label = partial_sums_label;
  const Index part_size = product.c.size();
  const Index part_bytes = saturating_product(part_size, bytes_of<Scalar>);
  const Lease memory = borrow(pool, label, exec, saturating_product(parts, part_bytes));
  std::byte* data = memory.data();
  const ElementOrder order(product.c);
  multiply(Product{product.a, product.b, order.packed_at(data)}, DepthSplit{parts, part_bytes});

  const auto* sums = reinterpret_cast<const Scalar*>(data);
  if constexpr (TeamForm<Form>) {
    const AddPartsInTeams<Form, Scalar> kernel(product, sums, parts);
    launch_teams<Form>(label, exec, kernel.teams(), kernel);
  } else {
    const Update<Scalar, Wide<Scalar>> update(product);
    for_each_index(label, exec, part_size,
                   AddPartsOnHost<Scalar>{update, order, sums, part_size, parts});
  }
}

/// The same, but a single part goes straight to C.
template <class Form, class Scalar, class Exec, class Multiply>
void multiply_split(const Exec& exec, const Product& product, Index parts, const SharedPool& pool,
                    const Multiply& multiply) {
  if (parts <= 1) return multiply(product, DepthSplit{});
  multiply_in_parts<Form, Scalar>(exec, product, parts, pool, multiply);
}

}  // namespace longstride::detail::gemm
