#pragma once

// The kernels that copy a triangle into its plan, with the lanes that will solve it.

#include <longstride/core/teams.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/triangular/analysis/value_source.hpp>
#include <longstride/triangular/team/lane.hpp>

namespace longstride::detail::triangular {

/// Calls copy(team, slice, lane, first), where rows.entry(first, e) is the source of entry e.
template <class Team, class Copy>
struct CopySlices {
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = 6;
  static constexpr int scratch_bytes = 0;

  Slice* slices;
  Index slice_count;
  OrderedTriangle triangle;
  TriangleRows rows;
  Copy copy;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index which = team.rank() * (threads / Team::lanes) + team.warp();
    if (which >= slice_count) return;
    const SliceLane<Index> lane(team, slices[which], triangle.offsets, 0);
    copy(team, slices[which], lane,
         lane.has_row ? rows.entry(rows.first_entry(triangle.row_at_position[lane.position]),
                                   -triangle.offsets[lane.position])
                      : 0);
  }
};

template <class Team, class Exec, class Copy>
void copy_slices(const char* label, const Exec& exec, const TriangularPlan& plan,
                 const TriangleRows& rows, const Copy& copy) {
  using Kernel = CopySlices<Team, Copy>;
  const SliceSchedule& schedule = plan.schedule;
  launch_teams<Team>(
      label, exec, ceil_div(schedule.slice_count, Kernel::threads / Team::lanes),
      Kernel{schedule.slices.data<Slice>(), schedule.slice_count, plan.triangle, rows, copy});
}

/// Calls store(entry, load(entry)) for a lane's entries, with several loads in flight.
template <class Load, class Store>
LONGSTRIDE_INLINE void move_terms(const SliceLane<Index>& lane, const Load& load,
                                  const Store& store) {
  const int stride = entries_per_lane * lane.lanes;
  LONGSTRIDE_NO_UNROLL
  for (Span left{lane.entry, lane.end}; left.size() > 0; left.begin += stride) {
    decltype(load(0)) items[entries_per_lane]{};
    LONGSTRIDE_UNROLL
    for (int t = 0, ahead = 0; t < entries_per_lane; ++t, ahead += lane.lanes) {
      if (ahead < left.size()) items[t] = load(left.begin + ahead);
    }
    LONGSTRIDE_UNROLL
    for (int t = 0, ahead = 0; t < entries_per_lane; ++t, ahead += lane.lanes) {
      if (ahead < left.size()) store(left.begin + ahead, items[t]);
    }
  }
}

/// Where teams may wait, it also notes the last position that a slice needs outside its bundles.
struct CopyKeys {
  TriangleRows rows;
  IndexArray position_of_row;
  const std::uint8_t* inner_needs;
  IndexArray keys;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team, Slice& slice, const SliceLane<Index>& lane,
                                    Index first) const {
    const Index outer_end =
        lane.end - (lane.has_row ? arch::count_ones(inner_needs[lane.position]) : 0);
    Index last = -1;
    move_terms(
        lane, [&](Index entry) { return position_of_row[rows.columns[rows.entry(first, entry)]]; },
        [&](Index entry, Index key) {
          keys.set(entry, key);
          if (entry < outer_end) last = larger(last, key);
        });
    if constexpr (Team::may_wait) {
      last = greatest_of_warp(team, last);
      if (team.lane() == 0) slice.order = last;
    }
  }
};

template <class Scalar>
struct CopyValues {
  ValueSource<Scalar> source;
  Scalar* values;
  Scalar* diagonal;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team&, const Slice& slice, const SliceLane<Index>& lane,
                                    Index first) const {
    const bool takes_diagonal =
        lane.leads && diagonal != nullptr && slice.kind != Slice::Kind::piece;
    const Scalar last = takes_diagonal ? source(first, lane.end) : Scalar{};
    if (source.is_plain()) {
      move_terms(
          lane, [&](Index entry) { return source.plain(first, entry); },
          [&](Index entry, const Scalar& value) { values[entry] = value; });
    } else {
      for (Index entry = lane.entry; entry < lane.end; entry += lane.lanes)
        values[entry] = source(first, entry);
    }
    if (takes_diagonal) diagonal[lane.position] = last;
  }
};

template <class Team, class Exec, class Scalar>
void copy_values_by_slice(const Exec& exec, const ValueSource<Scalar>& source,
                          const TriangularPlan& plan, const OrderedTriangle& triangle) {
  copy_slices<Team>("longstride::triangular::values", exec, plan, source.rows,
                    CopyValues<Scalar>{source, static_cast<Scalar*>(triangle.values),
                                       static_cast<Scalar*>(triangle.diagonal)});
}

}  // namespace longstride::detail::triangular
