#include <KokkosBlas3_gemm.hpp>
#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spgemm.hpp>
#include <KokkosSparse_spiluk.hpp>
#include <KokkosSparse_sptrsv.hpp>

#include <longstride/longstride.hpp>
#include <longstride/matrix_io/host_transfer.hpp>
#include "checks/memory_meter.hpp"
#include "generators/generators.hpp"
#include "support/sparse.hpp"

#if KOKKOSKERNELS_VERSION < 40600
namespace spiluk = KokkosSparse::Experimental;
namespace sptrsv = KokkosSparse::Experimental;
#else
namespace spiluk = KokkosSparse;
namespace sptrsv = KokkosSparse;
#endif

// Kokkos Kernels' matrices go in and come out as they are, and its kernels give the same results.
namespace longstride::tests {
namespace {

template <class Space>
using CrsOn = KokkosSparse::CrsMatrix<double, int, typename Space::device_type, void, int>;
using Crs = CrsOn<Exec>;
using Handle =
    KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Memory, Memory>;
constexpr int size = 200;

template <class Matrix, class Space>
Matrix stencil(const Space& exec) {
  return detail::matrix_io::from_host<Matrix>(
      "test", exec, generators::generate(PretendThreads(1), "stencil5:64"));
}

/// Sorted, with a diagonal of 4 and small integers below it.
Crs lower_triangle() {
  Random random(0);
  Rows rows{size, std::vector<std::vector<Rows::Entry>>(size)};
  for (Index row = 0; row < size; ++row) {
    for (Index column = random.below(40); column < row; column += 1 + random.below(60)) {
      rows.rows[row].push_back({column, static_cast<double>(random.below(3) - 1)});
    }
    rows.rows[row].push_back({row, 4});
  }
  const auto matrix = rows.as<CsrMatrix<double, int, int>>();
  return {"lower",
          size,
          size,
          static_cast<int>(matrix.entry_count()),
          matrix.values(),
          matrix.offsets(),
          matrix.columns()};
}

Vector<double> small_integers(Index count) {
  Random random(count);
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<double>(random.below(9) - 4);
  return to_device(values);
}

TEST(KokkosKernels, MatricesAreAssembledAndGiveTheirDiagonal) {
  const auto indices = to_device<int>({1, 0, 1});
  const auto values = to_device<double>({1, 2, 4});
  const Vector<double> line("line", 2);
  diagonal(Exec(), from_triplets<Crs>(Exec(), 2, 2, indices, indices, values), line);
  EXPECT_THAT(to_vector(line), ElementsAre(2, 5));
  const AssemblyPlan<Crs> plan(Exec(), 2, 2, indices, indices);
  const Crs matrix = plan.assemble(Exec(), values);
  plan.assemble(Exec(), to_device<double>({1, 7, 1}), matrix);
  EXPECT_THAT(to_vector(matrix.values), ElementsAre(7, 2));
}

TEST(KokkosKernels, GemmAgrees) {
  using Dense = Kokkos::View<double**, Kokkos::LayoutLeft, Memory>;
  const auto cells = small_integers(7000);
  const Dense a(cells.data(), 70, 50);
  const Dense b(cells.data() + 3500, 70, 41);
  const Dense ours("ours", 50, 41);
  const Dense theirs("theirs", 50, 41);
  gemm(Exec(), 2, transposed(a), b, 0, ours);
  KokkosBlas::gemm("T", "N", 2.0, a, b, 0.0, theirs);
  EXPECT_EQ(to_vector(ours), to_vector(theirs));
}

TEST(KokkosKernels, SolveAgrees) {
  const Crs lower = lower_triangle();
  const auto b = small_integers(size);
  const Vector<double> ours("ours", size);
  const Vector<double> theirs("theirs", size);
  TriangularSolver(Exec(), lower).solve(Exec(), b, ours);
  Handle handle;
  handle.create_sptrsv_handle(KokkosSparse::Experimental::SPTRSVAlgorithm::SEQLVLSCHD_TP1, size,
                              true);
  sptrsv::sptrsv_symbolic(&handle, lower.graph.row_map, lower.graph.entries);
  sptrsv::sptrsv_solve(&handle, lower.graph.row_map, lower.graph.entries, lower.values, b, theirs);
  EXPECT_THAT(to_vector(ours), testing::Pointwise(testing::DoubleNear(1e-13), to_vector(theirs)));
}

TEST(KokkosKernels, ItsMatricesAreAddedAndMultiplied) {
  const Crs lower = lower_triangle();
  const Crs twice = add(Exec(), 3, Crs::const_type(lower), 1, lower);
  add(Exec(), 3, lower, -1, lower, twice);
  const auto x = small_integers(size);
  const Vector<double> y("y", size);
  spmv(Exec(), 1, twice, x, 0, y);
  EXPECT_GT(norm2(Exec(), y), 1);
  SpmvPlan(Exec(), lower).multiply(Exec(), -2, x, 1, y);
  EXPECT_EQ(norm2(Exec(), y), 0);
}

/// Adds the entries of `matrix` to a dense one.
void add_entries(const Rows& matrix, std::vector<double>& dense) {
  for (Index row = 0; row < matrix.column_count; ++row) {
    for (const auto& [column, value] : matrix.rows[row])
      dense[row * matrix.column_count + column] += value.real();
  }
}

TEST(KokkosKernels, IncompleteLuAgrees) {
  using Matrix = CsrMatrix<double, int, int>;
  const PretendThreads host(1);
  const auto a = detail::matrix_io::from_host<Crs>(
      "test", Exec(),
      generators::with_dominant_diagonal(host, generators::generate(host, "stencil27:6")));
  const Index rows = a.numRows();
  const int room = a.nnz();
  const auto empty = [&] {
    return Matrix(rows, rows, Vector<int>("offsets", rows + 1), Vector<int>("columns", room),
                  Vector<double>("values", room));
  };
  const Matrix l = empty();
  const Matrix u = empty();
  auto l_offsets = l.offsets(), u_offsets = u.offsets();
  auto l_columns = l.columns(), u_columns = u.columns();
  auto l_values = l.values(), u_values = u.values();
  Handle handle;
  handle.create_spiluk_handle(KokkosSparse::Experimental::SPILUKAlgorithm::SEQLVLSCHD_TP1,
                              a.numRows(), room, room);
  spiluk::spiluk_symbolic(&handle, 0, a.graph.row_map, a.graph.entries, l_offsets, l_columns,
                          u_offsets, u_columns);
  spiluk::spiluk_numeric(&handle, 0, a.graph.row_map, a.graph.entries, a.values, l_offsets,
                         l_columns, l_values, u_offsets, u_columns, u_values);
  std::vector<double> theirs(rows * rows);
  add_entries(Rows::of(l), theirs);
  add_entries(Rows::of(u), theirs);

  const Crs factors = IncompleteLu(Exec(), a).factors();
  std::vector<double> ours(rows * rows);
  add_entries(Rows::of(Matrix(rows, rows, to_device(to_vector(factors.graph.row_map)),
                              factors.graph.entries, factors.values)),
              ours);
  for (Index row = 0; row < rows; ++row) ours[row * rows + row] += 1;  // They store L's ones.
  EXPECT_THAT(ours, testing::Pointwise(testing::DoubleNear(1e-12), theirs));
}

TEST(KokkosKernels, SpgemmAgreesAndCopiesNothing) {
  const Crs a = stencil<Crs>(Exec());
  const SpgemmPlan plan(Exec(), a, a);
  Crs ours = transpose(Exec(), a);
  EXPECT_EQ(measure_memory([&] { ours = plan.multiply(Exec(), a, a); }).allocations, 3);
  plan.multiply(Exec(), a, a, ours);
  EXPECT_EQ(spgemm(Exec(), Crs::const_type(a), a).nnz(), ours.nnz());

  // On the host, because the CUDA kernel of 4.7.99 reads through a null pointer in this test.
  using Host = Kokkos::DefaultHostExecutionSpace;
  const auto factor = stencil<CrsOn<Host>>(Host());
  const auto theirs = KokkosSparse::spgemm<CrsOn<Host>>(factor, false, factor, false);
  EXPECT_EQ(to_vector(ours.graph.row_map), to_vector(theirs.graph.row_map));
  EXPECT_EQ(to_vector(ours.graph.entries), to_vector(theirs.graph.entries));
  EXPECT_THAT(to_vector(ours.values),
              testing::Pointwise(testing::DoubleNear(1e-13), to_vector(theirs.values)));
}

}  // namespace
}  // namespace longstride::tests
