#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/ilu/rows.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/triangular/sorted_entries.hpp>
#include <longstride/triangular/team/pack.hpp>
#include <longstride/triangular/team/ticket.hpp>

namespace longstride::detail::ilu {

/// ILU with a lane for each entry. Entry (i, j) is the matrix's, less L(i, k) U(k, j) for each k
/// before i and j, and in L it is then divided by U(j, j). All of these have lower ranks. A lane
/// never waits: it looks again in its warp's next round.
///
/// If teams may wait, one launch takes all ranks. Otherwise it takes `slices` of one level of L,
/// and a warp works through the rows of its slice.
template <class Team, class Scalar, bool RaisesPivots>
struct FactorEntries {
  using Mask = typename Team::Mask;
  using Value = triangular::Pack<Scalar, 1>;
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = is_complex<Scalar> ? 3 : 4;
  static constexpr int scratch_bytes = threads * static_cast<int>(sizeof(Value)) + 16;
  static constexpr int slots = 2;
  /// The whole warp serves an entry whose row and column both have this many entries to go.
  static constexpr Index least_shared = Index{8} * Team::lanes;

  LuRows rows;
  GroupArrays upper_columns;
  IndexArray row_at_position;
  IndexArray first_ranks;
  IndexArray tile_positions;
  Index entry_count;
  SourceValues<Scalar> given;
  Value* values;
  FactorStatus* status;
  const triangular::Slice* slices;
  Index slice_count;
  PivotFloors<Scalar> least;

  /// A value that may not be there yet. One that is not needed is zero.
  struct Operand {
    const Value* address = nullptr;
    Value value{};
  };

  struct Entry {
    Index place = 0;
    Span left;   ///< Entries of L in its row.
    Span above;  ///< Places in upper_columns.
    Scalar sum{};
    bool divides = false;
    Operand pivot;

    [[nodiscard]] LONGSTRIDE_INLINE Index most_terms() const {
      return smaller(left.size(), above.size());
    }
  };

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto* scratch = team.template scratch<Value>();
    Value* near = scratch + (team.thread() - team.lane());
    if constexpr (Team::may_wait) {
      const Index ticket = triangular::take_ticket(team, &status->ticket_counter,
                                                   reinterpret_cast<Index*>(scratch + threads));
      factor(team, {ticket * threads + (team.thread() - team.lane()), entry_count}, near);
    } else {
      const Index which = team.rank() * (threads / Team::lanes) + team.warp();
      if (which >= slice_count || slices[which].kind == triangular::Slice::Kind::piece) return;
      const Index position = slices[which].first_position;
      for (Span ranks{first_ranks[position], first_ranks[position + slices[which].row_count]};
           ranks.size() > 0; ranks.begin += Team::lanes) {
        factor(team, ranks, near);
      }
    }
  }

