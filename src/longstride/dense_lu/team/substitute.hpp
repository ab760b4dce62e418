#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/base/unaligned.hpp>
#include <longstride/core/borrow.hpp>
#include <longstride/dense_lu/jobs.hpp>
#include <longstride/dense_lu/team/groups.hpp>
#include <longstride/primitives/lane_group.hpp>

namespace longstride::detail::dense_lu {

/// Forward and back substitution by columns, with a group's lanes along the rows.
template <class Team, class Scalar>
struct SubstituteInGroups {
  static constexpr int threads = tuning::team_threads;
  static constexpr int teams_per_processor = 4;
  static constexpr int scratch_bytes = tuning::vector_scratch_bytes;

  Substitution job;
  TaskGroups groups;
  std::byte* work;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const LaneGroup<Team> group(team, groups.shift);
    auto* y =
        reinterpret_cast<Scalar*>(groups.fits_scratch ? team.template scratch<std::byte>() +
                                                            group.number() * groups.bytes_each
                                                      : work + team.rank() * groups.bytes_each);
    groups.for_each_task(team, [&](Index task) {
      // A group beyond the last task has no rows, and only keeps the barriers.
      const int rows = task < groups.tasks ? job.width : 0;
      const Index matrix = smaller(task / job.columns, job.count - 1);
      const Index column = task % job.columns;
      const Scalar* lu = job.factors_of<Scalar>(matrix);
      const Row* order = job.row_order_of(matrix);
      for (int i = group.lane(); i < rows; i += group.size())
        y[i] = load_value<Scalar>(job.b.at(matrix, order[i], column));
      for (int k = 0; k < job.width; ++k) {
        group.barrier();
        for (int i = k + 1 + group.lane(); i < rows; i += group.size())
          y[i] -= lu[k * rows + i] * y[k];
      }
      for (int k = job.width - 1; k >= 0; --k) {
        if (rows > 0) {
          const Scalar unknown = divide(y[k], lu[k * rows + k]);
          for (int i = group.lane(); i < k; i += group.size()) y[i] -= lu[k * rows + i] * unknown;
          if (group.lane() == 0) store_value(unknown, job.x.at(matrix, k, column));
        }
        group.barrier();
      }
    });
  }
};

template <class Team, class Exec>
void substitute_on_teams(const Exec& exec, const SharedPool& pool, const Substitution& job) {
  const TaskGroups groups(job.count * job.columns, job.width, job.width * element_bytes(job.type),
                          tuning::vector_scratch_bytes);
  const Lease work = borrow(pool, substitution_label, exec, groups.work_bytes());
  with_scalar(job.type, [&]<class Scalar>(Scalar) {
    launch_teams<Team>(substitution_label, exec, groups.teams,
                       SubstituteInGroups<Team, Scalar>{job, groups, work.data()});
  });
}

}  // namespace longstride::detail::dense_lu
