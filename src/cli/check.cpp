#include "checks/known_failures.hpp"
#include "checks/limits.hpp"
#include "cli/commands.hpp"

namespace longstride::cli {

Report check() {
  const checks::ReportedLimits limits;
  Report report;
  for (const checks::KnownFailure& known : checks::known_failures()) {
    const checks::Outcome outcome = known.run();
    if (outcome.wrong_elements > 0) {
      report.failure = std::string(known.name) + " gave " + std::to_string(outcome.wrong_elements) +
                       " wrong elements";
    }
    report.cases.push_back({{"name", known.name},
                            {"size", outcome.size},
                            {"verdict", outcome.wrong_elements == 0 ? "pass" : "FAIL"},
                            {"seconds", outcome.seconds},
                            {"rate", outcome.work / outcome.seconds / 1e9},
                            {"unit", known.rate_unit},
                            {"reduced_to_fit_memory", outcome.is_reduced}});
  }
  report.fields = {{"passed", report.failure.empty()}};
  return report;
}

}  // namespace longstride::cli
