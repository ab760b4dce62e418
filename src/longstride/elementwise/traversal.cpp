#include <longstride/elementwise/traversal.hpp>

#include <algorithm>
#include <cstdint>

namespace longstride::detail {

Traversal::Traversal(const Array& output_array, const Array& input_array)
    : output(output_array.data), input(input_array.data) {
  const auto order = output_array.dimensions_by_stride();
  for (int d = 0; d < output_array.rank; ++d) {
    const Loop loop{output_array.extent[order[d]], output_array.stride[order[d]],
                    input_array.stride[order[d]]};
    if (loop.extent == 1) continue;
    Loop& inner = loops[std::max(rank - 1, 0)];
    if (rank > 0 && loop.output_stride == inner.extent * inner.output_stride &&
        loop.input_stride == inner.extent * inner.input_stride) {
      inner.extent *= loop.extent;
    } else {
      loops[rank++] = loop;
    }
  }
}

Index Traversal::size() const {
  Index steps = 1;
  for (int d = 0; d < rank; ++d) steps *= loops[d].extent;
  return steps;
}

Loop Traversal::take(int which) {
  if (rank == 0) return {};
  const Loop taken = loops[which];
  std::copy(loops.begin() + which + 1, loops.begin() + rank, loops.begin() + which);
  loops[--rank] = {};
  return taken;
}

void Traversal::add_innermost(Loop loop) {
  if (loop.extent == 1) return;
  std::copy_backward(loops.begin(), loops.begin() + rank, loops.begin() + rank + 1);
  loops[0] = loop;
  ++rank;
}

Index Traversal::take_run(Index element_bytes) {
  const bool contiguous =
      loops[0].output_stride == element_bytes && loops[0].input_stride == element_bytes;
  return contiguous ? take(0).extent * element_bytes : element_bytes;
}

int Traversal::fastest_input_loop() const {
  int fastest = 0;
  for (int d = 1; d < rank; ++d) {
    if (loops[d].input_stride < loops[fastest].input_stride) fastest = d;
  }
  return fastest;
}

Index Traversal::word_bytes(Index run_bytes) const {
  Index bits = 16 | run_bytes | reinterpret_cast<std::intptr_t>(output) |
               reinterpret_cast<std::intptr_t>(input);
  for (int d = 0; d < rank; ++d) bits |= loops[d].output_stride | loops[d].input_stride;
  return bits & -bits;
}

Odometer::Odometer(const Traversal& traversal)
    : start_{traversal.output, traversal.input}, inner_count_(std::max(traversal.rank - 1, 0)) {
  outermost_ = traversal.loops[inner_count_];
  for (int d = 0; d < inner_count_; ++d) {
    const Loop& loop = traversal.loops[d];
    inner_[d] = {Divisor(loop.extent), loop.output_stride, loop.input_stride};
  }
}

}  // namespace longstride::detail
