#pragma once

// Sorts the groups that a team's registers hold, with key and source in one word.

#include <algorithm>

#include <longstride/base/bits.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/primitives/bitonic_sort.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/sparse/sortable_groups.hpp>

namespace longstride::detail {

/// A team takes consecutive groups, and lists them by the room that they need: 12 or 16 words in
/// each of 2^shift lanes. It then sorts as many of a list at a time as it has lanes for.
template <class Team>
struct SortInRegisters {
  using Word = std::uint64_t;
  /// Positive doubles have the order of their bits, and one instruction compares them.
  using Compared = std::conditional_t<Team::has_fast_double, double, Word>;
  static constexpr Word padding = Team::has_fast_double ? Word{0x7ff} << 52 : ~Word{0};
  static constexpr Index most_keys = padding >> 32;

  static constexpr int shifts = 8;
  static constexpr int threads = 1 << (shifts - 1);
  static constexpr int teams_per_processor = 4;
  static constexpr int longest = 16 * threads;
  /// A group is as much work as so many entries.
  static constexpr Index group_work = 4;
  /// For each processor, so that the last teams do not leave it idle for long.
  static constexpr Index wanted_teams = 24;
  static constexpr Index most_team_work = 32768;

  struct Scratch {
    /// One spare word a lane keeps the lanes in different banks.
    Word words[17 * threads];
    Index begins[threads];
    int lengths[threads];
    std::uint32_t counts[2 * shifts];
    std::uint8_t lists[2 * shifts][threads];
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  SortableGroups groups;  ///< Neither keys nor sources are wide.
  Index group_count;
  Index team_work;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Scratch& scratch = *team.template scratch<Scratch>();
    bool has_repeats = false;
    for (Span own = own_groups(team); own.size() > 0; own.begin += threads) {
      list_groups(team, scratch, own);
      LONGSTRIDE_NO_UNROLL
      for (int list = 0; list < 2 * shifts; ++list) {
        if (scratch.counts[list] == 0) continue;
        has_repeats |= sort_list(team, scratch, list);
        team.barrier();
      }
      team.barrier();
    }
    if (team.ballot(has_repeats) != 0 && team.lane() == 0) groups.has_repeats.raise();
  }

  /// The halves of a warp look for the two ends.
  [[nodiscard]] LONGSTRIDE_INLINE Span own_groups(const Team& team) const {
    const Index work = (team.rank() + (team.lane() < Team::lanes / 2 ? 0 : 1)) * team_work;
    const Index found = last_where_in_half(team, group_count + 1, [&](Index group) {
      return groups.offsets[group] + group * group_work <= work;
    });
    return {team.shuffle(found, 0), team.shuffle(found, Team::lanes - 1)};
  }

  LONGSTRIDE_INLINE void list_groups(const Team& team, Scratch& scratch, Span own) const {
    if (team.thread() < 2 * shifts) scratch.counts[team.thread()] = 0;
    const Span span =
        team.thread() < own.size() ? groups.group(own.begin + team.thread()) : Span{0, 0};
    team.barrier();
    if (span.size() > 1 && span.size() <= longest) {
      const auto length = static_cast<int>(span.size());
      const int shift = arch::ceil_log2((length + 15) / 16);
      const int list = 2 * shift + (length > 12 << shift ? 1 : 0);
      scratch.begins[team.thread()] = span.begin;
      scratch.lengths[team.thread()] = length;
      scratch.lists[list][team.add(scratch.counts + list, std::uint32_t{1})] =
          static_cast<std::uint8_t>(team.thread());
    }
    team.barrier();
  }

  /// Returns whether a key repeats.
  LONGSTRIDE_INLINE bool sort_list(const Team& team, Scratch& scratch, int list) const {
    const LaneGroup<Team> lanes(team, list / 2);
    const int first_of_warp = (team.thread() - team.lane()) >> lanes.shift();
    bool has_repeats = false;
    const std::uint8_t* next = scratch.lists[list];
    LONGSTRIDE_NO_UNROLL
    for (auto left = static_cast<int>(scratch.counts[list]); left > 0;
         left -= threads >> lanes.shift(), next += threads >> lanes.shift()) {
      if (first_of_warp >= left && lanes.size() <= Team::lanes) break;
      const int group = lanes.number() < left ? next[lanes.number()] : -1;
      has_repeats |=
          list % 2 == 0 ? sort<12>(lanes, scratch, group) : sort<16>(lanes, scratch, group);
    }
    return has_repeats;
  }

