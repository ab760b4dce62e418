#pragma once

#include <Kokkos_Core.hpp>
#include <memory>

#include <longstride/sparse/traits.hpp>
#include <longstride/triangular/plan.hpp>

namespace longstride {
namespace detail {

template <class View, class Scalar, class Exec>
concept VectorsOf = AnyView<View> && (View::rank() == 1 || View::rank() == 2) &&
                    std::is_same_v<ElementOf<View>, Scalar> && ReachableFrom<View, Exec>;

}  // namespace detail

/// Solves with one triangle of a sparse matrix. It keeps a copy of that triangle, is move-only,
/// and serves one call at a time.
template <detail::SparseMatrix Matrix,
          detail::ExecutionSpace Exec =
              typename detail::SharedCsr<Matrix>::memory_space::execution_space>
  requires detail::SparseMatrixOn<Matrix, Exec>
class TriangularSolver {
 public:
  using value_type = detail::ValueOf<Matrix>;

  /// An empty solver, to be assigned later.
  TriangularSolver() = default;

  /// Analyses the matrix. Waits for `exec`.
  TriangularSolver(const Exec& exec, const Matrix& matrix, const TriangularOptions& options = {})
      : plan_(std::make_unique<detail::TriangularPlan>(
            detail::make_triangular_plan(exec, detail::lower_sparse(matrix), options))) {}

  /// Solves for each column of b. x may be b.
  template <detail::VectorsOf<value_type, Exec> B, detail::VectorsOf<value_type, Exec> X>
    requires(detail::WritableView<X> && B::rank() == X::rank())
  void solve(const Exec& exec, const B& b, const X& x) const {
    detail::solve_with_plan(exec, plan("TriangularSolver::solve"), detail::lower(b),
                            detail::lower(x));
  }

  /// Takes new values in the same pattern. After an error the solver is as it was.
  template <detail::SparseMatrixLike<Matrix, Exec> Same>
  void update_values(const Exec& exec, const Same& matrix) {
    detail::update_triangular_plan(exec, plan("TriangularSolver::update_values"),
                                   detail::lower_sparse(matrix));
  }

  /// The length of the longest chain of rows that need one another.
  [[nodiscard]] Index level_count() const {
    return plan("TriangularSolver::level_count").level_count;
  }

 private:
  detail::TriangularPlan& plan(const char* function) const {
    detail::require_plan(function, plan_.get());
    return *plan_;
  }

  std::unique_ptr<detail::TriangularPlan> plan_;
};

template <class Exec, class Matrix>
TriangularSolver(const Exec&, const Matrix&, const TriangularOptions& = {})
    -> TriangularSolver<Matrix, Exec>;

}  // namespace longstride
