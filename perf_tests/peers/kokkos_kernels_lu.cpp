#include "peers/kokkos_kernels.hpp"

#include "peers/dense_lu_peers.hpp"

#if KOKKOSKERNELS_VERSION >= 40600
#include <KokkosBatched_Getrf.hpp>
#include <KokkosBatched_Getrs.hpp>
#endif

namespace longstride::peers {

#if KOKKOSKERNELS_VERSION >= 40600
struct FactorOneMatrix {
  BatchedLu batch;

  KOKKOS_FUNCTION void operator()(int which) const {
    using namespace KokkosBatched;
    const auto a = Kokkos::subview(batch.factors, which, Kokkos::ALL, Kokkos::ALL);
    const auto swaps = Kokkos::subview(batch.swaps, which, Kokkos::ALL);
    SerialGetrf<Algo::Getrf::Unblocked>::invoke(a, swaps);
    for (int j = 0; j < batch.inverses.extent_int(2); ++j) {
      const auto column = Kokkos::subview(batch.inverses, which, Kokkos::ALL, j);
      for (int i = 0; i < column.extent_int(0); ++i) column(i) = i == j ? 1 : 0;
      SerialGetrs<Trans::NoTranspose, Algo::Getrs::Unblocked>::invoke(a, swaps, column);
    }
  }
};

Call kokkos_kernels_lu(const BatchedLu& batch) {
  return [batch] { Kokkos::parallel_for("peers::getrf", batch.count(), FactorOneMatrix{batch}); };
}
#else
Call kokkos_kernels_lu(const BatchedLu&) {
  throw std::runtime_error("Kokkos Kernels pivots only from version 4.6");
}
#endif

}  // namespace longstride::peers
