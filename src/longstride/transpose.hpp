#pragma once

#include <longstride/core/plan_handle.hpp>
#include <longstride/core/region.hpp>
#include <longstride/sparse/pattern_checks.hpp>
#include <longstride/transpose/plan.hpp>
#include <longstride/unchecked.hpp>

namespace longstride {

/// The transpose of a sparse matrix, not conjugated, with sorted rows. Duplicate entries stay.
/// Waits for `exec` to check the matrix.
///
/// Throws StructureError if `matrix` is invalid, OverflowError if its column type cannot number its
/// rows, and MemoryError if the result does not fit.
///
///     const auto restriction = ls::transpose(exec, prolongation);
template <detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> Matrix>
detail::OwningOf<Matrix> transpose(const Exec& exec, const Matrix& matrix) {
  const detail::ProfilingRegion region("longstride::transpose");
  const detail::Csr input = detail::lower_sparse(matrix);
  const detail::Pattern pattern = detail::inspect("transpose", "the matrix", exec, input);
  const auto result = detail::allocate_csr<Matrix>("transpose", exec, input.column_count,
                                                   input.row_count, pattern.entry_count);
  detail::transpose::write_transpose(exec, input, pattern, detail::lower_sparse(result));
  return detail::SparseTraits<detail::OwningOf<Matrix>>::adopt(result);
}

/// Puts the values of `matrix` into `result`, an earlier transpose of its pattern. Waits for
/// `exec` to check both. In a loop, a TransposePlan is quicker.
///
/// Throws ShapeError or StructureError if `result` has another size or pattern, and OverlapError if
/// its values share memory with `matrix`.
///
///     ls::transpose(exec, prolongation, restriction);
template <detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> Matrix,
          detail::SparseMatrixLike<Matrix, Exec> Result>
  requires detail::HasWritableValues<Result>
void transpose(const Exec& exec, const Matrix& matrix, const Result& result) {
  const detail::ProfilingRegion region("longstride::transpose");
  detail::transpose::refresh_transpose(exec, detail::lower_sparse(matrix),
                                       detail::lower_sparse(result));
}

/// Transposes matrices of one pattern, by moving each value straight to its place. It is move-only.
/// Using an empty plan, or one of another device, is an Error.
///
///     const ls::TransposePlan flip(exec, m);
///     const auto t = flip.transpose(exec, m);
///     flip.transpose(exec, ls::unchecked(m), t);  // after the values of m have changed
template <detail::SparseMatrix Matrix,
          detail::ExecutionSpace Exec =
              typename detail::SharedCsr<Matrix>::memory_space::execution_space>
  requires detail::SparseMatrixOn<Matrix, Exec>
class TransposePlan {
 public:
  /// An empty plan, to be assigned later.
  TransposePlan() = default;

  /// Analyses the pattern of `matrix`, which needs no values yet, and waits for `exec`. Throws
  /// StructureError if it is invalid, and MemoryError if the plan does not fit.
  TransposePlan(const Exec& exec, const Matrix& matrix) {
    const detail::ProfilingRegion region("longstride::TransposePlan");
    plan_ = {detail::home_of(exec),
             detail::transpose::map_transpose(exec, detail::lower_pattern(matrix))};
  }

  /// A new transpose, with the errors of longstride::transpose(). Unless `matrix` is unchecked(),
  /// it waits for `exec`, and throws StructureError if the pattern is not the planned one.
  template <detail::MaybeUncheckedLike<Matrix, Exec> Same>
  [[nodiscard]] detail::OwningOf<Matrix> transpose(const Exec& exec, const Same& matrix) const {
    using detail::transpose::plan_reuse;
    const detail::ProfilingRegion region("longstride::TransposePlan::transpose");
    const detail::transpose::TransposeMap& map =
        plan_.for_work_in(detail::home_of(exec), plan_reuse);
    const detail::Csr input = detail::lower_sparse(matrix);
    detail::require_planned(plan_reuse, exec, input, map.given);
    const auto result = detail::allocate_csr<Matrix>(plan_reuse, exec, input.column_count,
                                                     input.row_count, map.given.entry_count);
    detail::transpose::write_mapped(exec, map, input, detail::lower_sparse(result));
    return detail::SparseTraits<detail::OwningOf<Matrix>>::adopt(result);
  }

  /// Puts new values into `result`, an earlier transpose. Throws StructureError if a pattern is not
  /// the planned one, and OverlapError if the values of `result` share memory with `matrix`. An
  /// unchecked() matrix vouches for `result` too.
  template <detail::MaybeUncheckedLike<Matrix, Exec> Same,
            detail::SparseMatrixLike<Matrix, Exec> Result>
    requires detail::HasWritableValues<Result>
  void transpose(const Exec& exec, const Same& matrix, const Result& result) const {
    const detail::ProfilingRegion region("longstride::TransposePlan::transpose");
    detail::transpose::refresh_mapped(
        exec, plan_.for_work_in(detail::home_of(exec), detail::transpose::plan_reuse),
        detail::lower_sparse(matrix), detail::lower_sparse(result));
  }

 private:
  detail::PlanHandle<detail::transpose::TransposeMap> plan_;
};

/// Takes the types from the arguments.
template <class Exec, class Matrix>
TransposePlan(const Exec&, const Matrix&) -> TransposePlan<Matrix, Exec>;

}  // namespace longstride
