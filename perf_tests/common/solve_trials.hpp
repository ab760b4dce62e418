#pragma once

#include "common/trial.hpp"
#include "peers/peers.hpp"

namespace longstride::benchmarks {

/// One triangle of a matrix, with room for `most_columns` right-hand sides.
struct System {
  System(const std::string& source, bool upper, Index most_columns);

  peers::Matrix triangle;
  bool is_upper;
  Vector<double> b;
  Vector<double> x;
};

enum class Phase : std::uint8_t { solve, analysis, update_values, update_unchecked };

struct SolveJob {
  Phase phase;
  Index columns = 1;
  bool row_major = false;
  bool shares_values = false;
};

using PrepareSolve = std::function<Trial(const System&)>;

/// Longstride, and each peer that can do the job, in each of its settings.
std::vector<std::pair<std::string, PrepareSolve>> solve_contenders(const SolveJob& job);

}  // namespace longstride::benchmarks
