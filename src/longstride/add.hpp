#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/add/plan.hpp>
#include <longstride/core/region.hpp>
#include <longstride/sparse/traits.hpp>

namespace longstride {
namespace detail::add {

template <class Chosen, class M>
using SumType = std::conditional_t<std::is_void_v<Chosen>, OwningOf<M>, Chosen>;

template <class Value, class M, class N>
Addends lower_addends(const Value& alpha, const M& m, const Value& beta, const N& n) {
  return {to_parts(Native<Value>(alpha)), lower_sparse(m), to_parts(Native<Value>(beta)),
          lower_sparse(n)};
}

}  // namespace detail::add

/// alpha M + beta N, as an S or by default in the owning form of M's type. Its pattern is the union
/// of theirs, with sorted rows, whatever the values are. Waits for `exec`.
///
/// Throws ShapeError if the sizes differ, StructureError if a matrix is invalid, OverflowError if
/// the index types of S cannot hold the sum, and MemoryError if it does not fit.
///
///     const auto shifted = ls::add(exec, 1, stiffness, -shift, mass);
template <class S = void, detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> M,
          detail::SparseMatrixLike<M, Exec> N>
  requires detail::SparseMatrixLike<detail::add::SumType<S, M>, M, Exec>
detail::add::SumType<S, M> add(const Exec& exec, const detail::ValueOf<M>& alpha, const M& m,
                               const detail::ValueOf<M>& beta, const N& n) {
  const detail::ProfilingRegion region("longstride::add");
  using Sum = detail::add::SumType<S, M>;
  const detail::add::SumAnalysis plan =
      detail::add::analyse_sum(exec, detail::add::lower_addends(alpha, m, beta, n));
  const auto sum = detail::allocate_csr<Sum>("add", exec, plan.sorted.m.row_count,
                                             plan.sorted.m.column_count, plan.entry_count);
  detail::add::write_sum(exec, plan, detail::lower_sparse(sum));
  return detail::SparseTraits<Sum>::adopt(sum);
}

/// Puts the values of alpha M + beta N into `sum`, an earlier sum of their patterns. Waits for
/// `exec`.
///
/// Throws ShapeError or StructureError if `sum` has another size or pattern, and OverlapError if
/// its values share memory with `m` or `n`.
///
///     ls::add(exec, 1, stiffness, -next_shift, mass, shifted);
template <detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> M,
          detail::SparseMatrixLike<M, Exec> N, detail::SparseMatrixLike<M, Exec> Sum>
  requires detail::HasWritableValues<Sum>
void add(const Exec& exec, const detail::ValueOf<M>& alpha, const M& m,
         const detail::ValueOf<M>& beta, const N& n, const Sum& sum) {
  const detail::ProfilingRegion region("longstride::add");
  detail::add::refresh_sum(exec, detail::add::lower_addends(alpha, m, beta, n),
                           detail::lower_sparse(sum));
}

}  // namespace longstride
