#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/triangular/plan.hpp>
#include <longstride/triangular/team/pack.hpp>
#include <longstride/triangular/team/ticket.hpp>

namespace longstride::detail {

/// What a solve for one pass of columns works on.
template <class Scalar, class Stored, int Count>
struct SolveArrays {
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
  Pack<Scalar, Count>* unknowns;
};

/// Solves a run of slices. A lane loads its entries first, so only reading their unknowns lies
/// between one level and the next. Unknowns of the lane's own team come through scratch memory.
/// With 2^packs_shift packs a row, that many warps share a slice.
///
/// If teams may wait, the run is the whole solve, and lanes poll their unknowns. Otherwise it is
/// OneLevel for many teams, or many levels for one team, with a barrier after each.
template <class Team, class Scalar, class Stored, int Count, bool OneLevel = false>
struct SliceSolve {
  using Unknown = Pack<Scalar, Count>;
  static constexpr int warps_shift = 3;
  static constexpr int threads =
      Team::may_wait || OneLevel ? Team::lanes << warps_shift : Team::largest_team;
  static constexpr int teams_per_processor =
      (OneLevel && sizeof(Unknown) <= 8 ? 1536 : 1024) / threads;
  static constexpr int scratch_bytes =
      OneLevel ? 0 : threads * static_cast<int>(sizeof(Unknown)) + 16;

