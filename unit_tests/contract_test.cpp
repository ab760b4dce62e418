#include <deque>
#include <thread>

#include <longstride/longstride.hpp>
#include <longstride/matrix_io/host_transfer.hpp>
#include "checks/limits.hpp"
#include "checks/memory_meter.hpp"
#include "generators/generators.hpp"
#include "support/instances.hpp"
#include "support/recorder.hpp"
#include "support/sparse.hpp"

// What docs/contract.md promises about every call.
namespace longstride::tests {
namespace {

using Matrix = CsrMatrix<double>;
using testing::Each;
using testing::IsEmpty;
using testing::StartsWith;

Matrix test_matrix() {
  const PretendThreads host(1);
  return detail::matrix_io::from_host<Matrix>(
      "test", Exec(),
      generators::with_dominant_diagonal(host, generators::generate(host, "rmat:10")));
}

/// Every kernel on one instance, with data and plans of its own.
struct Application {
  static constexpr Index size = 1024;
  static constexpr Index width = 40;

  Application(const Exec& instance, const Matrix& given) : exec(instance), matrix(given) {
    Kokkos::fence();
  }

  void make_plans() {
    solver = TriangularSolver(exec, matrix);
    solver.update_values(exec, matrix);
    ilu = IncompleteLu(exec, matrix);
    ilu.update_values(exec, matrix);
    transpose(exec, matrix, transpose(exec, matrix));
    plan = SpgemmPlan(exec, matrix, matrix);
    product = plan.multiply(exec, matrix, matrix);
    chosen = Selection(exec, indices, width);
    sum = add(exec, 1, matrix, 2, matrix);
    add(exec, 1, matrix, -0.5, matrix, sum);
    times_sum = SpmvPlan(exec, sum);
    times_sum.update_values(exec, sum);
    spmv(exec, 1, sum, Vector<double>(x.data(), size), 0, Vector<double>(y.data(), size),
         {Operation::transpose});
  }

  /// The calls that neither allocate nor wait, once they have run.
  void step() {
    const auto left = strided(x.data(), size, 1, width, size);
    const auto right = strided(y.data(), size, width, width, 1);
    fill(exec, x, 0.5);
    solver.solve(exec, left, left);
    ilu.solve(exec, left, left);
    deep_copy(exec, right, left);
    deep_copy(exec, strided(narrow.data(), width, 1, size, width), permuted(left, {1, 0}));
    gemm(exec, 1, transposed(left), right, 0, small, workspace);
    gemm(exec, 1, right, columns(small, chosen), 0, columns(left, chosen), workspace);
    times_sum.multiply(exec, 1, left, 1, right);
    dot(exec, dots, left, right, workspace);
    norm2(exec, norms, right, workspace);
    axpby(exec, norms, right, dots, left);
    using Batch = Kokkos::View<double***, Memory, Kokkos::MemoryUnmanaged>;
    gemm(exec, 1, Batch(y.data(), size / 4, 2, 2), transposed(Batch(y.data(), size / 4, 2, 2)), 0,
         Batch(x.data(), size / 4, 2, 2), workspace);
    deep_copy(exec, z, Vector<double>(y.data(), size));
    longstride::exp(exec, z, z);
  }

  [[nodiscard]] auto results() const {
    exec.fence();
    return std::tuple(to_vector(x), to_vector(z), to_vector(product.columns()));
  }

