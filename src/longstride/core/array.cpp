#include <longstride/core/array.hpp>

#include <algorithm>
#include <numeric>

#include <longstride/base/message.hpp>
#include <longstride/errors.hpp>

namespace longstride::detail {

std::array<int, largest_rank> Array::dimensions_by_stride() const {
  std::array<int, largest_rank> order{};
  std::iota(order.begin(), order.end(), 0);
  for (int sorted = 1; sorted < rank; ++sorted) {
    for (int d = sorted; d > 0 && stride[order[d]] < stride[order[d - 1]]; --d) {
      std::swap(order[d], order[d - 1]);
    }
  }
  return order;
}

Array Array::packed_at(std::byte* storage) const {
  Array packed = *this;
  packed.data = storage;
  const auto order = dimensions_by_stride();
  Index step = element_bytes;
  for (int d = 0; d < rank; ++d) {
    packed.stride[order[d]] = step;
    step *= extent[order[d]];
  }
  return packed;
}

std::string Array::shape() const {
  if (rank == 0) return "a scalar";
  std::string text = std::to_string(extent[0]);
  for (int d = 1; d < rank; ++d) text += " x " + std::to_string(extent[d]);
  return text;
}

void require_allocated(const char* function, const char* name, const Array& array) {
  if (array.data == nullptr && array.size() > 0) {
    throw ShapeError(message(function, name, " (", array.shape(), ") is not allocated"));
  }
}

void require_same_shape(const char* function, const Array& output, const Array& input) {
  if (output.rank != input.rank ||
      !std::equal(output.extent.begin(), output.extent.begin() + output.rank,
                  input.extent.begin())) {
    throw ShapeError(
        message(function, "the output is ", output.shape(), " but the input is ", input.shape()));
  }
}

}  // namespace longstride::detail
