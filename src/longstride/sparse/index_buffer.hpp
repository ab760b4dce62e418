#pragma once

#include <longstride/core/borrow.hpp>
#include <longstride/core/index_array.hpp>

namespace longstride::detail {

/// Holds an IndexArray that is as narrow as its largest value allows.
struct IndexBuffer {
  IndexBuffer() = default;

  template <class Exec>
  IndexBuffer(Lifetime lifetime, const char* label, const Exec& exec, Index count,
              Index largest_value)
      : array{nullptr, largest_value > Index{UINT32_MAX}} {
    storage = memory_for(lifetime, label, exec, saturating_product(count, array.width()));
    array.data = storage.data();
  }

  Lease storage;
  IndexArray array;
};

}  // namespace longstride::detail
