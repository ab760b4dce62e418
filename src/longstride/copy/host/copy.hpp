#pragma once

#include <longstride/core/array.hpp>
#include <longstride/core/host_executor.hpp>

namespace longstride::detail::copy {

void fill_on_host(const HostExecutor& host, const Array& output, const std::byte* value);

/// The arrays are disjoint and have elements of one size.
void copy_on_host(const HostExecutor& host, const Array& output, const Array& input);

}  // namespace longstride::detail::copy
