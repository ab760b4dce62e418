#pragma once

#include <cstdint>
#include <mutex>

namespace longstride::detail {

/// Keeps other host threads from the device instance with this number; see instance_of().
std::unique_lock<std::mutex> lock_instance(std::uint32_t instance);

}  // namespace longstride::detail
