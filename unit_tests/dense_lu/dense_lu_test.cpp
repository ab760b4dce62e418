#include <longstride/dense_lu.hpp>

#include <complex>

#include <longstride/dense_lu/phases.hpp>
#include "support/forms.hpp"
#include "support/placed_columns.hpp"

namespace longstride::tests {
namespace {

namespace lu = detail::dense_lu;
using detail::ScalarType;
using Blocks = Kokkos::View<double***, Kokkos::LayoutRight, Memory>;
using Sides = Kokkos::View<double**, Kokkos::LayoutRight, Memory>;

struct LuForm {
  decltype(&lu::make_factors<Exec>) factor;
  decltype(&lu::update_factors<Exec>) update;
  decltype(&lu::solve_with<Exec>) solve;
  decltype(&lu::invert_blocks<Exec>) invert;
};

LuForm dense_lu_in(Form form) {
  if (form == Form::native) {
    return {lu::make_factors<Exec>, lu::update_factors<Exec>, lu::solve_with<Exec>,
            lu::invert_blocks<Exec>};
  }
  return with_emulated_team<LuForm, team_widths>(form, []<class F>(std::type_identity<F>) {
    return LuForm{lu::check_and_factor<F, Exec>, lu::check_and_update<F, Exec>,
                  lu::check_and_solve<F, Exec>, lu::check_and_invert<F, Exec>};
  });
}

/// (count, rows, columns) with random strides, among guard cells.
class Batch {
 public:
  Batch(Random& random, ScalarType type, Index count, Index rows, Index columns)
      : type_(type),
        placement_(Placement::random(random, {count, rows, columns})),
        cells_(placement_.cell_count(), guard) {
    for (Index i = 0; i < placement_.size(); ++i) {
      cells_[placement_.cell(i)] = {random.signed_fraction(),
                                    is_complex_type(type) ? random.signed_fraction() : 0};
    }
  }

  std::complex<double>& operator()(Index matrix, Index row, Index column) {
    const auto& strides = placement_.strides;
    return cells_[placement_.first + matrix * strides[0] + row * strides[1] + column * strides[2]];
  }

  /// Also rounds the host's copy to the type.
  detail::Array upload() {
    detail::with_scalar(type_, [&]<class Scalar>(Scalar) {
      std::vector<Scalar> values(cells_.size());
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = detail::from_parts<Scalar>({cells_[i].real(), cells_[i].imag()});
      storage_ = make_vector<std::byte>(std::ssize(values) * detail::bytes_of<Scalar>);
      detail::upload(Exec(), reinterpret_cast<Scalar*>(storage_.data()), values.data(),
                     std::ssize(values));
    });
    download();
    return placement_.array_at(storage_.data(), element_bytes(type_));
  }

  void download() {
    const std::vector<std::byte> bytes = to_vector(storage_);
    for (Index i = 0; i < std::ssize(cells_); ++i) {
      const auto [real, imaginary] = load_parts(type_, bytes.data() + i * element_bytes(type_));
      cells_[i] = {real, imaginary};
    }
    EXPECT_EQ(std::ranges::count(cells_, guard), std::ssize(cells_) - placement_.size());
  }

 private:
  static constexpr double guard = 12345;

