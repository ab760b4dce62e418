#include "suite.hpp"

#include <benchmark/benchmark.h>

#include <tuple>
#include <utility>

namespace longstride::benchmarks {
namespace {

/// Loads the kernels, and lets the processor's clock rise.
void warm_up(const Trial& trial) {
  constexpr double least_seconds = 0.03;
  const Kokkos::Timer timer;
  do {
    std::ignore = trial.seconds();
  } while (timer.seconds() < least_seconds);
}

}  // namespace

void Suite::add(const std::string& name, const std::function<Trial()>& prepare) {
  const auto run = [this, name, prepare](benchmark::State& state) {
    try {
      if (std::exchange(trial_name_, name) != name) {
        trial_ = {};
        refusal_.clear();
        trial_ = prepare();
        warm_up(trial_);
      }
      if (!refusal_.empty()) return state.SkipWithError(refusal_.c_str());
      while (state.KeepRunning()) state.SetIterationTime(trial_.seconds());
      const Counters counters = trial_.verified();
      state.counters.insert(counters.begin(), counters.end());
    } catch (const std::exception& error) {
      refusal_ = refusal_of(error);
      state.SkipWithError(refusal_.c_str());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

void* Suite::data_of(const std::string& name, const std::function<std::shared_ptr<void>()>& make) {
  if (input_name_ != name) {
    input_name_.clear();
    data_.reset();
    data_ = make();
    input_name_ = name;
  }
  return data_.get();
}

std::vector<Index> boundary_sizes() {
  constexpr Index giga = Index{1} << 30;
  return {1'000'000'000, giga + 1,      1'500'000'000, 2 * giga - 1,
          2 * giga + 1,  3'000'000'000, 4 * giga - 1,  4 * giga + 1};
}

}  // namespace longstride::benchmarks
