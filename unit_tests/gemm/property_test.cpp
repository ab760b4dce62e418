#include <longstride/gemm/half_results.hpp>
#include <longstride/gemm/host/gemm.hpp>
#include <longstride/gemm/real_products.hpp>
#include <longstride/gemm/team/warpgroup/choice.hpp>
#include "gemm/forms.hpp"
#include "gemm/random_operand.hpp"

// Random operands against a serial product in long double, with a bound for each element.
namespace longstride::tests {
namespace {

using detail::Parts;
using detail::ScalarType;
using detail::gemm::SelectedOperand;
using enum ScalarType;

struct Shape {
  Index m;
  Index n;
  Index k;
  bool in_place = false;
  Index count = 0;  ///< Of a batch, in which either of A and B may be shared.
  Arrangement arrangement = Arrangement::any;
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
    {float64, complex64, complex128},     {float16, float16, float32},
    {bfloat16, bfloat16, float32},        {complex64, float32, complex64},
    {float32, float16, complex128},       {float32, float32, float64},
    {float64, float64, complex128},       {float32, float32, complex64}};
constexpr Index type_count = std::size(all_types);

constexpr Types half_types[] = {{float16, float16, float32},
                                {bfloat16, bfloat16, bfloat16},
                                {bfloat16, bfloat16, float32},
                                {float16, float16, float16}};

using Run = std::function<void(const Parts&, const SelectedOperand&, const SelectedOperand&,
                               const Parts&, const SelectedOperand&)>;

struct Problem {
  Problem(Random& random, const Shape& s, const Types& types)
      : c(random, types.c, s.count, s.m, s.n, false, s.arrangement),
        a(s.in_place ? c
                     : RandomOperand(random, types.a, maybe_shared(random, s), s.m, s.k, true,
                                     s.arrangement)),
        b(random, types.b, maybe_shared(random, s), s.k, s.n, true, s.arrangement) {}

  static Index maybe_shared(Random& random, const Shape& shape) {
    return random.below(3) == 0 ? 0 : shape.count;
  }

