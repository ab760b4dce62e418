#pragma once

#include <longstride/base/index.hpp>

namespace longstride::detail::add::tuning {

inline constexpr int threads = 256;
inline constexpr int team_capacity = 4 * threads;
/// Rows and entries. A tile takes one more rather than part two entries with one column.
inline constexpr Index team_tile_items = team_capacity - 1;
inline constexpr Index host_tile_items = 4096;

}  // namespace longstride::detail::add::tuning
