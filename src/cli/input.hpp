#pragma once

#include <string>

#include <longstride/sparse/host_csr.hpp>
#include "cli/report.hpp"

namespace longstride::cli {

/// Reads a file, with its warnings and on a terminal its progress, or runs a generator. For a
/// solve, a generated matrix gets a dominant diagonal.
detail::HostCsr load_matrix(const std::string& name, bool for_solve = false);

Fields describe(const detail::HostCsr& matrix);

}  // namespace longstride::cli
