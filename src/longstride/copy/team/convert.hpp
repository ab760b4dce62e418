#pragma once

#include <longstride/base/scalar.hpp>
#include <longstride/copy/team/transpose_tiles.hpp>
#include <longstride/elementwise/team/map_elements.hpp>

namespace longstride::detail::copy {

/// Numbers only, since a tile makes elements of its own.
template <class T>
inline constexpr bool fits_tiles = (std::is_arithmetic_v<T> || Storable<T>) &&
                                   sizeof(T) <= sizeof(Chunk) && std::has_single_bit(sizeof(T));

/// Chooses the kernel for a copy that casts each element.
template <class Team, class To, class From, class Exec>
void convert_on_device(const char* label, const Exec& exec, const Traversal& traversal) {
  if constexpr (fits_tiles<To> && fits_tiles<From>) {
    if (is_worth_tiles(traversal, Team::processors(exec)))
      return transpose_tiles<Team, To, From>(label, exec, traversal);
  }
  map_elements<To, From>(label, exec, traversal);
}

}  // namespace longstride::detail::copy
