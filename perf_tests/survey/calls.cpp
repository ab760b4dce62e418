// Small calls in their plainest form, as one rank of a strong-scaled run makes them. The cases are
// those of the other surveys, timed in a queue.

#include <algorithm>

#include "survey/krylov_cases.hpp"

namespace longstride::benchmarks {
namespace {

using Renames = std::map<std::string, std::string>;

/// Enters those of `others` whose operation has a name here.
void enter(Entrants& entrants, const Entrants& others, const Renames& operations) {
  for (const Entrant& other : others) {
    if (!operations.contains(other.operation)) continue;
    entrants.push_back({operations.at(other.operation), other.contender,
                        [prepare = other.prepare] { return queued(prepare()); }});
  }
}

Renames as_they_are(std::initializer_list<const char*> operations) {
  Renames names;
  for (const char* operation : operations) names[operation] = operation;
  return names;
}

void enter_plans(Entrants& entrants, const std::string& matrix) {
  enter(entrants, open_solve(matrix),
        {{"solve", "solve"},
         {"update_values", "solver_values"},
         {"update_unchecked", "solver_unchecked"}});
  enter(entrants, open_ilu(matrix),
        {{"update_values", "ilu_values"}, {"update_unchecked", "ilu_unchecked"}});
  enter(entrants, open_sum_with_diagonal(matrix),
        {{"planned", "sum_values"}, {"planned_unchecked", "sum_unchecked"}});
  enter(entrants, open_spmv(matrix),
        as_they_are(
            {"transpose_values", "transpose_unchecked", "spmv_values", "spmv_values_unchecked"}));
  enter(entrants, open_spgemm(matrix),
        {{on_host ? "product" : "warm_pool", "spgemm"},
         {"reuse", "product_values"},
         {"reuse_unchecked", "product_unchecked"}});
}

}  // namespace

Trial queued(Trial trial) {
  constexpr double calls_in_a_queue = 300;
  // Slow calls gain nothing from a long queue.
  constexpr double most_queue_seconds = 0.02;
  std::ignore = trial.seconds();
  trial.queue_length =
      static_cast<int>(std::clamp(most_queue_seconds / trial.seconds(), 1.0, calls_in_a_queue));
  return trial;
}

Entrants open_calls(const std::string& input) {
  const std::string kind = input.substr(0, input.find(':'));
  const std::string rest = input.substr(std::min(kind.size() + 1, input.size()));
  Entrants entrants;
  if (kind == "gemm") {
    enter(entrants, open_gemm(rest), {{"product", "gemm"}});
  } else if (kind == "vectors") {
    enter(entrants, open_short_vectors(std::stoll(rest)),
          as_they_are(
              {"fill", "deep_copy", "axpby", "dot", "norm2", "dot_to_host", "norm2_to_host"}));
  } else if (kind == "spmv") {
    Renames names = as_they_are({"checked", "unchecked", "shared"});
    names["1_column"] = "copied";
    enter(entrants, open_spmv(rest), names);
  } else if (kind == "plans") {
    enter_plans(entrants, rest);
  } else {
    throw Error("unknown kind of call " + kind);
  }
  return entrants;
}

}  // namespace longstride::benchmarks
