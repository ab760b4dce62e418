#pragma once

#include <longstride/core/teams.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/triangular/solve/team/prepared_divisor.hpp>
#include <longstride/triangular/solve/team/solve_arrays.hpp>
#include <longstride/triangular/team/schedule.hpp>
#include <longstride/triangular/team/ticket.hpp>

namespace longstride::detail::triangular {

/// A sync-free solve (Liu and others, 2016): one launch, for teams that may wait. A lane loads its
/// entries first and then polls their unknowns, so little else lies between one level and the next.
/// Unknowns of the lane's own team come through scratch memory.
template <class Team, class Arrays>
struct SyncFreeSolve {
  using Mask = typename Team::Mask;
  using Unknown = typename Arrays::Unknown;
  using Coefficient = typename Arrays::Coefficient;
  using Int = typename Arrays::Position;
  using Lane = typename Arrays::Lane;
  using Terms = typename Arrays::Terms;
  static constexpr int threads = 256;
  static constexpr int warps_shift = 8 - Team::lanes_shift;
  static constexpr int teams_per_processor = sizeof(Coefficient) <= 8 ? 4 : 3;
  static constexpr bool has_spare_registers = sizeof(Unknown) < largest_pack_bytes;
  static constexpr int scratch_bytes =
      threads * static_cast<int>(sizeof(Unknown) + (largest_bundle - 1) * sizeof(Coefficient)) + 16;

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

  /// The unknowns of a lane's terms. One that it lacks is zero.
  struct Awaited {
    const Unknown* addresses[entries_per_lane];
    Unknown found[entries_per_lane];

    LONGSTRIDE_INLINE Awaited(const Arrays& all, const Lane& lane, const Near& near,
                              const Terms& terms) {
      LONGSTRIDE_UNROLL
      for (int t = 0; t < entries_per_lane; ++t) {
        const Int position = larger<Int>(terms.position[t], 0);
        const bool is_near = position >= near.first_position;
        addresses[t] = all.place(is_near ? near.unknowns : all.unknowns,
                                 position - (is_near ? near.first_position : 0), lane);
        found[t] = terms.position[t] < 0 ? Unknown{} : Unknown::unsolved();
      }
    }

    /// Returns the lanes that still miss any.
    LONGSTRIDE_INLINE Mask poll(const Team& team) {
      LONGSTRIDE_UNROLL
      for (int t = 0; t < entries_per_lane; ++t) {
        if (!found[t].is_solved()) found[t] = team.poll(addresses[t]);
      }
      bool is_ready = true;
      LONGSTRIDE_UNROLL
      for (const Unknown& unknown : found) is_ready &= unknown.is_solved();
      return team.ballot(!is_ready);
    }

    [[nodiscard]] LONGSTRIDE_INLINE const Unknown* missing() const {
      const Unknown* address = addresses[0];
      LONGSTRIDE_UNROLL
      for (int t = 1; t < entries_per_lane; ++t) {
        if (!found[t].is_solved()) address = addresses[t];
      }
      return address;
    }
  };

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto* scratch = team.template scratch<Unknown>();
    auto* inner_coefficients = reinterpret_cast<Coefficient*>(scratch + threads);
    scratch[team.thread()] = Unknown::unsolved();
    Index ticket =
        take_ticket(team, arrays.counter,
                    reinterpret_cast<Index*>(inner_coefficients + (largest_bundle - 1) * threads));
    SyncFreeSolve own = *this;
    if (set_size > 0) own.arrays.unknowns = choose_set(team, ticket);
    const Index first_slice = ticket << (warps_shift - arrays.packs_shift());
    const Index which = first_slice + (team.warp() >> arrays.packs_shift());
    if (which >= slice_count) return;
    own.solve(team, arrays.slices[which],
              {scratch, static_cast<Int>(arrays.slices[first_slice].first_position)},
              inner_coefficients + team.thread());
  }

