#pragma once

#include <cstdint>
#include <type_traits>

#include <longstride/base/index.hpp>

namespace longstride::detail {

template <class T>
concept IndexInteger = std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// Contiguous 32- or 64-bit indices. The width is a run-time value that a whole kernel shares, so
/// it costs a predictable branch and saves an instantiation for every mix of index types.
struct IndexArray {
  void* data = nullptr;
  bool wide = false;
  bool is_signed = false;

  bool operator==(const IndexArray&) const = default;

  template <IndexInteger T>
  static IndexArray of(const T* data) {
    return {const_cast<T*>(data), sizeof(T) == 8, std::is_signed_v<T>};
  }

  /// For indices known not to be negative.
  LONGSTRIDE_INLINE Index operator[](Index i) const {
    return wide ? static_cast<const Index*>(data)[i]
                : Index{static_cast<const std::uint32_t*>(data)[i]};
  }

  /// For indices that have not been checked yet.
  [[nodiscard]] LONGSTRIDE_INLINE Index unchecked(Index i) const {
    return !wide && is_signed ? Index{static_cast<const std::int32_t*>(data)[i]} : (*this)[i];
  }

  LONGSTRIDE_INLINE void set(Index i, Index value) const {
    if (wide) {
      static_cast<Index*>(data)[i] = value;
    } else {
      static_cast<std::uint32_t*>(data)[i] = static_cast<std::uint32_t>(value);
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE Index width() const { return wide ? 8 : 4; }
  [[nodiscard]] Index largest() const {
    return wide ? largest_index : is_signed ? Index{INT32_MAX} : Index{UINT32_MAX};
  }
};

}  // namespace longstride::detail
