#include "common/solve_trials.hpp"

#include <longstride/triangular_solver.hpp>
#include "checks/residuals.hpp"
#include "common/dense_view.hpp"
#include "common/matrices.hpp"
#include "common/memory.hpp"
#include "generators/random.hpp"

namespace longstride::benchmarks {
namespace {

using peers::Analyse;
using peers::Solve;
using peers::Solver;
using Library = std::function<Analyse(const Solve&)>;

Vector<double> random_right_sides(Index count) {
  const auto b = make_vector<double>(count);
  for_all(count, KOKKOS_LAMBDA(Index i) { b(i) = generators::Random(i).signed_fraction(); });
  return b;
}

void scale_values(const peers::Matrix& matrix) {
  double* values = matrix.values().data();
  for_all(static_cast<Index>(matrix.values().size()), KOKKOS_LAMBDA(Index i) { values[i] *= 1.5; });
}

TriangularOptions options_of(const Solve& solve) {
  return {solve.is_upper ? Triangle::upper : Triangle::lower};
}

Analyse longstride_analysis(const Solve& solve, bool checks, bool shares_values) {
  TriangularOptions options = options_of(solve);
  options.values = shares_values ? Values::shared : Values::copied;
  return [solve, checks, options] {
    const auto solver =
        std::make_shared<TriangularSolver<peers::Matrix>>(Exec(), solve.triangle, options);
    return Solver{[=] { solver->solve(Exec(), view_of(solve.b), view_of(solve.x)); },
                  [=] {
                    if (checks) return solver->update_values(Exec(), solve.triangle);
                    solver->update_values(Exec(), unchecked(solve.triangle));
                  }};
  };
}

template <bool IsUpper>
void substitute(const Solve& solve) {
  const int* offsets = solve.triangle.offsets().data();
  const int* columns = solve.triangle.columns().data();
  const double* values = solve.triangle.values().data();
  for (Index step = 0; step < solve.b.rows; ++step) {
    const Index row = IsUpper ? solve.b.rows - 1 - step : step;
    const int first = offsets[row] + (IsUpper ? 1 : 0);
    const int end = offsets[row + 1] - (IsUpper ? 0 : 1);
    double sum = solve.b.data[row];
    for (int i = first; i < end; ++i) sum -= values[i] * solve.x.data[columns[i]];
    solve.x.data[row] = sum / values[IsUpper ? first - 1 : end];
  }
}

Analyse serial_loop(const Solve& solve) {
  return [solve] {
    return Solver{[solve] { solve.is_upper ? substitute<true>(solve) : substitute<false>(solve); }};
  };
}

Trial make_trial(const System& system, const SolveJob& job, const Library& library) {
  const Index rows = system.triangle.row_count();
  const Solve solve{system.triangle,
                    system.is_upper,
                    {system.b.data(), rows, job.columns, job.row_major},
                    {system.x.data(), rows, job.columns, job.row_major}};
  poison(system.x.data(), rows * job.columns * 8);
  const auto is_solved = [solve] {
    return backward_error(detail::lower_sparse(solve.triangle), options_of(solve),
                          detail::lower(view_of(solve.b)),
                          detail::lower(view_of(solve.x))) < error_limit;
  };
  const Analyse analyse = library(solve);
  const auto entries = static_cast<double>(system.triangle.entry_count());
  if (job.phase == Phase::solve) {
    return {{{"flops", 2 * entries * static_cast<double>(job.columns)}, {"entries", entries}},
            analyse().solve,
            is_solved};
  }
  const auto solver = std::make_shared<Solver>();
  const auto solves = [=] {
    solver->solve();
    return is_solved();
  };
  if (job.phase == Phase::analysis) {
    return {{{"entries", entries}}, [=] { *solver = analyse(); }, solves, [=] { *solver = {}; }};
  }
  *solver = analyse();
  scale_values(system.triangle);
  return {{{"entries", entries}}, solver->update_values, solves};
}

}  // namespace

System::System(const std::string& source, bool upper, Index most_columns)
    : triangle(on_device<peers::Matrix>(triangle_of(load_square(source), upper))),
      is_upper(upper),
      b(random_right_sides(triangle.row_count() * most_columns)),
      x(make_vector<double>(triangle.row_count() * most_columns)) {}

std::vector<std::pair<std::string, PrepareSolve>> solve_contenders(const SolveJob& job) {
  std::vector<std::pair<std::string, PrepareSolve>> contenders;
  const auto add = [&](const std::string& name, const Library& library) {
    contenders.emplace_back(
        name, [job, library](const System& system) { return make_trial(system, job, library); });
  };
  const bool checks = job.phase != Phase::update_unchecked;
  add("longstride", [checks, job](const Solve& solve) {
    return longstride_analysis(solve, checks, job.shares_values);
  });
  if (!checks || job.shares_values) return contenders;
#ifdef KOKKOS_ENABLE_CUDA
  add(job.columns == 1 ? "cusparse:SpSV" : "cusparse:SpSM", peers::cusparse_analysis);
#endif
  if (job.columns > 1 || job.phase == Phase::update_values) return contenders;
  if (on_host && job.phase == Phase::solve) add("serial_loop", serial_loop);
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
  using peers::LevelSchedule;
  const auto add_schedule = [&](const std::string& name, LevelSchedule schedule, int chain_width) {
    add("kokkos_kernels:SEQLVLSCHD_" + name, [=](const Solve& solve) {
      return peers::kokkos_kernels_analysis(solve, schedule, chain_width);
    });
  };
  // The schedules share one analysis.
  add_schedule("TP1", LevelSchedule::team_a_row, 0);
  if (job.phase == Phase::analysis) return contenders;
  add_schedule("RP", LevelSchedule::thread_a_row, 0);
  for (const int width : {32, 256})
    add_schedule(concatenate("TP1CHAIN_", width), LevelSchedule::chained, width);
#endif
  return contenders;
}

}  // namespace longstride::benchmarks
