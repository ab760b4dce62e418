#pragma once

// Checking a matrix's offsets and columns. Several matrices share one wait.

#include <utility>

#include <longstride/core/host_result.hpp>
#include <longstride/sparse/pattern_scan.hpp>

namespace longstride::detail {

inline constexpr const char* inspect_label = "longstride::sparse::inspect";

/// One pass over a matrix, which may still be under way.
struct QueuedScan {
  HostResult<PatternScan> result;
  Lease on_device;  ///< Starts with the result too. Empty on the host.
};

/// A matrix without offsets counts as valid and empty.
template <class Exec>
QueuedScan queue_scan(const Exec& exec, const Csr& matrix, bool notes_order = false);

/// Waits for `exec`.
template <class Exec>
PatternScan scan_pattern(const Exec& exec, const Csr& matrix, bool notes_order = false) {
  QueuedScan scan = queue_scan(exec, matrix, notes_order);
  exec.fence(inspect_label);
  return *scan.result.data();
}

/// Throws StructureError if a matrix with rows has no offsets.
void require_offsets(const char* function, const char* name, const Csr& matrix);

/// Throws StructureError about the first bad offset or column. `name` is what the message calls
/// the matrix.
template <class Exec>
Inspection require_valid(const char* function, const char* name, const Exec& exec,
                         const Csr& matrix, const PatternScan& found, bool notes_order = false);

/// Scans and judges a matrix. Waits for `exec`.
template <class Exec>
Inspection inspect(const char* function, const char* name, const Exec& exec, const Csr& matrix,
                   bool notes_order = false) {
  return require_valid(function, name, exec, matrix, scan_pattern(exec, matrix, notes_order),
                       notes_order);
}

/// The same for two, whose order it notes. A matrix that is given twice is read once.
template <class Exec>
std::pair<Inspection, Inspection> inspect_pair(const char* function, const Exec& exec,
                                               const char* first_name, const Csr& first,
                                               const char* second_name, const Csr& second) {
  QueuedScan earlier = first == second ? QueuedScan() : queue_scan(exec, first, true);
  const PatternScan later = scan_pattern(exec, second, true);
  return {require_valid(function, first_name, exec, first,
                        first == second ? later : *earlier.result.data(), true),
          require_valid(function, second_name, exec, second, later, true)};
}

/// Makes a block of rows start at entry 0, as kernels expect. Its columns and values stay where
/// they are, and its new offsets lie in the memory that this returns. Does not wait.
template <class Exec>
[[nodiscard]] Lease rebase(const Exec& exec, Csr& matrix, const Pattern& pattern);

}  // namespace longstride::detail
