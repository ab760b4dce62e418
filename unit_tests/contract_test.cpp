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
    sharing_solver = TriangularSolver(exec, matrix, {.values = Values::shared});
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
    times_matrix = SpmvPlan(exec, matrix, {.values = Values::shared});
    times_transpose = SpmvPlan(exec, matrix, {Operation::transpose});
    adder = AddPlan(exec, matrix, matrix);
    flip = TransposePlan(exec, matrix);
    turned = flip.transpose(exec, matrix);
    diagonal(exec, matrix, blocks);
    filled = IncompleteLu(exec, matrix, {.shift = 0.1, .least_pivot = 1e-3});
    std::ignore = filled.pivots(exec);
    std::ignore = filled.level_sizes(exec);
    assembly = AssemblyPlan<Matrix>(exec, size, size, matrix.columns(), matrix.columns());
    assembled = assembly.assemble(exec, matrix.values());
    scaling = SpgemmPlan(exec, assembled, assembled);
    EXPECT_TRUE(scaling.map_products(exec, assembled, assembled));
    scaled = scaling.multiply(exec, assembled, assembled);
    from_triplets<Matrix>(exec, size, size, matrix.columns(), matrix.columns(), matrix.values());
    invert(exec, blocks, blocks);
    of_blocks = DenseLu(exec, blocks);
    of_blocks.update_values(exec, blocks);
  }

  /// Gives every plan new values: of `matrix`, which may be unchecked.
  template <class Given>
  void update_plans(const Given& given) {
    solver.update_values(exec, given);
    sharing_solver.update_values(exec, given);
    ilu.update_values(exec, given);
    filled.update_values(exec, given);
    times_transpose.update_values(exec, given);
    adder.add(exec, 1, given, -0.5, given, sum);
    flip.transpose(exec, given, turned);
    plan.multiply(exec, given, given, product);
  }

  /// The calls that neither allocate nor wait, once they have run.
  void step() {
    const auto left = strided(x.data(), size, 1, width, size);
    const auto right = strided(y.data(), size, width, width, 1);
    update_plans(unchecked(matrix));
    fill(exec, x, 0.5);
    fill(exec, long_vector, 2);
    solver.solve(exec, left, left);
    sharing_solver.solve(exec, left, left);
    sharing_solver.solve(exec, Kokkos::subview(left, Kokkos::ALL, 0),
                         Kokkos::subview(left, Kokkos::ALL, 0));
    ilu.solve(exec, left, left);
    filled.solve(exec, left, left, Operation::transpose);
    assembly.assemble(exec, matrix.values(), assembled);
    scaling.multiply(exec, unchecked(assembled), unchecked(assembled), scaled);
    of_blocks.solve(exec, Kokkos::subview(left, Kokkos::ALL, std::pair(0, 1)),
                    Kokkos::subview(left, Kokkos::ALL, std::pair(0, 1)));
    deep_copy(exec, right, left);
    deep_copy(exec, strided(narrow.data(), width, 1, size, width), permuted(left, {1, 0}));
    gemm(exec, 1, transposed(left), right, 0, small);
    gemm(exec, 1, right, columns(small, chosen), 0, columns(left, chosen), workspace);
    times_sum.multiply(exec, 1, left, 1, right);
    spmv(exec, 1, unchecked(matrix), left, 1, right);
    spmv(exec, 1, unchecked(turned), left, 1, right, {Operation::transpose});
    times_matrix.multiply(exec, 1, left, 1, right);
    times_transpose.multiply(exec, 1, left, 1, right);
    norm2(exec, Kokkos::subview(norms, 0), long_vector);
    axpby(exec, Kokkos::subview(norms, 0), x, 1, y);
    dot(exec, dots, left, right);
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
    return std::tuple(to_vector(x), to_vector(y), to_vector(z), to_vector(product.columns()));
  }

  Exec exec;
  Matrix matrix;
  Vector<double> x{"x", size* width};
  Vector<double> y{"y", size* width};
  Vector<float> narrow{"narrow", size* width};
  Vector<double> long_vector{"long", 100 * size};
  Vector<Complex> z{"z", size};
  Kokkos::View<double**, Memory> small{"small", width, width};
  Vector<double> dots{"dots", width};
  Vector<double> norms{"norms", width};
  Vector<int> indices = to_device<int>({5, 3});
  Selection<> chosen{exec, indices, width};
  TriangularSolver<Matrix> solver;
  TriangularSolver<Matrix> sharing_solver;
  IncompleteLu<Matrix> ilu;
  IncompleteLu<Matrix> filled;
  AssemblyPlan<Matrix> assembly;
  Matrix assembled;
  SpgemmPlan<Matrix> plan;
  Matrix product;
  SpgemmPlan<Matrix> scaling;
  Matrix scaled;
  Matrix sum;
  Matrix turned;
  SpmvPlan<Matrix> times_sum;
  SpmvPlan<Matrix> times_matrix;
  SpmvPlan<Matrix> times_transpose;
  AddPlan<Matrix> adder;
  TransposePlan<Matrix> flip;
  Kokkos::View<double***, Memory> blocks{"blocks", size, 1, 1};
  DenseLu<decltype(blocks)> of_blocks;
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
  EXPECT_THAT(recorder.allocations, IsEmpty());
}