  RandomOperand c;
  RandomOperand a;
  RandomOperand b;
};

/// Also puts the old values back into `found`, where this matrix of C lies.
void expect_matrix(const Problem& problem, Index matrix, const Shape& shape, ScalarType type,
                   Exact alpha, Exact beta, std::vector<std::byte>& found) {
  const auto& [c, a, b] = problem;
  const double epsilon = type <= float32 || type == complex64 ? 0x1p-23 : 0x1p-52;
  // Half of the last place, for the one rounding to a half type.
  const auto rounding = [type](const Exact& sum) {
    if (!is_half_type(type)) return 0.0L;
    const int exponent =
        std::ilogb(std::max(std::abs(sum), type == float16 ? 0x1p-14L : 0x1p-126L));
    return std::ldexp(1.0L, exponent - (type == float16 ? 11 : 8));
  };
  std::vector<Exact> column(shape.k);
  std::vector<Exact> left(shape.m * shape.k);
  for (Index i = 0; i < shape.m * shape.k; ++i)
    left[i] = a.at(a.cells, matrix, i / shape.k, i % shape.k);
  for (Index j = 0; j < shape.n; ++j) {
    for (Index l = 0; l < shape.k; ++l) column[l] = alpha * b.at(b.cells, matrix, l, j);
    for (Index i = 0; i < shape.m; ++i) {
      Exact sum = beta == Exact() ? Exact() : beta * c.at(c.cells, matrix, i, j);
      long double size = std::abs(sum);
      for (Index l = 0; l < shape.k; ++l) {
        const Exact term = left[i * shape.k + l] * column[l];
        sum += term;
        size += std::abs(term.real()) + std::abs(term.imag());
      }
      ASSERT_LE(std::abs(c.at(found, matrix, i, j) - sum),
                (4 + std::sqrt(shape.k)) * epsilon * size + rounding(sum))
          << "at " << matrix << ", " << i << ", " << j;
      const Index offset = c.offset(matrix, i, j);
      std::copy_n(&c.cells[offset], detail::element_bytes(type), &found[offset]);
    }
  }
}

void expect_product(const Run& run, Index seed, const Shape& shape, const Types& types) {
  SCOPED_TRACE(concatenate("seed ", seed, ": ", shape.count, " of ", shape.m, " x ", shape.n, " x ",
                           shape.k));
  Random random(seed);
  Problem problem(random, shape, types);
  RandomOperand& c = problem.c;
  const double imaginary = c.is_complex() ? 0.25 : 0;
  const auto alpha = one_of<Parts>(random, {{1, 0}, {-1.5, imaginary}});
  const auto beta = one_of<Parts>(random, {{0, 0}, {0, 0}, {1, 0}, {0.5, -imaginary}});
  if (beta.real == 0 && !shape.in_place) std::ranges::fill(c.cells, std::byte{0xff});

  const auto result = [&] {
    const SelectedOperand output = c.upload();
    run(alpha, shape.in_place ? output : problem.a.upload(), problem.b.upload(), beta, output);
    return to_vector(c.on_device);
  };
  std::vector<std::byte> found = result();
  if (seed % 5 == 0) {
    ASSERT_TRUE(result() == found) << "the result does not repeat";
  }

  for (Index matrix = 0; matrix < std::max<Index>(shape.count, 1); ++matrix) {
    ASSERT_NO_FATAL_FAILURE(expect_matrix(problem, matrix, shape, types.c,
                                          {alpha.real, alpha.imaginary},
                                          {beta.real, beta.imaginary}, found));
  }
  ASSERT_TRUE(found == c.cells) << "a cell outside C was written";
}

Run runner(Form form) {
  return [form](const auto&... arguments) {
    Workspace workspace;
    gemm_in(form)(Exec(), arguments..., workspace.pool());
  };
}

class GemmForms : public testing::TestWithParam<Form> {};
INSTANTIATE_TEST_SUITE_P(, GemmForms, testing::ValuesIn(all_forms()),
                         [](const auto& form) { return name_of(form.param); });

/// Shapes that cross each edge of what a team of this kernel takes.
std::vector<Shape> shapes_for(const detail::gemm::KernelShape& kernel) {
  const Index rows = kernel.rows;
  const Index columns = kernel.columns;
  const Index depth = kernel.k;
  using enum Arrangement;
  switch (kernel.method) {
    case detail::gemm::Method::tall:
      return {{rows + 3, 9, depth},
              {5, columns, depth - 1},
              {70, columns + 6, 3},
              {40, depth, depth, true}};
    case detail::gemm::Method::deep:
      return {{1, 1, 3001}, {3, 4, 700}, {rows + 3, columns, 1100}};
    case detail::gemm::Method::matrix_vector:
      return {{1, 1, 3001, false, 0, strided},
              {34, 1, 700, false, 0, packed},
              {1, 300 * rows + 1, 9, false, 0, strided}};
    case detail::gemm::Method::direct:
      return {{130 * rows + 1, 1, 2 * depth + 1, false, rows > 2 ? 2 : 0,
               rows > 2 ? interleaved : strided},
              {rows + 1, 2 * columns + 1, depth, false, 37, interleaved},
              {2 * rows, columns, depth + 1, false, 70, rows > 2 ? interleaved : strided}};
    default:
      return {{rows + 3, columns + 1, depth + 1},
              {rows - 8, columns, 5 * depth + 8, false, 0, packed},
              {rows, columns, 5 * depth, false, 0, packed},
              {rows + 1, columns, 5 * depth + 1, false, 0, packed},
              {24, 8, 6 * depth, false, 0, gathered_lines},
              {20, 12, 6 * depth + 4, false, 0, gathered_lines},
              {13, 7, 6 * depth - 1, false, 0, packed},
              {5, 3, 3, false, 3},
              {3, std::min<Index>(columns, 64), std::min<Index>(columns, 64), true}};
  }
}

/// Has one kernel do the work, whatever it costs. Every other product has its k split.
Run runner(const TeamRunner& teams, ScalarType inputs, int kernel, bool splits) {
  return [=](const Parts& alpha, const auto& a, const auto& b, const Parts& beta, const auto& c) {
    const detail::gemm::Product product(a.operand, b.operand, c.operand, alpha, beta,
                                        a.operand.data == c.operand.data);
    detail::gemm::Choice choice =
        detail::gemm::cheapest_with(product, teams.device, inputs, kernel);
    ASSERT_EQ(choice.kernel, kernel);
    const auto& shape =
        detail::gemm::kernels_for(inputs, c.operand.type, teams.device.has_double_mma)[kernel];
    const bool may_split = !product.in_place && shape.method <= detail::gemm::Method::deep;
    if (splits) choice.tail = {};
    choice.splits =
        splits && may_split ? std::min<Index>(3, detail::ceil_div(product.k(), shape.k)) : 1;
    const Workspace workspace;
    teams.run(Exec(), product, choice, workspace.pool());
  };
}

TEST_P(GemmForms, ReachEveryKernelInEveryType) {
  const std::optional<TeamRunner> teams = teams_in(GetParam());
  if (!teams) GTEST_SKIP() << "this form has no teams";
  Index seed = 0;
  for (const Types& types : all_types) {
    const ScalarType inputs =
        detail::gemm::narrowest_input_type(types.a, types.b, types.c, teams->device);
    const bool converts = types.a != types.c || types.b != types.c;
    const auto kernels = detail::gemm::kernels_for(inputs, types.c, teams->device.has_double_mma);
    for (int kernel = 0; kernel < std::ssize(kernels); ++kernel) {
      SCOPED_TRACE(concatenate("kernel ", kernel, " of types ", &types - all_types));
      for (const Shape& shape : shapes_for(kernels[kernel])) {
        ++seed;
        // Emulated teams are slow, and the loads that convert are the same in all tiles.
        const bool is_left_out = on_host && converts && inputs == types.c && seed % 4 != 0;
        if (converts && kernels[kernel].method == detail::gemm::Method::matrix_vector) continue;
        if (is_left_out || (shape.in_place && converts)) continue;
        const bool splits = shape.arrangement == Arrangement::any && seed % 3 == 0;
        expect_product(runner(*teams, inputs, kernel, splits), seed, shape, types);
      }
    }
  }
}

TEST_P(GemmForms, ReachEveryWarpgroupKernel) {
  const WarpgroupRunner warpgroups = warpgroups_in(GetParam());
  if (warpgroups == nullptr) GTEST_SKIP() << "this form has no warpgroups";
  using enum Arrangement;
  Index seed = 5000;
  for (int which = 0; which < std::ssize(detail::gemm::warpgroup_shapes); ++which) {
    const Index side = detail::gemm::warpgroup_shapes[which].side;
    const Index depth = detail::gemm::warpgroup_shapes[which].k;
    const auto run = [&](const Parts& alpha, const auto& a, const auto& b, const Parts& beta,
                         const auto& c) {
      const detail::gemm::Product product(a.operand, b.operand, c.operand, alpha, beta);
      ASSERT_TRUE(suits_warpgroups(product));
      const bool splits = c.operand.type == float32 && product.k() > 2 * depth && seed % 3 == 0;
      warpgroups(Exec(), product, which, splits ? 3 : 1);
    };
    // Odd extents and shifted addresses leave the copies of an operand to the threads.
    for (int round = 0; round < (on_host ? 1 : 12); ++round) {
      for (const Shape& shape : {Shape{side + 8, side - 8, depth + 8, false, 0, packed},
                                 {24, 16, 7 * depth + 8, false, 0, packed},
                                 {side - 3, 8, 5 * depth, false, 0, packed},
                                 {9, side + 1, depth - 1, false, 0, packed},
                                 {16, 8, 2 * depth, false, 3, packed},
                                 {on_host ? 8 : 19 * side, side + 8, 8, false, 0, packed},
                                 {8, 24, 3 * depth, false, 0, shifted},
                                 {40, 72, 3 * depth + 8, false, 0, gathered_lines},
                                 {16, 8, 4 * depth, false, 2, gathered_lines}}) {
        ++seed;
        expect_product(run, seed, shape, half_types[seed % 4]);
      }
    }
  }
}

TEST_P(GemmForms, GiveTheLastWaveOfWarpgroupsALaunchOfItsOwn) {
  const std::optional<TeamRunner> teams = teams_in(GetParam());
  if (!on_host || !teams || warpgroups_in(GetParam()) == nullptr)
    GTEST_SKIP() << "only emulated warpgroups are so few that this product fills a wave";
  const auto& largest = detail::gemm::warpgroup_shapes[0];
  const Index wave = teams->device.processors * largest.teams_per_processor * largest.side;
  int cuts = 0;
  const auto run = [&](const Parts& alpha, const auto& a, const auto& b, const Parts& beta,
                       const auto& c) {
    const detail::gemm::Product product(a.operand, b.operand, c.operand);
    const auto choice = choose_warpgroups(product, teams->device.processors);
    cuts += choice && choice->rest ? 1 : 0;
    runner(GetParam())(alpha, a, b, beta, c);
  };
  expect_product(run, 1, {wave + 8, 72, 1280, false, 0, Arrangement::gathered_lines},
                 half_types[0]);
  expect_product(run, 2, {72, wave + 8, 1280, false, 0, Arrangement::packed}, half_types[1]);
  EXPECT_EQ(cuts, 2);
}

TEST_P(GemmForms, GiveTheSameBitsFromHalvesAtAnyAddress) {
  const auto product_of = [&](Arrangement arrangement) {
    Random random(1);
    Problem problem(random, {40, 32, 136, false, 0, arrangement}, half_types[0]);
    runner(GetParam())({1, 0}, problem.a.upload(), problem.b.upload(), {0, 0}, problem.c.upload());
    const std::vector<std::byte> cells = to_vector(problem.c.on_device);
    return std::vector(cells.begin() + problem.c.offset(0, 0, 0),
                       cells.begin() + problem.c.offset(0, 39, 31) + sizeof(float));
  };
  EXPECT_TRUE(product_of(Arrangement::packed) == product_of(Arrangement::shifted));
}

TEST_P(GemmForms, RoundAHalfResultOnce) {
  using enum Arrangement;
  for (Index seed = 6000; seed < (GetParam() != Form::native ? 6012 : 6200); ++seed) {
    Random random(seed, 1);
    const auto extent = [&] { return random.below(one_of<Index>(random, {4, 40, 65})); };
    Shape shape{extent(),
                extent(),
                extent(),
                seed % 3 == 0,
                one_of<Index>(random, {0, 0, 3}),
                one_of(random, {any, packed})};
    if (shape.in_place) shape.k = shape.n;
    expect_product(runner(GetParam()), seed, shape, half_types[seed % 2 * 2 + 1]);
  }
}

TEST(Gemm, RoundsALargeHalfResultInBlocks) {
  const auto run = [](const Parts& alpha, const auto& a, const auto& b, const Parts& beta,
                      const auto& c) {
    const detail::gemm::Product product(a.operand, b.operand, c.operand, alpha, beta,
                                        a.operand.data == c.operand.data);
    const Workspace workspace;
    multiply_and_round(Exec(), product, 20, workspace.pool(), [&](const auto& block) {
      EXPECT_LE(block.c.size(), product.in_place ? std::max<Index>(20, product.n()) : 20);
      const auto with = [](SelectedOperand whole, const detail::gemm::Operand& part) {
        whole.operand = part;
        return whole;
      };
      runner(Form::native)({1, 0}, with(a, block.a), with(b, block.b), {0, 0},
                           SelectedOperand{block.c, {}, {}, c.is_batch});
    });
  };
  Index seed = 7000;
  for (int round = 0; round < 8; ++round) {
    for (const Shape& shape :
         {Shape{13, 9, 5}, {3, 2, 4, false, 11}, {5, 23, 3, false, 2}, {5, 27, 27, true}}) {
      expect_product(run, ++seed, shape, half_types[round % 2 * 2 + 1]);
    }
  }
}

/// Makes a real part of A or B infinite where the other is real. No imaginary part of C may notice.
void expect_infinity_in_its_part(const Run& run, Index seed, const Shape& shape,
                                 const Types& types) {
  SCOPED_TRACE(concatenate("seed ", seed));
  Random random(seed);
  Problem problem(random, shape, types);
  const bool is_in_a = problem.a.is_complex();
  RandomOperand& infinite = is_in_a ? problem.a : problem.b;
  std::byte* element = &infinite.cells[infinite.offset(0, 0, 0)];
  const float narrow = HUGE_VALF;
  const double wide = HUGE_VAL;
  const ScalarType type = is_in_a ? types.a : types.b;
  if (type == float32 || type == complex64) {
    std::memcpy(element, &narrow, sizeof(narrow));
  } else {
    std::memcpy(element, &wide, sizeof(wide));
  }
  run({2, 0}, problem.a.upload(), problem.b.upload(), {1, 0}, problem.c.upload());
  const std::vector<std::byte> found = to_vector(problem.c.on_device);
  EXPECT_TRUE(std::isinf(problem.c.at(found, 0, 0, 0).real()));
  for (Index i = 0; i < shape.m * shape.n; ++i) {
    ASSERT_TRUE(std::isfinite(problem.c.at(found, 0, i % shape.m, i / shape.m).imag())) << i;
  }
}

TEST_P(GemmForms, KeepAnInfinityInItsPartIfAnOperandIsReal) {
  const std::optional<TeamRunner> teams = teams_in(GetParam());
  Index seed = 4000;
  for (const Types& types : {Types{float64, complex128, complex128},
                             {complex64, float32, complex64},
                             {float32, float64, complex128}}) {
    for (int round = 0; round < (teams ? 2 : 60); ++round) {
      Random random(++seed, 1);
      const auto extent = [&] { return 1 + random.below(one_of<Index>(random, {2, 8, 70})); };
      const Shape shape{
          extent(),
          extent(),
          extent(),
          false,
          one_of<Index>(random, {0, 0, 20}),
          one_of(random, {Arrangement::any, Arrangement::packed, Arrangement::interleaved})};
      expect_infinity_in_its_part(runner(GetParam()), seed, shape, types);
    }
    if (!teams) continue;
    const auto kernels = detail::gemm::kernels_for(types.c, types.c, teams->device.has_double_mma);
    for (int kernel = 0; kernel < std::ssize(kernels); ++kernel) {
      if (kernels[kernel].method == detail::gemm::Method::matrix_vector) continue;
      expect_infinity_in_its_part(runner(*teams, types.c, kernel, false), ++seed,
                                  shapes_for(kernels[kernel]).front(), types);
    }
  }
}

TEST_P(GemmForms, AddRealProductsToThePartsOfC) {
  const std::optional<TeamRunner> teams = teams_in(GetParam());
  if (!teams) GTEST_SKIP() << "this form has no teams";
  const auto run = [&](const Parts& alpha, const auto& a, const auto& b, const Parts& beta,
                       const auto& c) {
    runner(GetParam())({0, 0}, a, b, beta, c);
    const detail::gemm::RealProducts parts({a.operand, b.operand, c.operand, alpha});
    int count = 0;
    const Workspace workspace;
    parts.for_each([&](const detail::gemm::Product& part) {
      teams->run(Exec(), part, detail::gemm::choose_kernel(parts.model(), teams->device),
                 workspace.pool());
      ++count;
    });
    EXPECT_EQ(count, parts.count());
  };
  Index seed = 3000;
  for (const Types& types : {Types{float64, float64, complex128},
                             {float16, float16, complex64},
                             {float64, complex64, complex128},
                             {complex64, float32, complex64}}) {
    for (const Shape& shape : {Shape{9, 5, 3}, {2, 3, 90}, {17, 1, 8}, {3, 4, 2, false, 5}}) {
      expect_product(run, ++seed, shape, types);
    }
  }
}

TEST_P(GemmForms, TakeRealProductsWhereArithmeticSetsTheTime) {
  const std::optional<TeamRunner> teams = teams_in(GetParam());
  if (!teams || !on_host)
    GTEST_SKIP() << "only emulated teams are so few that this product fills them";
  int taken = 0;
  const auto run = [&](const Parts& alpha, const auto& a, const auto& b, const Parts& beta,
                       const auto& c) {
    const detail::gemm::Product product(a.operand, b.operand, c.operand, alpha, beta);
    const double whole = detail::gemm::choose_kernel(product, teams->device).nanoseconds;
    taken += detail::gemm::choose_real_products(product, teams->device, whole) ? 1 : 0;
    runner(GetParam())(alpha, a, b, beta, c);
  };
  for (Index seed = 3101; seed < 3107; ++seed)
    expect_product(run, seed, {32, 32, 300}, {float32, float32, complex128});
  EXPECT_GT(taken, 0);
}

TEST_P(GemmForms, MultiplyRandomShapes) {
  for (Index seed = 1000; seed < (GetParam() != Form::native ? 1030 : 1300); ++seed) {
    Random random(seed, 1);
    const auto extent = [&] { return random.below(one_of<Index>(random, {4, 20, 70, 140})); };
    expect_product(runner(GetParam()), seed, {extent(), extent(), extent()},
                   all_types[seed % type_count]);
  }
}

TEST_P(GemmForms, MultiplyRandomBatches) {
  using enum Arrangement;
  for (Index seed = 2000; seed < (GetParam() != Form::native ? 2030 : 2300); ++seed) {
    Random random(seed, 1);
    const auto extent = [&] { return 1 + random.below(one_of<Index>(random, {2, 8, 40})); };
    Shape shape{extent(), extent(),
                extent(), seed % type_count < 4 && random.below(3) == 0,
                extent(), one_of(random, {any, packed, interleaved})};
    if (shape.in_place) shape.k = shape.n;
    expect_product(runner(GetParam()), seed, shape, all_types[seed % type_count]);
  }
}

TEST_P(GemmForms, OverwriteAAtEveryWidth) {
  for (Index width = 1; width <= detail::gemm::widest_in_place;
       width += GetParam() == Form::native ? 1 : 9)
    expect_product(runner(GetParam()), width, {200 - 3 * width, width, width, true},
                   all_types[width % 4]);
}

TEST(Gemm, FillsAWholeDeviceWithLargeTiles) {
  for (Index seed = 1; seed < (on_host ? 2 : 5); ++seed)
    expect_product(runner(Form::native), seed, {1530, 1400, 19}, all_types[0]);
}

TEST(Gemm, SumsManyPartsOfALongDepth) {
  for (int type = 0; type < 4; ++type)
    expect_product(runner(Form::native), 5L * type, {3, 2, 200'001}, all_types[type]);
}

TEST(Gemm, RunsOnEveryInstructionSetAndThreadCount) {
  if (!on_host) GTEST_SKIP() << "the default execution space is a device";
  Index seed = 0;
  for (int set = 0; set <= static_cast<int>(arch::best_instruction_set()); ++set) {
    for (const Shape& shape : {Shape{211, 53, 270},
                               {7, 2100, 5},
                               {500, 3, 20},
                               {500, 30, 30, true},
                               {37, 21, 300, false, 0, Arrangement::packed},
                               {27, 9, 1100, false, 0, Arrangement::packed},
                               {150, 70, 5, false, 0, Arrangement::packed}}) {
      for (const Types& types : all_types) {
        const PretendThreads threads(++seed % 6 + 1);
        expect_product(
            [&](const Parts& alpha, const auto& a, const auto& b, const Parts& beta,
                const auto& c) {
              const detail::gemm::HostGemm plan(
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
