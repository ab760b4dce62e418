#pragma once

#include <array>
#include <span>

#include <longstride/sparse/inspect.hpp>

namespace longstride::detail {

/// Lets a kernel that is queued behind a check read the matrix only if it has passed.
struct PatternGuard {
  const PatternScan* found = nullptr;  ///< Null if the host has judged already.
  std::uint64_t hash = 0;
  Index entry_count = 0;

  [[nodiscard]] LONGSTRIDE_INLINE bool passes() const {
    return found == nullptr ||
           (found->is_valid() && found->hash == hash && found->entry_count == entry_count);
  }
};

/// Checks that up to three matrices have the patterns that a plan was made for, with one wait.
/// Those that the caller vouches for get only what the host can check, and need no wait.
template <class Exec>
class PatternChecks {
 public:
  PatternChecks(const char* function, const Exec& exec) : function_(function), exec_(exec) {}

  /// Once this returns, `matrix` has the planned extents, and room for the planned entries.
  PatternGuard queue(const char* name, const Csr& matrix, const Pattern& planned) {
    require_offsets(function_, name, matrix);
    const bool fits =
        matrix.row_count == planned.row_count && matrix.column_count == planned.column_count &&
        (planned.entry_count == 0 || matrix.capacity - planned.first_entry >= planned.entry_count);
    if (!matrix.is_vouched_for && (runs_on_host<Exec> || !fits))
      require_same_pattern(function_, name, inspect(function_, name, exec_, matrix), planned);
    if (!fits) refuse_extents(function_, name, matrix, planned);
    if (matrix.is_vouched_for || runs_on_host<Exec>) return {};

    Check& check = checks_.at(count_++);
    check = {name, matrix, planned, queue_scan(exec_, matrix)};
    return {check.scan.on_device.template data<PatternScan>(), planned.hash, planned.entry_count};
  }

  /// Throws StructureError about the first that has failed. `exec` has been waited for.
  void judge() {
    for (Check& check : std::span(checks_).first(count_)) {
      require_same_pattern(
          function_, check.name,
          require_valid(function_, check.name, exec_, check.matrix, *check.scan.result.data()),
          check.planned);
    }
  }

  void wait_and_judge() {
    if (count_ > 0) exec_.fence(inspect_label);
    judge();
  }

 private:
  struct Check {
    const char* name = nullptr;
    Csr matrix;
    Pattern planned;
    QueuedScan scan;
  };

  const char* function_;
  const Exec& exec_;
  std::array<Check, 3> checks_;
  std::size_t count_ = 0;
};

/// For one matrix.
template <class Exec>
void require_planned(const char* function, const Exec& exec, const Csr& matrix,
                     const Pattern& planned) {
  PatternChecks checks(function, exec);
  checks.queue("the matrix", matrix, planned);
  checks.wait_and_judge();
}

}  // namespace longstride::detail