  Exec exec;
  Matrix matrix;
  Vector<double> x{"x", size* width};
  Vector<double> y{"y", size* width};
  Vector<float> narrow{"narrow", size* width};
  Vector<Complex> z{"z", size};
  Kokkos::View<double**, Memory> small{"small", width, width};
  Vector<double> dots{"dots", width};
  Vector<double> norms{"norms", width};
  Vector<int> indices = to_device<int>({5, 3});
  Selection<> chosen{exec, indices, width};
  TriangularSolver<Matrix> solver;
  IncompleteLu<Matrix> ilu;
  SpgemmPlan<Matrix> plan;
  Matrix product;
  Matrix sum;
  SpmvPlan<Matrix> times_sum;
  Workspace workspace;
};

TEST(Contract, WorkIsLabelledAndStaysOnItsInstance) {
  Application application(instances(2).back(), test_matrix());
  const Recorder recorder;
  application.make_plans();
  application.step();
  EXPECT_THAT(recorder.kernels, Each(StartsWith("longstride::")));
  EXPECT_THAT(recorder.allocations,
              Each(testing::AnyOf(StartsWith("longstride::"), StartsWith("Kokkos::"))));
  EXPECT_THAT(recorder.instances,
              ElementsAre(Kokkos::Tools::Experimental::device_id(application.exec)));
}

TEST(Contract, WarmCallsNeitherAllocateNorWait) {
  Application application(instances(2).back(), test_matrix());
  application.make_plans();
  application.step();
  const Recorder recorder;
  application.step();
  EXPECT_GE(recorder.kernels.size(), 7);
  EXPECT_THAT(recorder.fences, IsEmpty());
  application.plan.multiply(application.exec, application.matrix, application.matrix,
                            application.product);
  application.solver.update_values(application.exec, application.matrix);
  application.times_sum.update_values(application.exec, application.sum);
  application.ilu.update_values(application.exec, application.matrix);
  EXPECT_THAT(recorder.allocations, IsEmpty());
  EXPECT_THAT(recorder.foreign_fences, IsEmpty());
}

TEST(Contract, NothingLeaks) {
  const auto run = [] {
    Application application(Exec(), test_matrix());
    application.make_plans();
    application.step();
  };
  run();  // Kokkos keeps scratch memory of its own.
  const MemoryUse use = measure_memory(run);
  EXPECT_GT(use.allocations, 10);
  EXPECT_EQ(use.kept_bytes, 0);
}

/// Repeats `work` on each instance from a thread of its own, and expects what one thread gets.
void expect_no_interference(void (*work)(Application&)) {
  const Matrix matrix = test_matrix();
  std::deque<Application> applications;
  std::vector<decltype(applications[0].results())> alone;
  for (const Exec& instance : instances(2)) {
    Application& application = applications.emplace_back(instance, matrix);
    application.make_plans();
    application.step();
    alone.push_back(application.results());
  }
  ASSERT_TRUE(applications[0].exec != applications[1].exec);
  std::vector<std::jthread> threads;
  threads.reserve(applications.size());
  for (Application& application : applications) {
    threads.emplace_back([&application, work] {
      for (int round = 0; round < 5; ++round) work(application);
    });
  }
  threads.clear();
  for (std::size_t i = 0; i < alone.size(); ++i) EXPECT_TRUE(applications[i].results() == alone[i]);
}

TEST(Contract, ThreadsOnTheirOwnInstancesDoNotInterfere) {
  expect_no_interference([](Application& application) {
    application.make_plans();
    application.step();
  });
}

// Freeing memory makes the device wait, so kernels overlap most when nothing is freed.
TEST(Contract, ThreadsReuseTheirPlansAtOnce) {
  expect_no_interference([](Application& application) {
    const Matrix& matrix = application.matrix;
    application.solver.update_values(application.exec, matrix);
    application.ilu.update_values(application.exec, matrix);
    application.plan.multiply(application.exec, matrix, matrix, application.product);
    application.step();
  });
}

TEST(Contract, ADeviceThatIsTooSmallIsAnErrorAndNothingHangs) {
  if (std::string_view(Exec::name()) != "Cuda")
    GTEST_SKIP() << "only CUDA's launch bounds are requirements";
  Application application(Exec(), test_matrix());
  application.make_plans();
  application.step();
  const auto before = application.results();
  {
    const ReportedLimits tiny({8 << 10, 512});
    // Kokkos has ten slots for launches, and loses one each time that it throws.
    for (int attempt = 0; attempt < 30; ++attempt) {
      EXPECT_THAT(message_of<Error>([&] { application.step(); }),
                  HasSubstr("was built for compute capability"));
    }
  }
  application.step();
  EXPECT_TRUE(application.results() == before);
}

TEST(Contract, SolvesFinishWhileAnotherInstanceFillsTheDevice) {
  if (on_host) GTEST_SKIP() << "host instances do not share threads";
  const auto both = instances(2);
  Application application(both[0], test_matrix());
  application.make_plans();
  application.step();
  const auto alone = application.results();
  const auto busy = make_vector<Complex>(Index{1} << 24);
  fill(both[1], busy, Complex(-1, 1));
  for (int round = 0; round < 10; ++round) {
    for (int launch = 0; launch < 10; ++launch) longstride::exp(both[1], busy, busy);
    application.step();
  }
  EXPECT_TRUE(application.results() == alone);
}

}  // namespace
}  // namespace longstride::tests
