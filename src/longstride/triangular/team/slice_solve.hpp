#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/triangular/plan.hpp>
#include <longstride/triangular/team/pack.hpp>
#include <longstride/triangular/team/ticket.hpp>

namespace longstride::detail {

/// Solves a run of slices. A lane loads its entries first, so only reading their unknowns lies
/// between one level and the next. Unknowns of the lane's own team come through scratch memory.
/// With 2^packs_shift packs a row, that many warps share a slice.
///
/// If teams may wait, the run is the whole solve, and lanes poll their unknowns. Otherwise it is
/// one level for many teams, or many levels for one team, with a barrier after each.
template <class Team, class Scalar, class Stored, int Count>
struct SliceSolve {
  using Unknown = Pack<Scalar, Count>;
  static constexpr int warps_shift = 3;
  static constexpr int usual_threads = Team::lanes << warps_shift;
  static constexpr int threads = Team::may_wait ? usual_threads : Team::largest_team;
  static constexpr int teams_per_processor = 1024 / threads;
  static constexpr int scratch_bytes = threads * static_cast<int>(sizeof(Unknown)) + 16;

  const Slice* slices;
  GroupArrays entries;
  IndexArray row_at_position;
  const Stored* values;
  bool unit_diagonal;
  Vectors b;
  Vectors x;
  bool writes_x;
  int columns;
  int packs_shift;
  Index* counter;
  Unknown* unknowns;

  Span run{};
  int slices_per_team = 0;
  Index slices_per_round = 0;  ///< What all the teams of the launch take together.

  struct Lane {
    Index position;
    int pack;
    int lanes;
    bool leads;  ///< It finishes the row.
    Span entries;
  };

  /// The entries in a lane's registers. Those it lacks are zero times zero.
  struct Terms {
    Scalar factor[entries_per_lane];
    const Unknown* address[entries_per_lane];
    Unknown unknown[entries_per_lane];
  };

  /// What a lane has of its row.
  struct Row {
    Index number = 0;
    Scalar diagonal{1};
    Unknown sum{};
    Terms terms;
  };

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto* near = team.template scratch<Unknown>();
    if constexpr (Team::may_wait) {
      near[team.thread()] = Unknown::unsolved();
      const Index ticket = take_ticket(team, counter, reinterpret_cast<Index*>(near + threads));
      solve_slices(team, ticket << (warps_shift - packs_shift), near);
    } else {
      LONGSTRIDE_NO_UNROLL
      for (Index first = run.begin + team.rank() * slices_per_team; first < run.end;
           first += slices_per_round) {
        solve_slices(team, first, near);
      }
    }
  }

  LONGSTRIDE_INLINE void solve_slices(const Team& team, Index first_slice, Unknown* near) const {
    const Slice first = slices[first_slice];
    const Index which = first_slice + (team.warp() >> packs_shift);
    Lane lane = find_lane(team, which);

    Row row;
    if (lane.leads) {
      row.number = row_at_position[lane.position];
      if (!unit_diagonal) row.diagonal = Scalar(values[lane.entries.end]);
      LONGSTRIDE_UNROLL
      for (int c = 0; c < Count; ++c) {
        const int column = lane.pack * Count + c;
        if (column < columns) row.sum.value[c] = b.at<Scalar>(row.number, column);
      }
    }
    load_terms(lane, first.first_position, near, row.terms);

    if constexpr (Team::may_wait) {
      if (team.warp() == 0) wait_at_gate(team, first_slice, first.gate());
      team.barrier();
      solve_rows(team, lane, row, first.first_position, near);
    } else {
      const auto level_of = [&](Index slice) {
        return static_cast<int>(slices[smaller(slice, run.end - 1)].level() - first.level());
      };
      const int own_level = level_of(which);
      const int last_level = level_of(first_slice + slices_per_team - 1);
      // All warps take what their long rows need from earlier slices at once.
      while (team.ballot(lane.entries.size() > 0) != 0 && team.ballot(!is_ready(row.terms)) == 0) {
        row.sum = subtract_terms(row.sum, row.terms);
        load_terms(lane, first.first_position, near, row.terms);
      }
      LONGSTRIDE_NO_UNROLL
      for (int level = 0; level <= last_level; ++level) {
        if (level == own_level) solve_rows(team, lane, row, first.first_position, near);
        team.barrier();
      }
    }
  }

