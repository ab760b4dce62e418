#pragma once

#include <cstdint>

#include <longstride/base/bits.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail::copy {

/// Calls body with an unsigned value of `bytes` bytes, which is 1, 2, 4, 8 or 16.
template <class Body>
void with_word(Index bytes, const Body& body) {
  switch (bytes) {
    case 16:
      return body(Chunk{});
    case 8:
      return body(std::uint64_t{});
    case 4:
      return body(std::uint32_t{});
    case 2:
      return body(std::uint16_t{});
    default:
      return body(std::uint8_t{});
  }
}

}  // namespace longstride::detail::copy
