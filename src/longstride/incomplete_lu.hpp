#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/ilu/plan.hpp>
#include <longstride/triangular_solver.hpp>

namespace longstride {

/// ILU(0): factors L and U with the pattern of a sparse matrix, whose product equals the matrix on
/// that pattern. There is no pivoting. It keeps its own copy, and is move-only.
/// Using an empty one, or one of another device, is an Error.
///
///     const ls::IncompleteLu ilu(exec, m);
///     ilu.solve(exec, residual, correction);
template <detail::SparseMatrix Matrix,
          detail::ExecutionSpace Exec =
              typename detail::SharedCsr<Matrix>::memory_space::execution_space>
  requires detail::SparseMatrixOn<Matrix, Exec>
class IncompleteLu {
 public:
  /// The matrix's, without const.
  using value_type = detail::ValueOf<Matrix>;

  /// An empty preconditioner, to be assigned later.
  IncompleteLu() = default;

  /// Analyses and factors `matrix`, and waits for `exec`. Throws ShapeError if the matrix is not
  /// square, StructureError if it is invalid, SingularError with the first row whose diagonal entry
  /// is missing, whose pivot is zero or whose factors are not finite, and MemoryError if the
  /// factors do not fit.
  IncompleteLu(const Exec& exec, const Matrix& matrix) {
    const detail::ProfilingRegion region("longstride::IncompleteLu");
    const auto allocate_factors = [&](Index entry_count) {
      const Index size = detail::lower_sparse(matrix).row_count;
      factors_ = detail::allocate_csr<Matrix>("IncompleteLu", exec, size, size, entry_count);
      return detail::lower_sparse(factors_);
    };
    plan_ = {detail::home_of(exec), detail::guard_host_memory("IncompleteLu", [&] {
               return detail::ilu::make_lu_plan(exec, detail::lower_sparse(matrix),
                                                allocate_factors);
             })};
  }

  /// Solves L U x = b for each column of `b`, and does not wait. `b` and `x` are Views of rank 1 or
  /// 2 with any strides, and `x` may be `b`. They may be in double precision for a matrix in
  /// single. Throws ShapeError if their extents do not fit, and OverlapError if they share elements
  /// in any other way.
  template <detail::triangular::VectorsOf<value_type, Exec> B,
            detail::triangular::VectorsOf<value_type, Exec> X>
    requires(detail::WritableView<X> && detail::SameElementAndRank<B, X>)
  void solve(const Exec& exec, const B& b, const X& x) const {
    constexpr const char* function = "IncompleteLu::solve";
    const detail::ProfilingRegion region("longstride::IncompleteLu::solve");
    detail::triangular::solve_with_plans(
        exec, function, plan_.for_work_in(detail::home_of(exec), function).triangles,
        detail::lower(b), detail::lower(x));
  }

  /// Factors the values of `matrix` with no new analysis, and waits for `exec`. Throws
  /// StructureError if its pattern is not the analysed one, and SingularError as above. After an
  /// error the factors are as they were. With an unchecked() matrix it does not wait, and a zero
  /// pivot gives Inf or NaN.
  template <detail::MaybeUncheckedLike<Matrix, Exec> Same>
  void update_values(const Exec& exec, const Same& matrix) {
    const detail::ProfilingRegion region("longstride::IncompleteLu::update_values");
    detail::ilu::update_lu_plan(
        exec, plan_.for_work_in(detail::home_of(exec), "IncompleteLu::update_values"),
        detail::lower_sparse(matrix));
  }

  /// One matrix with sorted rows and no duplicates: U, and below its diagonal L without its ones.
  /// Its Views are this object's own, and outlive it. update_values() changes their values; the
  /// caller must not change the offsets or columns.
  [[nodiscard]] detail::OwningOf<Matrix> factors() const {
    static_cast<void>(plan_.get("IncompleteLu::factors"));
    return detail::SparseTraits<detail::OwningOf<Matrix>>::adopt(factors_);
  }

 private:
  detail::WritableCsr<Matrix> factors_;
  detail::PlanHandle<detail::ilu::LuPlan> plan_;
};

/// Takes the types from the arguments.
template <class Exec, class Matrix>
IncompleteLu(const Exec&, const Matrix&) -> IncompleteLu<Matrix, Exec>;

}  // namespace longstride
