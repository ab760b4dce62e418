#pragma once

#include <cstdint>

#include <longstride/core/array.hpp>

namespace longstride::detail {

enum class Overlap : std::uint8_t {
  disjoint,
  identical,  ///< Every index names the same element in both.
  partial,
  unknown,  ///< The bounded search gave up; callers go through a temporary.
};

/// Judged by elements, not by address ranges.
Overlap overlap(const Array& a, const Array& b);

/// Throws OverlapError if two indices of `output` are proven to name the same element.
void require_distinct_elements(const char* function, const Array& output);

}  // namespace longstride::detail
