#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/base/unaligned.hpp>
#include <longstride/dense_lu/jobs.hpp>
#include <longstride/dense_lu/team/groups.hpp>
#include <longstride/dense_lu/team/pivots.hpp>
#include <longstride/primitives/lane_group.hpp>

namespace longstride::detail::dense_lu {

/// Right-looking elimination of a column-major working copy in the device's memory. A team takes a
/// matrix, and its threads form a grid: along
/// the rows first, and any more along the columns.
template <class Team, class Scalar>
struct EliminateInMemory {
  static constexpr int threads = tuning::team_threads;
  static constexpr int teams_per_processor = 4;
  static constexpr int scratch_bytes = sizeof(std::uint32_t);

  Elimination job;
  TaskGroups groups;
  std::byte* work;
  std::uint64_t* first_singular;

  struct Matrix {
    LaneGroup<Team> group;
    Scalar* values;
    std::uint32_t* order;
    int width;
    int row_shift;

    LONGSTRIDE_INLINE Scalar& operator()(int i, int j) const { return values[j * width + i]; }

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
    auto* is_singular = team.template scratch<std::uint32_t>();
    auto* values = reinterpret_cast<Scalar*>(work + team.rank() * groups.bytes_each);
    groups.for_each_task(team, [&](Index which) {
      const Matrix a{group, values,
                     reinterpret_cast<std::uint32_t*>(values + job.width * job.width), job.width,
                     smaller(arch::ceil_log2(job.width), groups.shift)};
      if (group.lane() == 0) *is_singular = 0;
      load(a, which);
      group.barrier();
      bool is_sound = true;
      for (int k = 0; k < job.width; ++k) is_sound &= eliminate_column(a, k);
      group.barrier();
      a.for_each_own(0, [&](int i, int j) { is_sound &= is_finite(a(i, j)); });
      if (!is_sound) team.set_bits(is_singular, std::uint32_t{1});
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
      job.row_order[which * a.width + i] = static_cast<Row>(a.order[i]);
  }

  /// Returns whether the pivot is finite and not zero.
  LONGSTRIDE_INLINE bool eliminate_column(const Matrix& a, int k) const {
    const LaneGroup<Team>& group = a.group;
    const bool inverts = job.inverts();
    const int pivot_row = find_pivot(a, k);
    const Scalar pivot = a(pivot_row, k);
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
    return is_sound_pivot(pivot);
  }

  /// Every lane searches alone, which costs no more than its share of the update.
  LONGSTRIDE_INLINE static int find_pivot(const Matrix& a, int k) {
    int found = k;
    RealOf<Scalar> greatest = 0;
    for (int i = k; i < a.width; ++i) {
      const auto size = pivot_size(a(i, k));
      found = size > greatest ? i : found;
      greatest = size > greatest ? size : greatest;
    }
    return found;
  }
};

}  // namespace longstride::detail::dense_lu
