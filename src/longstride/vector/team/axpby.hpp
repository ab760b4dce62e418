#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/core/divisor.hpp>
#include <longstride/loops.hpp>
#include <longstride/vector/combination.hpp>

namespace longstride::detail {

/// A thread takes one pack of a run: 16 bytes if the runs are aligned, and else one element. More
/// would cost registers, and so threads.
template <class Scalar, bool IsPacked>
struct CombinePack {
  static constexpr int pack = IsPacked ? sizeof(Chunk) / sizeof(Scalar) : 1;
  struct alignas(IsPacked ? sizeof(Chunk) : alignof(Scalar)) Pack {
    Scalar values[pack];
  };

  Combination<Scalar> terms;
  Divisor packs_in_run;

  KOKKOS_FUNCTION void operator()(Index run) const {
    const Index i = packs_in_run.take_digit(run) * pack;
    if (IsPacked && terms.inner.extent - i < pack) {
      LONGSTRIDE_NO_UNROLL
      for (Index rest = i; rest < terms.inner.extent; ++rest) {
        store_value(terms.at(run, rest), terms.y_at(run, rest));
      }
      return;
    }
    const Scalar a = terms.a[terms.varies_within_runs ? i : run];
    const Scalar b = terms.b[terms.varies_within_runs ? i : run];
    auto* output = reinterpret_cast<Pack*>(terms.y_at(run, i));
    Pack x{};
    Pack y{};
    if (a != Scalar{}) x = *reinterpret_cast<const Pack*>(terms.x_at(run, i));
    if (b != Scalar{}) y = *output;
    LONGSTRIDE_UNROLL
    for (int j = 0; j < pack; ++j) y.values[j] = terms.combine(a, x.values[j], b, y.values[j]);
    *output = y;
  }
};

template <class Scalar, class Exec>
void combine_on_device(const Exec& exec, const Combination<Scalar>& terms) {
  const auto launch = [&]<class Kernel>(std::type_identity<Kernel>) {
    const Index packs = ceil_div(terms.inner.extent, Kernel::pack);
    for_each_index("longstride::vector::axpby", exec, packs * terms.outer.extent,
                   Kernel{terms, Divisor(packs)});
  };
  const Index address_bits = reinterpret_cast<std::intptr_t>(terms.x) | terms.outer.input_stride |
                             reinterpret_cast<std::intptr_t>(terms.y) | terms.outer.output_stride;
  if (terms.has_contiguous_runs() && address_bits % bytes_of<Chunk> == 0) {
    launch(std::type_identity<CombinePack<Scalar, sizeof(Scalar) < sizeof(Chunk)>>());
  } else {
    launch(std::type_identity<CombinePack<Scalar, false>>());
  }
}

}  // namespace longstride::detail
