#include "common/ilu_trials.hpp"
#include "survey/cases.hpp"

namespace longstride::benchmarks {
namespace {

template <class Input, class Contenders>
void enter(Entrants& entrants, const char* operation, const std::shared_ptr<Input>& input,
           const Contenders& contenders) {
  for (const auto& contender : contenders) {
    entrants.push_back(
        {operation, contender.first, [input, contender] { return contender.second(*input); }});
  }
}

}  // namespace

Entrants open_solve(const std::string& input) {
  constexpr Index columns = 8;
  const std::string_view upper = "upper:";
  const bool is_upper = input.starts_with(upper);
  const auto system =
      std::make_shared<System>(input.substr(is_upper ? upper.size() : 0), is_upper, columns);
  Entrants entrants;
  enter(entrants, "solve", system, solve_contenders({Phase::solve}));
  enter(entrants, "shared", system,
        solve_contenders({.phase = Phase::solve, .shares_values = true}));
  enter(entrants, "analysis", system, solve_contenders({Phase::analysis}));
  enter(entrants, "update_values", system, solve_contenders({Phase::update_values}));
  enter(entrants, "update_unchecked", system, solve_contenders({Phase::update_unchecked}));
  // These are measured against one solve of ours. The named cases have their peers.
  for (const bool row_major : {false, true}) {
    enter(entrants, row_major ? "8_row_major" : "8_column_major", system,
          std::vector{solve_contenders({Phase::solve, columns, row_major}).front()});
  }
  return entrants;
}

Entrants open_ilu(const std::string& input) {
  const auto system = std::make_shared<IluSystem>(input);
  Entrants entrants;
  enter(entrants, "set_up", system, ilu_contenders(Phase::analysis));
  enter(entrants, "update_values", system, ilu_contenders(Phase::update_values));
  enter(entrants, "update_unchecked", system, ilu_contenders(Phase::update_unchecked));
  enter(entrants, "solve", system, ilu_contenders(Phase::solve));
  return entrants;
}

Entrants open_fill(const std::string& input) {
  const int level = std::stoi(input);
  const auto system = std::make_shared<IluSystem>(input.substr(input.find(':') + 1), level);
  Entrants entrants;
  enter(entrants, "set_up", system, ilu_contenders(Phase::analysis, level));
  enter(entrants, "update_values", system, ilu_contenders(Phase::update_values, level));
  return entrants;
}

}  // namespace longstride::benchmarks
