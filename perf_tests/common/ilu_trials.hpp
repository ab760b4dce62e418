#pragma once

#include "common/solve_trials.hpp"
#include "peers/ilu_peers.hpp"

namespace longstride::benchmarks {

/// A matrix with a dominant diagonal, and what its ILU makes of one vector.
struct IluSystem {
  explicit IluSystem(const std::string& source, int fill_level = 0);

  peers::Matrix matrix;
  peers::Fill fill;
  Vector<double> b;
  Vector<double> x;
  Vector<double> expected;  ///< From a serial loop.
};

using PrepareIlu = std::function<Trial(const IluSystem&)>;

/// Longstride, and each peer in each of its settings. The analysis includes the first factors, and
/// all that the solves need.
std::vector<std::pair<std::string, PrepareIlu>> ilu_contenders(Phase phase, int fill_level = 0);

}  // namespace longstride::benchmarks
