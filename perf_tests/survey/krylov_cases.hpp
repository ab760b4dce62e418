#pragma once

#include "common/matrices.hpp"
#include "peers/krylov_peers.hpp"
#include "survey/cases.hpp"

// The surveys of what an iterative solver needs besides the triangular solve and SpGEMM.
namespace longstride::benchmarks {

/// A generator.
Entrants open_spmv(const std::string& input);
/// Such as double:100000000x1, or double:12500000x8:row_major.
Entrants open_vectors(const std::string& input);
/// One column of `double`, with fill and deep_copy too, and with y = 2 x + y for axpby.
Entrants open_short_vectors(Index length);
/// A generator, and the identity of its size.
Entrants open_sum_with_diagonal(const std::string& input);
/// Two generators with + between them. ^T after one transposes it.
Entrants open_add(const std::string& input);
/// A generator with a symmetric pattern and a diagonal, which gets the values of a heat equation.
Entrants open_conjugate_gradient(const std::string& input);

/// Longstride's, as the peers' are called.
Call longstride_spmv(const peers::Spmv& product);
peers::VectorKernels longstride_vector_kernels(Index length);

/// The last row that begins at or before `entry`.
KOKKOS_INLINE_FUNCTION Index row_of_entry(const peers::Matrix& matrix, Index entry) {
  Index row = 0;
  for (Index beyond = matrix.row_count(); beyond - row > 1;) {
    const Index middle = (row + beyond) / 2;
    (matrix.offsets().data()[middle] <= entry ? row : beyond) = middle;
  }
  return row;
}

inline Counters entries_of(const peers::Matrix& matrix) {
  return {{"entries", static_cast<double>(matrix.values().size())}};
}

}  // namespace longstride::benchmarks
