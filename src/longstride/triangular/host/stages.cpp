#include <longstride/triangular/host/stages.hpp>

#include <algorithm>
#include <numeric>

namespace longstride::detail {
namespace {

// Costs count entries of the matrix, about a nanosecond each.
constexpr Index row_cost = 4;
constexpr Index kernel_cost = 2000;
constexpr Index kernel_cost_per_thread = 250;
constexpr Index least_task_cost = 1000;

/// Runs of consecutive steps, each with the first stage in which it can start.
struct Blocks {
  std::vector<Index> stage_of_step;
  std::vector<bool> starts_block;
  Index stage_count = 0;
};

/// A step joins the block before it if it needs that block and nothing that would delay it.
Blocks find_blocks(const Dependencies& graph, Index longest) {
  const auto size = static_cast<std::size_t>(graph.step_count);
  Blocks blocks{std::vector<Index>(size), std::vector<bool>(size)};
  Index start = 0;
  for (Index step = 0; step < graph.step_count; ++step) {
    Index earliest = 0;
    bool needs_block = false;
    for (Index d = graph.offsets[step]; d < graph.offsets[step + 1]; ++d) {
      const Index needed = graph.steps[d];
      needs_block |= needed >= start;
      if (needed < start) earliest = std::max(earliest, blocks.stage_of_step[needed] + 1);
    }
    const Index current = blocks.stage_of_step[start];
    if (needs_block && earliest <= current && step - start < longest) {
      blocks.stage_of_step[step] = current;
      continue;
    }
    start = step;
    blocks.starts_block[step] = true;
    blocks.stage_of_step[step] = needs_block ? std::max(earliest, current + 1) : earliest;
    blocks.stage_count = std::max(blocks.stage_count, blocks.stage_of_step[step] + 1);
  }
  return blocks;
}

/// A stable counting sort. The stage offsets count positions.
StagedOrder sort_by_stage(const Blocks& blocks) {
  StagedOrder order{blocks.stage_count, std::vector<Index>(blocks.stage_of_step.size()), {}};
  std::vector<Index>& offsets = order.stages.stage_offsets;
  offsets.resize(static_cast<std::size_t>(blocks.stage_count) + 1);
  for (const Index stage : blocks.stage_of_step) ++offsets[stage + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Index> next = offsets;
  Index step = 0;
  for (const Index stage : blocks.stage_of_step) order.step_at_position[next[stage]++] = step++;
  return order;
}

class TaskCutter {
 public:
  TaskCutter(const Dependencies& graph, const Blocks& blocks, const std::vector<Index>& steps,
             Index threads)
      : graph_(graph),
        blocks_(blocks),
        steps_(steps),
        threads_(threads),
        launch_cost_(kernel_cost + kernel_cost_per_thread * threads) {}

  void add_stage(Index begin, Index end) {
    Index total = 0;
    for (Index p = begin; p < end; ++p) total += cost(p);
    const Index tasks = std::clamp<Index>(total / least_task_cost, 1, threads_);

    std::vector<Index> ends;
    Index done = 0;
    Index task_start = 0;
    Index longest = 0;
    for (Index p = begin; p < end; ++p) {
      done += cost(p);
      const bool share_is_full = done * tasks >= total * (std::ssize(ends) + 1);
      if (p + 1 == end || (share_is_full && blocks_.starts_block[steps_[p + 1]])) {
        ends.push_back(p + 1);
        longest = std::max(longest, done - task_start);
        task_start = done;
      }
    }
    if (longest + launch_cost_ < total) return append(ends, longest, false);
    if (!last_is_serial_) return append({end}, total, true);
    stages_.task_offsets.back() = end;
    estimate_ += total;
  }

  [[nodiscard]] Index estimate() const { return estimate_; }
  [[nodiscard]] const Stages& stages() const { return stages_; }

 private:
  [[nodiscard]] Index cost(Index position) const {
    return row_cost + graph_.offsets[steps_[position] + 1] - graph_.offsets[steps_[position]];
  }

  void append(const std::vector<Index>& task_ends, Index longest, bool is_serial) {
    stages_.task_offsets.insert(stages_.task_offsets.end(), task_ends.begin(), task_ends.end());
    stages_.stage_offsets.push_back(std::ssize(stages_.task_offsets) - 1);
    estimate_ += longest + launch_cost_;
    last_is_serial_ = is_serial;
  }

  const Dependencies& graph_;
  const Blocks& blocks_;
  const std::vector<Index>& steps_;
  Index threads_;
  Index launch_cost_;
  Stages stages_;
  Index estimate_ = 0;
  bool last_is_serial_ = false;
};

}  // namespace

StagedOrder schedule_for_threads(const Dependencies& dependencies, Index threads) {
  const Index steps = dependencies.step_count;
  const Index level_count = find_blocks(dependencies, 1).stage_count;
  const Blocks blocks = find_blocks(dependencies, 256);
  StagedOrder order = sort_by_stage(blocks);
  order.level_count = level_count;

  TaskCutter cutter(dependencies, blocks, order.step_at_position, threads);
  for (Index stage = 0; stage < blocks.stage_count; ++stage) {
    cutter.add_stage(order.stages.stage_offsets[stage], order.stages.stage_offsets[stage + 1]);
  }
  // Leaving the natural order costs locality, which the estimate does not count.
  const Index serial_cost = steps * row_cost + dependencies.offsets[steps];
  if (cutter.estimate() * 3 < serial_cost * 2) {
    order.stages = cutter.stages();
  } else {
    std::iota(order.step_at_position.begin(), order.step_at_position.end(), 0);
    order.stages = {{0, steps}, {0, 1}};
  }
  return order;
}

}  // namespace longstride::detail
