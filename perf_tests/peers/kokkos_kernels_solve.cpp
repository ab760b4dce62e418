#include "peers/kokkos_kernels.hpp"

#include <KokkosSparse_sptrsv.hpp>

#include "peers/ilu_peers.hpp"

#if KOKKOSKERNELS_VERSION < 40600
namespace sptrsv = KokkosSparse::Experimental;
#else
namespace sptrsv = KokkosSparse;
#endif

namespace longstride::peers {

Apply kokkos_kernels_substitution(const Matrix& triangle, bool is_upper, LevelSchedule schedule,
                                  int chain_width) {
  using Algorithm = KokkosSparse::Experimental::SPTRSVAlgorithm;
  const auto handle = std::make_shared<Handle<Matrix>>();
  handle->create_sptrsv_handle(schedule == LevelSchedule::thread_a_row ? Algorithm::SEQLVLSCHD_RP
                               : schedule == LevelSchedule::team_a_row
                                   ? Algorithm::SEQLVLSCHD_TP1
                                   : Algorithm::SEQLVLSCHD_TP1CHAIN,
                               static_cast<int>(triangle.row_count()), !is_upper);
  if (schedule == LevelSchedule::chained) {
    // On a host, one thread runs a chain faster than a team that meets after each level.
    handle->get_sptrsv_handle()->set_team_size(
        std::is_same_v<DefaultSpace, Kokkos::DefaultHostExecutionSpace> ? 1 : chain_width);
    handle->get_sptrsv_handle()->reset_chain_threshold(chain_width);
  }
  sptrsv::sptrsv_symbolic(handle.get(), triangle.offsets(), triangle.columns());
  return [handle, triangle, schedule](const double* from, double* to) {
    const Matrix::values_view b(const_cast<double*>(from), triangle.row_count());
    const Matrix::values_view x(to, triangle.row_count());
    // This schedule starts each row's sum from what x holds.
    if (schedule == LevelSchedule::thread_a_row) Kokkos::deep_copy(DefaultSpace(), x, 0.0);
    sptrsv::sptrsv_solve(handle.get(), triangle.offsets(), triangle.columns(), triangle.values(), b,
                         x);
  };
}

Analyse kokkos_kernels_analysis(const Solve& system, LevelSchedule schedule, int chain_width) {
  return [=] {
    const Apply solve =
        kokkos_kernels_substitution(system.triangle, system.is_upper, schedule, chain_width);
    return Solver{[solve, system] { solve(system.b.data, system.x.data); }};
  };
}

}  // namespace longstride::peers
