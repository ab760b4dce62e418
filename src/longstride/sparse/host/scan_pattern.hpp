#pragma once

#include <longstride/core/host_executor.hpp>
#include <longstride/sparse/pattern_scan.hpp>

namespace longstride::detail {

/// The hash depends neither on the number of threads nor on the widths of the indices.
PatternScan scan_pattern_on_host(const char* label, const HostExecutor& host, const Csr& matrix,
                                 bool notes_order);

/// Of the indices and their places, at the speed of reading them.
std::uint64_t hash_indices(IndexArray indices, Span places);

}  // namespace longstride::detail
