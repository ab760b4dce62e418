#pragma once

#include <longstride/base/bits.hpp>

namespace longstride::arch {

/// Reads a value that will not be needed again, so that a device's caches keep other data longer.
template <class T>
LONGSTRIDE_INLINE T load_once(const T* from) {
#if defined(__CUDA_ARCH__) && !defined(LONGSTRIDE_NO_OPTIONAL_TRAITS)
  if constexpr (alignof(T) < sizeof(T)) {
    return *from;
  } else if constexpr (sizeof(T) == 16) {
    return detail::bit_cast<T>(__ldcs(reinterpret_cast<const double2*>(from)));
  } else if constexpr (sizeof(T) == 8) {
    return detail::bit_cast<T>(__ldcs(reinterpret_cast<const double*>(from)));
  } else {
    return __ldcs(from);
  }
#else
  return *from;
#endif
}

}  // namespace longstride::arch
