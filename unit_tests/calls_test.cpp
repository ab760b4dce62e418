#include <longstride/longstride.hpp>
#include <longstride/matrix_market.hpp>
#include "support/instances.hpp"
#include "support/sparse.hpp"

// What docs/contract.md says of where a call may be made, with what, and what a tool sees of it.
namespace longstride::tests {
namespace {

using Matrix = CsrMatrix<double>;
using testing::AllOf;

template <class... Kinds>
constexpr bool are_errors = (std::is_base_of_v<Error, Kinds> && ...);
static_assert(std::is_base_of_v<std::runtime_error, Error> &&
              are_errors<ShapeError, OverlapError, StructureError, SingularError, OverflowError,
                         MemoryError, FileError>);

template <class Plan>
constexpr bool is_move_only =
    std::is_move_assignable_v<Plan> && !std::is_copy_constructible_v<Plan>;
static_assert(is_move_only<TriangularSolver<Matrix>> && is_move_only<SpgemmPlan<Matrix>>);
static_assert(is_move_only<IncompleteLu<Matrix>>);

template <class Output, class Input>
constexpr bool copies = std::is_invocable_v<decltype(deep_copy), Exec, Output, Input>;
static_assert(copies<Vector<float>, Vector<const double>> &&
              !copies<Vector<const float>, Vector<float>> &&
              !copies<Vector<float>, Strided<float>> && !copies<Vector<float>, Vector<Complex>>);

template <class A, class C>
concept Multiplies = requires(Vector<A> a, Vector<C> c) { gemm(Exec(), 1, a, a, 0, c); };
static_assert(Multiplies<float, Complex> && !Multiplies<double, float> &&
              !Multiplies<Complex, double> && !Multiplies<float, const float> &&
              Multiplies<float, std::complex<float>> == on_host);

Matrix two() { return Rows{1, {{{0, 2}}}}.as<Matrix>(); }

/// The outermost regions that Kokkos Tools see during `body`, which must close each.
template <class Body>
std::vector<std::string> regions_of(const Body& body) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::vector<std::string> names;  // Callbacks have no argument for them.
  static int depth = 0;
  const tools::EventSet before = tools::get_callbacks();
  tools::set_push_region_callback([](const char* name) {
    if (depth++ == 0) names.emplace_back(name);
  });
  tools::set_pop_region_callback([] { --depth; });
  body();
  tools::set_callbacks(before);
  EXPECT_EQ(depth, 0);
  return std::exchange(names, {});
}

TEST(ContractCalls, EachIsOneProfilingRegion) {
  const Exec exec;
  const TemporaryFolder folder;
  const Matrix m = two();
  const auto x = make_vector<double>(1);
  const auto z = to_device<Complex>({0});
  const auto found = regions_of([&] {
    fill(exec, x, 1);
    deep_copy(x, 2);
    deep_copy(exec, z, x);
    longstride::exp(exec, z, z);
    const Selection first(exec, m.columns(), 1);
    gemm(exec, 1, rows(x, first), m.values(), 0, z);
    TriangularSolver solver(exec, m);
    solver.solve(exec, x, x);
    solver.update_values(exec, m);
    IncompleteLu ilu(exec, m);
    ilu.solve(exec, x, x);
    ilu.update_values(exec, m);
    transpose(exec, m, transpose(exec, m));
    SpgemmPlan plan(exec, m, m);
    plan.map_products(exec, m, m);
    plan.multiply(exec, m, m, plan.multiply(exec, m, m));
    write_matrix_market(exec, folder.path / "m.mtx", spgemm(exec, m, m));
    write_matrix_market(exec, folder.path / "x.mtx", x);
    read_matrix_market<Matrix>(exec, folder.path / "m.mtx");
    EXPECT_THROW(deep_copy(x, Vector<double>()), ShapeError);
  });
  std::vector<std::string> expected;
  for (const char* name : {"fill",
                           "deep_copy",
                           "deep_copy",
                           "exp",
                           "Selection",
                           "gemm",
                           "TriangularSolver",
                           "TriangularSolver::solve",
                           "TriangularSolver::update_values",
                           "IncompleteLu",
                           "IncompleteLu::solve",
                           "IncompleteLu::update_values",
                           "transpose",
                           "transpose",
                           "SpgemmPlan",
                           "SpgemmPlan::map_products",
                           "SpgemmPlan::multiply",
                           "SpgemmPlan::multiply",
                           "spgemm",
                           "write_matrix_market",
                           "write_matrix_market",
                           "read_matrix_market",
                           "deep_copy"}) {
    expected.push_back(concatenate("longstride::", name));
  }
  EXPECT_EQ(found, expected);
}

TEST(ContractCalls, EachCallOfAnIterationIsOneProfilingRegion) {
  const Exec exec;
  const Matrix m = two();
  const auto x = to_device<double>({1});
  const auto y = make_vector<double>(1);
  Workspace workspace;
  const auto found = regions_of([&] {
    spmv(exec, 1, m, x, 0, y);
    SpmvPlan plan(exec, m);
    plan.multiply(exec, 1, x, 0, y);
    plan.update_values(exec, m);
    add(exec, 1, m, 1, m, add(exec, 1, m, 1, m));
    dot(exec, y, x, x, workspace);
    norm2(exec, y, x, workspace);
    axpby(exec, dot(exec, x, x), x, y, m.values());
    EXPECT_EQ(norm2(exec, m.values()), 3);
  });
  std::vector<std::string> expected;
  for (const char* name : {"spmv", "SpmvPlan", "SpmvPlan::multiply", "SpmvPlan::update_values",
                           "add", "add", "dot", "norm2", "dot", "axpby", "norm2"}) {
    expected.push_back(concatenate("longstride::", name));
  }
  EXPECT_EQ(found, expected);
}

/// Calls `use` on an empty owner, and on `full` once it has been moved from.
template <class Owner, class Use>
void expect_refusals(Owner full, const Use& use) {
  Owner taker = std::move(full);
  use(taker);
  Owner empty;
  for (Owner* owner : {&empty, &full}) {  // NOLINT(bugprone-use-after-move)
    EXPECT_THAT(message_of<Error>([&] { use(*owner); }), HasSubstr("empty or was moved from"));
  }
}

TEST(ContractCalls, EmptyAndMovedFromPlansAreErrors) {
  const Exec exec;
  const Matrix m = two();
  const Matrix c = two();
  const auto x = to_device<double>({1});
  const auto selection = [&] { return Selection(exec, m.columns(), 1); };
  expect_refusals(selection(),
                  [&](auto& s) { gemm(exec, 1, rows(m.values(), s), m.values(), 0, x); });
  expect_refusals(selection(), [&](auto& s) { columns(x, s); });
  expect_refusals(selection(), [&](auto& s) { EXPECT_EQ(s.size(), 1); });
  expect_refusals(selection(), [&](auto& s) { EXPECT_EQ(s.extent(), 1); });
  expect_refusals(TriangularSolver(exec, m), [&](auto& s) { s.solve(exec, x, x); });
  expect_refusals(TriangularSolver(exec, m), [&](auto& s) { s.update_values(exec, m); });
  expect_refusals(TriangularSolver(exec, m), [&](auto& s) { EXPECT_EQ(s.level_count(), 1); });
  expect_refusals(IncompleteLu(exec, m), [&](auto& s) { s.solve(exec, x, x); });
  expect_refusals(IncompleteLu(exec, m), [&](auto& s) { s.update_values(exec, m); });
  expect_refusals(IncompleteLu(exec, m), [&](auto& s) { (void)s.factors(); });
  expect_refusals(SpgemmPlan(exec, m, m), [&](auto& p) { p.multiply(exec, m, m, c); });
  expect_refusals(SpgemmPlan(exec, m, m), [&](auto& p) { (void)p.multiply(exec, m, m); });
  expect_refusals(SpgemmPlan(exec, m, m), [&](auto& p) { EXPECT_EQ(p.entry_count(), 1); });
  expect_refusals(SpgemmPlan(exec, m, m), [&](auto& p) { EXPECT_EQ(p.multiplication_count(), 1); });
  expect_refusals(SpgemmPlan(exec, m, m), [&](auto& p) { p.map_products(exec, m, m); });
  expect_refusals(SpmvPlan(exec, m), [&](auto& p) { p.multiply(exec, 1, m.values(), 0, x); });
  expect_refusals(SpmvPlan(exec, m), [&](auto& p) { p.update_values(exec, m); });

  auto gathered = rows(m.values(), selection());
  const auto taker = std::move(gathered);
  Workspace workspace;
  gemm(exec, 1, taker, m.values(), 0, x, workspace);
  const Workspace other = std::move(workspace);
  // NOLINTBEGIN(bugprone-use-after-move)
  EXPECT_THROW(gemm(exec, 1, gathered, m.values(), 0, x), Error);
  gemm(exec, 1, taker, m.values(), 1, x, workspace);
  // NOLINTEND(bugprone-use-after-move)
  EXPECT_THAT(to_vector(x), ElementsAre(8));
}

TEST(ContractCalls, UnallocatedViewsAreErrors) {
  const Exec exec;
  const Kokkos::View<double[1], Memory> none;
  const Kokkos::View<Complex[1], Memory> no_complex;
  const auto x = to_device<double>({3});
  const auto expect_refusal = [](const auto& call) {
    EXPECT_THAT(message_of<ShapeError>(call), HasSubstr("is not allocated"));
  };
  expect_refusal([&] { longstride::exp(exec, no_complex, no_complex); });
  expect_refusal([&] { gemm(exec, 1, none, two().values(), 0, x); });
  expect_refusal([&] { gemm(exec, 1, x, x, 0, none); });
  expect_refusal([&] { TriangularSolver(exec, two()).solve(exec, none, x); });
  expect_refusal([&] { spmv(exec, 1, two(), none, 0, x); });
  expect_refusal([&] { return dot(exec, x, none); });
  expect_refusal([&] { axpby(exec, 1, none, 1, x); });
  expect_refusal([&] { Selection(exec, Kokkos::View<int[1], Memory>(), 1); });
  expect_refusal([&] { write_matrix_market(exec, "unwritten.mtx", none); });
  EXPECT_THROW(Matrix(1, 1, Kokkos::View<Index[2], Memory>(), two().columns(), x), ShapeError);
  EXPECT_THROW(transpose(exec, Matrix(1, 1, two().offsets(), two().columns(), none)),
               StructureError);
  gemm(exec, 0, none, none, 2, x);
  EXPECT_THAT(to_vector(x), ElementsAre(6));
}

// With one device to test on, the other is only a number.
TEST(ContractCalls, PlansStayOnTheirDevice) {
  const detail::Home here = detail::home_of(Exec());
  const detail::Home there{here.memory_space, here.device + 1};
  const auto both = AllOf(HasSubstr(concatenate("device ", here.device)),
                          HasSubstr(concatenate("device ", there.device)));
  const detail::PlanHandle<int> plan(there, 7);
  EXPECT_EQ(plan.for_work_in(there, "test"), 7);
  EXPECT_THAT(message_of<Error>([&] { (void)plan.for_work_in(here, "test"); }), both);

  const Matrix m = two();
  const auto x = to_device<double>({1});
  const Selection first(Exec(), m.columns(), 1);
  const_cast<detail::gemm::SelectedIndices&>(*first.checked()).home = there;
  EXPECT_THAT(
      message_of<Error>([&] { gemm(Exec(), 1, m.values(), m.values(), 0, rows(x, first)); }), both);
}

TEST(ContractCalls, NoExceptionLeavesAParallelRegion) {
  const Kokkos::DefaultHostExecutionSpace host;
  std::atomic<int> finished = 0;
  const auto run = [&] {
    detail::KokkosHostExecutor(host).run("test", 8, [&](Index task) {
      if (task % 2 == 1) throw std::bad_alloc();
      ++finished;
    });
  };
  EXPECT_THAT(message_of<MemoryError>([&] { detail::guard_host_memory("test", run); }),
              HasSubstr("longstride::test: needs more"));
  EXPECT_EQ(finished, 4);
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST(ContractCalls, SmallHostWorkStaysOutOfAParallelRegion) {
  const Kokkos::OpenMP team = instances<Kokkos::OpenMP>(1)[0];
  for (const Index tasks : {1, 3}) {
    std::atomic<int> threads = 0;
    detail::KokkosHostExecutor(team).run("test", tasks,
                                         [&](Index) { threads = omp_get_num_threads(); });
    EXPECT_EQ(threads, tasks);
  }
}
#endif

#ifdef KOKKOS_ENABLE_SERIAL
template <class T>
using OnHost = Kokkos::View<T*, Kokkos::HostSpace>;

/// The calls that neither allocate nor wait, on data of their own.
struct WarmCalls {
  WarmCalls() {
    using HostMatrix = CsrMatrix<double, int, Index, Kokkos::HostSpace>;
    const HostMatrix m(1, 1, OnHost<Index>("offsets", 2), OnHost<int>("columns", 1), y);
    m.offsets()(1) = 1;
    y(0) = 2;
    solver = {exec, m};
    times_two = {exec, m};
    run();
    z(0) = 0;
  }

  void run() {
    fill(exec, x, 6);
    solver.solve(exec, x, x);
    times_two.multiply(exec, 1, x, 0, y);
    axpby(exec, 1, y, -1, x);
    norm2(exec, y, x, workspace);
    gemm(exec, 1, x, x, 0, y, workspace);
    for_each_index("test", exec, 1, [value = y.data()](Index) { *value -= 8; });
    deep_copy(exec, z, y);
    longstride::exp(exec, z, z);
  }

  Kokkos::Serial exec = instances<Kokkos::Serial>(1)[0];
  OnHost<double> x{"x", 1};
  OnHost<double> y{"y", 1};
  OnHost<Complex> z{"z", 1};
  TriangularSolver<CsrMatrix<double, int, Index, Kokkos::HostSpace>, Kokkos::Serial> solver;
  SpmvPlan<CsrMatrix<double, int, Index, Kokkos::HostSpace>, Kokkos::Serial> times_two;
  Workspace workspace;
};

TEST(ContractCalls, WarmCallsRunInsideAHostKernel) {
  std::vector<WarmCalls> tasks(4);
  for_each_index("test", Kokkos::DefaultHostExecutionSpace(), 4,
                 [&](Index task) { tasks[task].run(); });
  Kokkos::fence();
  for (const WarmCalls& task : tasks) EXPECT_EQ(task.z(0), complex_exp(Complex(1)));
}
#endif

}  // namespace
}  // namespace longstride::tests
