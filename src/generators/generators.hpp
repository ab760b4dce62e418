#pragma once

#include <string>
#include <string_view>

#include <longstride/sparse/host_csr.hpp>

// The generated matrices of docs/tool.md.
namespace longstride::generators {

/// Whether `name` starts with a generator and a colon, as "stencil7:160" does.
bool names_generator(std::string_view name);

/// "stencil5:N, stencil7:N" and so on.
std::string all_forms();

/// Throws Error if the parameters are wrong, and MemoryError if the matrix does not fit.
detail::HostCsr generate(const detail::HostExecutor& host, std::string_view name);

/// A sorted matrix with each diagonal entry set above the sums of its row and its column. Throws
/// ShapeError unless it is square.
detail::HostCsr with_dominant_diagonal(const detail::HostExecutor& host,
                                       const detail::HostCsr& matrix);

}  // namespace longstride::generators
