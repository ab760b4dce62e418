#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/ilu/rows.hpp>
#include <longstride/primitives/lane_group.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/triangular/sorted_entries.hpp>
#include <longstride/triangular/team/pack.hpp>
#include <longstride/triangular/team/ticket.hpp>

namespace longstride::detail::ilu {

/// ILU with a group of lanes for each row, and a lane for each of its entries. It works as
/// FactorWholeRows does, but in registers, which shortens each step.
template <class Team, class Scalar>
struct FactorShortRows {
  using Value = triangular::Pack<Scalar, 1>;
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 ? 4 : 6;
  static constexpr int scratch_bytes = sizeof(Index);
  static constexpr int no_column = INT32_MAX;

  LuRows rows;
  IndexArray row_at_position;
  Index size;  ///< Below no_column.
  int lanes_shift;
  SourceValues<Scalar> given;
  Value* values;
  FactorStatus* status;
  PivotFloors<Scalar> least;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const LaneGroup group(team, lanes_shift);
    const Index ticket =
        triangular::take_ticket(team, &status->ticket_counter, team.template scratch<Index>());
    const Index position = ticket * (threads >> lanes_shift) + group.number();
    const Index row = position < size ? row_at_position[position] : 0;
    const Index place = rows.offsets[row] + group.lane();
    bool is_open = position < size && place < rows.offsets[row + 1];
    const int column = is_open ? static_cast<int>(rows.columns[place]) : no_column;
    Scalar value = is_open ? given[place] : Scalar{};
    const Index first_above = column < row ? rows.diagonals[column] : 0;
    const auto count_above =
        static_cast<int>(column < row ? rows.offsets[column + 1] - first_above : 0);

    const int steps = count_lanes(team.ballot(column < row) & group.lanes_in_warp());
    const int head = team.lane() - group.lane();
    for (int step = 0; team.ballot(is_open) != 0;) {
      const int leader = head + smaller(step, group.size() - 1);
      const Index above = team.shuffle(first_above, leader) + group.lane();
      const bool reads = group.lane() < team.shuffle(count_above, leader) && step < steps;
      const int their_column = reads ? static_cast<int>(rows.columns[above]) : no_column;
      const Value their_value = reads ? team.poll(values + above) : Value{};
      const bool advances =
          (team.ballot(!their_value.is_solved()) & group.lanes_in_warp()) == 0 && step < steps;

      int partner = head;
      for (int half = group.size() / 2; half > 0; half /= 2)
        partner += team.shuffle(their_column, partner + half) <= column ? half : 0;
      const bool meets = team.shuffle(their_column, partner) == column && advances;
      const Scalar term = team.shuffle(their_value, partner).value[0];
      if (meets && team.lane() == leader) value = divide(value, term);
      const Scalar multiplier = team.shuffle(value, leader);
      if (meets && team.lane() > leader) value -= multiplier * term;

      step += advances ? 1 : 0;
      if (is_open && step == steps) {
        if (least.floors != nullptr && column == row) value = least.raised(value, row);
        team.publish(values + place, Value{{value}}.marked_solved());
        note_unless_finite(value, place, status);
        is_open = false;
      }
    }
  }
};

}  // namespace longstride::detail::ilu
