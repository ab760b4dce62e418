#pragma once

#include <functional>

namespace longstride::cli {

/// Kokkos answers a bad flag, or a missing GPU, with a backtrace and abort(). If that happens in
/// `start`, the process instead ends with Kokkos' cause on one line, and one of the tool's
/// statuses.
void with_abort_as_error(const std::function<void()>& start);

}  // namespace longstride::cli
