// Time to solution: one loop of ILU-preconditioned conjugate gradients on each library's kernels.

#include <longstride/incomplete_lu.hpp>
#include "generators/random.hpp"
#include "peers/ilu_peers.hpp"
#include "survey/krylov_cases.hpp"

namespace longstride::benchmarks {

/// One implicit step of the heat equation, from a random state.
struct HeatStep {
  static constexpr double step_over_squared_spacing = 25;
  static constexpr double tolerance = 1e-8;

  explicit HeatStep(const std::string& source)
      : matrix(on_device<peers::Matrix>(load_square(source))), size(matrix.row_count()) {
    for (Vector<double>* vector : {&b, &x, &r, &z, &p, &ap}) *vector = make_vector<double>(size);
    set_values();
  }

  void set_values() const {
    const peers::Matrix m = matrix;
    const Vector<double> state = b;
    for_all(
        size, KOKKOS_LAMBDA(Index row) {
          const int neighbours = m.offsets()(row + 1) - m.offsets()(row) - 1;
          for (int i = m.offsets()(row); i < m.offsets()(row + 1); ++i) {
            m.values()(i) = m.columns()(i) == row ? 1 + step_over_squared_spacing * neighbours
                                                  : -step_over_squared_spacing;
          }
          state(row) = generators::Random(row).fraction();
        });
  }

  /// The squared norm of b - weight A x, by a plain loop.
  [[nodiscard]] double squared_residual(double weight) const {
    const peers::Matrix m = matrix;
    const Vector<double> state = b;
    const Vector<double> solution = x;
    double squares = 0;
    Kokkos::parallel_reduce(
        "benchmarks::residual", PlainRange(0, size),
        KOKKOS_LAMBDA(Index row, double& sum) {
          double residual = state(row);
          for (int i = m.offsets()(row); i < m.offsets()(row + 1); ++i)
            residual -= weight * m.values()(i) * solution(m.columns()(i));
          sum += residual * residual;
        },
        squares);
    return squares;
  }

  /// The loop's own residual drifts a little from the true one.
  [[nodiscard]] bool is_solved() const {
    return std::sqrt(squared_residual(1) / squared_residual(0)) < 1.01 * tolerance;
  }

  peers::Matrix matrix;
  Index size;
  Vector<double> b, x, r, z, p, ap;
};

namespace {

struct Library {
  peers::Factor factor;
  peers::PlanSpmv plan_product;
  peers::VectorKernels vectors;
};

/// It keeps what the set-up allocated, so that nobody is timed for freeing it.
struct Solution {
  peers::Preconditioner ilu;
  Call multiply;
  int iterations = 0;
};

Solution solve(const HeatStep& step, const Library& library) {
  constexpr int most_iterations = 1000;
  const auto& dot = library.vectors.dot;
  const auto& norm2 = library.vectors.norm2;
  const auto& axpby = library.vectors.axpby;
  double* r = step.r.data();
  double* z = step.z.data();
  double* p = step.p.data();
  double* ap = step.ap.data();
  Solution solution{
      library.factor(),
      library.plan_product({step.matrix, {p, step.size, 1, false}, {ap, step.size, 1, false}})};
  const double goal = HeatStep::tolerance * norm2(r);
  for (double previous = 1; solution.iterations++ < most_iterations;) {
    solution.ilu.apply(r, z);
    const double rz = dot(r, z);
    axpby(1, z, rz / std::exchange(previous, rz), p);
    solution.multiply();
    const double length = rz / dot(p, ap);
    axpby(length, p, 1, step.x.data());
    axpby(-length, ap, 1, r);
    if (norm2(r) < goal) break;
  }
  return solution;
}

Trial trial_of(const std::shared_ptr<HeatStep>& step, const Library& library) {
  const auto solution = std::make_shared<Solution>();
  const auto reset = [=] {
    *solution = {};
    Kokkos::deep_copy(step->r, step->b);
    for (const Vector<double>& vector : {step->x, step->p}) Kokkos::deep_copy(vector, 0);
  };
  return {entries_of(step->matrix), [=] { *solution = solve(*step, library); },
          [=] { return step->is_solved(); }, reset,
          [=] { return Counters{{"iterations", solution->iterations}}; }};
}

peers::Factor longstride_factors(const peers::Matrix& matrix) {
  return [matrix] {
    const auto ilu = std::make_shared<IncompleteLu<peers::Matrix>>(Exec(), matrix);
    const auto apply = [ilu, size = matrix.row_count()](const double* b, double* x) {
      ilu->solve(Exec(), Vector<const double>(b, size), Vector<double>(x, size));
    };
    return peers::Preconditioner{apply, {}};
  };
}

}  // namespace

Entrants open_conjugate_gradient(const std::string& input) {
  const auto step = std::make_shared<HeatStep>(input);
  const peers::Matrix matrix = step->matrix;
  const Index size = step->size;
  Entrants entrants;
  const auto enter = [&](const std::string& name, const std::function<Library()>& open) {
    entrants.push_back({"solution", name, [=] { return trial_of(step, open()); }});
  };
  enter("longstride", [=] {
    return Library{longstride_factors(matrix), longstride_spmv, longstride_vector_kernels(size)};
  });
#ifdef KOKKOS_ENABLE_CUDA
  for (const bool uses_levels : {true, false}) {
    enter(uses_levels ? "cusparse:USE_LEVEL" : "cusparse:NO_LEVEL", [=] {
      return Library{peers::cusparse_ilu(matrix, uses_levels), peers::cusparse_spmv(1),
                     peers::cublas_vector_kernels(size)};
    });
  }
#endif
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
  using peers::LevelSchedule;
  const auto enter_schedule = [&](const char* name, LevelSchedule schedule, int chain_width) {
    enter(concatenate("kokkos_kernels:SEQLVLSCHD_", name), [=] {
      return Library{peers::kokkos_kernels_ilu(matrix, schedule, chain_width),
                     peers::kokkos_kernels_spmv(false), peers::kokkos_kernels_vector_kernels(size)};
    });
  };
  enter_schedule("RP", LevelSchedule::thread_a_row, 0);
  enter_schedule("TP1", LevelSchedule::team_a_row, 0);
  enter_schedule("TP1CHAIN_256", LevelSchedule::chained, 256);
#endif
  return entrants;
}

}  // namespace longstride::benchmarks
