#pragma once

#include <longstride/ilu/rows.hpp>
#include <longstride/primitives/lane_group.hpp>
#include <longstride/triangular/sorted_entries.hpp>
#include <longstride/triangular/team/pack.hpp>
#include <longstride/triangular/team/ticket.hpp>

namespace longstride::detail::ilu {

/// What the kernels with a group of lanes for each row share.
template <class Team, class Scalar>
struct RowFactoring {
  using Value = triangular::Pack<Scalar, 1>;
  static constexpr int threads = 256;
  static constexpr int no_column = INT32_MAX;

  LuRows rows;
  IndexArray row_at_position;
  Index size;  ///< Below no_column.
  int lanes_shift;
  SourceValues<Scalar> given;
  Value* values;
  FactorStatus* status;
  PivotFloors<Scalar> least;

  /// The position of the group's row, which may lie beyond the last. It ends with a barrier.
  LONGSTRIDE_INLINE Index take_position(const LaneGroup<Team>& group, Index* in_scratch) const {
    return triangular::take_ticket(group.team(), &status->ticket_counter, in_scratch) *
               (threads >> lanes_shift) +
           group.number();
  }

  LONGSTRIDE_INLINE void finish(const Team& team, Index row, int column, Index place,
                                Scalar value) const {
    if (least.floors != nullptr && column == row) value = least.raised(value, row);
    team.publish(values + place, Value{{value}}.marked_solved());
    note_unless_finite(value, place, status);
  }
};

}  // namespace longstride::detail::ilu
