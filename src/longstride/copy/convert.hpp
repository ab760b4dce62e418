#pragma once

#include <longstride/elementwise/host/runs.hpp>
#include <longstride/elementwise/team/map_elements.hpp>

namespace longstride::detail {

/// Copies between disjoint arrays of different element types.
template <class To, class From, class Exec>
void convert(const Exec& exec, const Array& output, const Array& input) {
  constexpr const char* label = "longstride::deep_copy::convert";
  Traversal traversal(output, input);
  if constexpr (runs_on_host<Exec>) {
    const Loop inner = traversal.take(0);
    const auto convert_piece = [inner](Odometer::Place place, Span piece) {
      auto* to = reinterpret_cast<To*>(place.output);
      const auto* from = reinterpret_cast<const From*>(place.input);
      const Index to_step = inner.output_stride / bytes_of<To>;
      const Index from_step = inner.input_stride / bytes_of<From>;
      for (Index i = piece.begin; i < piece.end; ++i) {
        to[i * to_step] = static_cast<To>(from[i * from_step]);
      }
    };
    for_each_run(label, KokkosHostExecutor<Exec>(exec), traversal, inner.extent, bytes_of<To>,
                 convert_piece);
  } else {
    map_elements<To, From>(label, exec, traversal);
  }
}

}  // namespace longstride::detail
