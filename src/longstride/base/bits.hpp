#pragma once

#include <cstdint>
#include <cstring>

#include <longstride/base/compiler.hpp>

namespace longstride::detail {

/// Sixteen bytes that move in one instruction.
struct alignas(16) Chunk {
  std::uint32_t word[4];
};

template <class To, class From>
LONGSTRIDE_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

}  // namespace longstride::detail