  /// Where teams may not wait, every unknown is there when it is first read.
  LONGSTRIDE_INLINE void solve_rows(const Team& team, Lane& lane, Row& row, Index first_near,
                                    Unknown* near) const {
    using Mask = typename Team::Mask;
    Terms& terms = row.terms;
    // Only a row with a whole warp has more entries than its lanes hold at once.
    while (team.ballot(lane.entries.size() > 0) != 0) {
      while (team.ballot(!poll_terms(team, terms)) != 0) {
      }
      row.sum = subtract_terms(row.sum, terms);
      load_terms(lane, first_near, near, terms);
    }

    // Rows of one warp may need each other, so each is published as soon as its lanes are ready.
    const Mask row_lanes = Team::all_lanes >> (Team::lanes - lane.lanes) << team.lane();
    for (Mask waiting = Team::all_lanes; waiting != 0;) {
      waiting = team.ballot(!poll_terms(team, terms));
      const bool finishes = lane.leads && (waiting & row_lanes) == 0;
      if (team.ballot(finishes) == 0) continue;
      const Unknown total = sum_over_lanes(team, subtract_terms(row.sum, terms), lane.lanes);
      if (!finishes) continue;
      lane.leads = false;
      finish(team, lane, row.number, total, row.diagonal,
             near + place(lane.position - first_near, lane));
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE Index place(Index position, const Lane& lane) const {
    return (position << packs_shift) + lane.pack;
  }

  /// A team with long rows does not wait: most of their entries can be done long before their
  /// level.
  LONGSTRIDE_INLINE void wait_at_gate(const Team& team, Index first_slice, Index gate) const {
    const Index which = smaller(
        first_slice + (team.lane() >> (Team::lanes_shift - warps_shift + packs_shift)), run.end);
    const bool has_long_rows = team.ballot(slices[which].lanes_shift() == Team::lanes_shift) != 0;
    if (has_long_rows || gate < 0 || team.lane() != 0) return;
    while (!team.poll(unknowns + (gate << packs_shift)).is_solved()) team.pause();
  }

  LONGSTRIDE_INLINE Lane find_lane(const Team& team, Index which) const {
    if (which >= run.end) return {0, 0, 1, false, {}};
    const Slice slice = slices[which];
    const int shift = slice.lanes_shift();
    const int in_slice = team.thread() & ((Team::lanes << packs_shift) - 1);
    const int in_row = in_slice & ((1 << shift) - 1);
    Lane lane{slice.first_position + (in_slice >> (shift + packs_shift)),
              in_slice >> shift & ((1 << packs_shift) - 1),
              1 << shift,
              false,
              {}};
    if (lane.position < slices[which + 1].first_position) {
      lane.leads = in_row == 0;
      lane.entries = entries.group(2 * lane.position);
      lane.entries.begin += in_row;
    }
    return lane;
  }

  LONGSTRIDE_INLINE void load_terms(Lane& lane, Index first_near, const Unknown* near,
                                    Terms& terms) const {
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane; ++t, lane.entries.begin += lane.lanes) {
      const bool present = lane.entries.size() > 0;
      const Index position = present ? entries.keys[lane.entries.begin] : 0;
      terms.factor[t] = present ? Scalar(values[lane.entries.begin]) : Scalar{};
      terms.address[t] = position >= first_near ? near + place(position - first_near, lane)
                                                : unknowns + place(position, lane);
      terms.unknown[t] = present ? Unknown::unsolved() : Unknown{};
      if (!Team::may_wait && present && position < first_near) {
        terms.unknown[t] = unknowns[place(position, lane)];
      }
    }
  }

  /// Returns whether all of the lane's unknowns have arrived.
  LONGSTRIDE_INLINE static bool poll_terms([[maybe_unused]] const Team& team, Terms& terms) {
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane; ++t) {
      if (terms.unknown[t].is_solved()) continue;
      if constexpr (Team::may_wait) {
        terms.unknown[t] = team.poll(terms.address[t]);
      } else {
        terms.unknown[t] = *terms.address[t];
      }
    }
    return is_ready(terms);
  }

  LONGSTRIDE_INLINE static bool is_ready(const Terms& terms) {
    bool ready = true;
    LONGSTRIDE_UNROLL
    for (const Unknown& unknown : terms.unknown) ready &= unknown.is_solved();
    return ready;
  }

  LONGSTRIDE_INLINE static Unknown subtract_terms(Unknown sum, const Terms& terms) {
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane; ++t) {
      LONGSTRIDE_UNROLL
      for (int c = 0; c < Count; ++c) sum.value[c] -= terms.factor[t] * terms.unknown[t].value[c];
    }
    return sum;
  }

  LONGSTRIDE_INLINE void finish([[maybe_unused]] const Team& team, const Lane& lane, Index row,
                                Unknown total, const Scalar& diagonal, Unknown* near) const {
    if (!unit_diagonal) {
      LONGSTRIDE_UNROLL
      for (Scalar& value : total.value) value = divide(value, diagonal);
    }
    if constexpr (Team::may_wait) {
      team.publish(unknowns + place(lane.position, lane), total.marked_solved());
      team.publish(near, total.marked_solved());
    } else {
      unknowns[place(lane.position, lane)] = *near = total.marked_solved();
    }
    if (!writes_x) return;
    LONGSTRIDE_UNROLL
    for (int c = 0; c < Count; ++c) {
      const int column = lane.pack * Count + c;
      if (column < columns) x.at<Scalar>(row, column) = total.value[c];
    }
  }
};

}  // namespace longstride::detail
