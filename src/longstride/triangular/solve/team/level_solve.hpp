#pragma once

// Level scheduling (Anderson and Saad, 1989): the solve for teams that may not wait, and for very
// wide levels. Every unknown is there when it is read.

#include <longstride/core/teams.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/triangular/solve/team/solve_arrays.hpp>

namespace longstride::detail::triangular {

/// Adds up the lanes' sums, and solves the row in its first lane.
template <class Team, class Arrays>
LONGSTRIDE_INLINE auto solve_row(const Team& team, const Arrays& arrays,
                                 const typename Arrays::Lane& lane, const typename Arrays::Row& row,
                                 typename Arrays::Unknown sum) {
  sum += row.right_side;
  sum = sum_over_lanes(team, sum, lane.lanes);
  if (!lane.leads) return sum;
  return arrays.solved(sum, [&](const auto& value) { return divide(value, row.diagonal); });
}

/// The slices of one wavefront, by many teams. A wavefront of pieces takes two launches.
template <class Team, class Arrays>
struct SolveWideLevel {
  using Unknown = typename Arrays::Unknown;
  static constexpr int warps_shift = 3;
  static constexpr int threads = Team::lanes << warps_shift;
  static constexpr int teams_per_processor = (sizeof(Unknown) <= 8 ? 1536 : 1024) / threads;
  static constexpr int scratch_bytes = 0;

  Arrays arrays;
  Span run;
  Slice::Kind kind;
  bool keeps_unknowns;  ///< Otherwise nothing will read them.

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index which =
        run.begin + (((team.rank() << warps_shift) + team.warp()) >> arrays.packs_shift());
    if (which >= run.end) return;
    const Slice slice = arrays.slices[which];
    if (slice.kind != kind) return;
    auto lane = arrays.lane_of(team, slice);
    const auto row = arrays.load_row(lane, arrays.row_number(lane, kind));
    Unknown sum{};
    LONGSTRIDE_NO_UNROLL
    while (lane.has_entries()) {
      const auto terms = arrays.take_terms(lane);
      Unknown found[entries_per_lane]{};
      LONGSTRIDE_UNROLL
      for (int t = 0; t < entries_per_lane; ++t) {
        if (terms.position[t] >= 0) found[t] = *arrays.unknown(terms.position[t], lane);
      }
      Arrays::subtract(sum, terms, found);
    }
    if (kind == Slice::Kind::last_piece) {
      for (std::uint32_t piece = team.lane(); piece < slice.piece; piece += Team::lanes) {
        sum += *arrays.piece_sum(lane, piece);
      }
    }
    sum = solve_row(team, arrays, lane, row, sum);
    if (!lane.leads) return;
    if (kind == Slice::Kind::piece) {
      *arrays.piece_sum(lane, slice.piece) = sum;
      return;
    }
    if (keeps_unknowns) *arrays.unknown(lane.position, lane) = sum;
    arrays.write_x(lane, row.number, sum);
  }
};

/// Many narrow levels, by one team. In each round its warps take a slice each and read all they can
/// of earlier rounds. Then only scratch memory and a barrier lie between one level and the next.
template <class Team, class Arrays>
struct SolveNarrowLevels {
  using Unknown = typename Arrays::Unknown;
  using Int = typename Arrays::Position;
  using Lane = typename Arrays::Lane;
  using Terms = typename Arrays::Terms;
  static constexpr int threads = Team::largest_team;
  static constexpr int teams_per_processor = 1024 / threads;
  static constexpr int scratch_bytes = threads * static_cast<int>(sizeof(Unknown));

  Arrays arrays;
  Span run;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const int slices_per_round = threads / Team::lanes >> arrays.packs_shift();
    LONGSTRIDE_NO_UNROLL
    for (Index first = run.begin; first < run.end; first += slices_per_round) {
      solve_round(team, {first, smaller(first + slices_per_round, run.end)});
    }
  }

  LONGSTRIDE_INLINE void solve_round(const Team& team, Span round) const {
    auto* near = team.template scratch<Unknown>();
    const auto first_near = static_cast<Int>(arrays.slices[round.begin].first_position);
    const Index first_level = arrays.slices[round.begin].order;
    const auto last_level = static_cast<int>(arrays.slices[round.end - 1].order - first_level);
    const Index which = round.begin + (team.warp() >> arrays.packs_shift());
    const Slice slice = arrays.slices[smaller(which, round.end - 1)];
    const int own_level = which < round.end ? static_cast<int>(slice.order - first_level) : -1;
    Lane lane = own_level < 0 ? Lane() : arrays.lane_of(team, slice);

    const auto gather = [&](const Terms& terms, bool is_near, Unknown(&found)[entries_per_lane]) {
      LONGSTRIDE_UNROLL
      for (int t = 0; t < entries_per_lane; ++t) {
        const Int position = terms.position[t];
        if (position < 0 || (position >= first_near) != is_near) continue;
        found[t] = is_near ? *arrays.place(near, position - first_near, lane)
                           : *arrays.unknown(position, lane);
      }
    };
    Unknown sum{};
    Terms last = arrays.take_terms(lane);
    LONGSTRIDE_NO_UNROLL
    while (lane.has_entries()) {
      Terms next = arrays.take_terms(lane);
      if (are_both_near(last, next, first_near)) {
        lane.entry -= entries_per_lane * lane.lanes;
        break;
      }
      last.keep_later(next);
      Unknown found[entries_per_lane]{};
      gather(next, false, found);
      Arrays::subtract(sum, next, found);
    }
    const auto row = arrays.load_row(lane, arrays.row_number(lane, slice.kind));
    Unknown found[entries_per_lane]{};
    gather(last, false, found);

    LONGSTRIDE_NO_UNROLL
    for (int level = 0; level <= last_level; ++level, team.barrier()) {
      if (level != own_level) continue;
      gather(last, true, found);
      Arrays::subtract(sum, last, found);
      LONGSTRIDE_NO_UNROLL
      while (lane.has_entries()) {
        last = arrays.take_terms(lane);
        Unknown rest[entries_per_lane]{};
        gather(last, false, rest);
        gather(last, true, rest);
        Arrays::subtract(sum, last, rest);
      }
      sum = solve_row(team, arrays, lane, row, sum);
      if (lane.leads) {
        *arrays.place(near, lane.position - first_near, lane) = sum;
        *arrays.unknown(lane.position, lane) = sum;
        arrays.write_x(lane, row.number, sum);
      }
    }
  }

  LONGSTRIDE_INLINE static bool are_both_near(const Terms& first, const Terms& second,
                                              Int first_near) {
    bool found = false;
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane; ++t) {
      found |= smaller(first.position[t], second.position[t]) >= first_near;
    }
    return found;
  }
};

}  // namespace longstride::detail::triangular
