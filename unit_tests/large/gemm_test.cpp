#include <longstride/gemm.hpp>

#include "large/cases.hpp"

namespace longstride::tests {
namespace {

std::vector<NamedCase<GemmCase>> all_cases() {
  constexpr Index side = 46'341;
  constexpr Index beyond = (Index{1} << 31) + 5;
  std::vector<NamedCase<GemmCase>> cases{
      {"span_beyond_2_31", {134'217'729, 2, 2, {16, 1}, {1, 2}, {2, 1}}, true},
      {"span_beyond_2_32", {268'435'457, 2, 2, {16, 1}, {1, 2}, {16, 1}, true}, false},
      {"result_beyond_2_31", {side, side, 3, {1, side}, {1, 3}, {1, side}}, true},
      {"tiled_operand_beyond_2_31", {side, 40, side, {side, 1}, {1, side}, {1, side}}, false},
      {"m_beyond_2_31", {beyond, 1, 1, {1, beyond}, {1, 1}, {1, beyond}}, false},
      {"n_beyond_2_31", {1, beyond, 1, {1, 1}, {beyond, 1}, {beyond, 1}}, false},
      {"k_beyond_2_31", {1, 1, beyond, {beyond, 1}, {1, beyond}, {1, 1}}, false}};
  for (const int power : {30, 31, 32}) {
    for (const Index offset : {-1, 0, 1}) {
      const Index size = (Index{1} << power) + offset;
      const Index rows = ((Index{1} << power) >> 6) + 1 + offset;
      cases.push_back(
          {concatenate("m_", size), {size, 1, 1, {1, size}, {1, 1}, {1, size}, true}, false});
      cases.push_back({concatenate("k_", size), {1, 1, size, {size, 1}, {1, size}, {1, 1}}, false});
      cases.push_back({concatenate("span_of_", rows, "_rows"),
                       {rows, 3, 5, {64, 1}, {1, 5}, {1, rows}},
                       power == 30 && offset == 1});
    }
  }
  return cases;
}

using Gemm = CaseTest<GemmCase>;
TEST_P(Gemm, Sweep) { expect_right(); }
INSTANTIATE_TEST_SUITE_P(, Gemm, Gemm::chosen(all_cases()), Gemm::name);

std::vector<NamedCase<BatchCase>> batch_cases() {
  constexpr Index beyond = (Index{1} << 31) + 5;
  std::vector<NamedCase<BatchCase>> cases{
      {"of_70001_small", {70'001, 3, 4, 5, false}, true},
      {"of_70001_wide", {70'001, 33, 9, 2, false}, true},
      {"count_beyond_2_31", {beyond, 1, 1, 1, false}, false},
      {"wide_beyond_2_31", {beyond / 4900 + 1, 70, 70, 9, false}, false}};
  for (const Index size : {Index{1'000'000'000}, Index{1} << 30, Index{1} << 31, Index{1} << 32}) {
    for (const Index offset : {-1, 1}) {
      const Index count = size / 16 + offset;
      cases.push_back({concatenate("of_", count), {count, 4, 4, 1, false}, false});
      cases.push_back({concatenate("of_", count, "_interleaved"), {count, 4, 4, 1, true}, false});
      cases.push_back(
          {concatenate("of_", count, "_sharing"), {count, 4, 4, 2, offset > 0, true}, false});
    }
  }
  return cases;
}

using GemmBatch = CaseTest<BatchCase>;
TEST_P(GemmBatch, Sweep) { expect_right(); }
INSTANTIATE_TEST_SUITE_P(, GemmBatch, GemmBatch::chosen(batch_cases()), GemmBatch::name);

float square_last_column(Index rows, Index width) {
  const auto cells = make_vector<float>(rows * width);
  const auto column = strided(cells.data() + width - 1, rows, width, 1, 1);
  for_all(rows * width, KOKKOS_LAMBDA(Index i) { cells(i) = 1000; });
  for_all(
      rows, KOKKOS_LAMBDA(Index i) {
        column(i, 0) = i == rows - 1 ? 3.0F : i % 1000 == 0 ? 1.0F : 0.0F;
      });
  const auto result = make_vector<float>(1);
  gemm(Exec(), 1, transposed(column), column, 0, result);
  return to_vector(result)[0];
}

TEST(GemmSpan, OfOneColumnDottedWithItself) {
  LONGSTRIDE_NEEDS_MEMORY(Index{16'909'322} * 127 * 4);
  EXPECT_EQ(square_last_column(16'909'322, 127), 16'910 + 9);
}

/// Doubles and sums chosen rows of a 256-column array, gathering and scattering them.
std::vector<float> sum_chosen_rows(const std::vector<int>& rows_wanted) {
  const Index count = rows_wanted.back() + 1;
  const auto cells = make_vector<float>(count * 256);
  const auto array = strided(cells.data(), count, 256, 256, 1);
  const auto indices = to_device(rows_wanted);
  for_all(
      std::ssize(rows_wanted) * 256, KOKKOS_LAMBDA(Index i) {
        cells(Index{indices(i / 256)} * 256 + i % 256) = static_cast<float>(i);
      });
  const Selection chosen(Exec(), indices, count);
  const auto sums = make_vector<float>(std::ssize(rows_wanted));
  gemm(Exec(), 1, rows(array, chosen), to_device(std::vector(256, 1.0F)), 0, sums);
  gemm(Exec(), 1, sums, transposed(to_device(std::vector(256, 2.0F))), 0, rows(array, chosen));
  for_all(
      std::ssize(rows_wanted),
      KOKKOS_LAMBDA(Index i) { sums(i) = cells(Index{indices(i)} * 256 + 255); });
  return to_vector(sums);
}

TEST(GemmSpan, OfGatheredAndScatteredRows) {
  LONGSTRIDE_NEEDS_MEMORY(Index{1} << 34);
  EXPECT_THAT(sum_chosen_rows({0, 1 << 21, 1 << 23, 1 << 24}),
              ElementsAre(65'280, 196'352, 327'424, 458'496));
}

/// The last 64 columns of every other row of `rows` x 1024 halves, times a 64 x 40 block of them.
template <class Half>
Index count_wrong_of_gathered_halves(Index rows) {
  constexpr Index pitch = 1024;
  constexpr Index depth = 64;
  constexpr Index width = 40;
  const auto cells = make_vector<Half>(rows * pitch);
  const auto a = strided(cells.data() + pitch - depth, rows, pitch, depth, 1);
  const auto b =
      strided(cells.data() + pitch - depth, depth, 1, width, (rows - 1) / (width - 1) * pitch);
  for_all(rows * depth, KOKKOS_LAMBDA(Index e) { a(e / depth, e % depth) = Half(small_mark(e)); });
  const Index count = rows / 2;
  const auto indices = make_vector<Index>(count);
  for_all(count, KOKKOS_LAMBDA(Index i) { indices(i) = rows - 1 - 2 * i; });
  const auto results = make_vector<float>(count * width);
  gemm(Exec(), 1, longstride::rows(a, Selection(Exec(), indices, rows)), b, 0,
       strided(results.data(), count, width, width, 1));
  return count_if(
      count * width, KOKKOS_LAMBDA(Index e) {
        const Index row_of_b = (rows - 1) / (width - 1) * (e % width);
        float sum = 0;
        for (Index l = 0; l < depth; ++l)
          sum += small_mark(indices(e / width) * depth + l) * small_mark(row_of_b * depth + l);
        return results(e) != sum;
      });
}

TEST(GemmSpan, OfHalvesBeyond2To31And2To32) {
  if (on_host) GTEST_SKIP() << "Kokkos has half types only on a device";
  LONGSTRIDE_NEEDS_MEMORY(Index{9} << 30);
  EXPECT_EQ(count_wrong_of_gathered_halves<Kokkos::Experimental::half_t>((Index{1} << 21) + 40), 0);
  EXPECT_EQ(count_wrong_of_gathered_halves<Kokkos::Experimental::bhalf_t>((Index{1} << 22) + 40),
            0);
}

/// `rows` x `depth` times `depth` x 32, all row-major and of one half type.
template <class Half>
Index count_wrong_of_half_results(Index rows, Index depth) {
  constexpr Index width = 32;
  const auto a = make_vector<Half>(rows * depth);
  const auto c = make_vector<Half>(rows * width);
  for_all(rows * depth, KOKKOS_LAMBDA(Index e) { a(e) = Half(small_mark(e)); });
  gemm(Exec(), 1, strided(a.data(), rows, depth, depth, 1),
       strided(a.data(), depth, width, width, 1), 0, strided(c.data(), rows, width, width, 1));
  return count_if(
      rows * width, KOKKOS_LAMBDA(Index e) {
        float sum = 0;
        for (Index l = 0; l < depth; ++l)
          sum += small_mark(e / width * depth + l) * small_mark(l * width + e % width);
        return static_cast<float>(c(e)) != static_cast<float>(Half(sum));
      });
}

TEST(GemmSpan, OfHalfResultsBeyond2To31) {
  if (on_host) GTEST_SKIP() << "Kokkos has half types only on a device";
  LONGSTRIDE_NEEDS_MEMORY(Index{9} << 30);
  constexpr Index rows = (Index{1} << 26) + 40;
  EXPECT_EQ(count_wrong_of_half_results<Kokkos::Experimental::half_t>(rows, 32), 0);
  EXPECT_EQ(count_wrong_of_half_results<Kokkos::Experimental::bhalf_t>(rows, 3), 0);
}

}  // namespace
}  // namespace longstride::tests
