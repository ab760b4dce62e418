#include <longstride/gemm/team/kernels.hpp>
#include "gemm/forms.hpp"
#include "gemm/random_operand.hpp"

// Tiles whose k is shared among teams, which join their sums within the launch.
namespace longstride::tests {
namespace {

namespace kernels = detail::gemm;
using detail::ScalarType;
using enum ScalarType;

/// C = 2 A B - C, with random layouts.
class SharedProduct {
 public:
  SharedProduct(Random& random, ScalarType inputs, ScalarType result, Index count, Index m, Index n,
                Index k)
      : a_(random, inputs, count, m, k, true, Arrangement::strided),
        b_(random, inputs, count, k, n, true, Arrangement::packed),
        c_(random, result, count, m, n, false, Arrangement::strided),
        epsilon_(result == float32 || result == complex64 ? 0x1p-23 : 0x1p-52) {}

  kernels::Product uploaded() {
    return {a_.upload().operand, b_.upload().operand, c_.upload().operand, {2, 0}, {-1, 0}};
  }

  /// Both runs use the same memory, so the second finds what the first has left there.
  void expect_right_twice(const TeamRunner& teams, const kernels::Choice& choice,
                          const Workspace& workspace) {
    teams.run(Exec(), uploaded(), choice, workspace.pool());
    const std::vector<std::byte> found = to_vector(c_.on_device);
    const kernels::Product product = uploaded();
    teams.run(Exec(), product, choice, workspace.pool());
    ASSERT_TRUE(to_vector(c_.on_device) == found) << "the result does not repeat";
    for (Index element = 0; element < product.c.size(); ++element) {
      const Index row = element % product.m();
      const Index column = element / product.m() % product.n();
      const Index matrix = element / product.m() / product.n();
      Exact sum = -c_.at(c_.cells, matrix, row, column);
      for (Index l = 0; l < product.k(); ++l)
        sum += 2.0L * a_.at(a_.cells, matrix, row, l) * b_.at(b_.cells, matrix, l, column);
      ASSERT_LE(std::abs(c_.at(found, matrix, row, column) - sum), 64 * epsilon_ * product.k())
          << "at " << matrix << ", " << row << ", " << column;
    }
  }

 private:
  RandomOperand a_;
  RandomOperand b_;
  RandomOperand c_;
  long double epsilon_;
};

class GemmTails : public testing::TestWithParam<Form> {
 protected:
  void SetUp() override {
    if (!teams_) GTEST_SKIP() << "this form has no teams";
  }

  /// Calls check(inputs, result, kernel, shape) for each kernel of this method.
  template <class Check>
  void for_each_kernel(kernels::Method method, const Check& check) const {
    if (!teams_) FAIL() << "SetUp() skips a form without teams";
    const kernels::Device device = teams_->device;
    for (const ScalarType given : {float16, float32, float64, complex64, complex128}) {
      const ScalarType result = given == float16 ? float32 : given;
      if (kernels::narrowest_input_type(given, given, result, device) != given) continue;
      int kernel = 0;
      for (const auto& shape : kernels::kernels_for(given, result, device.has_double_mma)) {
        SCOPED_TRACE(concatenate("kernel ", kernel, " of type ", static_cast<int>(given)));
        if (shape.method == method) check(given, result, kernel, shape);
        ++kernel;
      }
    }
  }

  std::optional<TeamRunner> teams_ = teams_in(GetParam());
  Workspace workspace_;
  Random random_{1};
};
INSTANTIATE_TEST_SUITE_P(, GemmTails, testing::ValuesIn(all_forms()),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(GemmTails, FollowWholeTilesInEveryTiledKernel) {
  for_each_kernel(kernels::Method::tiled, [&](ScalarType inputs, ScalarType result, int kernel,
                                              const kernels::KernelShape& shape) {
    const bool is_batch = kernel % 2 == 1;
    SharedProduct product(random_, inputs, result, is_batch ? 3 : 0, is_batch ? 9 : shape.rows + 5,
                          is_batch ? 5 : shape.columns - 3, 4 * shape.k + 3);
    product.expect_right_twice(*teams_,
                               {.inputs = inputs,
                                .kernel = kernel,
                                .block = {1, shape.rows, shape.columns, shape.k},
                                .tail = {2, 1 + kernel % 3}},
                               workspace_);
  });
}

TEST_P(GemmTails, CoverEveryGridOfTheMatrixVectorKernel) {
  int tails = 0;
  for_each_kernel(kernels::Method::matrix_vector, [&](ScalarType type, ScalarType, int kernel,
                                                      const kernels::KernelShape&) {
    for (const auto& [m, k] : {std::pair<Index, Index>{3, 5000}, {37, 700}, {301, 45}}) {
      SharedProduct product(random_, type, type, 0, m, 1, k);
      std::vector<kernels::Candidate> all =
          kernels::candidates_for(product.uploaded(), teams_->device);
      std::erase_if(all, [&](const auto& each) { return each.choice.kernel != kernel; });
      const kernels::Choice& choice = all.at(random_.below(std::ssize(all))).choice;
      tails += choice.tail.tiles > 0 ? 1 : 0;
      product.expect_right_twice(*teams_, choice, workspace_);
    }
  });
  EXPECT_GT(tails, 0);
}

}  // namespace
}  // namespace longstride::tests
