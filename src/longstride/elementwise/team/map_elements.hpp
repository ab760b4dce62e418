#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/core/geometry.hpp>
#include <longstride/core/ranges.hpp>
#include <longstride/elementwise/traversal.hpp>

namespace longstride::detail {

template <class To>
struct ConvertTo {
  template <class From>
  LONGSTRIDE_INLINE To operator()(const From& value) const {
    return static_cast<To>(value);
  }
};

/// Loads a whole batch before it stores any of it, to keep several loads in flight.
template <class To, class From, class Operation>
struct MapBatch {
  Odometer odometer;
  Batches batches;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index first = batches.first(thread);
    To* outputs[Batches::most_steps];
    From inputs[Batches::most_steps];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < Batches::most_steps; ++step) {
      if (!batches.owns(first, step)) continue;
      const auto place = odometer(first + step * Batches::width);
      outputs[step] = reinterpret_cast<To*>(place.output);
      inputs[step] = *reinterpret_cast<const From*>(place.input);
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < Batches::most_steps; ++step) {
      if (batches.owns(first, step)) *outputs[step] = Operation()(inputs[step]);
    }
  }
};

/// output = Operation()(input) at every step. The arrays may be identical.
template <class To, class From, class Operation = ConvertTo<To>, class Exec>
void map_elements(const char* label, const Exec& exec, const Traversal& traversal) {
  const Batches batches(traversal.size(), exec.concurrency());
  launch_range(label, exec, batches.threads(),
               MapBatch<To, From, Operation>{Odometer(traversal), batches});
}

}  // namespace longstride::detail
