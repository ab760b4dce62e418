#pragma once

// Schedules that run one kernel after another, and so never wait inside a kernel.

#include <vector>

#include <longstride/core/index_array.hpp>

namespace longstride::detail {

/// For each step of the substitution, the earlier steps it needs. In host memory.
struct Dependencies {
  Index step_count;
  IndexArray offsets;
  IndexArray steps;
};

/// A task is a range of positions to solve in order. The tasks of a stage are independent.
struct Stages {
  std::vector<Index> task_offsets{0};
  std::vector<Index> stage_offsets{0};
};

struct StagedOrder {
  Index level_count = 0;
  std::vector<Index> step_at_position;
  Stages stages;
};

/// Keeps runs of neighbouring rows together, for the cache. Stages too small to pay for a kernel
/// are merged into serial ones, and if threads would gain little the order is the natural one.
StagedOrder schedule_for_threads(const Dependencies& dependencies, Index threads);

}  // namespace longstride::detail
