#pragma once

#include <longstride/base/message.hpp>
#include <longstride/core/overlap.hpp>
#include <longstride/errors.hpp>

namespace longstride::detail {

/// For an input that must be disjoint from the output. Throws OverlapError if it is proven not to
/// be, and returns whether that is undecided, so that it has to go through a temporary.
inline bool is_undecided(const char* function, const char* output_name, const Array& output,
                         const char* input_name, const Array& input) {
  if (output.size() == 0 || input.size() == 0) return false;
  const Overlap shared = overlap(output, input);
  if (shared == Overlap::identical || shared == Overlap::partial) {
    throw OverlapError(message(function, output_name, " (", output.shape(),
                               ") shares elements with ", input_name, " (", input.shape(), ")"));
  }
  return shared == Overlap::unknown;
}

}  // namespace longstride::detail
