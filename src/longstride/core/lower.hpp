#pragma once

// The door between Views and descriptors.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/core/array.hpp>

namespace longstride::detail {

template <class T>
concept AnyView = Kokkos::is_view_v<T>;

template <class T>
concept WritableView = AnyView<T> && !std::is_const_v<typename T::value_type>;

template <class T>
concept ExecutionSpace = Kokkos::is_execution_space_v<T>;

/// Kernels on Exec can read and write the memory of T.
template <class T, class Exec>
concept ReachableFrom =
    bool(Kokkos::SpaceAccessibility<Exec, typename T::memory_space>::accessible);

template <AnyView View>
using ElementOf = typename View::non_const_value_type;

/// A View with static extents has them even without memory, and so may one that was moved from.
template <AnyView View>
Index allocated_size(const View& view) {
  return view.data() == nullptr ? 0 : static_cast<Index>(view.size());
}

template <AnyView View>
Array lower(const View& view) {
  Array array;
  array.data = reinterpret_cast<std::byte*>(const_cast<ElementOf<View>*>(view.data()));
  array.element_bytes = bytes_of<ElementOf<View>>;
  array.rank = static_cast<int>(View::rank());
  if constexpr (View::rank() > 0) {
    for (int d = 0; d < array.rank; ++d) {
      array.extent[d] = static_cast<Index>(view.extent(d));
      // The stride of a single element may be anything, and is never used.
      array.stride[d] =
          array.extent[d] > 1 ? static_cast<Index>(view.stride(d)) * array.element_bytes : 0;
    }
  }
  return array;
}

}  // namespace longstride::detail
