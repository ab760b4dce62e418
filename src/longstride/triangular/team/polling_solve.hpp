#pragma once

#include <longstride/arch/teams.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/loops.hpp>
#include <longstride/triangular/plan.hpp>
#include <longstride/triangular/team/pack.hpp>
#include <longstride/triangular/team/ticket.hpp>
#include <longstride/triangular/team/write_solution.hpp>

namespace longstride::detail {

/// The whole solve in one kernel. A lane loads its entries first and then polls their unknowns, so
/// only the polling lies between one level and the next. Unknowns of the lane's own team come
/// through scratch memory. With 2^packs_shift packs a row, that many warps share a slice.
template <class Scalar, int Count>
struct PollingSolve {
  using Unknown = Pack<Scalar, Count>;
  static constexpr int warps_shift = 3;
  static constexpr int threads = warp_size << warps_shift;
  static constexpr int teams_per_processor = 4;
  static constexpr int scratch_bytes = threads * static_cast<int>(sizeof(Unknown)) + 16;

  const Slice* slices;
  Index slice_count;
  GroupArrays entries;
  IndexArray row_at_position;
  const Scalar* values;
  bool unit_diagonal;
  Vectors b;
  Vectors x;
  bool writes_x;
  int columns;
  int packs_shift;
  Index* counter;
  Unknown* unknowns;

  [[nodiscard]] Index teams() const {
    return ceil_div(slice_count, Index{1} << (warps_shift - packs_shift));
  }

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

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto* near = team.template scratch<Unknown>();
    near[team.thread()] = Unknown::unsolved();
    const Index first_slice = take_ticket(team, counter, reinterpret_cast<Index*>(near + threads))
                              << (warps_shift - packs_shift);
    const Slice first = slices[first_slice];
    Lane lane = find_lane(team, first_slice + (team.warp() >> packs_shift));

    Index row = 0;
    Scalar diagonal(1);
    Unknown sum{};
    if (lane.leads) {
      row = row_at_position[lane.position];
      if (!unit_diagonal) diagonal = values[lane.entries.end];
      LONGSTRIDE_UNROLL
      for (int c = 0; c < Count; ++c) {
        const int column = lane.pack * Count + c;
        if (column < columns) sum.value[c] = b.at<Scalar>(row, column);
      }
    }
    Terms terms;
    load_terms(lane, first.first_position, near, terms);

    if (team.warp() == 0) wait_at_gate(team, first_slice, first.gate());
    team.barrier();

    // Only a row with a whole warp has more entries than its lanes hold at once.
    while (team.ballot(lane.entries.size() > 0) != 0) {
      while (team.ballot(!poll_terms(team, terms)) != 0) {
      }
      sum = subtract_terms(sum, terms);
      load_terms(lane, first.first_position, near, terms);
    }

    // Rows of one warp may need each other, so each is published as soon as its lanes are ready.
    const std::uint32_t row_lanes = whole_warp >> (warp_size - lane.lanes) << team.lane();
    for (std::uint32_t waiting = whole_warp; waiting != 0;) {
      waiting = team.ballot(!poll_terms(team, terms));
      const bool finishes = lane.leads && (waiting & row_lanes) == 0;
      if (team.ballot(finishes) == 0) continue;
      const Unknown total = sum_over_lanes(team, subtract_terms(sum, terms), lane.lanes);
      if (!finishes) continue;
      lane.leads = false;
      finish(team, lane, row, total, diagonal,
             near + place(lane.position - first.first_position, lane));
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE Index place(Index position, const Lane& lane) const {
    return (position << packs_shift) + lane.pack;
  }

  /// A team with long rows does not wait: most of their entries can be done long before their
  /// level.
  template <class Team>
  LONGSTRIDE_INLINE void wait_at_gate(const Team& team, Index first_slice, Index gate) const {
    const Index which =
        smaller(first_slice + (team.lane() >> (5 - warps_shift + packs_shift)), slice_count);
    const bool has_long_rows = team.ballot(1 << slices[which].lanes_shift() == warp_size) != 0;
    if (has_long_rows || gate < 0 || team.lane() != 0) return;
    while (!team.poll(unknowns + (gate << packs_shift)).is_solved()) team.pause();
  }

  template <class Team>
  LONGSTRIDE_INLINE Lane find_lane(const Team& team, Index which) const {
    if (which >= slice_count) return {0, 0, 1, false, {}};
    const Slice slice = slices[which];
    const int shift = slice.lanes_shift();
    const int in_slice = team.thread() & ((warp_size << packs_shift) - 1);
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
      terms.factor[t] = present ? values[lane.entries.begin] : Scalar{};
      terms.address[t] = position >= first_near ? near + place(position - first_near, lane)
                                                : unknowns + place(position, lane);
      terms.unknown[t] = present ? Unknown::unsolved() : Unknown{};
    }
  }

