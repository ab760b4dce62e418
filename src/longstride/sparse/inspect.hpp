#pragma once

#include <longstride/sparse/pattern_scan.hpp>

namespace longstride::detail {

/// One pass over a matrix that has its offsets. Waits for `exec`.
template <class Exec>
PatternScan scan_pattern(const Exec& exec, const Csr& matrix, bool notes_order = false);

/// Checks the offsets and columns in one pass, and throws StructureError about the first bad one.
/// `name` is what the message calls the matrix. Waits for `exec`.
template <class Exec>
Inspection inspect(const char* function, const char* name, const Exec& exec, const Csr& matrix,
                   bool notes_order = false);

}  // namespace longstride::detail
