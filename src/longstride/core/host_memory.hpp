#pragma once

#include <filesystem>
#include <new>
#include <string>

#include <longstride/base/index.hpp>

namespace longstride::detail {

/// Bytes this process can still use: the least that the system, its control groups and its
/// address-space limit allow. `root` is where /proc and /sys lie.
Index available_host_memory(const std::filesystem::path& root = "/");

/// LONGSTRIDE_MAX_MEMORY (bytes, or with K, M, G or T) if that is set, and otherwise `measured`.
Index memory_override_or(Index measured);

/// For messages, such as "7.3 GiB".
std::string format_bytes(Index bytes);

/// `what` names a function or an allocation.
[[noreturn]] void throw_out_of_memory(const char* what, const char* space, Index needed,
                                      Index available);

[[noreturn]] void throw_host_memory_ran_out(const char* function);

/// Returns body(), and turns the failure of a standard container to grow into a MemoryError.
template <class Body>
auto guard_host_memory(const char* function, const Body& body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    throw_host_memory_ran_out(function);
  }
}

}  // namespace longstride::detail
