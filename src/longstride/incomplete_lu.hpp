#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/ilu/plan.hpp>
#include <longstride/triangular_solver.hpp>

namespace longstride {

/// ILU(k): factors L and U whose product equals a sparse matrix on their pattern, which is the
/// matrix's and its fill up to level k. There is no pivoting. It keeps its own copy, and is
/// move-only. Using an empty one, or one of another device, is an Error.
///
///     const ls::IncompleteLu ilu(exec, m, {.fill_level = 1});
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
  /// is missing, whose pivot is zero or whose factors are not finite, OverflowError or
  /// MemoryError if the factors do not fit, and Error for an option outside its range.
  ///
  /// A matrix without values is only analysed, and update_values() factors it. The first solve then
  /// analyses the factors, and waits, so a program that wants only factors() is spared that.
  IncompleteLu(const Exec& exec, const Matrix& matrix, const IluOptions& options = {}) {
    const detail::ProfilingRegion region("longstride::IncompleteLu");
    const auto allocate_factors = [&](Index entry_count) {
      const Index size = detail::lower_sparse(matrix).row_count;
      factors_ = detail::allocate_csr<Matrix>("IncompleteLu", exec, size, size, entry_count);
      return detail::lower_sparse(factors_);
    };
    plan_ = {detail::home_of(exec), detail::guard_host_memory("IncompleteLu", [&] {
               return detail::ilu::make_lu_plan(exec, detail::lower_sparse_or_pattern(matrix),
                                                options,
                                                {detail::lower_sparse(factors_), allocate_factors});
             })};
  }

  /// Solves L U x = b for each column of `b`, and does not wait. `b` and `x` are Views of rank 1 or
  /// 2 with any strides, and `x` may be `b`. They may be in double precision for a matrix in
  /// single. Throws ShapeError if their extents do not fit, and OverlapError if they share elements
  /// in any other way. With an `operation` it solves with the transpose of L U; the first such call
  /// analyses the transposed factors, and waits.
  template <detail::triangular::VectorsOf<value_type, Exec> B,
            detail::triangular::VectorsOf<value_type, Exec> X>
    requires(detail::WritableView<X> && detail::SameElementAndRank<B, X>)
  void solve(const Exec& exec, const B& b, const X& x,
             Operation operation = Operation::none) const {
    constexpr const char* function = "IncompleteLu::solve";
    const detail::ProfilingRegion region("longstride::IncompleteLu::solve");
    const auto& plan = plan_.for_work_in(detail::home_of(exec), function);
    detail::triangular::solve_with_plans(exec, function,
                                         detail::ilu::triangles_for(exec, plan, operation),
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

  /// The least pivot, and how many are negative or were replaced. Waits for `exec`.
  [[nodiscard]] PivotReport pivots(const Exec& exec) const {
    const detail::ProfilingRegion region("longstride::IncompleteLu::pivots");
    return detail::ilu::report_pivots(
        exec, plan_.for_work_in(detail::home_of(exec), "IncompleteLu::pivots"));
  }

  /// The number of rows in each level of L, which can be factored together. Waits for `exec`.
  [[nodiscard]] std::vector<Index> level_sizes(const Exec& exec) const {
    constexpr const char* function = "IncompleteLu::level_sizes";
    const detail::ProfilingRegion region("longstride::IncompleteLu::level_sizes");
    const auto& plan = plan_.for_work_in(detail::home_of(exec), function);
    return detail::guard_host_memory(function, [&] {
      return detail::triangular::level_sizes(exec, plan.triangles[0], plan.factors);
    });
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
IncompleteLu(const Exec&, const Matrix&, const IluOptions& = {}) -> IncompleteLu<Matrix, Exec>;

}  // namespace longstride
