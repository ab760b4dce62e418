#pragma once

// Each thread takes a share of the matrices, one at a time, through a working copy.

#include <longstride/core/host_executor.hpp>
#include <longstride/dense_lu/jobs.hpp>

namespace longstride::detail::dense_lu {

struct HostShares {
  Index workers;
  Index bytes_each;

  [[nodiscard]] Index bytes() const { return workers * bytes_each; }
};

HostShares share_elimination(const HostExecutor& host, const Elimination& job);
HostShares share_substitution(const HostExecutor& host, const Substitution& job);

/// Returns the first singular matrix, or the count.
Index eliminate_on_threads(const HostExecutor& host, const Elimination& job,
                           const HostShares& shares, std::byte* work);

void substitute_on_threads(const HostExecutor& host, const Substitution& job,
                           const HostShares& shares, std::byte* work);

}  // namespace longstride::detail::dense_lu