  /// Factors a warp's worth from the beginning of `ranks`. `near` passes values within the warp.
  LONGSTRIDE_INLINE void factor(const Team& team, Span ranks, Value* near) const {
    bool done = team.lane() >= ranks.size();
    Entry entry = done ? Entry{} : entry_at(ranks.begin + team.lane());
    near[team.lane()] = Value::unsolved();
    team.warp_barrier();

    Operand lefts[slots];
    Operand aboves[slots];
    bool has_terms = false;
    std::uint32_t idle = 0;
    while (team.ballot(!done) != 0) {
      bool advanced = share_long_entries(team, entry);
      bool finishes = false;
      if (!done && entry.most_terms() < least_shared) {
        if (!has_terms) has_terms = find_terms(team, entry, near, lefts, aboves);
        const bool is_last = entry.most_terms() == 0;
        if (is_last) look(team, entry.pivot);
        if (has_terms && subtract_terms(team, entry, lefts, aboves)) {
          has_terms = false;
          advanced = true;
        }
        finishes = is_last && !has_terms && entry.pivot.value.is_solved();
      }
      team.warp_barrier();
      if (finishes) finish(team, entry, near);
      done |= finishes;
      team.warp_barrier();
      if constexpr (Team::may_wait) {
        idle = team.ballot(advanced || finishes) != 0 ? 0 : idle + 1;
        if (idle > 1) team.pause();
      }
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE Entry entry_at(Index rank) const {
    const Index tile = rank >> Team::lanes_shift;
    const Index position =
        first_at_least(first_ranks, {tile_positions[tile] + 1, tile_positions[tile + 1] + 1},
                       rank + 1) -
        1;
    const Index row = row_at_position[position];
    Entry entry;
    entry.left.begin = rows.offsets[row];
    entry.place = entry.left.begin + (rank - first_ranks[position]);
    entry.left.end = smaller(entry.place, rows.diagonals[row]);
    const Index column = rows.columns[entry.place];
    entry.above = upper_columns.group(column);
    entry.sum = given[entry.place];
    const Index pivot = column < row ? rows.pivot(column) : Index{LuRows::missing};
    entry.divides = pivot != LuRows::missing;
    if (entry.divides) entry.pivot = {values + pivot, Value::unsolved()};
    return entry;
  }

  /// Returns whether there is any.
  LONGSTRIDE_INLINE bool find_terms(const Team& team, Entry& entry, const Value* near,
                                    Operand (&lefts)[slots], Operand (&aboves)[slots]) const {
    bool any = false;
    LONGSTRIDE_UNROLL
    for (int s = 0; s < slots; ++s) {
      lefts[s] = aboves[s] = {};
      if (!find_common(rows.columns, entry.left, upper_columns.keys, entry.above)) continue;
      const Index lane = team.lane() - (entry.place - entry.left.begin);
      lefts[s] = {lane >= 0 ? near + lane : values + entry.left.begin, Value::unsolved()};
      aboves[s] = {values + upper_columns.sources[entry.above.begin], Value::unsolved()};
      ++entry.left.begin;
      ++entry.above.begin;
      any = true;
    }
    return any;
  }

  LONGSTRIDE_INLINE static void look([[maybe_unused]] const Team& team, Operand& operand) {
    if (operand.value.is_solved()) return;
    if constexpr (Team::may_wait) {
      operand.value = team.poll(operand.address);
    } else {
      operand.value = *operand.address;
    }
  }

  /// Subtracts all of them or none, so that the sum does not depend on when they arrive.
  LONGSTRIDE_INLINE static bool subtract_terms(const Team& team, Entry& entry,
                                               Operand (&lefts)[slots], Operand (&aboves)[slots]) {
    LONGSTRIDE_UNROLL
    for (int s = 0; s < slots; ++s) {
      look(team, lefts[s]);
      look(team, aboves[s]);
    }
    bool ready = true;
    LONGSTRIDE_UNROLL
    for (int s = 0; s < slots; ++s) {
      ready &= lefts[s].value.is_solved() && aboves[s].value.is_solved();
    }
    if (!ready) return false;
    LONGSTRIDE_UNROLL
    for (int s = 0; s < slots; ++s) entry.sum -= lefts[s].value.value[0] * aboves[s].value.value[0];
    return true;
  }

  /// Takes a warp's worth of the shorter list of each long entry, if all its terms are there.
  /// Returns whether any were.
  LONGSTRIDE_INLINE bool share_long_entries(const Team& team, Entry& entry) const {
    bool advanced = false;
    for (Mask owners = team.ballot(entry.most_terms() >= least_shared); owners != 0;
         owners &= owners - 1) {
      const int owner = arch::lowest_one(owners);
      Span left = team.shuffle(entry.left, owner);
      Span above = team.shuffle(entry.above, owner);
      const bool left_leads = left.size() <= above.size();
      left.begin += left_leads ? team.lane() : 0;
      above.begin += left_leads ? 0 : team.lane();
      if (left_leads) {
        above.begin = skip_to(upper_columns.keys, above, rows.columns[left.begin]);
      } else {
        left.begin = skip_to(rows.columns, left, upper_columns.keys[above.begin]);
      }
      const bool meet = left.size() > 0 && above.size() > 0 &&
                        rows.columns[left.begin] == upper_columns.keys[above.begin];
      Operand factors[2];
      if (meet) {
        factors[0] = {values + left.begin, Value::unsolved()};
        factors[1] = {values + upper_columns.sources[above.begin], Value::unsolved()};
      }
      look(team, factors[0]);
      look(team, factors[1]);
      if (team.ballot(!factors[0].value.is_solved() || !factors[1].value.is_solved()) != 0)
        continue;

      const Scalar total =
          sum_over_lanes(team, factors[0].value.value[0] * factors[1].value.value[0], Team::lanes);
      const Span next =
          team.shuffle(Span{left.begin + (left_leads ? 1 : 0), above.begin + (left_leads ? 0 : 1)},
                       Team::lanes - 1);
      if (team.lane() == owner) {
        entry.sum -= total;
        entry.left.begin = next.begin;
        entry.above.begin = next.end;
      }
      advanced = true;
    }
    return advanced;
  }

  LONGSTRIDE_INLINE void finish(const Team& team, const Entry& entry, Value* near) const {
    Scalar result = entry.divides ? divide(entry.sum, entry.pivot.value.value[0]) : entry.sum;
    if constexpr (RaisesPivots) {
      const Index column = rows.columns[entry.place];
      if (rows.diagonals[column] == entry.place) result = least.raised(result, column);
    }
    const Value value = Value{{result}}.marked_solved();
    near[team.lane()] = value;
    if constexpr (Team::may_wait) {
      team.publish(values + entry.place, value);
    } else {
      values[entry.place] = value;
    }
    note_unless_finite(value.value[0], entry.place, status);
  }
};

}  // namespace longstride::detail::ilu
