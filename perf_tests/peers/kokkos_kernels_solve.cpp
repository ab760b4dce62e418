#include <KokkosSparse_sptrsv.hpp>

#include "peers/kokkos_kernels.hpp"
#include "peers/peers.hpp"

#if KOKKOSKERNELS_VERSION < 40600
namespace sptrsv = KokkosSparse::Experimental;
#else
namespace sptrsv = KokkosSparse;
#endif

namespace longstride::peers {

Call kokkos_kernels_solver(const Solve& system) {
  const auto handle = std::make_shared<Handle<int>>();
  const Matrix& lower = system.lower;
  handle->create_sptrsv_handle(KokkosSparse::Experimental::SPTRSVAlgorithm::SEQLVLSCHD_TP1,
                               static_cast<int>(lower.row_count()), true);
  sptrsv::sptrsv_symbolic(handle.get(), lower.offsets(), lower.columns());
  return [handle, system] {
    const Matrix::values_view b(system.b.data, system.b.rows);
    const Matrix::values_view x(system.x.data, system.x.rows);
    sptrsv::sptrsv_solve(handle.get(), system.lower.offsets(), system.lower.columns(),
                         system.lower.values(), b, x);
  };
}

}  // namespace longstride::peers
