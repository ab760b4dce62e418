#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/loops.hpp>
#include <longstride/primitives/divisor.hpp>
#include <longstride/vector/combination.hpp>

namespace longstride::detail::vector {

/// A thread takes one pack of a run: 16 bytes if x and y are aligned alike, and else one element.
/// More would cost registers, and so threads.
template <class Scalar, bool IsPacked>
struct CombinePack {
  static constexpr int pack = IsPacked ? sizeof(Chunk) / sizeof(Scalar) : 1;
  struct alignas(IsPacked ? sizeof(Chunk) : alignof(Scalar)) Pack {
    Scalar values[pack];
  };

  Combination<Scalar> terms;
  Divisor packs_in_run;

  KOKKOS_FUNCTION void operator()(Index run) const {
    Index i = packs_in_run.take_digit(run) * pack;
    // Packs are aligned, so the first may begin before its run.
    i -= reinterpret_cast<std::intptr_t>(terms.y_at(run, 0)) / bytes_of<Scalar> & (pack - 1);
    if (IsPacked && (i < 0 || terms.inner.extent - i < pack)) {
      LONGSTRIDE_NO_UNROLL
      for (Index rest = larger<Index>(i, 0); rest < smaller(i + pack, terms.inner.extent); ++rest) {
        store_value(terms.at(run, rest), terms.y_at(run, rest));
      }
      return;
    }
    const Scalar a = terms.a[terms.varies_within_runs ? i : run];
    const Scalar b = terms.b[terms.varies_within_runs ? i : run];
    auto* output = reinterpret_cast<Pack*>(terms.y_at(run, i));
    Pack x{};
    Pack y{};
    if constexpr (IsPacked) {
      if (a != Scalar{}) x = *reinterpret_cast<const Pack*>(terms.x_at(run, i));
    } else if (a != Scalar{}) {
      x.values[0] = load_widened<Scalar>(terms.x_type, terms.x_at(run, i));
    }
    if (b != Scalar{}) y = *output;
    LONGSTRIDE_UNROLL
    for (int j = 0; j < pack; ++j) y.values[j] = linear_combination(a, x.values[j], b, y.values[j]);
    *output = y;
  }
};

template <class Scalar, class Exec>
void combine_on_device(const Exec& exec, const Combination<Scalar>& terms) {
  const auto x = reinterpret_cast<std::intptr_t>(terms.x);
  const auto y = reinterpret_cast<std::intptr_t>(terms.y);
  const Index y_bits = y | terms.outer.output_stride;
  const Index unlike_bits = (x ^ y) | (terms.outer.input_stride ^ terms.outer.output_stride);
  const auto launch = [&]<class Kernel>(std::type_identity<Kernel>) {
    const Index lead = y_bits % bytes_of<Chunk> == 0 ? 0 : Kernel::pack - 1;
    const Index packs = ceil_div(terms.inner.extent + lead, Kernel::pack);
    const Batches batches(packs * terms.outer.extent, exec.concurrency());
    launch_range<std::conditional_t<(Kernel::pack > 1), SmallBlocks, Kokkos::LaunchBounds<>>>(
        "longstride::vector::axpby", exec, batches.threads(),
        BatchedLoop<Kernel>{{terms, Divisor(packs)}, batches});
  };
  if (terms.has_contiguous_runs() && unlike_bits % bytes_of<Chunk> == 0 &&
      y_bits % bytes_of<Scalar> == 0) {
    launch(std::type_identity<CombinePack<Scalar, sizeof(Scalar) < sizeof(Chunk)>>());
  } else {
    launch(std::type_identity<CombinePack<Scalar, false>>());
  }
}

}  // namespace longstride::detail::vector