  /// Returns this solve's unknowns, and makes `ticket` count from 0. The tickets of a solve with
  /// the second set start at second_set_ticket.
  LONGSTRIDE_INLINE Unknown* choose_set(const Team& team, Index& ticket) const {
    const bool is_second = ticket >= second_set_ticket;
    ticket -= is_second ? second_set_ticket : 0;
    if (ticket == team_count - 1 && team.thread() == 0) {
      *arrays.counter = is_second ? -1 : second_set_ticket - 1;
    }
    Unknown* other = arrays.unknowns + (is_second ? 0 : set_size);
    const Index end = smaller((ticket + 1) * resets_per_team, set_size);
    LONGSTRIDE_NO_UNROLL
    for (Index i = ticket * resets_per_team + team.thread(); i < end; i += threads)
      other[i] = Unknown::unsolved();
    return arrays.unknowns + (is_second ? set_size : 0);
  }

  /// Where a row's unknown goes, and where those of its bundle begin.
  struct Addresses {
    Unknown* for_all;
    Unknown* for_team;
    const Unknown* bundle;
  };

  /// What lies between the wait and the publishing is the critical path of the whole solve. So all
  /// that needs no unknown comes before it, as far as the registers allow.
  LONGSTRIDE_INLINE void solve(const Team& team, const Slice slice, const Near& near,
                               Coefficient* inner_coefficients) const {
    Lane lane = arrays.lane_of(team, slice);
    // Without spare registers the right-hand side must be in the sum before the wait, so its row is
    // looked up at once.
    const Int early_number = has_spare_registers ? -1 : arrays.row_number(lane, slice.kind);
    const auto in_team = static_cast<int>(lane.position - near.first_position);
    const std::uint32_t inner_needs = set_inner_terms_aside(lane, in_team);

    // The early terms: all but those that a lane can hold in registers.
    Unknown sum{};
    const Terms late_terms = subtract_early_terms(team, lane, near, sum);
    if (slice.kind == Slice::Kind::last_piece) add_pieces(team, lane, slice.piece, sum);

    // The preparation.
    const bool is_piece = slice.kind == Slice::Kind::piece;
    const auto row = arrays.load_row(
        lane, has_spare_registers ? arrays.row_number(lane, slice.kind) : early_number);
    const Addresses addresses = addresses_of(slice, lane, near, in_team, inner_needs);
    const int bundle_steps = load_inner_coefficients(team, lane, inner_needs, inner_coefficients);
    // A bit for each step in which the row subtracts, and then one for the step that finishes it.
    const std::uint32_t busy_steps = arch::kept_in_registers(
        static_cast<int>(inner_needs | std::uint32_t{lane.leads} << place_in_bundle(inner_needs)));
    const PreparedDivisor divisor(row.diagonal);
    if constexpr (!has_spare_registers) sum += row.right_side;

    // The wait. With spare registers, the right-hand side arrives meanwhile.
    subtract_late_terms(team, slice, lane, near, late_terms, sum);
    if constexpr (has_spare_registers) sum += row.right_side;
    sum = sum_over_lanes(team, sum, lane.lanes);

    finish_bundles(team, bundle_steps, busy_steps, inner_coefficients, addresses.bundle, sum, [&] {
      if (!is_piece) sum = arrays.solved(sum, divisor);
      team.publish(addresses.for_team, sum.marked_solved());
      team.publish(addresses.for_all, sum.marked_solved());
    });
    if (lane.leads && !is_piece) arrays.write_x(lane, row.number, sum);
  }

  /// Ends the lane's entries before those of its own bundle, and returns which rows of the bundle
  /// it needs. Those that an earlier team solves are like any other unknowns.
  LONGSTRIDE_INLINE std::uint32_t set_inner_terms_aside(Lane& lane, int in_team) const {
    const std::uint32_t all = lane.has_row ? arrays.inner_needs[lane.position] : 0;
    const std::uint32_t within_team = all >> larger(place_in_bundle(all) - in_team, 0);
    lane.end -= arch::count_ones(within_team);
    return lane.leads ? within_team : 0;
  }

