#pragma once

#include <cstddef>
#include <memory>

#include <longstride/base/index.hpp>

namespace longstride::detail {

/// Owns uninitialized bytes in some Kokkos memory space; see allocate().
class Buffer {
 public:
  struct Release {
    void (*deallocate)(const char* label, void* data, Index bytes);
    const char* label;
    Index bytes;
    void operator()(void* data) const { deallocate(label, data, bytes); }
  };

  Buffer() = default;
  Buffer(void* data, Release release) : data_(data, release) {}

  /// Part of another Buffer, which outlives it.
  static Buffer within_another(void* data, Index bytes) {
    return {data, {[](const char*, void*, Index) {}, nullptr, bytes}};
  }

  [[nodiscard]] Index bytes() const { return data_ ? data_.get_deleter().bytes : 0; }

  template <class T = std::byte>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_.get());
  }

 private:
  std::unique_ptr<void, Release> data_;
};

}  // namespace longstride::detail
