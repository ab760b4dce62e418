#include <longstride/gemm/host/gemm.hpp>
#include "gemm/forms.hpp"
#include "gemm/random_operand.hpp"
#include "support/recorder.hpp"

// Random operands against a serial product in long double, with a bound for each element.
namespace longstride::tests {
namespace {

using detail::Parts;
using detail::ScalarType;
using detail::SelectedOperand;
using enum ScalarType;

struct Shape {
  Index m;
  Index n;
  Index k;
  const char* kernel_for_teams;
  bool in_place = false;
};

struct Types {
  ScalarType a;
  ScalarType b;
  ScalarType c;
};

constexpr Types all_types[] = {
    {float64, float64, float64},          {float32, float32, float32},
    {complex128, complex128, complex128}, {complex64, complex64, complex64},
    {float32, float64, float64},          {float16, bfloat16, float32},
    {float64, complex64, complex128}};

constexpr Shape all_shapes[] = {
    {1, 1, 1, "tall"},         {300, 2, 3, "tall"},       {5, 270, 7, "tall"},
    {131, 17, 13, "tall"},     {70, 2, 30, "tall"},       {75, 13, 61, "tall"},
    {40, 33, 61, ""},          {1, 105, 107, "deep"},     {1, 1, 3001, "deep"},
    {2, 2, 1500, "deep"},      {3, 4, 700, "deep"},       {7, 8, 1100, "deep"},
    {15, 9, 1030, "deep"},     {31, 20, 130, "deep"},     {90, 1, 300, "deep"},
    {67, 35, 70, "tiled"},     {255, 191, 9, "tiled"},    {33, 34, 1040, "tiled"},
    {200, 5, 5, "tall", true}, {3, 16, 16, "tall", true}, {70, 64, 64, "", true}};

using Run = std::function<void(const Parts&, const SelectedOperand&, const SelectedOperand&,
                               const Parts&, const SelectedOperand&)>;

void expect_product(const Run& run, Index seed, const Shape& shape, const Types& types) {
  SCOPED_TRACE(concatenate("seed ", seed, ": ", shape.m, " x ", shape.n, " x ", shape.k));
  Random random(seed);
  RandomOperand c(random, types.c, shape.m, shape.n, false);
  RandomOperand a = shape.in_place ? c : RandomOperand(random, types.a, shape.m, shape.k, true);
  RandomOperand b(random, types.b, shape.k, shape.n, true);
  const double imaginary = c.is_complex() ? 0.25 : 0;
  const auto alpha = one_of<Parts>(random, {{1, 0}, {-1.5, imaginary}});
  const auto beta = one_of<Parts>(random, {{0, 0}, {0, 0}, {1, 0}, {0.5, -imaginary}});
  if (beta.real == 0 && !shape.in_place) std::ranges::fill(c.cells, std::byte{0xff});

  const auto result = [&] {
    const SelectedOperand output = c.upload();
    run(alpha, shape.in_place ? output : a.upload(), b.upload(), beta, output);
    return to_vector(c.on_device);
  };
  std::vector<std::byte> found = result();
  if (seed % 5 == 0) {
    ASSERT_TRUE(result() == found) << "the result does not repeat";
  }

  const double epsilon = types.c == float32 || types.c == complex64 ? 0x1p-23 : 0x1p-52;
  std::vector<Exact> column(shape.k);
  std::vector<Exact> left(shape.m * shape.k);
  for (Index i = 0; i < shape.m * shape.k; ++i) left[i] = a.at(a.cells, i / shape.k, i % shape.k);
  for (Index j = 0; j < shape.n; ++j) {
    for (Index l = 0; l < shape.k; ++l)
      column[l] = Exact(alpha.real, alpha.imaginary) * b.at(b.cells, l, j);
    for (Index i = 0; i < shape.m; ++i) {
      Exact sum = beta.real == 0 ? Exact() : Exact(beta.real, beta.imaginary) * c.at(c.cells, i, j);
      long double size = std::abs(sum);
      for (Index l = 0; l < shape.k; ++l) {
        const Exact term = left[i * shape.k + l] * column[l];
        sum += term;
        size += std::abs(term.real()) + std::abs(term.imag());
      }
      ASSERT_LE(std::abs(c.at(found, i, j) - sum), (4 + std::sqrt(shape.k)) * epsilon * size)
          << "at " << i << ", " << j;
      std::copy_n(&c.cells[c.offset(i, j)], detail::element_bytes(types.c), &found[c.offset(i, j)]);
    }
  }
  ASSERT_TRUE(found == c.cells) << "a cell outside C was written";
}

Run runner(Form form) {
  return [form](const auto&... arguments) {
    Workspace workspace;
    gemm_in(form)(Exec(), arguments..., workspace);
  };
}

class GemmForms : public testing::TestWithParam<Form> {};
INSTANTIATE_TEST_SUITE_P(, GemmForms, testing::ValuesIn(all_forms()),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(GemmForms, ReachEveryKernelInEveryType) {
  Index seed = 0;
  for (const Shape& shape : all_shapes) {
    for (const Types& types : all_types) {
      const Recorder recorder;
      expect_product(runner(GetParam()), ++seed, shape, types);
      if (&types == all_types && GetParam() == (on_host ? Form::lanes_32 : Form::native)) {
        EXPECT_THAT(recorder.kernels,
                    testing::Contains(HasSubstr(concatenate("gemm::", shape.kernel_for_teams))))
            << seed;
      }
    }
  }
}

TEST_P(GemmForms, MultiplyRandomShapes) {
  for (Index seed = 1000; seed < (GetParam() != Form::native ? 1030 : 1300); ++seed) {
    Random random(seed, 1);
    const auto extent = [&] { return random.below(one_of<Index>(random, {4, 20, 70, 140})); };
    expect_product(runner(GetParam()), seed, {extent(), extent(), extent(), ""},
                   all_types[seed % 7]);
  }
}

TEST(Gemm, FillsAWholeDeviceWithLargeTiles) {
  for (Index seed = 1; seed < (on_host ? 2 : 5); ++seed)
    expect_product(runner(Form::native), seed, {1530, 1400, 19, ""}, all_types[0]);
}

TEST(Gemm, SumsManyPartsOfALongDepth) {
  for (int type = 0; type < 4; ++type)
    expect_product(runner(Form::native), 5L * type, {3, 2, 200'001, ""}, all_types[type]);
}

TEST(Gemm, RunsOnEveryInstructionSetAndThreadCount) {
  if (!on_host) GTEST_SKIP() << "the default execution space is a device";
  Index seed = 0;
  for (int set = 0; set <= static_cast<int>(arch::best_instruction_set()); ++set) {
    for (const Shape& shape :
         {Shape{211, 53, 270, ""}, {7, 2100, 5, ""}, {500, 3, 20, ""}, {500, 30, 30, "", true}}) {
      for (const Types& types : all_types) {
        const PretendThreads threads(++seed % 6 + 1);
        expect_product(
            [&](const Parts& alpha, const auto& a, const auto& b, const Parts& beta,
                const auto& c) {
              const detail::HostGemm plan(
                  {a.operand, b.operand, c.operand, alpha, beta, shape.in_place}, threads,
                  static_cast<arch::InstructionSet>(set));
              plan.run(plan.product(), {}, make_vector<std::byte>(plan.panel_bytes()).data());
            },
            seed, shape, types);
      }
    }
  }
}

}  // namespace
}  // namespace longstride::tests
