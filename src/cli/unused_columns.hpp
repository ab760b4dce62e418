#pragma once

#include <vector>

#include <longstride/sparse/host_csr.hpp>

namespace longstride::cli {

/// Removes the columns in which none of the matrices has an entry, if they have one column count
/// and it exceeds their entries. A B^T stays the same, and B^T needs no offset for those columns.
void drop_unused_columns(const std::vector<detail::HostCsr*>& matrices);

}  // namespace longstride::cli
