#include <gtest/gtest.h>

#include <longstride/base/message.hpp>
#include <longstride/gemm/team/choice.hpp>
#include "calibrate/cost_header.hpp"
#include "calibrate/products.hpp"
#include "generators/random.hpp"

// The choice of a GPU's kernel, swept without memory or a device.
namespace longstride::detail::gemm {
namespace {

using enum ScalarType;

template <bool HasDoubleMma, int MostTeams>
std::span<const int> teams_up_to(ScalarType inputs, ScalarType result) {
  static std::vector<int> counts;
  counts.clear();
  for (const KernelShape& kernel : kernels_for(inputs, result, HasDoubleMma)) {
    counts.push_back(std::min(kernel.teams_per_processor, MostTeams));
  }
  return counts;
}

/// A small one holds at most two teams of any kernel.
Device device_of(Index processors, bool has_double_mma, bool has_half_mma, bool is_small = false) {
  return {processors, has_double_mma, has_half_mma,
          has_double_mma ? (is_small ? teams_up_to<true, 2> : teams_up_to<true, 16>)
                         : (is_small ? teams_up_to<false, 2> : teams_up_to<false, 16>)};
}

struct Problem {
  Device device;
  ScalarType inputs;
  ScalarType result;
  Index count;
  Index m;
  Index n;
  Index k;
  Index layouts;  ///< A digit in base 3 for each operand.
  bool in_place;

  static Problem drawn(Index seed) {
    generators::Random random(seed);
    const auto up_to = [&](int bits) {
      return 1 + random.below(Index{1} << random.below(bits + 1));
    };
    const auto result = static_cast<ScalarType>(static_cast<int>(float32) + random.below(4));
    const bool in_place = seed % 7 == 0;
    Problem problem{device_of(up_to(9), seed % 2 == 0, seed % 3 == 0, seed % 11 == 0),
                    seed % 5 == 0 && !in_place ? float16 : result,
                    result,
                    0,
                    0,
                    0,
                    0,
                    random.below(27),
                    in_place};
    do {
      problem.count = seed % 4 == 0 ? up_to(33) : 1;
      problem.m = up_to(33);
      problem.k = up_to(in_place ? 6 : 33);
      problem.n = in_place ? problem.k : up_to(33);
    } while (static_cast<double>(problem.count) * problem.largest_matrix() > 0x1p36);
    return problem;
  }

  [[nodiscard]] double largest_matrix() const {
    const auto size = [](Index rows, Index columns) {
      return static_cast<double>(rows) * static_cast<double>(columns);
    };
    return std::max({size(m, k), size(k, n), size(m, n)});
  }

  /// Column-major, row-major, or with the batch index as the fastest.
  [[nodiscard]] Operand operand(ScalarType type, Index rows, Index columns, Index layout) const {
    const Index step = element_bytes(type) * (layout == 2 ? count : 1);
    return {nullptr,
            type,
            false,
            {rows, step * (layout == 1 ? columns : 1)},
            {columns, step * (layout == 1 ? 1 : rows)},
            {count, layout == 2 ? element_bytes(type) : step * rows * columns}};
  }

