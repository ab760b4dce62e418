#pragma once

#include <longstride/elementwise/host/runs.hpp>
#include <longstride/vector/combination.hpp>

namespace longstride::detail {

template <class Scalar>
void combine_piece(const Combination<Scalar>& given, Index run, Span piece) {
  // A local copy stays in registers, whatever is stored to y.
  const Combination<Scalar> terms = given;
  if (terms.has_contiguous_runs()) {
    const Scalar a = terms.a[run];
    const Scalar b = terms.b[run];
    const std::byte* x = terms.x_at(run, 0);
    std::byte* y = terms.y_at(run, 0);
    const auto combine_all = [&]<bool ReadsX, bool ReadsY>() {
      for (Index i = piece.begin; i < piece.end; ++i) {
        store_value(terms.combine(a, ReadsX ? load_value<Scalar>(x, i) : Scalar{}, b,
                                  ReadsY ? load_value<Scalar>(y, i) : Scalar{}),
                    y, i);
      }
    };
    if (a != Scalar{} && b != Scalar{}) return combine_all.template operator()<true, true>();
    if (a != Scalar{}) return combine_all.template operator()<true, false>();
    if (b != Scalar{}) return combine_all.template operator()<false, true>();
  }
  for (Index i = piece.begin; i < piece.end; ++i) store_value(terms.at(run, i), terms.y_at(run, i));
}

template <class Scalar>
void combine_on_host(const HostExecutor& host, const Combination<Scalar>& terms) {
  share_runs("longstride::vector::axpby", host, terms.outer.extent, terms.inner.extent,
             3 * bytes_of<Scalar>,
             [&](Index run, Span piece) { combine_piece(terms, run, piece); });
}

}  // namespace longstride::detail