  SolveArrays<Scalar, Stored, Count> arrays;
  Span run;
  int slices_per_team;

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
      const Index ticket =
          take_ticket(team, arrays.counter, reinterpret_cast<Index*>(near + threads));
      solve_slices(team, ticket << (warps_shift - arrays.packs_shift), near);
    } else if constexpr (OneLevel) {
      solve_slices(team, run.begin + team.rank() * slices_per_team, near);
    } else {
      LONGSTRIDE_NO_UNROLL
      for (Index first = run.begin; first < run.end; first += slices_per_team) {
        solve_slices(team, first, near);
      }
    }
  }

  LONGSTRIDE_INLINE void solve_slices(const Team& team, Index first_slice, Unknown* near) const {
    const Slice first = arrays.slices[first_slice];
    const Index which = first_slice + (team.warp() >> arrays.packs_shift);
    Lane lane = find_lane(team, which);

    Row row;
    if (lane.leads) {
      row.number = arrays.row_at_position[lane.position];
      if (!arrays.unit_diagonal) row.diagonal = Scalar(arrays.values[lane.entries.end]);
      LONGSTRIDE_UNROLL
      for (int c = 0; c < Count; ++c) {
        const int column = lane.pack * Count + c;
        if (column < arrays.columns)
          row.sum.value[c] = arrays.b.template at<Scalar>(row.number, column);
      }
    }
    if constexpr (!Team::may_wait) subtract_far_terms(lane, first.first_position, row.sum);
    load_terms(lane, first.first_position, near, row.terms);

    if constexpr (Team::may_wait) {
      if (team.warp() == 0) wait_at_gate(team, first_slice, first.gate());
      team.barrier();
      solve_rows(team, lane, row, first.first_position, near);
    } else if constexpr (OneLevel) {
      LONGSTRIDE_NO_UNROLL
      for (; lane.entries.size() > 0; load_terms(lane, first.first_position, near, row.terms)) {
        row.sum = subtract_terms(row.sum, row.terms);
      }
      const Unknown total = sum_over_lanes(team, subtract_terms(row.sum, row.terms), lane.lanes);
      if (lane.leads) finish(team, lane, row.number, total, row.diagonal, near);
    } else {
      const auto level_of = [&](Index slice) {
        return static_cast<int>(arrays.slices[smaller(slice, run.end - 1)].level() - first.level());
      };
      const int own_level = level_of(which);
      const int last_level = level_of(first_slice + slices_per_team - 1);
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
    return (position << arrays.packs_shift) + lane.pack;
  }

  /// A team with long rows does not wait: most of their entries can be done long before their
  /// level.
  LONGSTRIDE_INLINE void wait_at_gate(const Team& team, Index first_slice, Index gate) const {
    const Index which = smaller(
        first_slice + (team.lane() >> (Team::lanes_shift - warps_shift + arrays.packs_shift)),
        run.end);
    const bool has_long_rows =
        team.ballot(arrays.slices[which].lanes_shift() == Team::lanes_shift) != 0;
    if (has_long_rows || gate < 0 || team.lane() != 0) return;
    while (!team.poll(arrays.unknowns + (gate << arrays.packs_shift)).is_solved()) team.pause();
  }

  LONGSTRIDE_INLINE Lane find_lane(const Team& team, Index which) const {
    if (which >= run.end) return {0, 0, 1, false, {}};
    const Slice slice = arrays.slices[which];
    const int shift = slice.lanes_shift();
    const int in_slice = team.thread() & ((Team::lanes << arrays.packs_shift) - 1);
    const int in_row = in_slice & ((1 << shift) - 1);
    Lane lane{slice.first_position + (in_slice >> (shift + arrays.packs_shift)),
              in_slice >> shift & ((1 << arrays.packs_shift) - 1),
              1 << shift,
              false,
              {}};
    if (lane.position < arrays.slices[which + 1].first_position) {
      lane.leads = in_row == 0;
      lane.entries = arrays.entries.group(2 * lane.position);
      lane.entries.begin += in_row;
    }
    return lane;
  }

  /// Takes what a long row needs from earlier slices, before its level and with more loads in
  /// flight. Keys ascend, so those entries come first.
  LONGSTRIDE_INLINE void subtract_far_terms(Lane& lane, Index first_near, Unknown& sum) const {
    constexpr int batch = sizeof(Unknown) > 8 || OneLevel ? 4 : 8;
    constexpr Index step = Team::lanes;
    LONGSTRIDE_NO_UNROLL
    for (; lane.entries.size() > (batch - 1) * step; lane.entries.begin += batch * step) {
      Index positions[batch];
      Stored factors[batch];
      LONGSTRIDE_UNROLL
      for (int t = 0; t < batch; ++t) {
        positions[t] = arrays.entries.keys[lane.entries.begin + t * step];
        factors[t] = arrays.values[lane.entries.begin + t * step];
      }
      if (positions[batch - 1] >= first_near) return;
      LONGSTRIDE_UNROLL
      for (int t = 0; t < batch; ++t) {
        const Unknown unknown = arrays.unknowns[place(positions[t], lane)];
        LONGSTRIDE_UNROLL
        for (int c = 0; c < Count; ++c) sum.value[c] -= Scalar(factors[t]) * unknown.value[c];
      }
    }
  }

  LONGSTRIDE_INLINE void load_terms(Lane& lane, Index first_near, const Unknown* near,
                                    Terms& terms) const {
    [[maybe_unused]] bool is_far[entries_per_lane];
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane; ++t, lane.entries.begin += lane.lanes) {
      const bool present = lane.entries.size() > 0;
      const Index position = present ? arrays.entries.keys[lane.entries.begin] : 0;
      terms.factor[t] = present ? Scalar(arrays.values[lane.entries.begin]) : Scalar{};
      terms.address[t] = !OneLevel && position >= first_near
                             ? near + place(position - first_near, lane)
                             : arrays.unknowns + place(position, lane);
      terms.unknown[t] = present ? Unknown::unsolved() : Unknown{};
      is_far[t] = present && (OneLevel || position < first_near);
    }
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane && !Team::may_wait; ++t) {
      if (is_far[t]) terms.unknown[t] = *terms.address[t];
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
    if (!arrays.unit_diagonal) {
      LONGSTRIDE_UNROLL
      for (Scalar& value : total.value) value = divide(value, diagonal);
    }
    if constexpr (Team::may_wait) {
      team.publish(arrays.unknowns + place(lane.position, lane), total.marked_solved());
      team.publish(near, total.marked_solved());
    } else {
      arrays.unknowns[place(lane.position, lane)] = total.marked_solved();
      if (!OneLevel) *near = total.marked_solved();
    }
    if (!arrays.writes_x) return;
    LONGSTRIDE_UNROLL
    for (int c = 0; c < Count; ++c) {
      const int column = lane.pack * Count + c;
      if (column < arrays.columns) arrays.x.template at<Scalar>(row, column) = total.value[c];
    }
  }
};

}  // namespace longstride::detail