  [[nodiscard]] Choice choice() const {
    return choose_kernel({operand(inputs, m, k, layouts % 3),
                          operand(inputs, k, n, layouts / 3 % 3),
                          operand(result, m, n, layouts / 9),
                          {1, 0},
                          {0, 0},
                          in_place},
                         device);
  }
};

Index tiles_of(const Problem& problem, const Choice& choice) {
  return problem.count * ceil_div(choice.transposed ? problem.n : problem.m, choice.block.rows) *
         ceil_div(choice.transposed ? problem.m : problem.n, choice.block.columns);
}

Index parts_of(const Problem& problem, const Choice& choice) {
  if (choice.tail.tiles == 0) return choice.splits;
  return ceil_div(ceil_div(problem.k, choice.block.k), choice.tail.steps);
}

void expect_possible_tail(const Problem& problem, const Choice& choice, const KernelShape& shape) {
  EXPECT_TRUE(!problem.in_place && choice.splits == 1 && parts_of(problem, choice) > 1);
  Index bytes_of_part = Index{16} * choice.block.rows;
  if (shape.method == Method::matrix_vector) {
    EXPECT_EQ(choice.tail.tiles, tiles_of(problem, choice));
  } else {
    EXPECT_EQ(shape.method, Method::tiled);
    EXPECT_LE(choice.tail.tiles, tiles_of(problem, choice));
    bytes_of_part = Index{16} * shape.rows * shape.columns * shape.warps_k;
  }
  // The manual's bound on working memory.
  EXPECT_LE(choice.tail.tiles * parts_of(problem, choice) * bytes_of_part,
            problem.device.processors << 20);
}

void expect_possible(const Problem& problem) {
  const Choice choice = problem.choice();
  ASSERT_GE(choice.kernel, 0);
  ASSERT_TRUE(choice.inputs == problem.result || problem.device.has_half_mma);
  const KernelShape& shape =
      kernels_for(choice.inputs, problem.result, problem.device.has_double_mma)[choice.kernel];
  const TeamBlock& block = choice.block;
  ASSERT_GE(std::min({block.matrices, block.rows, block.columns, block.k}), 1);
  const Index n = choice.transposed ? problem.m : problem.n;
  if (problem.in_place) {
    EXPECT_TRUE(!choice.transposed && choice.splits == 1 && block.columns >= n &&
                shape.method != Method::deep);
  }
  if (choice.tail.tiles > 0) expect_possible_tail(problem, choice, shape);
  if (shape.method == Method::matrix_vector) {
    EXPECT_LE(block.rows / shape.rows * (block.k / shape.k), matrix_vector_threads);
  }
  if (shape.method == Method::direct) {
    EXPECT_TRUE(!problem.in_place && choice.splits == 1);
    return;
  }
  EXPECT_LE(block.columns, shape.columns);
  EXPECT_TRUE(shape.method == Method::tiled ||
              (problem.count == 1 && (n <= shape.columns || shape.method == Method::tall)));
  EXPECT_TRUE(shape.method != Method::tall || problem.k <= shape.k);
  EXPECT_LE(choice.splits, ceil_div(problem.k, block.k));
  if (choice.splits > 1) {
    // The manual's bound on working memory.
    EXPECT_LE(choice.splits * problem.count * problem.m * problem.n * element_bytes(problem.result),
              problem.device.processors << 20);
  }
}

TEST(GemmChoice, IsOneThatTheKernelCanRun) {
  for (Index seed = 0; seed < 20'000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(concatenate("seed ", seed));
    expect_possible(Problem::drawn(seed));
  }
}

TEST(GemmChoice, HasNoCliffWhereItSwitches) {
  constexpr double launch = 5000;
  int switches = 0;
  for (Index seed = 0; seed < 300; ++seed) {
    Problem problem = Problem::drawn(seed);
    if (problem.in_place || problem.count > 1) continue;
    Index& extent = seed % 3 == 0 ? problem.m : seed % 3 == 1 ? problem.n : problem.k;
    extent = 1;
    Choice before = problem.choice();
    while (++extent <= 260) {
      const Choice after = problem.choice();
      switches += after.kernel != before.kernel ? 1 : 0;
      // One more row or step can double the tiles, and without MMA units there are fewer sizes.
      const double growth = (launch + after.nanoseconds) / (launch + before.nanoseconds);
      // A second column also loses the matrix-vector kernel.
      ASSERT_LE(growth, problem.device.has_double_mma ? 3
                        : extent == 2                 ? 5
                                                      : 4)
          << "seed " << seed << ", at " << extent;
      ASSERT_GE(growth, 0.4) << "seed " << seed << ", at " << extent;
      before = after;
    }
  }
  EXPECT_GT(switches, 100);
}

TEST(GemmChoice, KeepsTheTallKernelFromLongRaggedRows) {
  for (const ScalarType type : {float32, float64, complex64, complex128}) {
    for (const Index m : {35, 49, 63}) {
      const Problem problem{device_of(132, true, true), type, type, 1, m, 3'000'000, 2, 0, false};
      const Choice choice = problem.choice();
      EXPECT_NE(kernels_for(type, type, true)[choice.kernel].method, Method::tall) << m;
    }
  }
}

/// A device on which scattered loads and memory cost much more than today's costs say.
std::vector<calibration::Timings> timings_of_another_device(Index seed) {
  const Device device = device_of(60, true, true);
  generators::Random random(seed);
  std::vector<calibration::Timings> products(96);
  for (Index number = 0; number < std::ssize(products); ++number) {
    const Product product = calibration::draw_product(number, random, true, {});
    for (const auto& [choice, load] : candidates_for(product, device)) {
      if (choice.splits > 1 || choice.tail.tiles > 0) continue;
      const KernelShape& shape = kernels_for(choice.inputs, product.c.type, true)[choice.kernel];
      const CostTerms rates{.step = 50,
                            .multiply_add = 0.01,
                            .scattered_load = 1,
                            .wave = 2000,
                            .kilobyte = shape.method == Method::tiled ? 400. : 100.};
      products[number].push_back(
          {choice.inputs, shape, load, 8000 + Estimate(load, rates).total(1)});
    }
  }
  return products;
}

TEST(GemmCalibration, LearnsToChooseForAnotherDevice) {
  const calibration::FittedCosts fitted = calibration::fit_costs(timings_of_another_device(1));
  const calibration::FittedCosts counting_steps{std::vector(rate_groups, CostTerms{.step = 1}), {}};
  const std::vector<calibration::Timings> unseen = timings_of_another_device(2);
  EXPECT_GT(calibration::mean_regret(counting_steps, unseen), 1.2);
  EXPECT_LT(calibration::mean_regret(fitted, unseen), 1.05);
}

TEST(GemmCalibration, WritesEachCostByName) {
  const calibration::FittedCosts costs{{{.step = 1.5}, {.kilobyte = 1234}},
                                       {{float32, Method::deep, 8, 8, 512, 1.25, 0.5}}};
  const std::string text = calibration::cost_header(costs, false, "a device");
  for (const char* line : {"{ScalarType::float32, Method::deep, 8, 8, 512, 1.25, 0.5},",
                           "// tiled\n        .step = 1.5,\n    },",
                           "// tall\n        .kilobyte = 1.23e+03,", "Costs costs_without_mma"})
    EXPECT_NE(text.find(line), std::string::npos) << line;
}

TEST(GemmChoice, SplitsALongKToOccupyEveryProcessor) {
  for (const Index processors : {16, 80, 132, 304}) {
    for (const Index side : {1, 12, 67}) {
      const Problem problem{
          device_of(processors, true, true), float64, float64, 1, side, side, 10'000'000, 1, false};
      const Choice choice = problem.choice();
      EXPECT_GE(parts_of(problem, choice) * tiles_of(problem, choice), processors);
    }
  }
}

TEST(GemmChoice, TakesNoStepWhereAWaveBegins) {
  Problem problem{device_of(132, true, true), float64, float64, 1, 1024, 2048, 4096, 0, false};
  const double first_per_row = problem.choice().nanoseconds / 1024;
  int tails = 0;
  // The first product nearly fills one wave of the largest tiles, and the second just exceeds it.
  for (; problem.m <= 4096; problem.m += 128) {
    const Choice choice = problem.choice();
    EXPECT_LT(choice.nanoseconds / static_cast<double>(problem.m), 1.1 * first_per_row)
        << problem.m;
    tails += choice.tail.tiles > 0 ? 1 : 0;
  }
  EXPECT_GT(tails, 8);
}

}  // namespace
}  // namespace longstride::detail::gemm
