#pragma once

#include <array>
#include <cstddef>

#include <longstride/core/array.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail {

/// One loop over an output and an input together. Strides are in bytes.
struct Loop {
  Index extent = 1;
  Index output_stride = 0;
  Index input_stride = 0;
};

/// The fewest nested loops that visit two arrays of one shape, the output's fastest first.
struct Traversal {
  static constexpr int capacity = largest_rank + 1;

  std::byte* output = nullptr;
  const std::byte* input = nullptr;
  int rank = 0;
  std::array<Loop, capacity> loops{};

  Traversal(const Array& output_array, const Array& input_array);

  [[nodiscard]] Index size() const;
  /// Removes a loop and returns it. Without loops, that is one of a single step.
  Loop take(int which);
  void add_innermost(Loop loop);
  /// Removes the innermost loop if it is contiguous on both sides; returns the bytes in a run.
  Index take_run(Index element_bytes);
  /// The loop along which the input is closest together.
  [[nodiscard]] int fastest_input_loop() const;
  /// The largest power of two up to 16 that divides `run_bytes` and every address.
  [[nodiscard]] Index word_bytes(Index run_bytes) const;
};

/// Where step `position` of a Traversal lies, for kernels that take steps in any order.
class Odometer {
 public:
  struct Place {
    std::byte* output;
    const std::byte* input;
  };

  explicit Odometer(const Traversal& traversal);

  LONGSTRIDE_INLINE Place operator()(Index position) const {
    Place place = start_;
    LONGSTRIDE_NO_UNROLL
    for (int d = 0; d < inner_count_; ++d) {
      const Index digit = inner_[d].extent.take_digit(position);
      place.output += digit * inner_[d].output_stride;
      place.input += digit * inner_[d].input_stride;
    }
    return {place.output + position * outermost_.output_stride,
            place.input + position * outermost_.input_stride};
  }

 private:
  struct Wheel {
    Divisor extent;
    Index output_stride = 0;
    Index input_stride = 0;
  };

  Place start_;
  Loop outermost_;
  int inner_count_;
  Wheel inner_[Traversal::capacity - 1];
};

}  // namespace longstride::detail
