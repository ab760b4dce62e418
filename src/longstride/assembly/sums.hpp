#pragma once

#include <longstride/sparse/group_marks.hpp>

namespace longstride::detail::assembly {

inline constexpr const char* sum_label = "longstride::assembly::values";

/// The value of each entry is the sum of the triplets from its mark to the next.
struct Sums {
  IndexArray sources;
  Marks marks;
  const void* given;
  Index stride;
  void* values;
};

}  // namespace longstride::detail::assembly
