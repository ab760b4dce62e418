#pragma once

// No plan is kept. Only a copy of the matrix's Views could show that its pattern is still the same
// one, and Tpetra takes such a copy for a use of its matrix.

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv_handle.hpp>

#include <map>
#include <tuple>

#include <longstride/loops.hpp>
#include <longstride/spmv.hpp>
#include "hook.hpp"

namespace longstride::hooks {

template <class Offset>
struct FindLongestRow {
  const Offset* offsets;

  KOKKOS_FUNCTION void operator()(Index row, Index& longest) const {
    longest = Kokkos::max(longest, static_cast<Index>(offsets[row + 1] - offsets[row]));
  }
};

/// Finding out takes a wait, so the answer is remembered. A stale one costs only speed.
template <class Exec, class Matrix>
bool has_even_rows(const Exec& exec, const Matrix& a) {
  constexpr std::size_t most_remembered = 256;
  constexpr Index harmless_length = 64;
  constexpr Index most_over_mean = 16;
  thread_local std::map<std::tuple<const void*, Index, Index>, bool> known;
  const auto* offsets = a.graph.row_map.data();
  const auto rows = static_cast<Index>(a.numRows());
  const auto entries = static_cast<Index>(a.nnz());
  if (const auto found = known.find({offsets, rows, entries}); found != known.end())
    return found->second;
  Index longest = 0;
  reduce_indices("longstride::hooks::longest_row", exec, rows,
                 FindLongestRow<typename Matrix::non_const_size_type>{offsets},
                 Kokkos::Max<Index>(longest));
  if (known.size() == most_remembered) known.clear();
  return known[{offsets, rows, entries}] =
             longest <= harmless_length || longest * rows <= most_over_mean * entries;
}

template <class Exec, class Alpha, class Matrix, class X, class Beta, class Y>
Outcome serve_spmv(const Exec& exec, KokkosSparse::SPMVAlgorithm algorithm, char mode,
                   const Alpha& alpha, const Matrix& a, const X& x, const Beta& beta, const Y& y) {
  if constexpr (requires { longstride::spmv(exec, alpha, unchecked(a), x, beta, y); }) {
    constexpr bool is_real = std::is_floating_point_v<typename Matrix::value_type>;
    constexpr std::size_t most_launch_bound = std::size_t{1} << 21;
    if (is_spmv_algorithm_native(algorithm)) return Outcome::option;
    if (a.nnz() == 0) return Outcome::empty;
    // Without a plan, we would sort the entries by column at each call.
    if (mode == 'T' || mode == 'H') return Outcome::slower;
    if (mode != 'N' && (mode != 'C' || !is_real)) return Outcome::option;
    // Kokkos Kernels' own kernel does not balance the rows. That spares a small matrix a search,
    // but one long row can cost it a thousand times as much.
    const bool is_small = x.extent(1) == 1 && std::cmp_less_equal(a.nnz(), most_launch_bound);
    if (is_device<Exec> && !has_sparse_vendor && is_small &&
        algorithm != KokkosSparse::SPMV_MERGE_PATH && has_even_rows(exec, a))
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
