#pragma once

#include <longstride/core/teams.hpp>
#include <longstride/triangular/team/prepared_divisor.hpp>
#include <longstride/triangular/team/solve_arrays.hpp>
#include <longstride/triangular/team/step_shapes.hpp>
#include <longstride/triangular/team/ticket.hpp>

namespace longstride::detail {

/// The whole solve in one launch, for teams that may wait. A lane loads its entries first and then
/// polls their unknowns, so little else lies between one level and the next. Unknowns of the lane's
/// own team come through scratch memory.
template <class Team, class Arrays>
struct PollingSolve {
  using Mask = typename Team::Mask;
  using Unknown = typename Arrays::Unknown;
  using Factor = typename Arrays::Factor;
  using Int = typename Arrays::Position;
  using Lane = typename Arrays::Lane;
  using Terms = typename Arrays::Terms;
  static constexpr int threads = 256;
  static constexpr int warps_shift = 8 - Team::lanes_shift;
  static constexpr int teams_per_processor = sizeof(Factor) <= 8 ? 4 : 3;
  static constexpr int scratch_bytes =
      threads * static_cast<int>(sizeof(Unknown) + (largest_bundle - 1) * sizeof(Factor)) + 16;

  Arrays arrays;
  Index slice_count;
  Index team_count;
  /// Zero if the unknowns were reset before the launch. Otherwise there are two sets of this many,
  /// which solves use in turn, and each resets the other. That saves a small solve a fifth of its
  /// time.
  Index set_size;
  Index resets_per_team;

  /// The unknowns of a team.
  struct Near {
    Unknown* unknowns;
    Int first_position;
  };

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto* scratch = team.template scratch<Unknown>();
    auto* inner_factors = reinterpret_cast<Factor*>(scratch + threads);
    scratch[team.thread()] = Unknown::unsolved();
    Index ticket =
        take_ticket(team, arrays.counter,
                    reinterpret_cast<Index*>(inner_factors + (largest_bundle - 1) * threads));
    PollingSolve own = *this;
    if (set_size > 0) own.arrays.unknowns = take_turn(team, ticket);
    const Index first_slice = ticket << (warps_shift - arrays.packs_shift);
    const Index which = first_slice + (team.warp() >> arrays.packs_shift);
    if (which >= slice_count) return;
    own.solve(team, arrays.slices[which],
              {scratch, static_cast<Int>(arrays.slices[first_slice].first_position)},
              inner_factors + team.thread());
  }

  /// Tickets count through two solves. Returns this one's unknowns, and makes `ticket` its own.
  LONGSTRIDE_INLINE Unknown* take_turn(const Team& team, Index& ticket) const {
    if (ticket == 2 * team_count - 1 && team.thread() == 0) *arrays.counter = -1;
    const bool is_second = ticket >= team_count;
    ticket -= is_second ? team_count : 0;
    Unknown* other = arrays.unknowns + (is_second ? 0 : set_size);
    const Index end = smaller((ticket + 1) * resets_per_team, set_size);
    LONGSTRIDE_NO_UNROLL
    for (Index i = ticket * resets_per_team + team.thread(); i < end; i += threads)
      other[i] = Unknown::unsolved();
    return arrays.unknowns + (is_second ? set_size : 0);
  }