  ScalarType type_;
  Placement placement_;
  std::vector<std::complex<double>> cells_;
  Vector<std::byte> storage_;
};

/// The largest |b - A x| / (|A| |x|) in the maximum norm, in units of the type's rounding error.
template <class RightSide>
double backward_error(ScalarType type, Batch& a, Batch& x, const std::array<Index, 3>& extents,
                      const RightSide& b) {
  const auto [count, width, columns] = extents;
  double worst = 0;
  for (Index task = 0; task < count * columns; ++task) {
    const Index m = task / columns;
    const Index c = task % columns;
    double residual = 0;
    double of_a = 0;
    double of_x = 0;
    for (Index i = 0; i < width; ++i) {
      std::complex<double> sum = b(m, i, c);
      double row = 0;
      for (Index j = 0; j < width; ++j) {
        sum -= a(m, i, j) * x(m, j, c);
        row += std::abs(a(m, i, j));
      }
      residual = std::isnan(std::abs(sum)) ? HUGE_VAL : std::max(residual, std::abs(sum));
      of_a = std::max(of_a, row);
      of_x = std::max(of_x, std::abs(x(m, i, c)));
    }
    worst = std::max(worst, residual / of_a / of_x);
  }
  return worst / (type == ScalarType::float32 || type == ScalarType::complex64 ? 0x1p-24 : 0x1p-53);
}

class DenseLuForms : public testing::TestWithParam<Form> {
 protected:
  static void expect_small_errors(Random& random, ScalarType type, Index count, Index width) {
    SCOPED_TRACE(concatenate(count, " of ", width));
    const LuForm form = dense_lu_in(GetParam());
    const Index columns = 1 + random.below(3);
    Batch a(random, type, count, width, width);
    Batch b(random, type, count, width, columns);
    for (Index i = 0; i < count * width && width > 1; i += 2)
      a(i / width, i % width, i % width) = 0;
    const auto given = a.upload();
    const auto right = b.upload();
    const bool in_place = random.below(2) == 0;
    Batch x = in_place ? b : Batch(random, type, count, width, columns);
    const auto solution = x.upload();
    form.solve(Exec(), form.factor(Exec(), type, given), in_place ? solution : right, solution);
    x.download();
    EXPECT_LT(
        backward_error(type, a, x, {count, width, columns}, [&](auto... at) { return b(at...); }),
        4 + width);

    Batch inverses = in_place ? a : Batch(random, type, count, width, width);
    const auto result = inverses.upload();
    form.invert(Exec(), type, in_place ? result : given, result);
    inverses.download();
    // An inverse's residual may grow with the condition number.
    EXPECT_LT(backward_error(type, a, inverses, {count, width, width},
                             [](Index, Index i, Index j) { return i == j ? 1.0 : 0.0; }),
              100 * width);
  }
};
INSTANTIATE_TEST_SUITE_P(, DenseLuForms, testing::ValuesIn(all_forms(team_widths)),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(DenseLuForms, SolveAndInvertAtAnyStrides) {
  const bool is_slow = GetParam() != Form::native;
  for (Index seed = 0; seed < (is_slow ? 12 : 60); ++seed) {
    Random random(seed);
    const Index width = 1 + random.below(one_of<Index>(random, {4, 12, 36}));
    expect_small_errors(random, computable_type(seed),
                        1 + random.below(1 + (is_slow ? 300 : 3000) / (width * width)), width);
  }
}

TEST_P(DenseLuForms, TakeWidthsOnBothSidesOfEachKernelsLimit) {
  Random random(1);
  if (GetParam() != Form::native) {
    expect_small_errors(random, ScalarType::float64, 1, 37);
    expect_small_errors(random, ScalarType::complex128, 1, 33);
    // Only this type leaves the registers so soon.
    if (GetParam() == Form::lanes_32) expect_small_errors(random, ScalarType::complex128, 1, 97);
    return;
  }
  for (const Index limit : {2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128}) {
    for (Index kind = 0; kind < (on_host ? 2 : 8); ++kind) {
      const Index width = limit + kind % 2;
      expect_small_errors(random, computable_type(kind / 2), 1 + 300 / (width * 2), width);
    }
  }
}

TEST_P(DenseLuForms, AreBackwardStableForIllConditionedAndBadlyScaledMatrices) {
  constexpr Index width = 11;
  Random random(2);
  Batch a(random, ScalarType::float64, 4, width, width);
  Batch b(random, ScalarType::float64, 4, width, 1);
  for (Index i = 0; i < width; ++i) {
    for (Index j = 0; j < width; ++j) {
      a(0, i, j) = 1 / static_cast<double>(i + j + 1);
      a(1, i, j) *= std::pow(1e20, i - 5);
      a(2, i, j) *= std::pow(1e20, j - 5);
      a(3, i, j) *= 1e-309;
    }
    b(3, i, 0) *= 1e-300;
  }
  const LuForm form = dense_lu_in(GetParam());
  const auto right = b.upload();
  Batch x(random, ScalarType::float64, 4, width, 1);
  form.solve(Exec(), form.factor(Exec(), ScalarType::float64, a.upload()), right, x.upload());
  x.download();
  // The last matrix is subnormal, and has lost 5 bits.
  const auto of_b = [&](auto... at) { return b(at...); };
  EXPECT_LT(backward_error(ScalarType::float64, a, x, {3, width, 1}, of_b), width);
  EXPECT_LT(backward_error(ScalarType::float64, a, x, {4, width, 1}, of_b), 32 * width);
}

TEST_P(DenseLuForms, NameTheFirstSingularMatrixAndKeepWhatThereWas) {
  const LuForm form = dense_lu_in(GetParam());
  constexpr auto type = ScalarType::float64;
  const std::vector<double> good{0, 2, -4, 0};
  for (const std::vector<double>& bad : {std::vector<double>{1, 2, 2, 4},
                                         {0, 0, 0, 0},
                                         {1, 0, 0, HUGE_VAL},
                                         {1, std::nan(""), 0, 1},
                                         {1e308, 1e308, -1e308, 1e308}}) {
    std::vector<double> all;
    for (const auto* each : {&good, &bad, &good, &bad})
      all.insert(all.end(), each->begin(), each->end());
    const auto cells = to_device(all);
    const auto blocks = detail::lower(Blocks(cells.data(), 4, 2, 2));
    const auto names_it = HasSubstr("matrix 1 (counted from 0) is singular");
    EXPECT_THAT(message_of<SingularError>([&] { form.factor(Exec(), type, blocks); }), names_it);

    const auto twos = to_device<double>({2, 0, 0, 2});
    const Kokkos::View<double***, Kokkos::LayoutStride, Memory> same(
        twos.data(), Kokkos::LayoutStride(4, 0, 2, 2, 2, 1));
    lu::Factors factors = form.factor(Exec(), type, detail::lower(same));
    EXPECT_THAT(message_of<SingularError>([&] { form.update(Exec(), factors, blocks); }), names_it);
    const auto b = to_device(std::vector<double>(8, 6));
    const auto sides = detail::lower(Sides(b.data(), 4, 2));
    form.solve(Exec(), factors, sides, sides);
    EXPECT_THAT(to_vector(b), testing::Each(3));

    EXPECT_THAT(message_of<SingularError>([&] { form.invert(Exec(), type, blocks, blocks); }),
                names_it);
    const auto left = to_vector(cells);
    EXPECT_TRUE(same_bits(std::vector(left.begin() + 12, left.end()), bad));
    EXPECT_THAT(std::vector(left.begin() + 8, left.begin() + 12), ElementsAre(0, -0.25, 0.5, 0));
  }
}

TEST_P(DenseLuForms, LeaveOutOnlyTheSingularOnesOfAPackedBatch) {
  const LuForm form = dense_lu_in(GetParam());
  const bool is_slow = GetParam() != Form::native;
  for (const Index width : {3, 7, 11, 20, 40, 90, 130}) {
    if (is_slow && width > 20) break;
    SCOPED_TRACE(width);
    // Each is twice a cyclic shift, whose inverse is half its transpose.
    const Index count = 3 + 1500 / (width * width);
    std::vector<double> given(count * width * width);
    std::vector<double> expected(given.size());
    for (Index line = 0; line < count * width; ++line) {
      const Index other = line - line % width + (line + 1 + line / width) % width;
      given[line * width + other % width] = 2;
      expected[other * width + line % width] = 0.5;
    }
    const Index last = (count - 1) * width * width;
    std::fill_n(given.begin() + last, width, 0);
    given[last - 1] = HUGE_VAL;
    std::copy(given.end() - 2 * width * width, given.end(), expected.end() - 2 * width * width);
    const auto cells = to_device(given);
    const auto blocks = detail::lower(Blocks(cells.data(), count, width, width));
    EXPECT_THAT(message_of<SingularError>(
                    [&] { form.invert(Exec(), ScalarType::float64, blocks, blocks); }),
                HasSubstr(concatenate("matrix ", count - 2, " (")));
    EXPECT_EQ(to_vector(cells), expected);
  }
}

TEST(DenseLu, TakesOneMatrixForAllAndNewValues) {
  const auto cells = to_device<double>({0, 3, -2, 0, 1, 0, 0, 2});
  DenseLu<Sides> factors;
  const auto b = to_device<double>({3, -4, 6, 2});
  const Vector<double> first(b.data(), 2);
  EXPECT_THROW(factors.solve(Exec(), first, first), Error);
  factors = DenseLu(Exec(), Sides(cells.data(), 2, 2));
  factors.solve(Exec(), Sides(b.data(), 2, 2), Sides(b.data(), 2, 2));
  EXPECT_THAT(to_vector(b), ElementsAre(2, 1, -1, 2));
  for (int round = 0; round < 2; ++round) {
    factors.update_values(Exec(), Sides(cells.data() + 4, 2, 2));
    factors.solve(Exec(), first, first);
  }
  EXPECT_THAT(to_vector(b), ElementsAre(2, 0.25, -1, 2));
}

TEST(DenseLu, RefusesBadArgumentsAndTakesEmptyOnes) {
  const auto cells = to_device<double>({1, 0, 0, 1, 1, 0, 0, 1, 1});
  const Blocks blocks(cells.data(), 2, 2, 2);
  DenseLu factors(Exec(), blocks);
  const Sides b("b", 3, 2);
  EXPECT_THAT(message_of<ShapeError>([&] { factors.solve(Exec(), b, b); }),
              HasSubstr("b and x are 3 x 2 but the matrices 2 x 2 x 2"));
  EXPECT_THROW(factors.solve(Exec(), Sides(b.data(), 2, 2), Sides(b.data() + 1, 2, 2)),
               OverlapError);
  EXPECT_THROW(factors.update_values(Exec(), Blocks(cells.data(), 1, 2, 2)), ShapeError);
  EXPECT_THAT(message_of<ShapeError>([&] { DenseLu(Exec(), b); }), HasSubstr("not square"));
  EXPECT_THROW(invert(Exec(), blocks, Blocks(cells.data() + 1, 2, 2, 2)), OverlapError);
  EXPECT_THROW(invert(Exec(), blocks, Blocks("other", 3, 2, 2)), ShapeError);

  const Blocks none("none", 0, 5, 5);
  invert(Exec(), none, none);
  DenseLu(Exec(), none).solve(Exec(), Sides("b", 0, 5), Sides("x", 0, 5));
}

}  // namespace
}  // namespace longstride::tests
