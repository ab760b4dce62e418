#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/ilu/team/row_factoring.hpp>

namespace longstride::detail::ilu {

inline constexpr int row_entries_per_lane = 8;

/// ILU with a group of lanes for each row, which it holds in scratch memory. It subtracts one
/// earlier row at a time, which takes far fewer loads than FactorEntries, but more in a chain. A
/// group never waits: it looks again in its warp's next round.
template <class Team, class Scalar>
struct FactorWholeRows {
  using Job = RowFactoring<Team, Scalar>;
  using Value = typename Job::Value;
  static constexpr int threads = Job::threads;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 ? 4 : 5;
  static constexpr int batch = 2;
  static constexpr int no_column = Job::no_column;

  struct Scratch {
    Scalar values[threads * row_entries_per_lane];
    int columns[threads * row_entries_per_lane];
    Index ticket;
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  Job job;

  struct Row {
    int* columns;
    Scalar* values;
    int length;
    int steps;  ///< Its entries of L.
  };

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const LaneGroup group(team, job.lanes_shift);
    auto& scratch = *team.template scratch<Scratch>();
    const Index position = job.take_position(group, &scratch.ticket);
    const Index number = position < job.size ? job.row_at_position[position] : 0;
    const Index first = job.rows.offsets[number];
    const int own = group.first_thread() * row_entries_per_lane;
    const Row row{scratch.columns + own, scratch.values + own,
                  position < job.size ? static_cast<int>(job.rows.offsets[number + 1] - first) : 0,
                  position < job.size ? static_cast<int>(job.rows.diagonals[number] - first) : 0};
    for (int i = group.lane(); i < row.length; i += group.size()) {
      row.columns[i] = static_cast<int>(job.rows.columns[first + i]);
      row.values[i] = job.given[first + i];
    }
    team.warp_barrier();

    int step = 0;
    Span above = upper_part(row, 0);
    Span next = upper_part(row, 1);
    bool begins = true;
    Scalar multiplier{};
    for (bool is_open = true; team.ballot(is_open) != 0;) {
      if (subtract(group, row, step, above, begins, multiplier) && step < row.steps) {
        above.begin += batch * group.size();
        begins = above.size() <= 0;
        if (begins) {
          above = next;
          next = upper_part(row, ++step + 1);
        }
      }
      if (!is_open || step < row.steps) continue;
      is_open = false;
      for (int i = group.lane(); i < row.length; i += group.size()) {
        job.finish(team, number, row.columns[i], first + i, row.values[i]);
      }
    }
  }

  /// Of the earlier row that entry `step` stands for, from its diagonal on.
  [[nodiscard]] LONGSTRIDE_INLINE Span upper_part(const Row& row, int step) const {
    if (step >= row.steps) return {};
    const int earlier = row.columns[step];
    return {job.rows.diagonals[earlier], job.rows.offsets[earlier + 1]};
  }

  /// Takes a batch for each lane from the beginning of `above`, if all of it is there, and returns
  /// whether it was. Without a pivot, an entry of L stays as it is.
  LONGSTRIDE_INLINE bool subtract(const LaneGroup<Team>& group, const Row& row, int step,
                                  Span above, bool begins, Scalar& multiplier) const {
    const Team& team = group.team();
    int columns[batch];
    Value found[batch];
    bool is_there = true;
    LONGSTRIDE_UNROLL
    for (int i = 0; i < batch; ++i) {
      const Index place = above.begin + (i * group.size() + group.lane());
      columns[i] = place < above.end ? static_cast<int>(job.rows.columns[place]) : no_column;
      found[i] = place < above.end ? team.poll(job.values + place) : Value{};
    }
    LONGSTRIDE_UNROLL
    for (int i = 0; i < batch; ++i) is_there &= found[i].is_solved();
    is_there = (team.ballot(!is_there) & group.lanes_in_warp()) == 0;

    if (is_there && begins && group.lane() == 0 && step < row.steps) {
      multiplier = row.values[step];
      if (columns[0] == row.columns[step])
        row.values[step] = multiplier = divide(multiplier, found[0].value[0]);
    }
    multiplier = team.shuffle(multiplier, team.lane() - group.lane());
    LONGSTRIDE_UNROLL
    for (int i = 0; i < batch; ++i) {
      if (!is_there || columns[i] == no_column) continue;
      const int place = last_at_most(row.columns, step, row.length, columns[i]);
      if (place > step && row.columns[place] == columns[i])
        row.values[place] -= multiplier * found[i].value[0];
    }
    team.warp_barrier();
    return is_there;
  }
};

}  // namespace longstride::detail::ilu
