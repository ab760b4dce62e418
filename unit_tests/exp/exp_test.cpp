#include <longstride/exp.hpp>

#include <numbers>

#include <longstride/complex_exp.hpp>
#include <longstride/exp/host/exp.hpp>
#include "checks/ulps.hpp"
#include "exp/reference.hpp"
#include "support/device.hpp"

namespace longstride::tests {
namespace {

template <class Real>
using Numbers = std::vector<Kokkos::complex<Real>>;
constexpr double infinity = HUGE_VAL;

template <class Real>
Numbers<Real> exp_of(const Numbers<Real>& arguments) {
  const auto view = to_device(arguments);
  longstride::exp(Exec(), view, view);
  return to_vector(view);
}

template <class Real>
Numbers<Real> exp_in_a_kernel(const Numbers<Real>& arguments) {
  const auto view = to_device(arguments);
  for_all(std::ssize(arguments), KOKKOS_LAMBDA(Index i) { view(i) = complex_exp(view(i)); });
  return to_vector(view);
}

template <class Real>
Numbers<Real> exp_with(arch::InstructionSet set, Numbers<Real> numbers) {
  const auto array = detail::lower(
      Kokkos::View<Kokkos::complex<Real>*, Kokkos::HostSpace>(numbers.data(), numbers.size()));
  detail::exp::exp_on_host<Real>(PretendThreads(3), set, array, array);
  return numbers;
}

/// As a device without fast double computes it.
template <class Real>
Numbers<Real> exp_in_its_own_type(Numbers<Real> numbers) {
  for (auto& z : numbers)
    z = detail::from_parts<Kokkos::complex<Real>>(
        detail::exp::evaluate_exp<Real>(z.real(), z.imag()));
  return numbers;
}

template <class Real>
Numbers<Real> hard_arguments() {
  using Limits = std::numeric_limits<Real>;
  // The double and the float that are closest to a multiple of pi/2.
  Numbers<Real> arguments{
      {0, static_cast<Real>(sizeof(Real) == 8 ? 6381956970095103 * 0x1p797 : 16367173 * 0x1p72)},
      {1, Limits::max()},
      {Limits::max(), Limits::denorm_min()},
      {Limits::lowest(), 1}};
  for (Index i = 0; i < 60'000; ++i) {
    Random random(i);
    const auto any_size = [&](int least, int most) {
      return std::ldexp(random.signed_fraction(),
                        least + static_cast<int>(random.below(most - least + 1)));
    };
    const double range = 0.7 * Limits::max_exponent;
    const double x = one_of(random, {3.0, range, 2.2 * range}) * random.signed_fraction();
    const double y =
        one_of(random, {7 * random.signed_fraction(), any_size(0, 56),
                        any_size(Limits::min_exponent - Limits::digits, Limits::max_exponent - 1),
                        multiple_of_half_pi(std::round(any_size(1, 52)))});
    arguments.emplace_back(static_cast<Real>(x), static_cast<Real>(y));
  }
  return arguments;
}

template <class Real>
void expect_accurate() {
  const auto arguments = hard_arguments<Real>();
  std::map<std::string, Numbers<Real>> results{{Exec::name(), exp_of(arguments)},
                                               {"complex_exp", exp_in_a_kernel(arguments)},
                                               {"own_type", exp_in_its_own_type(arguments)}};
  for (int set = 0; set <= static_cast<int>(arch::best_instruction_set()); ++set) {
    results[concatenate("host_", 128 << set, "_bits")] =
        exp_with(static_cast<arch::InstructionSet>(set), arguments);
  }
  std::map<std::string, double> worst;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto exact = reference_exp(arguments[i].real(), arguments[i].imag());
    for (const auto& [name, found] : results) {
      const double error =
          std::max(ulps(found[i].real(), exact.real()), ulps(found[i].imag(), exact.imag()));
      ASSERT_LE(error, 4) << name << " at " << std::hexfloat << arguments[i].real() << ", "
                          << arguments[i].imag();
      worst[name] = std::max(worst[name], error);
    }
  }
  for (const auto& [name, error] : worst)
    std::cout << name << ": worst error " << error << " ulp\n";
}

TEST(Exp, DoubleIsWithinFourUlp) { expect_accurate<double>(); }
TEST(Exp, FloatIsWithinFourUlp) { expect_accurate<float>(); }

TEST(Exp, ReducesLargeAngles) {
  const auto found = exp_of<double>({{0, 1e6}, {0, 1e7}});
  EXPECT_DOUBLE_EQ(found[0].real(), 0.9367521275331447);
  EXPECT_DOUBLE_EQ(found[0].imag(), -0.34999350217129294);
  EXPECT_DOUBLE_EQ(found[1].real(), -0.9072703861817396);
  EXPECT_DOUBLE_EQ(found[1].imag(), 0.4205477931907825);
}

TEST(Exp, OverflowsOnlyWhereTheResultDoes) {
  const auto found = exp_of<double>(
      {{710, 1.5}, {710, 0}, {710, 1e-300}, {-infinity, infinity}, {std::nan(""), 0}});
  EXPECT_NEAR(found[0].real(), 1.58e307, 1e305);
  EXPECT_EQ(found[1], Complex(infinity, 0));
  EXPECT_EQ(found[2].real(), infinity);
  EXPECT_NEAR(found[2].imag(), 2.234e8, 1e5);
  EXPECT_EQ(found[3], Complex(0, 0));
  EXPECT_TRUE(std::isnan(found[4].real()) && found[4].imag() == 0);
  EXPECT_NEAR(exp_of<float>({{89, std::numbers::pi_v<float> / 4}})[0].real(), 3.1746e38, 1e35);
}

bool matches(double found, double expected, bool any_sign) {
  if (any_sign) found = std::copysign(found, expected);
  return ulps(found, expected) <= 4 &&
         (std::isnan(expected) || std::signbit(found) == std::signbit(expected));
}

TEST(Exp, FloatArithmeticKeepsTheSpecialValues) {
  const float largest = std::numeric_limits<float>::max();
  Numbers<float> arguments;
  for (const float x :
       {0.0F, 1.0F, 88.0F, 89.0F, 104.0F, 190.0F, largest, HUGE_VALF, std::nanf("")}) {
    for (const float y : {0.0F, 0x1p-149F, 1.5F, 3.0F, largest, HUGE_VALF, std::nanf("")})
      arguments.insert(arguments.end(), {{x, y}, {-x, y}, {x, -y}, {-x, -y}});
  }
  const auto found = exp_in_its_own_type(arguments);
  const auto expected = exp_with(arch::best_instruction_set(), arguments);
  const auto agree = [](float a, float b) {
    return ulps(a, b) <= 4 && (std::isnan(b) || std::signbit(a) == std::signbit(b));
  };
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    EXPECT_TRUE(agree(found[i].real(), expected[i].real()) &&
                agree(found[i].imag(), expected[i].imag()))
        << arguments[i] << " gave " << found[i];
  }
}

