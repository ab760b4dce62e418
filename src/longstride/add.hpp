#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/add/plan.hpp>
#include <longstride/core/plan_handle.hpp>
#include <longstride/core/region.hpp>
#include <longstride/unchecked.hpp>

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
/// of theirs, with sorted rows, whatever the values are. Waits for `exec` to count the entries.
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

/// Puts the values of alpha M + beta N into `sum`, an earlier sum of their patterns. It may be a
/// term that has that pattern. Waits for `exec` to check them. In a loop, an AddPlan is quicker.
///
/// Throws ShapeError or StructureError if `sum` has another size or pattern, and OverlapError if
/// its values share memory with `m` or `n` in any other way.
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

/// Adds matrices of two patterns, with no merge. It is move-only. Using an empty plan, or one of
/// another device, is an Error.
///
///     const ls::AddPlan plan(exec, stiffness, mass);
///     const auto shifted = plan.add(exec, 1, stiffness, -shift, mass);
///     plan.add(exec, 1, ls::unchecked(stiffness), -next_shift, ls::unchecked(mass), shifted);
template <detail::SparseMatrix M, detail::SparseMatrix N = M,
          detail::SparseMatrix S = detail::OwningOf<M>,
          detail::ExecutionSpace Exec =
              typename detail::SharedCsr<M>::memory_space::execution_space>
  requires detail::SparseMatrixOn<M, Exec> && detail::SparseMatrixLike<N, M, Exec> &&
           detail::SparseMatrixLike<S, M, Exec>
class AddPlan {
 public:
  /// The matrices', without const.
  using value_type = detail::ValueOf<M>;

  /// An empty plan, to be assigned later.
  AddPlan() = default;

  /// Analyses the patterns of `m` and `n`, which need no values yet, and waits for `exec`. Throws
  /// ShapeError if their sizes differ, StructureError if one is invalid, and MemoryError if the
  /// plan does not fit.
  AddPlan(const Exec& exec, const M& m, const N& n) {
    const detail::ProfilingRegion region("longstride::AddPlan");
    plan_ = {
        detail::home_of(exec),
        detail::add::map_sum(exec, {{}, detail::lower_pattern(m), {}, detail::lower_pattern(n)})};
  }

  /// A new sum, with the errors of longstride::add(). Unless both terms are unchecked(), it waits
  /// for `exec`, and throws StructureError if a pattern is not the planned one.
  template <detail::MaybeUncheckedLike<M, Exec> Left, detail::MaybeUncheckedLike<M, Exec> Right>
  [[nodiscard]] S add(const Exec& exec, const value_type& alpha, const Left& m,
                      const value_type& beta, const Right& n) const {
    const detail::ProfilingRegion region("longstride::AddPlan::add");
    const detail::add::SumMap& map = map_for(exec);
    const detail::add::Addends addends = detail::add::lower_addends(alpha, m, beta, n);
    detail::add::check_mapped(exec, map, addends, nullptr);
    const auto sum = detail::allocate_csr<S>(detail::add::plan_reuse, exec, map.sum.row_count,
                                             map.sum.column_count, map.sum.entry_count);
    detail::add::write_mapped(exec, map, addends, detail::lower_sparse(sum), true);
    return detail::SparseTraits<S>::adopt(sum);
  }

  /// Puts new values into `sum`: an earlier one, or a term that has its pattern. Throws
  /// StructureError if a pattern is not the planned one, and OverlapError if the values of `sum`
  /// share memory with a term in any other way. If both terms are unchecked(), so is `sum`.
  template <detail::MaybeUncheckedLike<M, Exec> Left, detail::MaybeUncheckedLike<M, Exec> Right,
            detail::SparseMatrixLike<M, Exec> Sum>
    requires detail::HasWritableValues<Sum>
  void add(const Exec& exec, const value_type& alpha, const Left& m, const value_type& beta,
           const Right& n, const Sum& sum) const {
    const detail::ProfilingRegion region("longstride::AddPlan::add");
    const detail::add::SumMap& map = map_for(exec);
    const detail::add::Addends addends = detail::add::lower_addends(alpha, m, beta, n);
    const detail::Csr result = detail::lower_sparse(sum);
    detail::add::check_mapped(exec, map, addends, &result);
    detail::add::write_mapped(exec, map, addends, result, false);
  }

  /// \{
  /// A new View with the offsets or the columns of the sum. Waits for `exec`. Throws OverflowError
  /// if the index types of S cannot hold the sum.
  [[nodiscard]] typename detail::WritableCsr<S>::offsets_view offsets(
      const Exec& exec = Exec()) const {
    const detail::add::SumMap& map = map_for(exec);
    return copy_of<typename detail::WritableCsr<S>::offsets_view>(exec, map.offsets,
                                                                  map.sum.row_count + 1);
  }
  [[nodiscard]] typename detail::WritableCsr<S>::columns_view columns(
      const Exec& exec = Exec()) const {
    const detail::add::SumMap& map = map_for(exec);
    return copy_of<typename detail::WritableCsr<S>::columns_view>(exec, map.columns,
                                                                  map.sum.entry_count);
  }
  /// \}

  /// \{
  /// The same into the first elements of `result`. Throws ShapeError if it has too few.
  void offsets(const Exec& exec,
               const typename detail::WritableCsr<S>::offsets_view& result) const {
    const detail::add::SumMap& map = map_for(exec);
    copy_into(exec, result, map.offsets, map.sum.row_count + 1);
  }
  void columns(const Exec& exec,
               const typename detail::WritableCsr<S>::columns_view& result) const {
    const detail::add::SumMap& map = map_for(exec);
    copy_into(exec, result, map.columns, map.sum.entry_count);
  }
  /// \}

  /// The entries of the sum.
  [[nodiscard]] Index entry_count() const {
    return plan_.get("AddPlan::entry_count").sum.entry_count;
  }

 private:
  [[nodiscard]] const detail::add::SumMap& map_for(const Exec& exec) const {
    return plan_.for_work_in(detail::home_of(exec), detail::add::plan_reuse);
  }

  template <class View>
  [[nodiscard]] View copy_of(const Exec& exec, const detail::IndexBuffer& indices,
                             Index count) const {
    const detail::ProfilingRegion region("longstride::AddPlan::pattern");
    require_range_of_sum(exec);
    const auto copy = detail::allocate_view<View>("longstride::matrix::pattern", exec, count);
    detail::add::copy_indices(exec, detail::IndexArray::of(copy.data()), indices.array, count);
    return copy;
  }

  template <class View>
  void copy_into(const Exec& exec, const View& result, const detail::IndexBuffer& indices,
                 Index count) const {
    const detail::ProfilingRegion region("longstride::AddPlan::pattern");
    require_range_of_sum(exec);
    detail::require_room_for_indices("AddPlan", count, detail::allocated_size(result));
    detail::add::copy_indices(exec, detail::IndexArray::of(result.data()), indices.array, count);
  }

  void require_range_of_sum(const Exec& exec) const {
    const detail::Pattern& sum = map_for(exec).sum;
    detail::require_index_range("AddPlan", detail::lower_sparse(detail::WritableCsr<S>()),
                                sum.column_count, sum.entry_count);
  }

  detail::PlanHandle<detail::add::SumMap> plan_;
};

/// Takes the types from the arguments.
template <class Exec, class M, class N>
AddPlan(const Exec&, const M&, const N&) -> AddPlan<M, N, detail::OwningOf<M>, Exec>;

}  // namespace longstride
