#include <set>

#include "gemm/forms.hpp"
#include "gemm/random_operand.hpp"

// The kernels for batches on teams: each way in which they cut a batch, and their plans.
namespace longstride::tests {
namespace {

using detail::Parts;
using detail::ScalarType;
using namespace detail::gemm;
using enum ScalarType;

constexpr ScalarType results[] = {float32, float64, complex64, complex128};

struct Batch {
  Batch(Random& random, ScalarType inputs, ScalarType result, Index count, Index m, Index n,
        Index k, Arrangement arrangement)
      : c(random, result, count, m, n, false, arrangement),
        a(random, inputs, random.below(4) == 0 ? 0 : count, m, k, true, arrangement),
        b(random, result, count, k, n, true, arrangement) {}

  RandomOperand c;
  RandomOperand a;
  RandomOperand b;
};

/// Calls visit(matrix, row, column) for each element of C.
template <class Visit>
void for_each_result(const Product& product, const Visit& visit) {
  for (Index element = 0; element < product.c.size(); ++element) {
    visit(element / product.m() / product.n(), element % product.m(),
          element / product.m() % product.n());
  }
}

std::vector<Exact> reference(const Batch& batch, const Product& product) {
  std::vector<Exact> expected;
  for_each_result(product, [&](Index matrix, Index i, Index j) {
    const auto& [c, a, b] = batch;
    Exact sum;
    for (Index l = 0; l < product.k(); ++l)
      sum += a.at(a.cells, matrix, i, l) * b.at(b.cells, matrix, l, j);
    expected.push_back(Exact(product.alpha.real) * sum +
                       Exact(product.beta.real) * c.at(c.cells, matrix, i, j));
  });
  return expected;
}

/// Also checks that nothing else was written.
void expect_result(const RandomOperand& c, const Product& product,
                   const std::vector<Exact>& expected) {
  std::vector<std::byte> found = to_vector(c.on_device);
  const bool is_single = product.c.type == float32 || product.c.type == complex64;
  const double bound = (is_single ? 0x1p-19 : 0x1p-48) * static_cast<double>(1 + product.k());
  auto next = expected.begin();
  Index wrong = 0;
  for_each_result(product, [&](Index matrix, Index i, Index j) {
    wrong += std::norm(c.at(found, matrix, i, j) - *next++) <= bound * bound ? 0 : 1;
    const Index offset = c.offset(matrix, i, j);
    std::copy_n(&c.cells[offset], detail::element_bytes(product.c.type), &found[offset]);
  });
  ASSERT_EQ(wrong, 0);
  ASSERT_TRUE(found == c.cells) << "a cell outside C was written";
}

class GemmBatchForms : public testing::TestWithParam<Form> {};
INSTANTIATE_TEST_SUITE_P(, GemmBatchForms, testing::ValuesIn(all_forms()),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(GemmBatchForms, RunEveryKernelInEveryWay) {
  const std::optional<BatchRunner> teams = batch_teams_in(GetParam());
  if (!teams) GTEST_SKIP() << "this form has no teams";
  const BatchDevice device{1, teams->has_mma};
  std::set<std::pair<ScalarType, int>> kernels;
  std::set<std::array<int, 6>> ways;
  for (Index seed = 0; seed < 96; ++seed) {
    Random random(seed);
    const ScalarType result = results[seed % 4];
    const auto widest = one_of<Index>(random, {5, 20, 45});
    const auto extent = [&] { return widest - random.below(widest); };
    const Index m = extent();
    const Index n = extent();
    const Index k = seed % 7 == 0 ? 3 * widest : extent();
    const Index count = 2 + random.below(widest == 5 ? 300 : widest == 20 ? 40 : 8);
    const Arrangement arrangements[] = {Arrangement::packed, Arrangement::interleaved,
                                        Arrangement::strided};
    Batch batch(random, seed % 5 == 0 ? float32 : result, result, count, m, n, k,
                arrangements[seed % 3]);
    const bool only_stores = random.below(2) == 0;
    Product product(batch.a.upload().operand, batch.b.upload().operand, batch.c.upload().operand,
                    {only_stores ? 1 : -1.5, 0}, {only_stores ? 0 : 0.5, 0});
    const std::vector<Exact> expected = reference(batch, product);
    int runs = 0;
    for (const BatchPlan& plan : batch_candidates(product, device)) {
      const BatchBlock& block = plan.block;
      const BatchShape& shape = batch_kernels(result, device.has_mma)[plan.kernel];
      const BatchLayout layout(plan.transposed ? product.transposed() : product, shape, block);
      const std::array way{
          int{shape.uses_mma},       block.k < k ? block.stages : 0,
          int{layout.rounds > 1},    int{block.stages_results},
          int{block.matrices_first}, int{Index{block.rows} * block.columns < m * n}};
      const bool is_new_way = ways.insert(way).second;
      const bool is_new_kernel = kernels.emplace(result, plan.kernel).second;
      if (runs >= (on_host ? 1 : 8) && !is_new_way && !is_new_kernel) continue;
      SCOPED_TRACE(concatenate("seed ", seed, ", run ", runs++));
      product.c = batch.c.upload().operand;
      teams->run(Exec(), product, plan);
      ASSERT_NO_FATAL_FAILURE(expect_result(batch.c, product, expected));
    }
  }
  EXPECT_EQ(kernels.size(), device.has_mma ? 16 : 14);
  EXPECT_GE(ways.size(), 24);
}

/// Column-major, row-major, or with the batch index as the fastest, and perhaps with gaps.
Operand operand_without_memory(Random& random, ScalarType type, Index count, Index rows,
                               Index columns) {
  const Index layout = random.below(3);
  const Index gap = one_of<Index>(random, {0, 0, 1, 8});
  const Index step = detail::element_bytes(type) * (layout == 2 ? count + gap : 1);
  return {
      nullptr,
      type,
      false,
      {rows, step * (layout == 1 ? columns + gap : 1)},
      {columns, step * (layout == 1 ? 1 : rows + gap)},
      {count, layout == 2 ? detail::element_bytes(type) : step * (rows + gap) * (columns + gap)}};
}

TEST(GemmBatchPlan, IsOneThatTheKernelCanRun) {
  for (Index seed = 0; seed < 4000; ++seed) {
    Random random(seed);
    const auto up_to = [&](int bits) {
      return 1 + random.below(Index{1} << random.below(bits + 1));
    };
    const ScalarType type = results[seed % 4];
    const bool in_place = seed % 7 == 0;
    const Index count = 1 + up_to(34);
    const Index m = up_to(10);
    const Index k = up_to(in_place ? 6 : 10);
    const Index n = in_place ? k : up_to(10);
    const Operand c = operand_without_memory(random, type, count, m, n);
    const Product product(in_place ? c : operand_without_memory(random, type, count, m, k),
                          operand_without_memory(random, type, count, k, n), c, {1, 0}, {0, 0},
                          in_place);
    const BatchDevice device{up_to(9), seed % 3 == 0};
    const std::optional<BatchPlan> plan = plan_batch(product, device);
    if (!plan) {
      ASSERT_FALSE(suits_only_batch_kernels(product)) << seed;
      continue;
    }
    const BatchBlock& block = plan->block;
    const BatchShape& shape = batch_kernels(type, device.has_mma)[plan->kernel];
    const BatchLayout layout(plan->transposed ? product.transposed() : product, shape, block);
    ASSERT_GE(std::min({block.matrices, block.rows, block.columns, block.k}), 1) << seed;
    ASSERT_LE(layout.bytes, shape.scratch_bytes()) << seed;
    ASSERT_TRUE(layout.rounds == 1 || (block.k == k && block.stages == 1)) << seed;
    ASSERT_TRUE(!in_place || (!plan->transposed && block.columns == n)) << seed;
  }
}

}  // namespace
}  // namespace longstride::tests