  /// Lanes without a group have a negative one.
  template <int N>
  LONGSTRIDE_INLINE bool sort(const LaneGroup<Team>& lanes, Scratch& scratch, int group) const {
    const int length = group >= 0 ? scratch.lengths[group] : 0;
    const Index begin = group >= 0 ? scratch.begins[group] : 0;
    const std::uint32_t* keys = static_cast<std::uint32_t*>(groups.keys.data) + begin;
    const std::uint32_t* sources = static_cast<std::uint32_t*>(groups.sources.data) + begin;
    Compared words[N];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i) {
      const int place = (i << lanes.shift()) + lanes.lane();
      words[i] = detail::bit_cast<Compared>(
          place < length ? Word{keys[place]} << 32 | sources[place] : Word{padding});
    }
    // Only groups of several warps exchange their words, so this is aligned if it is used.
    Word* sorted = scratch.words + lanes.first_thread() * (N + 1);
    sort_in_registers(lanes, words, reinterpret_cast<FourKeys<Compared>*>(sorted));
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i)
      sorted[lanes.lane() * (N + 1) + i] = detail::bit_cast<Word>(words[i]);
    lanes.barrier();
    const bool has_repeats = store<N>(lanes, scratch, begin, length);
    lanes.barrier();
    return has_repeats;
  }

  /// Neighbouring lanes store neighbouring entries. Groups of few lanes join, and take turns.
  template <int N>
  LONGSTRIDE_INLINE bool store(const LaneGroup<Team>& lanes, const Scratch& scratch,
                               Index own_begin, int own_length) const {
    const Team& team = lanes.team();
    const LaneGroup<Team> joined(team, larger(lanes.shift(), 3));
    bool has_repeats = false;
    LONGSTRIDE_NO_UNROLL
    for (int turn = 0; turn < joined.size(); turn += lanes.size()) {
      const int owner = joined.first_thread() + turn;
      const Index begin = team.shuffle(own_begin, owner & (Team::lanes - 1));
      const int length = team.shuffle(own_length, owner & (Team::lanes - 1));
      const auto word_at = [&](unsigned i) { return scratch.words[owner * (N + 1) + i + i / N]; };
      std::uint32_t* keys = static_cast<std::uint32_t*>(groups.keys.data) + begin;
      std::uint32_t* sources = static_cast<std::uint32_t*>(groups.sources.data) + begin;
      for (int i = joined.lane(); i < length; i += joined.size()) {
        const Word word = word_at(i);
        has_repeats |= i > 0 && word_at(i - 1) >> 32 == word >> 32;
        keys[i] = static_cast<std::uint32_t>(word >> 32);
        sources[i] = static_cast<std::uint32_t>(word);
      }
    }
    return has_repeats;
  }
};

/// Returns the length up to which groups are sorted.
template <class Team, class Exec>
Index sort_groups_in_registers(const char* label, const Exec& exec, const Groups& groups,
                               Index key_count) {
  using Kernel = SortInRegisters<Team>;
  if (groups.keys.array.wide || groups.sources.array.wide || key_count > Kernel::most_keys)
    return 1;
  const Index work = groups.entry_count + groups.group_count * Kernel::group_work;
  const Index team_work = std::clamp<Index>(work / (Kernel::wanted_teams * Team::processors(exec)),
                                            Kernel::longest, Kernel::most_team_work);
  launch_teams<Team>(
      label, exec, ceil_div(work, team_work),
      Kernel{{groups.arrays(), groups.has_repeats()}, groups.group_count, team_work});
  return Kernel::longest;
}

}  // namespace longstride::detail