  /// Returns whether all of the lane's unknowns have arrived.
  template <class Team>
  LONGSTRIDE_INLINE static bool poll_terms(const Team& team, Terms& terms) {
    LONGSTRIDE_UNROLL
    for (int t = 0; t < entries_per_lane; ++t) {
      if (!terms.unknown[t].is_solved()) terms.unknown[t] = team.poll(terms.address[t]);
    }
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

  template <class Team>
  LONGSTRIDE_INLINE void finish(const Team& team, const Lane& lane, Index row, Unknown total,
                                const Scalar& diagonal, Unknown* near) const {
    if (!unit_diagonal) {
      LONGSTRIDE_UNROLL
      for (Scalar& value : total.value) value /= diagonal;
    }
    team.publish(unknowns + place(lane.position, lane), total.marked_solved());
    team.publish(near, total.marked_solved());
    if (!writes_x) return;
    LONGSTRIDE_UNROLL
    for (int c = 0; c < Count; ++c) {
      const int column = lane.pack * Count + c;
      if (column < columns) x.at<Scalar>(row, column) = total.value[c];
    }
  }
};

/// Solves for up to eight packs of columns at a time, which bounds the memory for the unknowns.
template <class Teams, class Scalar, int Count, class Exec>
void solve_by_polling(const Exec& exec, TriangularPlan& plan, const Vectors& b, const Vectors& x,
                      Index columns) {
  using Kernel = PollingSolve<Scalar, Count>;
  constexpr Index counter_bytes = 128;
  for_each_tile({0, columns}, Index{Count} << Kernel::warps_shift, [&](Span pass) {
    const int packs_shift = arch::ceil_log2(ceil_div(pass.size(), Count));
    const Index bytes = counter_bytes + (plan.pattern.row_count << packs_shift) *
                                            bytes_of<typename Kernel::Unknown>;
    std::byte* memory = reserve(plan.unknowns, "longstride::triangular::unknowns", exec, bytes);
    set_bytes(exec, memory, bytes, 0xff);
    const Kernel kernel{plan.slices.data<Slice>(),
                        plan.slice_count,
                        plan.entries.arrays(),
                        plan.row_at_position.array,
                        plan.values.data<Scalar>(),
                        plan.options.diagonal == Diagonal::unit,
                        b.from_column(pass.begin),
                        x.from_column(pass.begin),
                        !writes_afterwards(plan, x, pass.size()),
                        static_cast<int>(pass.size()),
                        packs_shift,
                        reinterpret_cast<Index*>(memory),
                        reinterpret_cast<typename Kernel::Unknown*>(memory + counter_bytes)};
    Teams::launch("longstride::triangular::solve", exec, kernel.teams(), kernel);
    if (kernel.writes_x) return;
    for_each_index(
        "longstride::triangular::write", exec, plan.pattern.row_count,
        WriteSolution<Scalar, Count, 1 << Kernel::warps_shift>{
            kernel.unknowns, plan.position_of_row.array, kernel.x, kernel.columns, packs_shift});
  });
}

}  // namespace longstride::detail
