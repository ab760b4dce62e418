#include <longstride/triangular_solver.hpp>
#include "checks/residuals.hpp"
#include "dense_view.hpp"
#include "generators/random.hpp"
#include "matrices.hpp"
#include "memory.hpp"

namespace longstride::benchmarks {
namespace {

using peers::Solve;
constexpr Index most_columns = 16;

Vector<double> random_right_sides(Index count) {
  const auto b = make_vector<double>(count);
  for_all(count, KOKKOS_LAMBDA(Index i) { b(i) = generators::Random(i).signed_fraction(); });
  return b;
}

struct System {
  explicit System(const std::string& source)
      : lower(on_device<peers::Matrix>(lower_triangle(load_square(source)))),
        b(random_right_sides(lower.row_count() * most_columns)),
        x(make_vector<double>(lower.row_count() * most_columns)) {}

  peers::Matrix lower;
  Vector<double> b;
  Vector<double> x;
#ifdef KOKKOS_ENABLE_CUDA
  std::shared_ptr<void> cusparse = peers::open_cusparse();
#endif
};

/// Does the analysis, and returns the solve.
using Analyse = std::function<Call(const Solve&, const System&)>;

Call longstride_solver(const Solve& solve, const System&) {
  return [solve, solver = std::make_shared<TriangularSolver<peers::Matrix>>(Exec(), solve.lower)] {
    solver->solve(Exec(), view_of(solve.b), view_of(solve.x));
  };
}

Call serial_loop(const Solve& solve, const System&) {
  return [solve] {
    const int* offsets = solve.lower.offsets().data();
    const int* columns = solve.lower.columns().data();
    const double* values = solve.lower.values().data();
    for (Index row = 0; row < solve.b.rows; ++row) {
      const int diagonal = offsets[row + 1] - 1;
      double sum = solve.b.data[row];
      for (int i = offsets[row]; i < diagonal; ++i) sum -= values[i] * solve.x.data[columns[i]];
      solve.x.data[row] = sum / values[diagonal];
    }
  };
}

struct Operation {
  const char* name;
  Index columns;
  bool row_major;
  bool times_analysis;
};

Trial make_trial(System& system, const Operation& operation, const Analyse& analyse) {
  const Index rows = system.lower.row_count();
  const Solve solve{system.lower,
                    {system.b.data(), rows, operation.columns, operation.row_major},
                    {system.x.data(), rows, operation.columns, operation.row_major}};
  poison(system.x.data(), rows * operation.columns * 8);
  const auto is_solved = [solve] {
    return backward_error(detail::lower_sparse(solve.lower), {}, detail::lower(view_of(solve.b)),
                          detail::lower(view_of(solve.x))) < error_limit;
  };
  const auto entries = static_cast<double>(system.lower.entry_count());
  if (!operation.times_analysis) {
    return {{{"flops", 2 * entries * static_cast<double>(operation.columns)}},
            analyse(solve, system),
            is_solved};
  }
  const auto solver = std::make_shared<Call>();
  return {{{"entries", entries}},
          [=, &system] { *solver = analyse(solve, system); },
          [=] {
            (*solver)();
            return is_solved();
          },
          [solver] { *solver = {}; }};
}

void add_case(Suite& suite, const std::string& name, const std::string& source) {
  const auto input = suite.input<System>(name, source);
  constexpr Operation operations[] = {{"1_column", 1, false, false},
                                      {"16_column_major", most_columns, false, false},
                                      {"16_row_major", most_columns, true, false},
                                      {"analysis", 1, false, true}};
  for (const Operation& operation : operations) {
    const auto add = [&](const char* contender, const Analyse& analyse) {
      input.add(operation.name, contender,
                [=](System& system) { return make_trial(system, operation, analyse); });
    };
    add("longstride", longstride_solver);
#ifdef KOKKOS_ENABLE_CUDA
    add("cusparse", [](const Solve& solve, const System& system) {
      return peers::cusparse_solver(solve, system.cusparse);
    });
#endif
    if (operation.columns > 1 || operation.times_analysis) continue;
    if (on_host) add("serial_loop", serial_loop);
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
    add("kokkos_kernels",
        [](const Solve& solve, const System&) { return peers::kokkos_kernels_solver(solve); });
#endif
  }
}

}  // namespace

void add_solve(Suite& suite, const std::vector<std::string>& files) {
  for (const char* name : {"stencil5:2048", "stencil7:160", "stencil27:100", "rmat:20",
                           "uniform:4000000:16", "chain:100000"}) {
    add_case(suite, concatenate("solve/", name), name);
  }
  // Its lower triangle has ten million entries.
  add_case(suite, "solve_other/uniform:10000:2230", "uniform:10000:2230");
  for (const std::string& file : files) add_case(suite, "solve_file/" + matrix_name(file), file);
}

}  // namespace longstride::benchmarks
