#pragma once

#include <longstride/core/allocate.hpp>
#include <longstride/core/index_array.hpp>

namespace longstride::detail {

/// Owns an IndexArray that is as narrow as its largest value allows.
struct IndexBuffer {
  IndexBuffer() = default;

  template <class Exec>
  IndexBuffer(const char* label, const Exec& exec, Index count, Index largest_value)
      : array{nullptr, largest_value > Index{UINT32_MAX}} {
    storage = allocate(label, exec, saturating_product(count, array.width()));
    array.data = storage.data();
  }

  Buffer storage;
  IndexArray array;
};

}  // namespace longstride::detail