  /// Returns the terms whose unknowns will be solved last.
  LONGSTRIDE_INLINE Terms subtract_early_terms(const Team& team, Lane& lane, const Near& near,
                                               Unknown& sum) const {
    Terms late = arrays.take_terms(lane);
    LONGSTRIDE_NO_UNROLL
    while (team.ballot(lane.has_entries()) != 0) {
      Terms early = arrays.take_terms(lane);
      late.keep_later(early);
      Awaited awaited(arrays, lane, near, early);
      while (const Mask waiting = awaited.poll(team))
        watch(team, arch::lowest_one(waiting), awaited.missing());
      Arrays::subtract(sum, early, awaited.found);
    }
    return late;
  }

  LONGSTRIDE_INLINE void subtract_late_terms(const Team& team, const Slice& slice, const Lane& lane,
                                             const Near& near, const Terms& terms,
                                             Unknown& sum) const {
    Awaited awaited(arrays, lane, near, terms);
    if (awaited.poll(team) != 0) {
      const auto gate = static_cast<Int>(slice.gate);
      if (gate >= 0) watch(team, 0, arrays.unknown(gate, lane));
      while (awaited.poll(team) != 0) {
      }
    }
    Arrays::subtract(sum, terms, awaited.found);
  }

  /// In step i, row i of each bundle calls finish(), and the later rows subtract its unknown. A row
  /// without a bundle finishes in step 0.
  template <class Finish>
  LONGSTRIDE_INLINE void finish_bundles(const Team& team, int steps_left, std::uint32_t busy_steps,
                                        const Coefficient* coefficients, const Unknown* bundle,
                                        Unknown& sum, const Finish& finish) const {
    LONGSTRIDE_NO_UNROLL
    for (;; busy_steps >>= 1, coefficients += threads, bundle += 1 << arrays.packs_shift()) {
      if (busy_steps == 1) finish();
      if (steps_left-- == 0) break;
      const bool needs = busy_steps > 1 && (busy_steps & 1) != 0;
      const Coefficient coefficient = *coefficients;
      Unknown needed{};
      team.warp_barrier();
      do {
        if (needs) needed = team.poll(bundle);
      } while (team.ballot(!needed.is_solved()) != 0);
      if (needs) Arrays::subtract(sum, coefficient, needed);
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE Addresses addresses_of(const Slice& slice, const Lane& lane,
                                                         const Near& near, int in_team,
                                                         std::uint32_t inner_needs) const {
    const bool is_piece = slice.kind == Slice::Kind::piece;
    Unknown* const for_all =
        pinned(is_piece && lane.leads ? arrays.piece_sum(lane, slice.piece)
                                      : arrays.unknown(lane.leads ? lane.position : 0, lane));
    return {for_all, pinned(is_piece ? for_all : arrays.place(near.unknowns, in_team, lane)),
            pinned(arrays.place(near.unknowns, in_team - place_in_bundle(inner_needs), lane))};
  }

  /// Keeps the compiler from making an address later, between one level and the next.
  LONGSTRIDE_INLINE static Unknown* pinned(Unknown* address) {
    if (!has_spare_registers) return address;
    return detail::bit_cast<Unknown*>(
        arch::kept_in_registers(detail::bit_cast<std::int64_t>(address)));
  }

  /// Returns how many steps the bundles of the warp take.
  LONGSTRIDE_INLINE int load_inner_coefficients(const Team& team, const Lane& lane,
                                                std::uint32_t inner,
                                                Coefficient* inner_coefficients) const {
    if (team.ballot(inner != 0) == 0) return 0;
    Coefficient coefficients[largest_bundle - 1]{};
    Int entry = lane.end;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < largest_bundle - 1; ++step) {
      if ((inner >> step & 1) != 0) coefficients[step] = arrays.value(lane, entry++);
    }
    int steps = 0;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < largest_bundle - 1; ++step) {
      inner_coefficients[step * Index{threads}] = coefficients[step];
      steps += team.ballot(inner >> step != 0) != 0 ? 1 : 0;
    }
    return steps;
  }

  /// While the warp is far from the front, only one lane polls one address, and with pauses.
  LONGSTRIDE_INLINE static void watch(const Team& team, int lane, const Unknown* address) {
    if (team.lane() == lane) {
      while (!team.poll(address).is_solved()) team.pause();
    }
    team.warp_barrier();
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

}  // namespace longstride::detail::triangular
