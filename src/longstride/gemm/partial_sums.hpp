#pragma once

#include <longstride/core/allocate.hpp>
#include <longstride/gemm/each_element.hpp>

namespace longstride::detail {

template <class Scalar, class Sum>
struct AddParts {
  Update<Scalar, Sum> update;
  Index rows;
  Index part_size;
  const Scalar* parts;
  Index count;

  LONGSTRIDE_INLINE void operator()(Index row, Index column, std::byte* element) const {
    const Scalar* first = parts + (column * rows + row);
    Sum sum{};
    for (Index part = 0; part < count; ++part) sum += Sum(first[part * part_size]);
    update(element, sum);
  }
};

/// Has multiply(product, split) write the plain products of about `parts` ranges of k to `buffer`,
/// and then adds those into C in a fixed order.
template <class Scalar, class Sum, class Exec, class Multiply>
void multiply_in_parts(const Exec& exec, const Product& product, Index parts, Buffer& buffer,
                       const Multiply& multiply) {
  constexpr const char* label = "longstride::gemm::partial_sums";
  constexpr ScalarType type = scalar_type_of<Scalar>;
  // Many parts are added in two rounds, since each element has just one thread.
  constexpr Index first_round = 32;
  const bool two_rounds = parts > 4 * first_round;
  if (two_rounds) parts = parts / first_round * first_round;

  const Index part_size = product.m() * product.n();
  const Index part_bytes = saturating_product(part_size, bytes_of<Scalar>);
  std::byte* data = reserve(buffer, label, exec, saturating_product(parts, part_bytes));
  multiply(Product{product.a, product.b, Operand::packed(data, type, product.m(), product.n())},
           DepthSplit{parts, part_bytes});

  const auto add = [&](const Product& sum, Index count) {
    for_each_element(label, exec, sum.c,
                     AddParts<Scalar, Sum>{Update<Scalar, Sum>(sum), sum.m(), sum.m() * sum.n(),
                                           reinterpret_cast<const Scalar*>(data), count});
  };
  if (two_rounds) {
    parts /= first_round;
    add({{}, {}, Operand::packed(data, type, parts * part_size, 1)}, first_round);
  }
  add(product, parts);
}

/// The same, but a single part goes straight to C.
template <class Scalar, class Sum, class Exec, class Multiply>
void multiply_split(const Exec& exec, const Product& product, Index parts, Buffer& buffer,
                    const Multiply& multiply) {
  if (parts <= 1) return multiply(product, DepthSplit{});
  multiply_in_parts<Scalar, Sum>(exec, product, parts, buffer, multiply);
}

}  // namespace longstride::detail
