#pragma once

// A C of a half type, for kernels that write only wider ones.

#include <longstride/base/half.hpp>
#include <longstride/core/borrow.hpp>
#include <longstride/gemm/each_element.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail::gemm {

template <class Stored>
struct RoundSums {
  Update<Stored, float> update;
  ElementOrder c;
  const float* sums;

  LONGSTRIDE_INLINE void operator()(Index number) const { update(c(number), sums[number]); }
};

/// Calls body(block) for products that make up this one, and have at most `most` elements of C.
/// They cut its longest extent, and never the rows of a product in place.
template <class Body>
void for_each_block(const Product& product, Index most, const Body& body) {
  const Index longest =
      larger(larger(product.count(), product.m()), product.in_place ? 1 : product.n());
  if (product.c.size() <= most || longest == 1) return body(product);
  for_each_tile({0, longest}, ceil_div(longest, 2), [&](Span range) {
    Product block = product;
    if (longest == product.count()) {
      for (Operand* operand : {&block.a, &block.b, &block.c}) {
        if (operand->matrices.extent > 1) *operand = operand->part(&Operand::matrices, range);
      }
    } else if (longest == product.m()) {
      block = product.rows(range);
    } else {
      block = product.transposed().rows(range).transposed();
    }
    for_each_block(block, most, body);
  });
}

/// Has multiply(product) write the plain sums of at most `most` elements at a time to floats from
/// `pool`. Then it applies alpha and beta in float, and rounds once.
template <class Exec, class Multiply>
void multiply_and_round(const Exec& exec, const Product& product, Index most,
                        const SharedPool& pool, const Multiply& multiply) {
  constexpr const char* label = "longstride::gemm::round";
  const Index room = smaller(product.c.size(), larger(most, widest_in_place));
  const Lease memory = borrow(pool, label, exec, saturating_product(room, bytes_of<float>));
  for_each_block(product, most, [&](const Product& block) {
    Operand wide = block.c;
    wide.type = ScalarType::float32;
    multiply(Product{block.a, block.b, ElementOrder(wide).packed_at(memory.data())});
    with_half(block.c.type, [&]<class Stored>(Stored) {
      for_each_index(label, exec, block.c.size(),
                     RoundSums<Stored>{Update<Stored, float>(block), ElementOrder(block.c),
                                       memory.data<float>()});
    });
  });
}

}  // namespace longstride::detail::gemm
