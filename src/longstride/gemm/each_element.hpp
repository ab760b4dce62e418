#pragma once

// Kernels with one thread for each element of C, which any back end can run.

#include <longstride/core/divisor.hpp>
#include <longstride/gemm/elements.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail {

/// Calls Body()(row, column, element) for every element of C, in the order of its memory.
template <class Body>
struct EachElement {
  Operand c;
  bool down_first;
  Divisor inner;
  Body body;

  KOKKOS_FUNCTION void operator()(Index outer) const {
    const Index digit = inner.take_digit(outer);
    const Index row = down_first ? digit : outer;
    const Index column = down_first ? outer : digit;
    body(row, column, c.at(row, column));
  }
};

template <class Exec, class Body>
void for_each_element(const char* label, const Exec& exec, const Operand& c, const Body& body) {
  const bool down_first = c.rows.is_closer_than(c.columns);
  const Divisor inner(down_first ? c.rows.extent : c.columns.extent);
  for_each_index(label, exec, c.rows.extent * c.columns.extent,
                 EachElement<Body>{c, down_first, inner, body});
}

template <class Scalar>
struct DotProduct {
  Product product;

  LONGSTRIDE_INLINE void operator()(Index row, Index column, std::byte* element) const {
    const Operand& a = product.a;
    const Operand& b = product.b;
    Wide<Scalar> sum{};
    for (Index depth = 0; depth < product.k(); ++depth) {
      sum += widen(a, load_element<Scalar, true>(a.type, a.at(row, depth))) *
             widen(b, load_element<Scalar, true>(b.type, b.at(depth, column)));
    }
    update_element<Scalar>(product, element, sum);
  }
};

/// C is not A.
template <class Scalar, class Exec>
void multiply_portably(const Exec& exec, const Product& product) {
  for_each_element("longstride::gemm::elements", exec, product.c, DotProduct<Scalar>{product});
}

template <class Scalar>
struct ScaleElement {
  Parts beta;

  LONGSTRIDE_INLINE void operator()(Index, Index, std::byte* element) const {
    store_element<Scalar>(element, beta_times_c<Scalar>(beta, element));
  }
};

}  // namespace longstride::detail
