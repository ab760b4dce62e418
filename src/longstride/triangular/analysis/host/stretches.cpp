#include <longstride/triangular/analysis/host/stretches.hpp>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <utility>

namespace longstride::detail::triangular {
namespace {

Index work_of(Index rows, Index entries) { return rows * work_of_a_row + entries; }

/// Finds the levels, and ends each stretch as soon as its levels are wide enough.
std::vector<Stretch> cut_stretches(const TriangleRows& rows, IndexArray levels, Index threads) {
  const Index wanted = wanted_stretch_work(work_of(rows.size, rows.offsets[rows.size]), threads);
  std::vector<Stretch> stretches;
  Index first_step = 0;
  Span entries;
  Span range{largest_index, 0};
  follow_levels(rows, levels, [&](Index step, Index level, Index terms) {
    entries.end += terms;
    range = {smaller(range.begin, level), larger(range.end, level + 1)};
    const Index work = work_of(step + 1 - first_step, entries.size());
    const bool is_full =
        work >= most_stretch_work || work >= larger(wanted, wanted_level_work * range.size());
    if (!is_full && step + 1 < rows.size) return;
    stretches.push_back({{first_step, step + 1}, entries, range, {}});
    first_step = step + 1;
    entries.begin = entries.end;
    range = {largest_index, 0};
  });
  return stretches;
}

/// Sorts the rows of stretches by level, and short rows by length, which spares mispredictions.
class StretchSorter {
 public:
  StretchSorter(const TriangleRows& rows, IndexArray levels, const OrderedPattern& pattern)
      : rows_(rows), levels_(levels), pattern_(pattern) {}

  void sort(Stretch& stretch) {
    find_order(stretch);
    const TriangleRows rows = rows_;  // Local copies stay in registers.
    const OrderedPattern pattern = pattern_;
    Index entry = stretch.entries.begin;
    Index position = stretch.steps.begin;
    Index segment_start = position;
    Index work = 0;
    for (const std::uint32_t item : order_) {
      const Index row = rows.step(stretch.steps.begin + item);
      const Index first = rows.first_entry(row);
      const Index terms = terms_[item];
      for (Index term = 0; term < terms; ++term) {
        pattern.keys.set(entry++, rows.columns[rows.entry(first, term)]);
      }
      pattern.row_at_position.set(position++, row);
      pattern.offsets.set(position, entry);
      work += work_of(1, terms);
      if (work < segment_work && position < stretch.steps.end) continue;
      stretch.segments.push_back(
          {{segment_start, position}, level_at(segment_start), level_at(position - 1)});
      segment_start = position;
      work = 0;
    }
  }

 private:
  static constexpr Index lengths = 8;

  [[nodiscard]] Index level_at(Index position) const {
    return levels_[rows_.step(pattern_.row_at_position[position])];
  }

  void find_order(const Stretch& stretch) {
    const TriangleRows rows = rows_;
    const auto count = static_cast<std::uint32_t>(stretch.steps.size());
    terms_.resize(count);
    keys_.resize(count);
    order_.resize(count);
    for (std::uint32_t item = 0; item < count; ++item) {
      const Index step = stretch.steps.begin + item;
      terms_[item] = rows.term_count(rows.step(step));
      keys_[item] =
          (levels_[step] - stretch.levels.begin) * lengths + smaller(terms_[item], lengths - 1);
    }
    if (std::ranges::is_sorted(keys_)) return std::iota(order_.begin(), order_.end(), 0);
    if (stretch.levels.size() > 2 * Index{count}) {
      std::iota(order_.begin(), order_.end(), 0);
      std::ranges::sort(order_, {},
                        [this](std::uint32_t item) { return std::pair(keys_[item], item); });
      return;
    }
    cursors_.assign(static_cast<std::size_t>(stretch.levels.size() * lengths), 0);
    for (const Index key : keys_) ++cursors_[key];
    std::exclusive_scan(cursors_.begin(), cursors_.end(), cursors_.begin(), std::uint32_t{0});
    for (std::uint32_t item = 0; item < count; ++item) order_[cursors_[keys_[item]]++] = item;
  }

  TriangleRows rows_;
  IndexArray levels_;
  OrderedPattern pattern_;
  std::vector<Index> terms_;
  std::vector<Index> keys_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> cursors_;
};

/// When the stretches so far have finished each level.
class LevelTimes {
 public:
  [[nodiscard]] Index below(Index level) const {
    const auto next = times_.lower_bound(level);
    return next == times_.begin() ? 0 : std::prev(next)->second;
  }

  void hold(Index level, Index until) {
    if (until <= below(level + 1)) return;
    auto next = std::next(times_.insert_or_assign(level, until).first);
    while (next != times_.end() && next->second <= until) next = times_.erase(next);
  }

 private:
  std::map<Index, Index> times_;  ///< Both ascend.
};

/// Plays the pipeline through, with work for time.
Index time_with(Index threads, const std::vector<Stretch>& stretches, IndexArray offsets) {
  std::vector<Index> free_at(static_cast<std::size_t>(threads));
  LevelTimes finished;
  for (const Stretch& stretch : stretches) {
    Index& time = *std::ranges::min_element(free_at);
    std::vector<Index> ends;
    for (const auto& [positions, first_level, last_level] : stretch.segments) {
      time = larger(time, finished.below(last_level)) +
             work_of(positions.size(), offsets[positions.end] - offsets[positions.begin]);
      ends.push_back(time + signal_work);
    }
    for (std::size_t s = 0; s < ends.size(); ++s) {
      finished.hold(stretch.segments[s].first_level, ends[s]);
    }
  }
  return std::ranges::max(free_at);
}

/// More threads must save a quarter of the time, because unknowns from another core's cache cost
/// more than the work says.
Index count_useful_threads(const std::vector<Stretch>& stretches, IndexArray offsets,
                           Index available) {
  Index best_time = work_of(stretches.back().steps.end, stretches.back().entries.end);
  const Index most = smaller(available, best_time / least_stretch_work);
  Index best = 1;
  for (auto halvings = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(most))) - 1;
       halvings >= 0; --halvings) {
    const Index threads = ceil_div(most, Index{1} << halvings);
    if (threads == 1) continue;
    const Index time = time_with(threads, stretches, offsets);
    if (time > best_time - best_time / 4) continue;
    best = threads;
    best_time = time;
  }
  return best;
}

}  // namespace

Pipeline make_pipeline(const HostExecutor& host, const TriangleRows& rows, IndexArray levels,
                       const OrderedPattern& pattern) {
  Pipeline pipeline;
  pipeline.stretches = cut_stretches(rows, levels, host.concurrency());
  const Index count = std::ssize(pipeline.stretches);
  pattern.offsets.set(0, 0);
  host.run_shares("longstride::triangular::order", count, host.workers_for(count, 1),
                  [&](Span mine) {
                    StretchSorter sorter(rows, levels, pattern);
                    for (Index s = mine.begin; s < mine.end; ++s)
                      sorter.sort(pipeline.stretches[s]);
                  });
  pipeline.useful_threads =
      count_useful_threads(pipeline.stretches, pattern.offsets, host.concurrency());
  return pipeline;
}

}  // namespace longstride::detail::triangular
