#include <longstride/triangular/analysis/host/stretches.hpp>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <thread>
#include <utility>

namespace longstride::detail::triangular {
namespace {

Index work_of(Index rows, Index entries) { return rows * work_of_a_row + entries; }

/// What the loops below read and write.
struct Arrays {
  TriangleRows rows;
  IndexArray levels;
  OrderedPattern pattern;
};

template <class Body>
void with_known_arrays(const Arrays& arrays, const Body& body) {
  with_known_kind([&](const TriangleRows& rows, IndexArray levels,
                      auto... pattern) { body(Arrays{rows, levels, {pattern...}}); },
                  arrays.rows, arrays.levels, arrays.pattern.row_at_position,
                  arrays.pattern.offsets, arrays.pattern.keys);
}

/// Finds the levels, and calls cut(stretch) as soon as those of one are wide enough.
template <class Cut>
void cut_stretches(const Arrays arrays, Index wanted_work, const Cut& cut) {
  Index first_step = 0;
  Span entries;
  Span range{largest_index, 0};
  follow_levels(arrays.rows, arrays.levels, [&](Index step, Index level, Index terms) {
    entries.end += terms;
    range = {smaller(range.begin, level), larger(range.end, level + 1)};
    const Index work = work_of(step + 1 - first_step, entries.size());
    const bool is_full = work >= wanted_work &&
                         (work >= most_stretch_work || work >= wanted_level_work * range.size());
    if (!is_full && step + 1 < arrays.rows.size) return;
    cut(Stretch{{first_step, step + 1}, entries, range, {}});
    first_step = step + 1;
    entries.begin = entries.end;
    range = {largest_index, 0};
  });
}

/// Sorts the rows of stretches by level, and short rows by length, which spares mispredictions.
class StretchSorter {
 public:
  void sort(const Arrays arrays, Stretch& stretch) {
    find_order(arrays, stretch);
    const auto [rows, levels, pattern] = arrays;
    const auto level_at = [&](Index position) {
      return arrays.levels[arrays.rows.step(arrays.pattern.row_at_position[position])];
    };
    const Span steps = stretch.steps;
    Index entry = stretch.entries.begin;
    Index position = steps.begin;
    Index segment_start = position;
    Index work = 0;
    for (const std::uint32_t item : order_) {
      const Index row = rows.step(steps.begin + item);
      const Index first = rows.first_entry(row);
      const Index terms = terms_[item];
      for (Index term = 0; term < terms; ++term) {
        pattern.keys.set(entry++, rows.columns[rows.entry(first, term)]);
      }
      pattern.row_at_position.set(position++, row);
      pattern.offsets.set(position, entry);
      work += work_of(1, terms);
      if (work < segment_work && position < steps.end) continue;
      stretch.segments.push_back(
          {{segment_start, position}, level_at(segment_start), level_at(position - 1)});
      segment_start = position;
      work = 0;
    }
  }

 private:
  static constexpr Index lengths = 8;

  void find_order(const Arrays arrays, const Stretch& stretch) {
    const auto count = static_cast<std::uint32_t>(stretch.steps.size());
    const Index first_step = stretch.steps.begin;
    const Index first_level = stretch.levels.begin;
    terms_.resize(count);
    keys_.resize(count);
    order_.resize(count);
    for (std::uint32_t item = 0; item < count; ++item) {
      const Index terms = arrays.rows.term_count(arrays.rows.step(first_step + item));
      terms_[item] = terms;
      keys_[item] =
          (arrays.levels[first_step + item] - first_level) * lengths + smaller(terms, lengths - 1);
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

  std::vector<Index> terms_;
  std::vector<Index> keys_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> cursors_;
};

/// The first thread to arrive follows the levels. The others sort each stretch as soon as it is
/// cut, so they wait only for a thread that is running.
std::vector<Stretch> cut_and_sort(const HostExecutor& host, const Arrays& arrays) {
  const Index work = work_of(arrays.rows.size, arrays.rows.offsets[arrays.rows.size]);
  const Index wanted = smaller(wanted_stretch_work(work, host.concurrency()), most_stretch_work);
  std::vector<Stretch> stretches(static_cast<std::size_t>(work / wanted + 1));
  std::atomic_flag has_cutter;
  std::atomic<bool> is_all_cut = false;
  std::atomic<Index> cut_count = 0;
  std::atomic<Index> tickets = 0;
  host.run("longstride::triangular::order", host.workers_for(work, wanted), [&](Index) {
    if (!has_cutter.test_and_set()) {
      with_known_arrays(arrays, [&](const Arrays& known) {
        cut_stretches(known, wanted, [&](Stretch&& stretch) {
          stretches[cut_count] = std::move(stretch);
          ++cut_count;
        });
      });
      is_all_cut = true;
    }
    for (StretchSorter sorter;;) {
      const Index next = tickets++;
      while (next >= cut_count && !is_all_cut) std::this_thread::yield();
      if (next >= cut_count) return;
      with_known_arrays(arrays, [&](const Arrays& known) { sorter.sort(known, stretches[next]); });
    }
  });
  stretches.resize(static_cast<std::size_t>(cut_count.load()));
  return stretches;
}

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
  pattern.offsets.set(0, 0);
  pipeline.stretches = cut_and_sort(host, {rows, levels, pattern});
  pipeline.useful_threads =
      count_useful_threads(pipeline.stretches, pattern.offsets, host.concurrency());
  return pipeline;
}

}  // namespace longstride::detail::triangular
