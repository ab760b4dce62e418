#pragma once

// Kernels with one thread for each element of C.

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

template <class Scalar, class Sum>
struct ScaleElement {
  Update<Scalar, Sum> update;

  LONGSTRIDE_INLINE void operator()(Index, Index, std::byte* element) const {
    update.store(element, update.beta_times_c(element));
  }
};

}  // namespace longstride::detail