TEST(Contract, CheckedCallsWaitOnceAndAllocateOnlyTheirResults) {
  Application application(instances(2).back(), test_matrix());
  application.make_plans();
  const Exec& exec = application.exec;
  const Matrix& m = application.matrix;
  const Vector<double> x(application.x.data(), Application::size);
  const Vector<double> y(application.y.data(), Application::size);
  const std::function<void()> one_wait[] = {
      [&] { spmv(exec, 1, m, x, 0, y); },
      [&] { std::ignore = dot(exec, application.long_vector, application.long_vector); },
      [&] { application.times_matrix.update_values(exec, m); },
      [&] { application.adder.add(exec, 1, m, 1, m, application.sum); },
      [&] { application.flip.transpose(exec, m, application.turned); },
      [&] { application.plan.multiply(exec, m, m, application.product); }};
  std::vector<Matrix> results;
  const auto all = [&] {
    for (const auto& call : one_wait) call();
    application.update_plans(m);
    spmv(exec, 1, m, x, 0, y, {Operation::transpose});
    results.insert(results.end(), {spgemm(exec, m, m), add(exec, 1, m, 1, m), transpose(exec, m)});
  };
  all();
  for (const auto& call : one_wait) {
    const Recorder recorder;
    call();
    // On the host a fence waits for nothing, so calls need not share one.
    EXPECT_TRUE(on_host || recorder.fences.size() == 1)
        << &call - one_wait << testing::PrintToString(recorder.fences);
  }
  const Recorder recorder;
  all();
  EXPECT_THAT(recorder.allocations, Each(StartsWith("longstride::matrix::")));
  EXPECT_EQ(recorder.allocations.size(), 9);
}

TEST(Contract, ThePoolGivesWayBeforeAMemoryError) {
  Application application(Exec(), test_matrix());
  std::ignore = norm2(Exec(), application.long_vector);
  EXPECT_GT(release_memory(), 0);
  std::ignore = norm2(Exec(), application.long_vector);
  EXPECT_THROW(make_vector<double>(Index{1} << 50), MemoryError);
  EXPECT_EQ(release_memory(), 0);
}

TEST(Contract, FinalizingEmptiesThePool) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto finalize = [] {
    std::ignore = norm2(Exec(), Vector<double>("x", 100'000));
    Kokkos::Tools::Experimental::set_deallocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t) {
          std::cerr << label << '\n';
        });
    Kokkos::finalize();
    std::_Exit(release_memory() == 0 ? 0 : 1);
  };
  EXPECT_EXIT(finalize(), testing::ExitedWithCode(0), "longstride::vector::partial_sums");
}

#ifdef KOKKOS_ENABLE_CUDA
/// What `work` queues on an instance, ready to be launched.
template <class Work>
std::shared_ptr<CUgraphExec_st> captured(const Exec& exec, const Work& work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  EXPECT_EQ(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
  work();
  EXPECT_EQ(cudaStreamEndCapture(exec.cuda_stream(), &graph), cudaSuccess);
  EXPECT_EQ(cudaGraphInstantiate(&ready, graph, 0), cudaSuccess);
  cudaGraphDestroy(graph);
  return {ready, cudaGraphExecDestroy};
}

TEST(Contract, CallsThatDoNotWaitReplayInAGraph) {
  const auto both = instances(2);
  Application application(both[0], test_matrix());
  application.make_plans();
  application.step();
  const auto expected = application.results();
  release_memory();
  application.step();
  // The second finds the pool's blocks taken by the first.
  std::vector graphs{captured(both[0], [&] { application.step(); }),
                     captured(both[0], [&] { application.step(); })};
  release_memory();
  for (int round = 0; round < 6; ++round) {
    fill(both[0], application.y, 0);
    both[0].fence();
    EXPECT_EQ(cudaGraphLaunch(graphs[round % 2].get(), both[round / 3].cuda_stream()), cudaSuccess);
    both[round / 3].fence();
    EXPECT_TRUE(application.results() == expected);
  }
  EXPECT_EQ(release_memory(), 0);
  graphs.clear();
  // The driver reports the end of a graph from a thread of its own.
  Index returned = 0;
  for (const Kokkos::Timer timer; returned == 0 && timer.seconds() < 30;)
    returned = release_memory();
  EXPECT_GT(returned, 0);
}
#endif

TEST(Contract, NothingLeaks) {
  const auto run = [] {
    Application application(Exec(), test_matrix());
    application.make_plans();
    application.step();
    release_memory();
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
    application.update_plans(matrix);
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
