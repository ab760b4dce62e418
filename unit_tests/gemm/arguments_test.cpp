#include <longstride/gemm.hpp>

#include <longstride/base/half.hpp>
#include "support/device.hpp"

namespace longstride::tests {
namespace {

const double not_a_number = std::nan("");

/// Row-major, and keeps its storage.
template <class T = double>
struct Matrix {
  Matrix(Index rows, Index columns, const std::vector<T>& values)
      : cells(to_device(values)), view(strided(cells.data(), rows, columns, columns, 1)) {}
  [[nodiscard]] std::vector<T> values() const { return to_vector(cells); }

  Vector<T> cells;
  Strided<T> view;
};

TEST(GemmArguments, FollowTheEdgeRulesOfBlas) {
  const Matrix<> poison(2, 2, std::vector(4, not_a_number));
  const Matrix<> c(2, 2, {1, 2, 3, 4});
  gemm(Exec(), 0, poison.view, poison.view, 2, c.view);
  EXPECT_THAT(c.values(), ElementsAre(2, 4, 6, 8));
  gemm(Exec(), 5, Matrix<>(2, 0, {}).view, Matrix<>(0, 2, {}).view, 0.5, c.view);
  EXPECT_THAT(c.values(), ElementsAre(1, 2, 3, 4));
  gemm(Exec(), 1, Matrix<>(0, 2, {}).view, c.view, 0, Matrix<>(0, 2, {}).view);
  gemm(Exec(), 0, c.view, c.view, 0, poison.view);
  EXPECT_THAT(poison.values(), ElementsAre(0, 0, 0, 0));
}

TEST(GemmArguments, MayBeTransposedConjugatedOrOfRankOne) {
  const Matrix<Complex> a(2, 2, {{1, 1}, 2, 3, {0, 4}});
  const auto x = to_device<Complex>({1, 10});
  const auto y = make_vector<Complex>(2);
  gemm(Exec(), 1, transposed(a.view), x, 0, y);
  EXPECT_THAT(to_vector(y), ElementsAre(Complex(31, 1), Complex(2, 40)));
  gemm(Exec(), 1, conjugate_transposed(a.view), Vector<const Complex>(x), 0, y);
  EXPECT_THAT(to_vector(y), ElementsAre(Complex(31, -1), Complex(2, -40)));
}

TEST(GemmArguments, MayBeRealWhereCIsComplex) {
  constexpr Index side = on_host ? 90 : 1500;
  const Matrix<> twos(side, side, std::vector(side * side, 2.0));
  const Matrix<Complex> a(side, side, std::vector(side * side, Complex(1, 3)));
  const Matrix<Complex> c(side, side, std::vector(side * side, Complex(5, 7)));
  gemm(Exec(), Complex(1, -1), twos.view, twos.view, Complex(0, 1), c.view);
  EXPECT_TRUE(c.values() == std::vector(side * side, Complex(4 * side - 7, 5 - 4 * side)));
  gemm(Exec(), 1, conjugate_transposed(a.view), twos.view, 0, c.view);
  EXPECT_TRUE(c.values() == std::vector(side * side, Complex(2 * side, -6 * side)));
}

template <class Half>
void expect_float_sums() {
  const std::vector<Half> ones(4099, Half(1.0F));
  const auto c = make_vector<float>(1);
  gemm(Exec(), 1, transposed(to_device(ones)), to_device(ones), 0, c);
  EXPECT_THAT(to_vector(c), ElementsAre(4099));
}

TEST(GemmArguments, HalfTypesAreSummedInFloat) {
  expect_float_sums<Kokkos::Experimental::half_t>();
  expect_float_sums<Kokkos::Experimental::bhalf_t>();
}

/// Rounding the sum, 2^bits + 1, before C is added would give 2^bits.
template <class Half>
void expect_one_rounding(int bits) {
  const std::vector<Half> ones((1 << bits) + 1, Half(1.0F));
  const auto c = to_device(std::vector{Half(0.25F)});
  gemm(Exec(), 1, transposed(to_device(ones)), to_device(ones), Half(1.0F), c);
  const float expected = static_cast<float>(1 << bits) + (sizeof(Half) == 2 ? 2 : 1.25F);
  EXPECT_EQ(static_cast<float>(to_vector(c)[0]), expected);
}

TEST(GemmArguments, HalfResultsAreRoundedOnce) {
  expect_one_rounding<Kokkos::Experimental::half_t>(11);
  expect_one_rounding<Kokkos::Experimental::bhalf_t>(8);
}

/// Tries every finite number, and the middle between it and the next, with that one's neighbours.
template <bool IsBrainFloat>
void expect_nearest_even(std::uint16_t infinity, float least_overflow) {
  using Half = detail::Half<IsBrainFloat>;
  const auto value_of = [](int bits) {
    return static_cast<float>(detail::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
  };
  const auto bits_of = [](float value) { return detail::bit_cast<std::uint16_t>(Half(value)); };
  for (int bits = 0; bits < infinity; ++bits) {
    const float low = value_of(bits);
    const float middle =
        bits + 1 < infinity ? low + (value_of(bits + 1) - low) / 2 : least_overflow;
    ASSERT_EQ(bits_of(-low), bits | 0x8000);
    ASSERT_EQ(bits_of(std::nextafter(middle, 0.0F)), bits);
    ASSERT_EQ(bits_of(middle), bits + bits % 2);
    ASSERT_EQ(bits_of(std::nextafter(middle, HUGE_VALF)), bits + 1);
  }
  EXPECT_EQ(bits_of(std::numeric_limits<float>::max()), infinity);
  EXPECT_EQ(bits_of(HUGE_VALF), infinity);
  for (const std::uint32_t nan : {0x7f800001U, 0xffffffffU})
    EXPECT_TRUE(std::isnan(value_of(bits_of(detail::bit_cast<float>(nan)))));
}

TEST(GemmArguments, HalfBitsRoundToTheNearestEven) {
  expect_nearest_even<false>(0x7c00, 65520);
  expect_nearest_even<true>(0x7f80, 0x1.ffp127F);
}

TEST(GemmArguments, HalfBitsWidenExactly) {
  EXPECT_EQ(detail::widen_float16(0xc100), -2.5F);
  EXPECT_EQ(detail::widen_float16(0x7bff), 65504.0F);
  EXPECT_EQ(detail::widen_float16(0x0001), 0x1p-24F);
  EXPECT_EQ(detail::widen_float16(0xfc00), -HUGE_VALF);
}

TEST(GemmArguments, AreGatheredAndScattered) {
  const Matrix<> a(3, 1, {1, 2, 3});
  const Matrix<> b(1, 3, {10, 20, 30});
  const Matrix<> c(2, 3, std::vector(6, -1.0));
  const Selection twice(Exec(), to_device<int>({2, 2}), 3);
  const Selection ends(Exec(), to_device<std::size_t>({2, 0}), 3);
  gemm(Exec(), 1, rows(a.view, twice), columns(b.view, ends), 0, columns(c.view, ends));
  EXPECT_THAT(c.values(), ElementsAre(30, -1, 90, 30, -1, 90));

  EXPECT_THAT(message_of<OverlapError>([&] {
                gemm(Exec(), 1, rows(a.view, ends), columns(b.view, ends), 0,
                     columns(c.view, twice));
              }),
              HasSubstr("column 2 more than once"));
  EXPECT_THAT(message_of<ShapeError>([&] { rows(c.view, ends); }), HasSubstr("extent of 3"));
  EXPECT_THAT(c.values(), ElementsAre(30, -1, 90, 30, -1, 90));
  EXPECT_THAT(message_of<ShapeError>([] { Selection(Exec(), to_device<int>({0, -1, 3}), 3); }),
              HasSubstr("index -1 at position 1"));
  EXPECT_THAT(
      message_of<ShapeError>([] { Selection(Exec(), to_device<Index>({Index{1} << 32}), 3); }),
      HasSubstr("index 4294967296"));
}

TEST(GemmArguments, MayNestAdaptorsAndOutliveTheirIndices) {
  const Matrix<> a(2, 3, {1, 2, 3, 4, 5, 6});
  const auto indices = to_device<int>({2});
  const Selection last(Exec(), indices, 3);
  Kokkos::deep_copy(indices, 0);
  const auto c = make_vector<double>(1);
  gemm(Exec(), 1, rows(transposed(a.view), last), to_device<double>({1, 10}), 0, c);
  EXPECT_THAT(to_vector(c), ElementsAre(63));

  const auto z = to_device<Complex>({1});
  EXPECT_THAT(message_of<ShapeError>([&] { gemm(Exec(), 1, c, c, 0, conjugate_transposed(z)); }),
              HasSubstr("conjugated"));
}

TEST(GemmArguments, ThatDoNotFitOrOverlapWriteNothing) {
  const Matrix<> x(2, 3, {1, 2, 3, 4, 5, 6});
  const Matrix<> square(2, 2, {1, 1, 0, 1});
  const auto block = [&](Index first) { return strided(x.cells.data() + first, 2, 3, 2, 1); };
  EXPECT_THAT(message_of<ShapeError>([&] { gemm(Exec(), 1, square.view, square.view, 0, x.view); }),
              HasSubstr("C is 2 x 3"));
  EXPECT_THAT(
      message_of<OverlapError>([&] { gemm(Exec(), 1, block(0), square.view, 0, block(1)); }),
      HasSubstr("with A"));
  EXPECT_THAT(
      message_of<OverlapError>([&] { gemm(Exec(), 1, square.view, block(0), 0, block(0)); }),
      HasSubstr("with B"));
  EXPECT_THAT(x.values(), ElementsAre(1, 2, 3, 4, 5, 6));
  gemm(Exec(), 1, block(0), square.view, 0, block(0));
  EXPECT_THAT(x.values(), ElementsAre(1, 3, 3, 4, 9, 6));

  const Matrix<> wide(1, 65, std::vector(65, 1.0));
  EXPECT_THROW(
      gemm(Exec(), 1, wide.view, Matrix<>(65, 65, std::vector(4225, 1.0)).view, 0, wide.view),
      OverlapError);
}

TEST(GemmArguments, InterleavedSelectionsOfOneArrayWork) {
  const Matrix<> x(1, 4, {1, -1, 2, -1});
  const Selection even(Exec(), to_device<int>({0, 2}), 4);
  const Selection odd(Exec(), to_device<int>({1, 3}), 4);
  gemm(Exec(), 1, columns(x.view, even), Matrix<>(2, 2, {1, 2, 3, 4}).view, 1,
       columns(x.view, odd));
  EXPECT_THAT(x.values(), ElementsAre(1, 6, 2, 9));

  // Only the middle indices agree, so the overlap is not proven.
  const Matrix<> y(1, 6, {1, -1, 2, -1, 3, -1});
  gemm(Exec(), 1, columns(y.view, Selection(Exec(), to_device<int>({0, 2, 4}), 6)),
       Matrix<>(3, 3, std::vector(9, 1.0)).view, 0,
       columns(y.view, Selection(Exec(), to_device<int>({1, 2, 5}), 6)));
  EXPECT_THAT(y.values(), ElementsAre(1, 6, 6, -1, 3, 6));
}

using Batch = Kokkos::View<double***, Kokkos::LayoutRight, Memory, Kokkos::MemoryUnmanaged>;

TEST(GemmBatches, MayShareAnOperandAndBeTransposed) {
  const auto cells = to_device<double>({1, 2, 3, 4, 5, 6, 7, 8});
  const Batch a(cells.data(), 2, 2, 2);
  const auto results = make_vector<double>(8);
  const Batch c(results.data(), 2, 2, 2);
  gemm(Exec(), 1, transposed(a), a, 0, c);
  EXPECT_THAT(to_vector(results), ElementsAre(10, 14, 14, 20, 74, 86, 86, 100));

  const Matrix<> swap(2, 2, {0, 1, 1, 0});
  gemm(Exec(), 1, swap.view, a, 0, c);
  EXPECT_THAT(to_vector(results), ElementsAre(3, 4, 1, 2, 7, 8, 5, 6));
  gemm(Exec(), 1, swap.view, swap.view, 1, c);
  EXPECT_THAT(to_vector(results), ElementsAre(4, 4, 1, 3, 8, 8, 5, 7));
  gemm(Exec(), 1, a, swap.view, 0, a);
  EXPECT_THAT(to_vector(cells), ElementsAre(2, 1, 4, 3, 6, 5, 8, 7));
  gemm(Exec(), 0, a, a, -1, c);
  EXPECT_THAT(to_vector(results), ElementsAre(-4, -4, -1, -3, -8, -8, -5, -7));
  gemm(Exec(), 1, Batch(nullptr, 0, 2, 2), swap.view, 0, Batch(nullptr, 0, 2, 2));
}

TEST(GemmBatches, ThatDoNotFitOrOverlapWriteNothing) {
  const auto cells = to_device<double>({1, 2, 3, 4, 5, 6});
  const auto batch = [&](Index first, Index count) {
    return Batch(cells.data() + first, count, 1, 1);
  };
  EXPECT_THAT(
      message_of<ShapeError>([&] { gemm(Exec(), 1, batch(0, 2), batch(2, 1), 0, batch(4, 2)); }),
      HasSubstr("the batch counts differ: B is 1 x 1 x 1 and C is 2 x 1 x 1"));
  EXPECT_THAT(
      message_of<OverlapError>([&] { gemm(Exec(), 1, batch(3, 2), batch(0, 2), 0, batch(4, 2)); }),
      HasSubstr("with A"));
  const auto first_of_c = strided(cells.data() + 4, 1, 1, 1, 1);
  EXPECT_THROW(gemm(Exec(), 1, first_of_c, batch(0, 2), 0, batch(4, 2)), OverlapError);
  EXPECT_THAT(to_vector(cells), ElementsAre(1, 2, 3, 4, 5, 6));
}

}  // namespace
}  // namespace longstride::tests
