#include <longstride/base/message.hpp>
#include <longstride/matrix_market.hpp>
#include <longstride/triangular_solver.hpp>
#include "checks/device.hpp"
#include "checks/residuals.hpp"
#include "cli/commands.hpp"
#include "cli/input.hpp"

namespace longstride::cli {
namespace {

using checks::Exec;
using detail::HostCsr;

template <class Scalar>
checks::Vector<Scalar> dense_columns(const HostCsr& matrix) {
  const Index size = detail::saturating_product(matrix.row_count, matrix.column_count);
  const auto on_host =
      detail::allocate_view<Kokkos::View<Scalar*, Kokkos::HostSpace>>("cli::b", Exec(), size);
  deep_copy(on_host, Scalar());
  for (Index row = 0; row < matrix.row_count; ++row) {
    for (Index i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i) {
      const double* value = &matrix.values[i * matrix.parts];
      on_host(matrix.columns[i] * matrix.row_count + row) =
          detail::from_parts<Scalar>({value[0], matrix.parts == 2 ? value[1] : 0});
    }
  }
  const auto dense = checks::make_vector<Scalar>(size);
  deep_copy(dense, on_host);
  return dense;
}

template <class Scalar>
Report solve_as(const SolveOptions& options, const HostCsr& loaded,
                const std::optional<HostCsr>& right_side) {
  const Exec exec;
  const auto matrix = detail::matrix_io::from_host<CsrMatrix<Scalar, Index>>("solve", exec, loaded);
  const TriangularOptions chosen{options.upper ? Triangle::upper : Triangle::lower,
                                 options.unit_diagonal ? Diagonal::unit : Diagonal::stored,
                                 options.transpose ? Operation::transpose : Operation::none};
  TriangularSolver<CsrMatrix<Scalar, Index>> solver;
  const double analysis_seconds =
      checks::seconds_of([&] { solver = TriangularSolver(exec, matrix, chosen); });

  const Index rows = loaded.row_count;
  const Index columns = right_side ? right_side->column_count : 1;
  const auto given =
      right_side ? dense_columns<Scalar>(*right_side) : checks::make_vector<Scalar>(rows);
  if (!right_side) fill(exec, given, Scalar(1));
  const auto solution = checks::make_vector<Scalar>(rows * columns);
  const auto b = checks::strided(given.data(), rows, 1, columns, rows);
  const auto x = checks::strided(solution.data(), rows, 1, columns, rows);
  solver.solve(exec, b, x);  // The first solve allocates, and loads the kernel.
  const double solve_seconds = checks::seconds_of([&] { solver.solve(exec, b, x); });

  const double error = checks::backward_error(detail::lower_sparse(matrix), chosen,
                                              detail::lower(b), detail::lower(x));
  const double largest =
      checks::largest_magnitude(detail::scalar_type_of<Scalar>, detail::lower(x));
  Report report{describe(loaded), {}, {}};
  report.fields.insert(report.fields.end(), {{"right_hand_sides", columns},
                                             {"levels", solver.level_count()},
                                             {"analysis_seconds", analysis_seconds},
                                             {"solve_seconds", solve_seconds},
                                             {"backward_error", error},
                                             {"solution_max_abs", largest}});
  if (std::isinf(largest)) {
    report.failure =
        "the solution is not finite: the input holds Inf or NaN, or the solve overflows";
  } else if (!std::isfinite(error)) {
    report.failure =
        "the solution cannot be verified: the input holds Inf or NaN, or its residual overflows";
  } else if (options.output) {
    write_matrix_market(exec, *options.output, x);
  }
  return report;
}

}  // namespace

Report solve(const SolveOptions& options) {
  const HostCsr matrix = load_matrix(options.matrix, true);
  std::optional<HostCsr> right_side;
  if (options.right_side) {
    const Index rows = right_side.emplace(load_matrix(*options.right_side)).row_count;
    if (rows != matrix.row_count) {
      throw ShapeError(detail::message("solve", *options.right_side, " has ", rows,
                                       " rows but the matrix has ", matrix.row_count));
    }
  }
  const bool is_complex = matrix.parts == 2 || (right_side && right_side->parts == 2);
  return (is_complex ? solve_as<Kokkos::complex<double>> : solve_as<double>)(options, matrix,
                                                                             right_side);
}

}  // namespace longstride::cli
