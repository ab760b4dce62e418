#pragma once

#include <longstride/core/teams.hpp>
#include <longstride/sparse/group_marks.hpp>

namespace longstride::detail {

/// A team gathers a window of the terms into scratch memory, with all loads under way at
/// once. A thread then adds up each entry that begins in the team's share.
template <class Team, class Terms>
struct SumMarkedInScratch {
  using Scalar = typename Terms::value_type;
  static constexpr int threads = 128;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 ? 8 : 10;
  static constexpr int batch = 8;
  static constexpr int window = threads * batch;
  /// The rest of the window mostly holds the end of the last entry.
  static constexpr int share = window - 32;

  struct Scratch {
    Scalar gathered[window];
    std::uint16_t starts[window];
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  MarkedSums<Terms> job;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Scratch& scratch = *team.template scratch<Scratch>();
    const Marks& marks = job.marks;
    const Index first = team.rank() * share;
    const auto left = static_cast<int>(smaller<Index>(marks.entry_count - first, Index{window}));
    const Index first_entry = marks.before[first >> 5];
    const auto marks_before = [&](int place) {
      return static_cast<int>(marks.rank(first + place) - first_entry);
    };
    const int entries = marks_before(smaller(left, int{share}));
    const int listed = marks_before(smaller(left + 1, int{window}));
    gather(team, first, left, scratch);
    list_starts(team, first, left, first_entry, scratch);
    team.barrier();

    Scalar sum{};
    for (int entry = team.thread(); entry < entries; entry += threads) {
      const int start = scratch.starts[entry];
      const int end = entry + 1 < listed ? scratch.starts[entry + 1] : window;
      sum = scratch.gathered[start];
      for (int i = start + 1; i < end; ++i) sum += scratch.gathered[i];
      store_value(sum, job.values, first_entry + entry);
    }
    if (entries == 0 || listed > entries) return;

    const bool has_last = team.thread() == (entries - 1) % threads;
    for (Span rest{first + window, marks.place_of_leading(first_entry + entries)}; rest.size() > 0;
         rest.begin += window) {
      const auto count = static_cast<int>(smaller<Index>(rest.size(), Index{window}));
      team.barrier();
      gather(team, rest.begin, count, scratch);
      team.barrier();
      for (int i = 0; has_last && i < count; ++i) sum += scratch.gathered[i];
    }
    if (has_last) store_value(sum, job.values, first_entry + entries - 1);
  }

  LONGSTRIDE_INLINE void list_starts(const Team& team, Index first, int left, Index first_entry,
                                     Scratch& scratch) const {
    const std::uint32_t* words = job.marks.words + (first >> 5);
    const Index* before = job.marks.before + (first >> 5);
    // A thread takes neighbouring places, which lie in one word.
    const int place = team.thread() * batch;
    if (place > left) return;
    const std::uint32_t word = words[place >> 5];
    auto entry = static_cast<int>(before[place >> 5] - first_entry) +
                 arch::count_ones(word & (Marks::bit(place) - 1));
    LONGSTRIDE_UNROLL
    for (int b = 0; b < batch; ++b) {
      if ((word >> (place & 31) >> b & 1) != 0)
        scratch.starts[entry++] = static_cast<std::uint16_t>(place + b);
    }
  }

  LONGSTRIDE_INLINE void gather(const Team& team, Index first, int count, Scratch& scratch) const {
    Scalar loaded[batch];
    job.terms.load(first, loaded,
                   [&](int b) { return smaller(b * threads + team.thread(), count - 1); });
    LONGSTRIDE_UNROLL
    for (int b = 0; b < batch; ++b) scratch.gathered[b * threads + team.thread()] = loaded[b];
  }
};

/// terms.load(first, loaded, place) sets each loaded[i] to the term at first + place(i).
template <class Team, class Exec, class Terms>
void sum_marked_on_teams(const char* label, const Exec& exec, const MarkedSums<Terms>& job) {
  using Kernel = SumMarkedInScratch<Team, Terms>;
  launch_teams<Team>(label, exec, ceil_div(job.marks.entry_count, Kernel::share), Kernel{job});
}

}  // namespace longstride::detail
