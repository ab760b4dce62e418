#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/base/unaligned.hpp>
#include <longstride/core/borrow.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/dense_lu/jobs.hpp>
#include <longstride/dense_lu/team/groups.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/primitives/lane_group.hpp>

namespace longstride::detail::dense_lu {

/// An odd distance between columns keeps the elements of a row in different banks.
LONGSTRIDE_INLINE int column_distance(int width) { return width | 1; }

/// Right-looking elimination of a column-major working copy. A group's lanes form a grid: along
/// the rows first, and any more along the columns.
template <class Team, class Scalar, bool InScratch>
struct EliminateInGroups {
  static constexpr int threads = tuning::team_threads;
  static constexpr int teams_per_processor = 4;
  static constexpr int flag_bytes = 4 * threads;
  static constexpr int scratch_bytes = flag_bytes + (InScratch ? tuning::matrix_scratch_bytes : 0);

  Elimination job;
  TaskGroups groups;
  std::byte* work;
  std::uint64_t* first_singular;

  struct Matrix {
    LaneGroup<Team> group;
    Scalar* values;
    std::uint32_t* order;
    int width;  ///< 0 for a group that has no matrix, and only keeps the barriers.
    int distance;
    int row_shift;

    LONGSTRIDE_INLINE Scalar& operator()(int i, int j) const { return values[j * distance + i]; }

    /// Calls visit(i, j) for this lane's elements from row and column `first` on.
    template <class Visit>
    LONGSTRIDE_INLINE void for_each_own(int first, const Visit& visit) const {
      const int rows = 1 << row_shift;
      const int columns = group.size() >> row_shift;
      for (int i = first + (group.lane() & (rows - 1)); i < width; i += rows) {
        for (int j = first + (group.lane() >> row_shift); j < width; j += columns) visit(i, j);
      }
    }

    /// The same for all, with neighbouring lanes on neighbouring elements of `stored`.
    template <class Visit>
    LONGSTRIDE_INLINE void for_each_along(const Matrices& stored, const Visit& visit) const {
      const bool by_rows = stored.column_stride < stored.row_stride;
      for_each_own(0, [&](int i, int j) { visit(by_rows ? j : i, by_rows ? i : j); });
    }
  };

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const LaneGroup<Team> group(team, groups.shift);
    auto* scratch = team.template scratch<std::byte>();
    auto* is_singular = reinterpret_cast<std::uint32_t*>(scratch) + group.number();
    auto* values = reinterpret_cast<Scalar*>(InScratch ? scratch + flag_bytes +
                                                             group.number() * groups.bytes_each
                                                       : work + team.rank() * groups.bytes_each);
    const int distance = column_distance(job.width);
    groups.for_each_task(team, [&](Index which) {
      const Matrix a{group,
                     values,
                     reinterpret_cast<std::uint32_t*>(values + job.width * distance),
                     which < job.count ? job.width : 0,
                     distance,
                     smaller(arch::ceil_log2(job.width), groups.shift)};
      if (group.lane() == 0) *is_singular = 0;
      load(a, which);
      group.barrier();
      bool is_sound = true;
      for (int k = 0; k < job.width; ++k) is_sound &= eliminate_column(a, k);
      group.barrier();
      a.for_each_own(0, [&](int i, int j) { is_sound &= is_finite(a(i, j)); });
      if (!is_sound && a.width > 0) team.set_bits(is_singular, std::uint32_t{1});
      group.barrier();
      if (*is_singular == 0) {
        store(a, which);
      } else if (group.lane() == 0) {
        Kokkos::atomic_min(first_singular, static_cast<std::uint64_t>(which));
      }
      group.barrier();
    });
  }

  LONGSTRIDE_INLINE void load(const Matrix& a, Index which) const {
    a.for_each_along(
        job.given, [&](int i, int j) { a(i, j) = load_value<Scalar>(job.given.at(which, i, j)); });
    for (int i = a.group.lane(); i < a.width; i += a.group.size()) a.order[i] = i;
  }

