#include <barrier>
#include <thread>

#include <longstride/longstride.hpp>
#include <longstride/matrix_io/host_transfer.hpp>
#include "generators/generators.hpp"
#include "support/instances.hpp"
#include "support/sparse.hpp"

// Threads and instances that share a const plan or a Workspace. Each test makes its first calls
// from the threads, and CTest gives it a process of its own, so no kernel is warm.
namespace longstride::tests {
namespace {

using Matrix = CsrMatrix<double>;
constexpr int thread_count = 4;
constexpr int rounds = 6;

enum class Sharing : std::uint8_t { one_instance, partitions, separate_instances };

std::string name_of(Sharing sharing) {
  constexpr const char* names[] = {"one_instance", "partitions", "separate_instances"};
  return names[static_cast<int>(sharing)];
}

Matrix generated(const char* name) {
  const PretendThreads host(1);
  return detail::matrix_io::from_host<Matrix>(
      "test", Exec(), generators::with_dominant_diagonal(host, generators::generate(host, name)));
}

/// Small integers that differ from thread to thread, so that sums are exact.
Vector<double> integers(Index count, Index seed) {
  Random random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<double>(random.below(7) - 3);
  return to_device(values);
}

Strided<double> columns_in(const Vector<double>& cells, Index rows, Index count, Index first = 0) {
  return strided(cells.data() + first * rows, rows, 1, count, rows);
}

class Threads : public testing::TestWithParam<Sharing> {
 protected:
  using Call =
      std::function<void(const Exec&, const Vector<double>& input, const Vector<double>& output)>;

  static std::vector<Exec> instances_of_threads() {
    if (GetParam() == Sharing::one_instance) return std::vector<Exec>(thread_count);
    if (GetParam() == Sharing::separate_instances) return instances(thread_count);
    const auto halves = Kokkos::Experimental::partition_space(Exec(), std::vector{1, 1});
    return {halves[0], halves[1], halves[0], halves[1]};
  }

  /// Each thread repeats the call on an input of its own, and must always get what it gets alone.
  static void expect_as_alone(Index input_size, Index output_size, const Call& call) {
    const std::vector<Exec> all = instances_of_threads();
    std::vector<Vector<double>> inputs(thread_count);
    std::vector<Vector<double>> outputs(std::size_t{thread_count} * rounds);
    for (int i = 0; i < thread_count; ++i) inputs[i] = integers(input_size, i);
    for (Vector<double>& output : outputs) output = Vector<double>("output", output_size);
    Kokkos::fence();

    std::barrier start(thread_count);
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (int i = 0; i < thread_count; ++i) {
      threads.emplace_back([&, i] {
        for (int round = 0; round < rounds; ++round) {
          start.arrive_and_wait();
          call(all[i], inputs[i], outputs[i * rounds + round]);
        }
      });
    }
    threads.clear();
    Kokkos::fence();

    for (int i = 0; i < thread_count; ++i) {
      const Vector<double> alone("alone", output_size);
      Kokkos::fence();
      call(all[i], inputs[i], alone);
      Kokkos::fence();
      const std::vector<double> expected = to_vector(alone);
      EXPECT_LT(std::ranges::count(expected, 0.0), output_size);
      for (int round = 0; round < rounds; ++round) {
        EXPECT_TRUE(same_bits(to_vector(outputs[i * rounds + round]), expected))
            << "thread " << i << ", round " << round;
      }
    }
  }

