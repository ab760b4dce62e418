#include "peers/kokkos_kernels.hpp"

#include <KokkosSparse_sptrsv.hpp>

#if KOKKOSKERNELS_VERSION < 40600
namespace sptrsv = KokkosSparse::Experimental;
#else
namespace sptrsv = KokkosSparse;
#endif

namespace longstride::peers {
namespace {

Solver analyse(const Solve& system, LevelSchedule schedule, int chain_width) {
  using Algorithm = KokkosSparse::Experimental::SPTRSVAlgorithm;
  const auto handle = std::make_shared<Handle<Matrix>>();
  const Matrix& triangle = system.triangle;
  handle->create_sptrsv_handle(schedule == LevelSchedule::thread_a_row ? Algorithm::SEQLVLSCHD_RP
                               : schedule == LevelSchedule::team_a_row
                                   ? Algorithm::SEQLVLSCHD_TP1
                                   : Algorithm::SEQLVLSCHD_TP1CHAIN,
                               static_cast<int>(triangle.row_count()), !system.is_upper);
  if (schedule == LevelSchedule::chained) {
    // On a host, one thread runs a chain faster than a team that meets after each level.
    handle->get_sptrsv_handle()->set_team_size(
        std::is_same_v<DefaultSpace, Kokkos::DefaultHostExecutionSpace> ? 1 : chain_width);
    handle->get_sptrsv_handle()->reset_chain_threshold(chain_width);
  }
  sptrsv::sptrsv_symbolic(handle.get(), triangle.offsets(), triangle.columns());
  return {[handle, system, schedule] {
    const Matrix::values_view b(system.b.data, system.b.rows);
    const Matrix::values_view x(system.x.data, system.x.rows);
    // This schedule starts each row's sum from what x holds.
    if (schedule == LevelSchedule::thread_a_row) Kokkos::deep_copy(DefaultSpace(), x, 0.0);
    sptrsv::sptrsv_solve(handle.get(), system.triangle.offsets(), system.triangle.columns(),
                         system.triangle.values(), b, x);
  }};
}

}  // namespace

Analyse kokkos_kernels_analysis(const Solve& system, LevelSchedule schedule, int chain_width) {
  return [=] { return analyse(system, schedule, chain_width); };
}

}  // namespace longstride::peers
