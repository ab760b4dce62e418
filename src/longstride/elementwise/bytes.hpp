#pragma once

// Fill and copy for arrays that `exec` can reach. Compiled into the library for every space.

#include <longstride/core/array.hpp>

namespace longstride::detail {

/// A kernel that makes `output` from `input`, which has the same shape and is disjoint from it.
template <class Exec>
using ElementKernel = void (*)(const Exec& exec, const Array& output, const Array& input);

template <class Exec>
void fill_bytes(const Exec& exec, const Array& output, const std::byte* value);

template <class Exec>
void copy_bytes(const Exec& exec, const Array& output, const Array& input);

template <class Exec>
void copy_contiguous(const Exec& exec, void* to, const void* from, Index bytes) {
  const auto array_at = [bytes](const void* data) {
    return Array{static_cast<std::byte*>(const_cast<void*>(data)), 1, 1, {bytes}, {1}};
  };
  copy_bytes(exec, array_at(to), array_at(from));
}

/// Sets each of `bytes` bytes to `value`.
template <class Exec>
void set_bytes(const Exec& exec, void* data, Index bytes, int value) {
  const auto byte = static_cast<std::byte>(value);
  fill_bytes(exec, Array{static_cast<std::byte*>(data), 1, 1, {bytes}, {1}}, &byte);
}

}  // namespace longstride::detail
