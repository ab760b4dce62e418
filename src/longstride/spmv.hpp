#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <type_traits>

#include <longstride/core/plan_handle.hpp>
#include <longstride/core/region.hpp>

#include <longstride/spmv/plan.hpp>
#include <longstride/triangular/options.hpp>
#include <longstride/unchecked.hpp>

namespace longstride {

/// Options of spmv() and SpmvPlan.
struct SpmvOptions {
  Operation operation = Operation::none;  ///< op in y = alpha op(M) x + beta y.
  Values values = Values::copied;         ///< Only for a plan.
};

namespace detail::spmv {

template <class X, class Y, class Value, class Exec>
concept SpmvVectors =
    AnyView<X> && WritableView<Y> && (X::rank() == 1 || X::rank() == 2) &&
    SameElementAndRank<X, Y> && Computable<Native<ElementOf<Y>>> &&
    FitsIn<Native<Value>, Native<ElementOf<Y>>> && UsableOn<X, Exec> && UsableOn<Y, Exec>;

inline Orientation orientation_of(const SpmvOptions& options) {
  return {options.operation != Operation::none,
          options.operation == Operation::conjugate_transpose};
}

template <class Value, class X, class Y>
SpmvOperands lower_spmv(const Value& alpha, const X& x, const Value& beta, const Y& y) {
  return {to_parts(Native<Value>(alpha)), lower(x), to_parts(Native<Value>(beta)), lower(y),
          scalar_type_of<Native<Value>>};
}

}  // namespace detail::spmv

/// Multiplies by one sparse matrix many times. It keeps the pattern, and by default the values, in
/// a format of its own, and is move-only. Using an empty plan, or one of another device, is an
/// Error.
///
///     const ls::SpmvPlan product(exec, m, {.operation = ls::Operation::transpose});
///     product.multiply(exec, 1, x, 0, y);
template <detail::SparseMatrix Matrix,
          detail::ExecutionSpace Exec =
              typename detail::SharedCsr<Matrix>::memory_space::execution_space>
  requires detail::SparseMatrixOn<Matrix, Exec>
class SpmvPlan {
 public:
  /// The matrix's, without const.
  using value_type = detail::ValueOf<Matrix>;

  /// An empty plan, to be assigned later.
  SpmvPlan() = default;

  /// Analyses `matrix`, and waits for `exec`. Throws StructureError if it is invalid, and
  /// MemoryError if the plan does not fit.
  SpmvPlan(const Exec& exec, const Matrix& matrix, const SpmvOptions& options = {}) {
    const detail::ProfilingRegion region("longstride::SpmvPlan");
    plan_ = {detail::home_of(exec),
             detail::spmv::make_spmv_format(exec, detail::lower_sparse(matrix),
                                            detail::spmv::orientation_of(options),
                                            options.values == Values::shared)};
    if (options.values == Values::shared) shared_values_ = detail::hold_values(matrix);
  }

  /// y = alpha op(M) x + beta y, with vectors and errors as in spmv(). It does not wait, and
  /// allocates only for more columns or another layout than before.
  template <class X, class Y>
    requires detail::spmv::SpmvVectors<X, Y, value_type, Exec>
  void multiply(const Exec& exec, const detail::ElementOf<Y>& alpha, const X& x,
                const detail::ElementOf<Y>& beta, const Y& y) const {
    const detail::ProfilingRegion region("longstride::SpmvPlan::multiply");
    detail::spmv::multiply_by_format(exec,
                                     plan_.for_work_in(detail::home_of(exec), "SpmvPlan::multiply"),
                                     detail::spmv::lower_spmv(alpha, x, beta, y));
  }

  /// Takes the values of `matrix`, and waits for `exec`. Throws StructureError if its pattern is
  /// not the planned one. After an error the plan is as it was. With an unchecked() matrix it does
  /// not wait. A plan with shared values needs this only to share those of another View.
  template <detail::MaybeUncheckedLike<Matrix, Exec> Same>
  void update_values(const Exec& exec, const Same& matrix) {
    const detail::ProfilingRegion region("longstride::SpmvPlan::update_values");
    detail::spmv::update_spmv_format(
        exec, plan_.for_work_in(detail::home_of(exec), "SpmvPlan::update_values"),
        detail::lower_sparse(matrix));
    if (shared_values_) shared_values_ = detail::hold_values(matrix);
  }

 private:
  std::shared_ptr<const void> shared_values_;  ///< A View, which keeps them alive.
  detail::PlanHandle<detail::spmv::SpmvFormat> plan_;
};

/// Takes the types from the arguments.
template <class Exec, class Matrix>
SpmvPlan(const Exec&, const Matrix&, const SpmvOptions& = {}) -> SpmvPlan<Matrix, Exec>;

/// y = alpha op(M) x + beta y. With beta = 0, y is not read. `x` and `y` are Views of rank 1 or 2
/// with any strides, of the matrix's type or a wider one. It waits for `exec` to check the matrix,
/// unless that is unchecked().
///
/// Throws ShapeError if the extents do not fit, StructureError if the matrix is invalid, and
/// OverlapError if `y` shares elements with itself, `x` or the matrix.
///
///     ls::spmv(exec, -1, a, x, 1, residual);
template <detail::ExecutionSpace Exec, detail::MaybeUncheckedOn<Exec> Matrix, class X, class Y>
  requires detail::spmv::SpmvVectors<X, Y, detail::ValueOf<detail::Unwrapped<Matrix>>, Exec>
void spmv(const Exec& exec, const detail::ElementOf<Y>& alpha, const Matrix& matrix, const X& x,
          const detail::ElementOf<Y>& beta, const Y& y, const SpmvOptions& options = {}) {
  const detail::ProfilingRegion region("longstride::spmv");
  detail::spmv::multiply_once(exec, detail::lower_sparse(matrix),
                              detail::spmv::orientation_of(options),
                              detail::spmv::lower_spmv(alpha, x, beta, y));
}

}  // namespace longstride
