#include "common/solve_trials.hpp"
#include "suite.hpp"

namespace longstride::benchmarks {
namespace {

void add_case(Suite& suite, const std::string& name, const std::string& source) {
  constexpr Index most_columns = 16;
  const auto input = suite.input<System>(name, source, false, most_columns);
  const std::pair<const char*, SolveJob> operations[] = {
      {"1_column", {Phase::solve}},
      {"16_column_major", {Phase::solve, most_columns}},
      {"16_row_major", {Phase::solve, most_columns, true}},
      {"analysis", {Phase::analysis}}};
  for (const auto& [operation, job] : operations) {
    for (const auto& [contender, prepare] : solve_contenders(job))
      input.add(operation, contender, prepare);
  }
}

/// A full row, a full column, and a regular matrix with as many rows.
void add_hostile_shapes(Suite& suite) {
  for (const auto& [source, is_upper] :
       {std::pair("arrow:1000000", false), {"arrow:1000000", true}, {"stencil7:100", false}}) {
    const auto input = suite.input<System>(
        concatenate("solve_hostile/", is_upper ? "upper:" : "", source), source, is_upper, 1);
    for (const auto& [operation, phase] :
         {std::pair("1_column", Phase::solve), {"analysis", Phase::analysis}}) {
      for (const auto& [contender, prepare] : solve_contenders({phase}))
        input.add(operation, contender, prepare);
    }
  }
}

}  // namespace

void add_solve(Suite& suite, const std::vector<FileInput>& files) {
  for (const char* name : {"stencil5:2048", "stencil7:160", "stencil27:100", "rmat:20",
                           "uniform:4000000:16", "chain:100000"}) {
    add_case(suite, concatenate("solve/", name), name);
  }
  // Its lower triangle has ten million entries.
  add_case(suite, "solve_other/uniform:10000:2230", "uniform:10000:2230");
  add_hostile_shapes(suite);
  for (const FileInput& file : files) {
    if (file.name.starts_with("solve")) add_case(suite, file.name, file.matrices[0].name);
  }
}

}  // namespace longstride::benchmarks
