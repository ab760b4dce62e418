#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/core/plan_handle.hpp>
#include <longstride/core/region.hpp>

#include <longstride/triangular/plan.hpp>
#include <longstride/unchecked.hpp>

namespace longstride {
namespace detail::triangular {

/// Vectors have the matrix's type, or the double-precision type of its kind.
template <class View, class Scalar, class Exec>
concept VectorsOf =
    AnyView<View> && (View::rank() == 1 || View::rank() == 2) && UsableOn<View, Exec> &&
    (std::is_same_v<Native<ElementOf<View>>, Native<Scalar>> ||
     std::is_same_v<Native<ElementOf<View>>, Wide<Native<Scalar>>>);

}  // namespace detail::triangular

/// Solves with one triangle of a sparse matrix. It keeps a copy of that triangle, or with shared
/// values of its pattern, and is move-only. Using an empty solver, or one of another device, is an
/// Error.
///
///     const ls::TriangularSolver upper(exec, m, {.triangle = ls::Triangle::upper});
///     upper.solve(exec, b, x);
template <detail::SparseMatrix Matrix,
          detail::ExecutionSpace Exec =
              typename detail::SharedCsr<Matrix>::memory_space::execution_space>
  requires detail::SparseMatrixOn<Matrix, Exec>
class TriangularSolver {
 public:
  /// The matrix's, without const.
  using value_type = detail::ValueOf<Matrix>;

  /// An empty solver, to be assigned later.
  TriangularSolver() = default;

  /// Analyses the triangle of `matrix` that `options` names, and waits for `exec`. Throws
  /// ShapeError if the matrix is not square, StructureError if it is invalid, SingularError if a
  /// diagonal entry is missing or zero, and MemoryError if the copy does not fit. With shared
  /// values, `matrix` may have none until update_values().
  TriangularSolver(const Exec& exec, const Matrix& matrix, const TriangularOptions& options = {}) {
    const detail::ProfilingRegion region("longstride::TriangularSolver");
    plan_ = {detail::home_of(exec), detail::guard_host_memory("TriangularSolver", [&] {
               return detail::triangular::make_triangular_plan(exec, lower(matrix, options),
                                                               options);
             })};
    if (options.values == Values::shared) shared_values_ = detail::hold_values(matrix);
  }

  /// Solves for each column of `b`, and does not wait. `b` and `x` are Views of rank 1 or 2 with
  /// any strides, and `x` may be `b`. They may be in double precision for a matrix in single.
  /// Throws ShapeError if their extents do not fit, and OverlapError if they share elements in any
  /// other way.
  template <detail::triangular::VectorsOf<value_type, Exec> B,
            detail::triangular::VectorsOf<value_type, Exec> X>
    requires(detail::WritableView<X> && detail::SameElementAndRank<B, X>)
  void solve(const Exec& exec, const B& b, const X& x) const {
    constexpr const char* function = "TriangularSolver::solve";
    const detail::ProfilingRegion region("longstride::TriangularSolver::solve");
    detail::triangular::solve_with_plans(exec, function,
                                         {&plan_.for_work_in(detail::home_of(exec), function), 1},
                                         detail::lower(b), detail::lower(x));
  }

  /// Takes the values of `matrix`, and waits for `exec`. Throws StructureError if its pattern is
  /// not the analysed one, and SingularError as above. After an error the solver is as it was.
  /// With an unchecked() matrix it does not wait, and a zero diagonal entry gives Inf or NaN.
  /// A solver with shared values needs this only to share those of another View.
  template <detail::MaybeUncheckedLike<Matrix, Exec> Same>
  void update_values(const Exec& exec, const Same& matrix) {
    const detail::ProfilingRegion region("longstride::TriangularSolver::update_values");
    auto& plan = plan_.for_work_in(detail::home_of(exec), "TriangularSolver::update_values");
    detail::triangular::update_triangular_plan(exec, plan, lower(matrix, plan.options));
    if (shares_values(plan)) shared_values_ = detail::hold_values(matrix);
  }

  /// The length of the longest chain of rows that need one another.
  [[nodiscard]] Index level_count() const {
    return plan_.get("TriangularSolver::level_count").level_count;
  }

 private:
  template <class Same>
  static detail::Csr lower(const Same& matrix, const TriangularOptions& options) {
    return options.values == Values::shared ? detail::lower_sparse_or_pattern(matrix)
                                            : detail::lower_sparse(matrix);
  }

  std::shared_ptr<const void> shared_values_;
  detail::PlanHandle<detail::triangular::TriangularPlan> plan_;
};

/// Takes the types from the arguments.
template <class Exec, class Matrix>
TriangularSolver(const Exec&, const Matrix&, const TriangularOptions& = {})
    -> TriangularSolver<Matrix, Exec>;

}  // namespace longstride
