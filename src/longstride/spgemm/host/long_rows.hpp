#pragma once

#include <longstride/spgemm/host/phases.hpp>

namespace longstride::detail::spgemm {

/// Cuts rows that are too much for one thread or its accumulators into ranges of columns, and
/// counts those. Returns their tasks in any order, each with entries from 0. A piece should have at
/// most `thread_share` work.
std::vector<ProductTask> count_long_rows(const HostExecutor& host, const Borrow& borrow,
                                         const Operands& operands, const std::vector<Index>& rows,
                                         Index thread_share, HostProductPlan& plan);

}  // namespace longstride::detail::spgemm
