#pragma once

#include <longstride/core/borrow.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/dense_lu/team/eliminate_in_memory.hpp>
#include <longstride/dense_lu/team/eliminate_in_threads.hpp>
#include <longstride/dense_lu/team/eliminate_in_tiles.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail::dense_lu {

struct PublishResult {
  Elimination job;
  const std::uint64_t* first_singular;

  KOKKOS_FUNCTION void operator()(Index) const {
    if (static_cast<Index>(*first_singular) >= job.count) *job.address = job.result.data;
  }
};

/// Launches the first of the kernels that is wide enough. Returns whether there is one.
template <class Team, class... Kernels, class Exec>
bool launch_narrowest(const Exec& exec, const Elimination& job, std::uint64_t* first_singular) {
  const auto launch = [&]<class Kernel>(std::type_identity<Kernel>) {
    if (job.width > Kernel::widest) return false;
    launch_teams<Team>(elimination_label, exec, ceil_div(job.count, Kernel::matrices),
                       Kernel{job, first_singular});
    return true;
  };
  return (launch(std::type_identity<Kernels>()) || ...);
}

/// A matrix takes as long as the widest of its kernel. Each kernel lengthens the build, so only
/// `double` has some between the powers of two.
template <class Team, class Scalar>
struct RegisterKernels {
  template <int Widest>
  using Threads = EliminateInThreads<Team, Scalar, Widest>;
  template <int Widest, int RowLanes, int ColumnLanes>
  using Tiles = EliminateInTiles<Team, Scalar, Widest, RowLanes, ColumnLanes>;

  template <class Exec>
  static bool launch(const Exec& exec, const Elimination& job, std::uint64_t* first_singular) {
    if constexpr (std::is_same_v<Scalar, double>) {
      return launch_narrowest<Team, Threads<2>, Threads<4>, Threads<6>, Threads<8>, Tiles<12, 4, 2>,
                              Tiles<16, 4, 4>, Tiles<24, 8, 4>, Tiles<32, 8, 4>, Tiles<48, 8, 8>,
                              Tiles<64, 8, 8>, Tiles<96, 16, 16>, Tiles<128, 16, 16>>(
          exec, job, first_singular);
    } else if constexpr (sizeof(Scalar) <= 8) {
      return launch_narrowest<Team, Threads<2>, Threads<4>, Tiles<8, 2, 2>, Tiles<16, 4, 4>,
                              Tiles<32, 8, 4>, Tiles<64, 16, 8>, Tiles<128, 32, 16>>(
          exec, job, first_singular);
    } else {
      // A width of 128 would take all registers of a processor.
      return launch_narrowest<Team, Threads<2>, Threads<4>, Tiles<8, 2, 2>, Tiles<16, 4, 4>,
                              Tiles<32, 8, 8>, Tiles<64, 16, 16>, Tiles<96, 32, 16>>(
          exec, job, first_singular);
    }
  }
};

/// Returns the first singular matrix, or a larger number than any. Waits for `exec`.
template <class Team, class Exec>
Index eliminate_on_teams(const Exec& exec, const Elimination& job) {
  const Lease status = temporary<std::uint64_t>("longstride::dense_lu::status", exec, 1);
  auto* first_singular = status.data<std::uint64_t>();
  set_bytes(exec, first_singular, bytes_of<std::uint64_t>, 0x7f);
  with_scalar(job.type, [&]<class Scalar>(Scalar) {
    if (RegisterKernels<Team, Scalar>::launch(exec, job, first_singular)) return;
    const TaskGroups groups(job.count, job.width, job.width * (job.width * bytes_of<Scalar> + 4),
                            0);
    const Lease work = temporary(elimination_label, exec, groups.work_bytes());
    launch_teams<Team>(elimination_label, exec, groups.teams,
                       EliminateInMemory<Team, Scalar>{job, groups, work.data(), first_singular});
  });
  if (job.address != nullptr)
    for_each_index(elimination_label, exec, 1, PublishResult{job, first_singular});
  return static_cast<Index>(download_one(exec, first_singular));
}

}  // namespace longstride::detail::dense_lu
