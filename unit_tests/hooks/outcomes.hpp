#pragma once

#include <gtest/gtest.h>

#include <kokkos_kernels/record.hpp>

namespace longstride::tests {

using hooks::Call;
using hooks::Outcome;

/// `work` makes one such call, which has this outcome.
template <class Work>
void expect_outcome(Call call, Outcome outcome, const Work& work) {
  const auto before = hooks::count_of(call, outcome);
  work();
  EXPECT_EQ(hooks::count_of(call, outcome), before + 1) << hooks::report();
}

/// What `work` returns with the hooks off.
template <class Work>
auto without_hooks(const Work& work) {
  hooks::turn_on(false);
  auto result = work();
  hooks::turn_on(true);
  return result;
}

/// `work` returns its results, which are exact.
template <class Work>
void expect_same(Call call, Outcome outcome, const Work& work) {
  const auto expected = without_hooks(work);
  expect_outcome(call, outcome, [&] { EXPECT_EQ(work(), expected); });
}

}  // namespace longstride::tests