  /// The inverse of a matrix whose rows were reordered has its columns in that order.
  LONGSTRIDE_INLINE void store(const Matrix& a, Index which) const {
    a.for_each_along(job.result, [&](int i, int j) {
      store_value(a(i, j), job.result.at(which, i, job.inverts() ? Index{a.order[j]} : j));
    });
    for (int i = a.group.lane(); !job.inverts() && i < a.width; i += a.group.size())
      job.row_order[which * a.width + i] = a.order[i];
  }

  /// Returns whether the pivot is finite and not zero.
  LONGSTRIDE_INLINE bool eliminate_column(const Matrix& a, int k) const {
    const LaneGroup<Team>& group = a.group;
    const bool inverts = job.inverts();
    const int pivot_row = find_pivot(a, k);
    const Scalar pivot = a.width > 0 ? a(pivot_row, k) : Scalar(1);
    group.barrier();

    for (int j = group.lane(); j < a.width; j += group.size()) {
      const Scalar rising = a(pivot_row, j);
      a(pivot_row, j) = a(k, j);
      a(k, j) = inverts ? divide(j == k ? Scalar(1) : rising, pivot) : rising;
      if (j == 0) Kokkos::kokkos_swap(a.order[k], a.order[pivot_row]);
    }
    group.barrier();

    if (!inverts) {
      for (int i = k + 1 + group.lane(); i < a.width; i += group.size())
        a(i, k) = divide(a(i, k), pivot);
      group.barrier();
    }
    a.for_each_own(inverts ? 0 : k + 1, [&](int i, int j) {
      if (i != k && j != k) a(i, j) -= a(i, k) * a(k, j);
    });
    group.barrier();

    // The next search does not read this column, so it needs no barrier before.
    for (int i = group.lane(); inverts && i < a.width; i += group.size()) {
      if (i != k) a(i, k) *= -a(k, k);
    }
    return pivot != Scalar{} && is_finite(pivot);
  }

  /// Every lane searches alone, which costs no more than its share of the update.
  LONGSTRIDE_INLINE static int find_pivot(const Matrix& a, int k) {
    int found = k;
    RealOf<Scalar> greatest = 0;
    for (int i = k; i < a.width; ++i) {
      const auto size =
          larger(Kokkos::abs(Kokkos::real(a(i, k))), Kokkos::abs(Kokkos::imag(a(i, k))));
      found = size > greatest ? i : found;
      greatest = size > greatest ? size : greatest;
    }
    return found;
  }
};

/// Returns the first singular matrix, or a larger number than any. Waits for `exec`.
template <class Team, class Exec>
Index eliminate_on_teams(const Exec& exec, const Elimination& job) {
  const TaskGroups groups(job.count, job.width,
                          job.width * (column_distance(job.width) * element_bytes(job.type) + 4),
                          tuning::matrix_scratch_bytes);
  const Lease work = temporary(elimination_label, exec, groups.work_bytes());
  const Lease status = temporary<std::uint64_t>("longstride::dense_lu::status", exec, 1);
  auto* first_singular = status.data<std::uint64_t>();
  set_bytes(exec, first_singular, bytes_of<std::uint64_t>, 0x7f);
  with_scalar(job.type, [&]<class Scalar>(Scalar) {
    if (groups.fits_scratch) {
      launch_teams<Team>(
          elimination_label, exec, groups.teams,
          EliminateInGroups<Team, Scalar, true>{job, groups, nullptr, first_singular});
    } else {
      launch_teams<Team>(
          elimination_label, exec, groups.teams,
          EliminateInGroups<Team, Scalar, false>{job, groups, work.data(), first_singular});
    }
  });
  return static_cast<Index>(download_one(exec, first_singular));
}

}  // namespace longstride::detail::dense_lu
