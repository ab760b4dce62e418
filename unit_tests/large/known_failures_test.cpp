#include "checks/known_failures.hpp"

#include "support/testing.hpp"

namespace longstride::tests {
namespace {

class KnownFailures : public testing::TestWithParam<checks::KnownFailure> {};
INSTANTIATE_TEST_SUITE_P(, KnownFailures, testing::ValuesIn(checks::known_failures()),
                         [](const auto& known) { return known.param.name; });

TEST_P(KnownFailures, Pass) {
  checks::Outcome outcome;
  const std::string refusal = message_of<MemoryError>([&] { outcome = GetParam().run(); });
  if (refusal != "no error") GTEST_SKIP() << refusal;
  ASSERT_EQ(outcome.wrong_elements, 0);
  if (outcome.is_reduced)
    GTEST_SKIP() << "needs more memory than there is; passed at " << outcome.size;
}

}  // namespace
}  // namespace longstride::tests