  LONGSTRIDE_INLINE void solve(const Team& team, const Slice slice, const Near& near,
                               Factor* inner_factors) const {
    Lane lane(team, slice, arrays.triangle.offsets, arrays.packs_shift);
    std::uint32_t inner = lane.has_row ? arrays.inner_needs[lane.position] : 0;
    const int first_in_bundle =
        static_cast<int>(lane.position - near.first_position) - place_in_bundle(inner);
    // Rows of the bundle that an earlier team solves are like any other unknowns.
    if (first_in_bundle < 0) inner = inner >> -first_in_bundle << -first_in_bundle;
    lane.end -= arch::count_ones(inner);
    if (!lane.leads) inner = 0;

    Unknown sum{};
    Terms last = arrays.take_terms(lane);
    LONGSTRIDE_NO_UNROLL
    while (team.ballot(lane.has_entries()) != 0) {
      Terms next = arrays.take_terms(lane);
      last.keep_later(next);
      subtract_when_solved<true>(team, lane, near, next, -1, sum);
    }
    if (slice.kind == Slice::Kind::last_piece) add_pieces(team, lane, slice.piece, sum);

    const auto row = arrays.load_row(lane, lane.leads && slice.kind != Slice::Kind::piece);
    const int bundle_steps = stage_inner_factors(team, lane, inner, inner_factors);
    const PreparedDivisor divisor(row.diagonal);
    subtract_when_solved<false>(team, lane, near, last, static_cast<Int>(slice.gate), sum);
    sum += row.right_side;
    sum = sum_over_lanes(team, sum, lane.lanes);
    if (slice.kind == Slice::Kind::piece) {
      if (lane.leads) team.publish(arrays.piece_sum(lane, slice.piece), sum.marked_solved());
      return;
    }

    // In step i, row i of each bundle is finished, and the later rows subtract it.
    Unknown* own = arrays.place(near.unknowns, lane.position - near.first_position, lane);
    bool is_open = lane.leads;
    LONGSTRIDE_NO_UNROLL
    for (int step = 0;; ++step, inner >>= 1) {
      if (is_open && inner == 0) {
        is_open = false;
        sum = arrays.solved(sum, divisor);
        team.publish(own, sum.marked_solved());
        team.publish(arrays.unknown(lane.position, lane), sum.marked_solved());
      }
      if (step == bundle_steps) break;
      const bool needs = (inner & 1) != 0;
      const Factor factor = needs ? inner_factors[step * threads] : Factor{};
      const Unknown* address =
          arrays.place(near.unknowns, needs ? first_in_bundle + step : 0, lane);
      Unknown needed{};
      team.warp_barrier();
      do {
        if (needs) needed = team.poll(address);
      } while (team.ballot(!needed.is_solved()) != 0);
      if (needs) Arrays::subtract(sum, factor, needed);
    }
    if (lane.leads) arrays.write_x(lane, row.number, sum);
  }

  /// Returns how many steps the bundles of the warp take.
  LONGSTRIDE_INLINE int stage_inner_factors(const Team& team, const Lane& lane, std::uint32_t inner,
                                            Factor* inner_factors) const {
    if (team.ballot(inner != 0) == 0) return 0;
    Factor factors[largest_bundle - 1]{};
    Int entry = lane.end;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < largest_bundle - 1; ++step) {
      if ((inner >> step & 1) != 0) factors[step] = arrays.value(entry++);
    }
    int steps = 0;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < largest_bundle - 1; ++step) {
      inner_factors[step * threads] = factors[step];
      steps += team.ballot(inner >> step != 0) != 0 ? 1 : 0;
    }
    return steps;
  }

  /// While unknowns are missing, one lane watches one address: for the early terms of a long row a
  /// missing unknown, and for the last terms the gate, after which all lanes poll.
  template <bool IsEarly>
  LONGSTRIDE_INLINE void subtract_when_solved(const Team& team, const Lane& lane, const Near& near,
                                              const Terms& terms, Int gate, Unknown& sum) const {
    const Unknown* addresses[entries_per_lane];
    Unknown found[entries_per_lane];
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane; ++t) {
      const Int position = larger<Int>(terms.position[t], 0);
      addresses[t] = position >= near.first_position
                         ? arrays.place(near.unknowns, position - near.first_position, lane)
                         : arrays.unknown(position, lane);
      found[t] = terms.position[t] < 0 ? Unknown{} : Unknown::unsolved();
    }
    const Unknown* watched = gate < 0 ? nullptr : arrays.unknown(gate, lane);
    while (true) {
      LONGSTRIDE_UNROLL
      for (int t = 0; t < entries_per_lane; ++t) {
        if (!found[t].is_solved()) found[t] = team.poll(addresses[t]);
      }
      bool is_ready = true;
      LONGSTRIDE_UNROLL
      for (int t = 0; t < entries_per_lane; ++t) {
        is_ready &= found[t].is_solved();
        if (IsEarly && !found[t].is_solved()) watched = addresses[t];
      }
      const Mask waiting = team.ballot(!is_ready);
      if (waiting == 0) break;
      if (!IsEarly && watched == nullptr) continue;
      if (team.lane() == arch::lowest_one(waiting)) {
        while (!team.poll(watched).is_solved()) team.pause();
      }
      team.warp_barrier();
      watched = nullptr;
    }
    Arrays::subtract(sum, terms, found);
  }

  LONGSTRIDE_INLINE void add_pieces(const Team& team, const Lane& lane, Int count,
                                    Unknown& sum) const {
    for (Int piece = team.lane(); piece < count; piece += Team::lanes) {
      Unknown part = team.poll(arrays.piece_sum(lane, piece));
      for (; !part.is_solved(); part = team.poll(arrays.piece_sum(lane, piece))) team.pause();
      sum += part;
    }
  }
};

}  // namespace longstride::detail
