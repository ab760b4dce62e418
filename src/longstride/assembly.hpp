#pragma once

#include <longstride/assembly/plan.hpp>
#include <longstride/core/plan_handle.hpp>
#include <longstride/core/region.hpp>
#include <longstride/sparse/traits.hpp>

namespace longstride {
namespace detail::assembly {

template <class View, class Exec>
concept IndicesOn = AnyView<View> && View::rank() == 1 && IndexInteger<ElementOf<View>> &&
                    ReachableFrom<View, Exec>;

template <class View, class Matrix, class Exec>
concept ValuesFor = AnyView<View> && View::rank() == 1 && UsableOn<View, Exec> &&
                    std::is_same_v<Native<ElementOf<View>>, Native<ValueOf<Matrix>>>;

template <class Rows, class Columns>
Triplets lower_triplets(Index row_count, Index column_count, const Rows& rows,
                        const Columns& columns) {
  return {{lower(rows), std::is_signed_v<ElementOf<Rows>>, row_count},
          {lower(columns), std::is_signed_v<ElementOf<Columns>>, column_count}};
}

}  // namespace detail::assembly

/// A Matrix with sorted rows, from triplets (rows(i), columns(i), values(i)) in any order. Repeats
/// are summed in their order, and a negative index drops its triplet. The three are Views of rank 1
/// with any stride. Waits for `exec`.
///
/// Throws ShapeError if their lengths differ or an index is past its extent, OverflowError if the
/// index types of Matrix cannot hold the result, and MemoryError if it does not fit.
///
///     const auto a = ls::from_triplets<Matrix>(exec, n, n, rows, columns, values);
template <detail::SparseMatrix Matrix, detail::ExecutionSpace Exec,
          detail::assembly::IndicesOn<Exec> Rows, detail::assembly::IndicesOn<Exec> Columns,
          detail::assembly::ValuesFor<Matrix, Exec> Given>
  requires detail::SparseMatrixOn<Matrix, Exec>
detail::OwningOf<Matrix> from_triplets(const Exec& exec, Index row_count, Index column_count,
                                       const Rows& rows, const Columns& columns,
                                       const Given& values) {
  namespace assembly = detail::assembly;
  constexpr const char* function = "from_triplets";
  const detail::ProfilingRegion region("longstride::from_triplets");
  assembly::require_length(function, "values", detail::lower(values),
                           static_cast<Index>(rows.size()));
  const assembly::SortedTriplets entries =
      assembly::group_triplets(function, detail::Lifetime::call, exec,
                               assembly::lower_triplets(row_count, column_count, rows, columns));
  const auto result =
      detail::allocate_csr<Matrix>(function, exec, row_count, column_count, entries.entry_count());
  assembly::write_pattern(exec, entries, detail::lower_sparse(result));
  assembly::sum_triplets(exec, entries, detail::lower(values), detail::lower_sparse(result));
  return detail::SparseTraits<detail::OwningOf<Matrix>>::adopt(result);
}

/// Assembles matrices from triplets whose indices stay and whose values change. It is move-only.
/// Using an empty plan, or one of another device, is an Error.
///
///     const ls::AssemblyPlan<Matrix> assembly(exec, n, n, rows, columns);
///     const Matrix k = assembly.assemble(exec, values);
///     assembly.assemble(exec, values, k);  // after the values have changed
template <detail::SparseMatrix Matrix,
          detail::ExecutionSpace Exec =
              typename detail::SharedCsr<Matrix>::memory_space::execution_space>
  requires detail::SparseMatrixOn<Matrix, Exec>
class AssemblyPlan {
 public:
  /// An empty plan, to be assigned later.
  AssemblyPlan() = default;

  /// Sorts the indices, which it does not keep, and waits for `exec`. They and the errors are as
  /// for from_triplets().
  template <detail::assembly::IndicesOn<Exec> Rows, detail::assembly::IndicesOn<Exec> Columns>
  AssemblyPlan(const Exec& exec, Index row_count, Index column_count, const Rows& rows,
               const Columns& columns) {
    namespace assembly = detail::assembly;
    constexpr const char* function = "AssemblyPlan";
    const detail::ProfilingRegion region("longstride::AssemblyPlan");
    assembly::SortedTriplets entries =
        assembly::group_triplets(function, detail::Lifetime::plan, exec,
                                 assembly::lower_triplets(row_count, column_count, rows, columns));
    const detail::Csr types = detail::lower_sparse(Shared());
    detail::require_index_range(function, types, column_count, entries.entry_count());
    pattern_ = {row_count,
                column_count,
                detail::allocate_offsets<Matrix>(exec, row_count),
                detail::allocate_view<typename Shared::columns_view>("longstride::matrix::columns",
                                                                     exec, entries.entry_count()),
                {}};
    plan_ = {detail::home_of(exec),
             assembly::map_triplets(exec, std::move(entries), static_cast<Index>(rows.size()),
                                    detail::lower_pattern(pattern_))};
  }

  /// A matrix with new values, one from each triplet. It does not wait. All of a plan's matrices
  /// share their offsets and columns, which the caller must not change. Throws ShapeError if
  /// `values` has another length than the indices had.
  template <detail::assembly::ValuesFor<Matrix, Exec> Given>
  [[nodiscard]] detail::OwningOf<Matrix> assemble(const Exec& exec, const Given& values) const {
    const detail::ProfilingRegion region("longstride::AssemblyPlan::assemble");
    const auto& map = plan_.for_work_in(detail::home_of(exec), detail::assembly::plan_reuse);
    const Shared result(pattern_.row_count(), pattern_.column_count(), pattern_.offsets(),
                        pattern_.columns(),
                        detail::allocate_view<typename Shared::values_view>(
                            "longstride::matrix::values", exec, map.entries.entry_count()));
    detail::assembly::assemble_mapped(exec, map, detail::lower(values),
                                      detail::lower_sparse(result));
    return detail::SparseTraits<detail::OwningOf<Matrix>>::adopt(result);
  }

  /// The same into an earlier matrix of this plan, with no wait. A `result` with other Views is
  /// checked first, which waits. Throws StructureError if it has another pattern, and OverlapError
  /// if it shares memory with `values`.
  template <detail::assembly::ValuesFor<Matrix, Exec> Given,
            detail::SparseMatrixLike<Matrix, Exec> Result>
    requires detail::HasWritableValues<Result>
  void assemble(const Exec& exec, const Given& values, const Result& result) const {
    const detail::ProfilingRegion region("longstride::AssemblyPlan::assemble");
    detail::assembly::assemble_mapped(
        exec, plan_.for_work_in(detail::home_of(exec), detail::assembly::plan_reuse),
        detail::lower(values), detail::lower_sparse(result));
  }

 private:
  using Shared = detail::WritableCsr<Matrix>;

  Shared pattern_;
  detail::PlanHandle<detail::assembly::TripletMap> plan_;
};

}  // namespace longstride