  /// One column, and then several.
  template <class Solver>
  static void expect_solves_as_alone(const Solver& solver, Index size) {
    expect_as_alone(4 * size, 4 * size, [&](const Exec& exec, const auto& b, const auto& x) {
      solver.solve(exec, columns_in(b, size, 1), columns_in(x, size, 1));
      solver.solve(exec, columns_in(b, size, 3, 1), columns_in(x, size, 3, 1));
    });
  }
};
INSTANTIATE_TEST_SUITE_P(, Threads,
                         testing::Values(Sharing::one_instance, Sharing::partitions,
                                         Sharing::separate_instances),
                         [](const auto& sharing) { return name_of(sharing.param); });

TEST_P(Threads, ShareTheFirstTransposedSolveAndDenseFactors) {
  const Matrix matrix = generated("stencil5:40");
  const Index size = matrix.row_count();
  const IncompleteLu ilu(Exec(), matrix);
  const Kokkos::View<double***, Memory> blocks("blocks", size / 4, 4, 4);
  diagonal(Exec(), matrix, blocks);
  const DenseLu lu(Exec(), blocks);
  expect_as_alone(size, size, [&](const Exec& exec, const auto& b, const auto& x) {
    ilu.solve(exec, b, x, Operation::transpose);
    lu.solve(exec, columns_in(x, size / 4, 4), columns_in(x, size / 4, 4));
  });
}

TEST_P(Threads, ShareASolver) {
  const Matrix matrix = generated("stencil5:200");
  expect_solves_as_alone(TriangularSolver(Exec(), matrix), matrix.row_count());
}

TEST_P(Threads, ShareAnIncompleteLu) {
  for (const char* name : {"stencil7:12", "stencil7:32"}) {
    const Matrix matrix = generated(name);
    expect_solves_as_alone(IncompleteLu(Exec(), matrix), matrix.row_count());
  }
}

TEST_P(Threads, ShareAnSpmvPlan) {
  // The first has rows that are split, and the second so scattered a long x that it is packed.
  for (const char* name : {"arrow:5000", "uniform:140000:5"}) {
    const Matrix matrix = generated(name);
    const Index size = matrix.row_count();
    const SpmvPlan product(Exec(), matrix);
    expect_as_alone(4 * size, 4 * size, [&](const Exec& exec, const auto& x, const auto& y) {
      product.multiply(exec, 2, columns_in(x, size, 4), 0, columns_in(y, size, 4));
    });
  }
}

/// B has duplicates, and A a row with so many products that all threads or teams share it.
std::pair<Matrix, Matrix> uneven_factors() {
  Random random(0);
  const Rows b = Rows::random(random, 1500, 4000, 120, 120, false);
  Rows a = Rows::random(random, 200, 1500, 5, 20, false);
  for (Index column = 0; column < 1500; ++column) a.rows[3].push_back({column, 1});
  return {a.as<Matrix>(), b.as<Matrix>()};
}

Matrix with_values(const Matrix& pattern, const Vector<double>& values) {
  return {pattern.row_count(), pattern.column_count(), pattern.offsets(), pattern.columns(),
          values};
}

TEST_P(Threads, ShareAnSpgemmPlan) {
  const auto factors = uneven_factors();
  const Matrix& a = factors.first;
  const SpgemmPlan plan(Exec(), a, factors.second);
  expect_as_alone(factors.second.entry_count(), plan.entry_count(),
                  [&](const Exec& exec, const auto& input, const auto& output) {
                    const Matrix b = with_values(factors.second, input);
                    const Matrix c = plan.multiply(exec, a, b);
                    plan.multiply(exec, a, b, with_values(c, output));
                    exec.fence();
                  });
}

TEST_P(Threads, ShareAWorkspaceForSparseProducts) {
  const auto factors = uneven_factors();
  const Matrix& a = factors.first;
  Workspace workspace;
  const Index entries = SpgemmPlan(Exec(), a, factors.second, workspace).entry_count();
  expect_as_alone(factors.second.entry_count(), entries,
                  [&](const Exec& exec, const auto& input, const auto& output) {
                    const Matrix b = with_values(factors.second, input);
                    const Matrix once = spgemm(exec, a, b, workspace);
                    const Matrix planned = SpgemmPlan(exec, a, b, workspace).multiply(exec, a, b);
                    deep_copy(exec, output, once.values());
                    axpby(exec, 1, planned.values(), 1, output);
                    exec.fence();
                  });
}

TEST_P(Threads, ShareAWorkspaceForDenseKernels) {
  constexpr Index rows = 40'000;
  constexpr Index width = 6;
  Workspace workspace;
  expect_as_alone(rows * width, width * (width + 3),
                  [&](const Exec& exec, const auto& input, const auto& output) {
                    const auto tall = columns_in(input, rows, width);
                    const auto results = [&](Index column) {
                      return Vector<double>(output.data() + column * width, width);
                    };
                    gemm(exec, 1, transposed(tall), tall, 0, columns_in(output, width, width),
                         workspace);
                    dot(exec, results(width), tall, tall, workspace);
                    norm2(exec, results(width + 1), tall, workspace);
                    fill(exec, results(width + 2), dot(exec, input, input, workspace));
                  });
}

}  // namespace
}  // namespace longstride::tests
