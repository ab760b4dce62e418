#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/core/divisor.hpp>
#include <longstride/core/spaces.hpp>
#include <longstride/vector/combination.hpp>

namespace longstride::detail {

/// Takes steps of one pack of a run: 16 bytes if the runs are aligned, and else one element. It
/// loads a whole batch before it stores any of it, as map_elements() does.
template <class Scalar, bool IsPacked>
struct CombineBatch {
  static constexpr int pack = IsPacked ? sizeof(Chunk) / sizeof(Scalar) : 1;
  struct alignas(pack * sizeof(Scalar)) Pack {
    Scalar values[pack];
  };

  Combination<Scalar> terms;
  Divisor packs_in_run;
  Batches batches;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index first = batches.first(thread);
    Pack* outputs[Batches::most_steps] = {};
    Pack x[Batches::most_steps] = {};
    Pack y[Batches::most_steps] = {};
    Scalar a[Batches::most_steps];
    Scalar b[Batches::most_steps];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < Batches::most_steps; ++step) {
      if (!batches.owns(first, step)) continue;
      Index run = first + step * Batches::width;
      const Index i = packs_in_run.take_digit(run) * pack;
      a[step] = terms.a[terms.varies_within_runs ? i : run];
      b[step] = terms.b[terms.varies_within_runs ? i : run];
      if (terms.inner.extent - i < pack) {
        LONGSTRIDE_NO_UNROLL
        for (Index rest = i; rest < terms.inner.extent; ++rest) {
          store_value(terms.at(run, rest), terms.y_at(run, rest));
        }
        continue;
      }
      outputs[step] = reinterpret_cast<Pack*>(terms.y_at(run, i));
      if (a[step] != Scalar{}) x[step] = *reinterpret_cast<const Pack*>(terms.x_at(run, i));
      if (b[step] != Scalar{}) y[step] = *outputs[step];
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < Batches::most_steps; ++step) {
      if (outputs[step] == nullptr) continue;
      Pack result;
      LONGSTRIDE_UNROLL
      for (int i = 0; i < pack; ++i) {
        result.values[i] = terms.combine(a[step], x[step].values[i], b[step], y[step].values[i]);
      }
      *outputs[step] = result;
    }
  }
};

template <class Scalar, class Exec>
void combine_on_device(const Exec& exec, const Combination<Scalar>& terms) {
  const auto launch = [&]<class Kernel>(std::type_identity<Kernel>) {
    const Index packs = ceil_div(terms.inner.extent, Kernel::pack);
    const Batches batches(packs * terms.outer.extent);
    Kokkos::parallel_for("longstride::vector::axpby", Range<Exec>(exec, 0, batches.threads()),
                         Kernel{terms, Divisor(packs), batches});
  };
  const Index address_bits = reinterpret_cast<std::intptr_t>(terms.x) | terms.outer.input_stride |
                             reinterpret_cast<std::intptr_t>(terms.y) | terms.outer.output_stride;
  if (terms.has_contiguous_runs() && address_bits % bytes_of<Chunk> == 0) {
    launch(std::type_identity<CombineBatch<Scalar, sizeof(Scalar) < sizeof(Chunk)>>());
  } else {
    launch(std::type_identity<CombineBatch<Scalar, false>>());
  }
}

}  // namespace longstride::detail
