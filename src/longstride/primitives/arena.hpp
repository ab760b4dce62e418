#pragma once

#include <cstddef>
#include <cstdint>

#include <longstride/base/index.hpp>
#include <longstride/core/index_array.hpp>

namespace longstride::detail {

/// Cuts arrays from one allocation. Each is aligned, and apart from all others except as overlay()
/// allows. Without an allocation, the same calls add up the bytes that it needs.
class Arena {
 public:
  explicit Arena(std::byte* memory = nullptr) : memory_(memory) {}

  template <class T = std::byte>
  T* take(Index count) {
    constexpr Index alignment = 128;
    const Index begin = used_;
    used_ += round_up(count * bytes_of<T>, alignment);
    most_ = larger(most_, used_);
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + begin);
  }

  IndexArray take_indices(Index count, Index largest_value) {
    IndexArray array{nullptr, largest_value > Index{UINT32_MAX}};
    array.data = take(count * array.width());
    return array;
  }

  /// What body() takes shares its memory with all that is taken later.
  template <class Body>
  void overlay(const Body& body) {
    const Index before = used_;
    body();
    used_ = before;
  }

  [[nodiscard]] Index bytes() const { return most_; }

 private:
  std::byte* memory_;
  Index used_ = 0;
  Index most_ = 0;
};

}  // namespace longstride::detail
