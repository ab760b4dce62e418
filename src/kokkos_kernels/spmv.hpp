#pragma once

// No plan is kept. Only a copy of the matrix's Views could show that its pattern is still the same
// one, and Tpetra takes such a copy for a use of its matrix.

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv_handle.hpp>

#include <longstride/spmv.hpp>
#include "hook.hpp"
#include "long_rows.hpp"

namespace longstride::hooks {

/// Kokkos Kernels' own kernel does not balance the rows, and cuSPARSE does so in advance. That
/// spares a small matrix our search, and long rows our tiles. But one row that is far longer than
/// the others can cost the former a thousand times as much.
template <class Exec, class Matrix>
bool is_multiplied_sooner(const Exec& exec, const Matrix& a) {
  constexpr Index most_launch_bound = Index{1} << 21;
  constexpr Index least_warp_entries = 52;
  constexpr Index harmless_length = 64;
  const auto rows = static_cast<Index>(a.numRows());
  const auto entries = static_cast<Index>(a.nnz());
  const bool suits_rows =
      entries >= least_warp_entries * rows || (!has_sparse_vendor && entries <= most_launch_bound);
  return suits_rows && !has_long_row(exec, a.graph.row_map.data(), rows, entries, harmless_length);
}

template <class Exec, class Alpha, class Matrix, class X, class Beta, class Y>
Outcome serve_spmv(const Exec& exec, KokkosSparse::SPMVAlgorithm algorithm, char mode,
                   const Alpha& alpha, const Matrix& a, const X& x, const Beta& beta, const Y& y) {
  if constexpr (requires { longstride::spmv(exec, alpha, unchecked(a), x, beta, y); }) {
    constexpr bool is_real = std::is_floating_point_v<typename Matrix::value_type>;
    if (is_spmv_algorithm_native(algorithm)) return Outcome::option;
    if (a.nnz() == 0) return Outcome::empty;
    // Without a plan, we would sort the entries by column at each call.
    if (mode == 'T' || mode == 'H') return Outcome::slower;
    if (mode != 'N' && (mode != 'C' || !is_real)) return Outcome::option;
    if (is_device<Exec> && x.extent(1) == 1 && algorithm != KokkosSparse::SPMV_MERGE_PATH &&
        is_multiplied_sooner(exec, a))
      return Outcome::slower;
    longstride::spmv(exec, alpha, unchecked(a), x, beta, y);
    return Outcome::served;
  } else {
    return Outcome::types;
  }
}

}  // namespace longstride::hooks

namespace KokkosSparse {

/// The calls without a handle come here too.
template <int = 0, class Exec, class Handle, class Alpha, class... MatrixParts, class X, class Beta,
          class Y>
void spmv(const Exec& exec, Handle* handle, const char mode[], const Alpha& alpha,
          const CrsMatrix<MatrixParts...>& a, const X& x, const Beta& beta, const Y& y) {
  namespace hooks = longstride::hooks;
  const auto serve = [&] {
    return hooks::serve_spmv(exec, handle->get_algorithm(), mode[0], alpha, a, x, beta, y);
  };
  if (hooks::offer(hooks::Call::spmv, serve)) return;
  spmv<Exec, Handle, Alpha, CrsMatrix<MatrixParts...>, X, Beta, Y>(exec, handle, mode, alpha, a, x,
                                                                   beta, y);
}

}  // namespace KokkosSparse
