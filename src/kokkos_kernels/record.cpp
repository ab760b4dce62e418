#include "record.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include <longstride/errors.hpp>

namespace longstride::hooks {
namespace {

constexpr std::array call_names{"gemm",
                                "gemv",
                                "dot",
                                "nrm2",
                                "axpby",
                                "spmv",
                                "spgemm",
                                "spgemm_symbolic",
                                "spgemm_numeric",
                                "spadd_symbolic",
                                "spadd_numeric",
                                "sptrsv_symbolic",
                                "sptrsv_solve",
                                "spiluk_symbolic",
                                "spiluk_numeric"};
static_assert(call_names.size() == static_cast<std::size_t>(Call::spiluk_numeric) + 1);

constexpr std::array outcome_names{"served",  "turned off", "other types",      "an option",
                                   "empty",   "slower",     "not our analysis", "extents",
                                   "overlap", "pattern",    "singular",         "too large"};
static_assert(outcome_names.size() == static_cast<std::size_t>(Outcome::too_large) + 1);

std::array<std::array<std::atomic<std::int64_t>, outcome_names.size()>, call_names.size()> counts;

bool read_switch(const char* name, bool if_unset) {
  const char* found = std::getenv(name);
  const std::string value = found != nullptr ? found : "";
  if (value.empty()) return if_unset;
  if (value == "on" || value == "1") return true;
  if (value == "off" || value == "0") return false;
  throw Error("longstride: " + std::string(name) + " is '" + value + "', but must be on or off");
}

std::atomic<bool>& main_switch() {
  static std::atomic<bool> is_on = read_switch("LONGSTRIDE_HOOKS", true);
  return is_on;
}

// Before main(), so that it comes last.
[[maybe_unused]] const int reports_at_exit = std::atexit([] {
  try {
    if (read_switch("LONGSTRIDE_HOOKS_REPORT", false)) std::fputs(report().c_str(), stderr);
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
});

}  // namespace

bool are_on() { return main_switch().load(std::memory_order_relaxed); }

void turn_on(bool on) { main_switch() = on; }

void record(Call call, Outcome outcome) {
  counts[static_cast<int>(call)][static_cast<int>(outcome)].fetch_add(1, std::memory_order_relaxed);
}

std::int64_t count_of(Call call, Outcome outcome) {
  return counts[static_cast<int>(call)][static_cast<int>(outcome)];
}

std::string report() {
  std::string text;
  for (std::size_t call = 0; call < counts.size(); ++call) {
    std::int64_t declined = 0;
    std::string reasons;
    for (std::size_t outcome = 1; outcome < outcome_names.size(); ++outcome) {
      const std::int64_t count = counts[call][outcome];
      if (count == 0) continue;
      declined += count;
      reasons += (reasons.empty() ? " (" : ", ") + std::string(outcome_names[outcome]) + ": " +
                 std::to_string(count);
    }
    const std::int64_t served = counts[call][0];
    if (served + declined == 0) continue;
    text += std::string("longstride: ") + call_names[call] + ": " + std::to_string(served) +
            " served, " + std::to_string(declined) + " declined" + reasons +
            (reasons.empty() ? "\n" : ")\n");
  }
  return text.empty() ? "longstride: no call reached the hooks\n" : text;
}

}  // namespace longstride::hooks
