#pragma once

// The innermost product on the host: one source for every vector width.

#include <cstring>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail {

/// The sums of a tile must stay in registers: AVX-512 has 32 of them, the others 16.
constexpr int micro_tile_vectors(arch::InstructionSet set) {
  return set == arch::InstructionSet::avx512 ? 3 : 2;
}

constexpr int micro_tile_columns(arch::InstructionSet set) {
  return set == arch::InstructionSet::avx512 ? 8 : 6;
}

/// tile = a b, for packed panels of real numbers. A column of the tile is Vectors vectors.
template <class Real, arch::InstructionSet Set, int Vectors>
inline void multiply_micro_tile(Index depth, const Real* a, const Real* b, Real* tile) {
  constexpr int bytes = arch::vector_bytes(Set);
  constexpr Index lanes = bytes / bytes_of<Real>;
  constexpr int columns = micro_tile_columns(Set);
  using Vector = arch::Vector<Real, bytes>;

  Vector sums[columns][Vectors]{};
  for (Index d = 0; d < depth; ++d, a += Vectors * lanes, b += columns) {
    Vector rows[Vectors];
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) std::memcpy(&rows[v], a + v * lanes, bytes);
#pragma GCC unroll 8
    for (int j = 0; j < columns; ++j) {
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) sums[j][v] += rows[v] * b[j];
    }
  }
#pragma GCC unroll 8
  for (int j = 0; j < columns; ++j) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      const Vector sum = sums[j][v];
      std::memcpy(tile + (j * Vectors + v) * lanes, &sum, bytes);
    }
  }
}

template <class Real, int Vectors>
struct MicroTile {
  template <arch::InstructionSet Set>
  static void run(Index depth, const Real* a, const Real* b, Real* tile) {
    multiply_micro_tile<Real, Set, Vectors>(depth, a, b, tile);
  }
};

}  // namespace longstride::detail
