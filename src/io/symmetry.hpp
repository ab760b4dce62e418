#pragma once

#include <vector>

#include "io/entries.hpp"

namespace longstride::io {

/// Adds the entries that the symmetry implies. Returns a warning about the first entry whose
/// mirror image the file has listed already, because the two are summed.
Warning complete_symmetry(const detail::HostExecutor& host, const Header& header,
                          std::vector<ParsedLines>& pieces);

}  // namespace longstride::io
