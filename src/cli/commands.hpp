#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/report.hpp"

namespace longstride::cli {

struct SolveOptions {
  std::string matrix;
  bool upper = false;
  bool transpose = false;
  bool unit_diagonal = false;
  std::optional<std::string> right_side;
  std::optional<std::string> output;
};

struct SpgemmOptions {
  std::string a;
  std::optional<std::string> b;
  bool transpose_b = false;
  int offset_bits = 64;
  int repetitions = 1;
  std::optional<std::string> output;
};

Report check();
Report info(const std::string& matrix);
Report solve(const SolveOptions& options);
Report spgemm(const SpgemmOptions& options);

/// Starts Kokkos with its flags, runs the command, and adds where it ran to the report.
Report run_with_kokkos(std::vector<std::string> flags, const std::function<Report()>& command);

}  // namespace longstride::cli
