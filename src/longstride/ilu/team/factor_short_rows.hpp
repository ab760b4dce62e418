#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/ilu/team/row_factoring.hpp>
#include <longstride/primitives/warp.hpp>

namespace longstride::detail::ilu {

/// ILU with a group of lanes for each row, and a lane for each of its entries. It works as
/// FactorWholeRows does, but in registers, which shortens each step.
template <class Team, class Scalar>
struct FactorShortRows {
  using Job = RowFactoring<Team, Scalar>;
  using Value = typename Job::Value;
  static constexpr int threads = Job::threads;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 ? 4 : 6;
  static constexpr int scratch_bytes = sizeof(Index);
  static constexpr int no_column = Job::no_column;

  Job job;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const LaneGroup group(team, job.lanes_shift);
    const Index position = job.take_position(group, team.template scratch<Index>());
    const Index row = position < job.size ? job.row_at_position[position] : 0;
    const Index place = job.rows.offsets[row] + group.lane();
    bool is_open = position < job.size && place < job.rows.offsets[row + 1];
    const int column = is_open ? static_cast<int>(job.rows.columns[place]) : no_column;
    Scalar value = is_open ? job.given[place] : Scalar{};
    const Index first_above = column < row ? job.rows.diagonals[column] : 0;
    const auto count_above =
        static_cast<int>(column < row ? job.rows.offsets[column + 1] - first_above : 0);

    const int steps = count_lanes(team.ballot(column < row) & group.lanes_in_warp());
    const int head = team.lane() - group.lane();
    for (int step = 0; team.ballot(is_open) != 0;) {
      const int leader = head + smaller(step, group.size() - 1);
      const Index above = team.shuffle(first_above, leader) + group.lane();
      const bool reads = group.lane() < team.shuffle(count_above, leader) && step < steps;
      const int their_column = reads ? static_cast<int>(job.rows.columns[above]) : no_column;
      const Value their_value = reads ? team.poll(job.values + above) : Value{};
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
        job.finish(team, row, column, place, value);
        is_open = false;
      }
    }
  }
};

}  // namespace longstride::detail::ilu
