#include <longstride/triangular/host/stretches.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace longstride::detail {
namespace {

Index work_of(Index rows, Index entries) { return rows * work_of_a_row + entries; }

/// Finds the levels, and ends each stretch as soon as its levels are wide enough.
std::vector<Stretch> cut_stretches(const TriangleRows& rows, IndexArray levels) {
  std::vector<Stretch> stretches;
  Index first_step = 0;
  Span entries;
  Span range{largest_index, 0};
  follow_levels(rows, levels, [&](Index step, Index level, Index terms) {
    entries.end += terms;
    range = {smaller(range.begin, level), larger(range.end, level + 1)};
    const Index work = work_of(step + 1 - first_step, entries.size());
    const bool is_full = work >= least_stretch_work &&
                         (work >= wanted_level_work * range.size() || work >= most_stretch_work);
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

/// How much work a stretch must stay behind the one before it.
Index lag_between(const Stretch& leader, const Stretch& follower, IndexArray offsets) {
  const auto work_before = [offsets](const Stretch& stretch, Index position) {
    return work_of(position - stretch.steps.begin, offsets[position] - stretch.entries.begin);
  };
  Index lag = 0;
  Index needed = leader.steps.begin;
  auto next = leader.segments.begin();
  for (const Segment& segment : follower.segments) {
    for (; next != leader.segments.end() && next->first_level < segment.last_level; ++next) {
      needed = next->positions.end;
    }
    lag = larger(lag, work_before(leader, needed) - work_before(follower, segment.positions.begin));
  }
  return lag;
}

/// All work, over the work that no number of threads can shorten.
Index count_useful_threads(const std::vector<Stretch>& stretches, IndexArray offsets) {
  const Stretch& last = stretches.back();
  Index longest_path = work_of(last.steps.size(), last.entries.size());
  for (std::size_t s = 1; s < stretches.size(); ++s) {
    longest_path += lag_between(stretches[s - 1], stretches[s], offsets);
  }
  const Index total = work_of(last.steps.end, last.entries.end);
  // Unknowns from another core's cache cost more, which the path does not count.
  return std::clamp<Index>((total + longest_path / 2) / longest_path, 1,
                           larger<Index>(1, total / least_stretch_work));
}

}  // namespace

Pipeline make_pipeline(const HostExecutor& host, const TriangleRows& rows, IndexArray levels,
                       const OrderedPattern& pattern) {
  Pipeline pipeline;
  pipeline.stretches = cut_stretches(rows, levels);
  const Index count = std::ssize(pipeline.stretches);
  pattern.offsets.set(0, 0);
  host.run_shares("longstride::triangular::order", count, host.workers_for(count, 1),
                  [&](Span mine) {
                    StretchSorter sorter(rows, levels, pattern);
                    for (Index s = mine.begin; s < mine.end; ++s)
                      sorter.sort(pipeline.stretches[s]);
                  });
  pipeline.useful_threads = count_useful_threads(pipeline.stretches, pattern.offsets);
  pipeline.progress = std::vector<Progress>(pipeline.stretches.size());
  return pipeline;
}

}  // namespace longstride::detail