TEST(Exp, AgreesWithTheCasesOfCPython) {
  LONGSTRIDE_NEEDS_DATA();
  std::ifstream file(data_folder() / "complex_exp_cpython.txt");
  int cases = 0;
  for (std::string line; std::getline(file, line);) {
    double x = 0, y = 0, real = 0, imaginary = 0;
    if (std::sscanf(line.c_str(), "exp%*d exp %lf %lf -> %lf %lf", &x, &y, &real, &imaginary) != 4)
      continue;
    const Complex found = exp_of<double>({{x, y}})[0];
    EXPECT_TRUE(
        matches(found.real(), real, line.find("ignore-real-sign") != std::string::npos) &&
        matches(found.imag(), imaginary, line.find("ignore-imag-sign") != std::string::npos))
        << line << " gave " << found;
    ++cases;
  }
  EXPECT_GT(cases, 100);
}

TEST(Exp, KeepsEachViewsOwnStrides) {
  Numbers<double> given(900);
  for (int i = 0; i < 900; ++i) given[i] = Complex(0.001 * i, i);
  const auto x = to_device(given);
  const auto y = to_device(Numbers<double>(1300, -7.0));
  longstride::exp(Exec(), strided(y.data(), 300, 4, 2, 2), strided(x.data(), 300, 1, 2, 450));
  const auto found = to_vector(y);
  for (int i = 0; i < 1300; ++i) {
    const Complex expected =
        i < 1200 && i % 2 == 0 ? Kokkos::exp(given[i / 4 + i % 4 / 2 * 450]) : Complex(-7);
    ASSERT_LT(Kokkos::abs(found[i] - expected), 1e-14) << i;
  }
  EXPECT_THROW(longstride::exp(Exec(), y, x), ShapeError);
  EXPECT_THROW(
      longstride::exp(Exec(), Vector<Complex>(y.data() + 1, 5), Vector<Complex>(y.data(), 5)),
      OverlapError);
  EXPECT_TRUE(to_vector(y) == found);
}

}  // namespace
}  // namespace longstride::tests
