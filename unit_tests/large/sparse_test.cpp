#include "support/sparse.hpp"
#include <longstride/matrix_io/host_transfer.hpp>
#include <longstride/spgemm.hpp>
#include <longstride/transpose.hpp>
#include "checks/memory_meter.hpp"
#include "checks/residuals.hpp"
#include "generators/generators.hpp"
#include "large/cases.hpp"

namespace longstride::tests {
namespace {

constexpr Index giga = Index{1} << 30;

using SparseSolve = CaseTest<SolveCase>;
TEST_P(SparseSolve, Sweep) { expect_right(); }
INSTANTIATE_TEST_SUITE_P(
    , SparseSolve,
    SparseSolve::chosen(
        {{"vectors_beyond_2_31", {100'000, 1, 5, 3, {1, giga + 1}}, true},
         {"entries_below_2_31", {(2 * giga >> 5) - 1, 1, 32, 1, {1, 1}}, false},
         {"entries_beyond_2_31", {(2 * giga >> 5) + 9, 1, 32, 1, {1, 1}}, false},
         {"entry_bytes_beyond_2_32", {(giga >> 5) + 9, 1, 32, 2, {2, 1}}, false},
         {"shared_beyond_2_31", {(2 * giga >> 7) + 9, 1, 128, 1, {1, 1}, true}, false},
         {"shared_beyond_2_32", {(4 * giga >> 7) + 9, 1, 128, 1, {1, 1}, true}, false},
         {"rows_beyond_2_30", {giga + 4096, 1024, 3, 1, {1, 1}}, false},
         {"rows_beyond_2_31", {2 * giga + 4096, 1024, 3, 1, {1, 1}}, false}}),
    SparseSolve::name);

using SparseFactors = CaseTest<LuCase>;
TEST_P(SparseFactors, Sweep) { expect_right(); }
INSTANTIATE_TEST_SUITE_P(
    , SparseFactors,
    SparseFactors::chosen(
        {{"rows_beyond_2_20", {(1 << 18) + 9, 4, 2, {2, 1}}, true},
         {"vectors_beyond_2_31", {20'000, 5, 3, {1, giga + 1}}, false},
         {"entry_bytes_beyond_2_32", {(giga >> 8) + 9, 16, 2, {2, 1}}, false},
         {"entries_below_2_31", {(2 * giga >> 10) - 1, 32, 1, {1, 1}}, false},
         {"entries_beyond_2_31", {(2 * giga >> 10) + 9, 32, 1, {1, 1}}, false},
         {"long_rows_beyond_2_31", {2 * giga / 65 / 65 + 9, 65, 1, {1, 1}}, false}}),
    SparseFactors::name);

using SparseProduct = CaseTest<SpgemmCase>;
TEST_P(SparseProduct, Sweep) { expect_right(); }
INSTANTIATE_TEST_SUITE_P(
    , SparseProduct,
    SparseProduct::chosen(
        {{"result_bytes_beyond_2_32", {32'769, 1, 1, 1, 32'769}, true},
         {"result_below_2_31", {46'340, 1, 1, 1, 46'340}, false},
         {"result_beyond_2_31", {46'341, 1, 1, 1, 46'341}, false},
         {"short_rows_beyond_2_31", {(2 * giga >> 6) + 9, 1, 1000, 2, 63}, false},
         {"input_beyond_2_31", {(2 * giga >> 8) + 9, 1, 1000, 256, 1}, false},
         {"map_beyond_2_31", {(2 * giga >> 7) + 9, 1, 1000, 2, 64, true}, false},
         {"wide_map_beyond_2_31", {(2 * giga >> 7) + 9, 1, 1000, 2, 65, true}, false},
         {"rows_beyond_2_31", {2 * giga + 4096, 1024, 1000, 3, 3}, false}}),
    SparseProduct::name);

TEST(SparseProductLimits, NarrowOffsetsAreRefusedWithTheTrueCount) {
  const auto column = Rows{1, std::vector<std::vector<Rows::Entry>>(46'341, {{0, 1}})}
                          .as<CsrMatrix<float, int, int>>();
  const MemoryUse use = measure_memory([&] {
    EXPECT_THAT(
        message_of<OverflowError>([&] { spgemm(Exec(), column, transpose(Exec(), column)); }),
        HasSubstr("2147488281 entries"));
  });
  EXPECT_LT(use.peak_bytes, 256 << 20);
}

TEST(SparseProductLimits, WorkspaceFollowsTheOutput) {
  LONGSTRIDE_NEEDS_MEMORY(giga);
  auto host = generators::generate(PretendThreads(1), "uniform:50000:256");
  host.column_count = 5000;
  for (Index i = 0; i < host.entry_count(); ++i) host.columns[i] %= 5000;
  const auto x = detail::matrix_io::from_host<CsrMatrix<double>>("test", Exec(), host);
  const auto turned = transpose(Exec(), x);
  CsrMatrix<double> c;
  const MemoryUse use = measure_memory([&] { c = spgemm(Exec(), turned, x); });
  EXPECT_EQ(c.entry_count(), 25'000'000);
  EXPECT_LT(use.peak_bytes, Index{25'000'000} * 12 * 5 / 4 + (256 << 20));
  EXPECT_LT(
      product_error(detail::lower_sparse(turned), detail::lower_sparse(x), detail::lower_sparse(c)),
      error_limit);
}

}  // namespace
}  // namespace longstride::tests
