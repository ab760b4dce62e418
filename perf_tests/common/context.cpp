#include "common/context.hpp"

#include "checks/device.hpp"
#include "peers/loaded.hpp"

namespace longstride::benchmarks {

Context context() {
  Context found = checks::platform();
  found.merge(build_record());
#ifdef KOKKOS_ENABLE_CUDA
  found["cublas"] = peers::cublas_version();
  found["cusparse"] = peers::cusparse_version();
#else
  found["openblas"] = peers::openblas_version();
#endif
#ifdef LONGSTRIDE_HAS_GRAPHBLAS
  found["graphblas"] = peers::graphblas_version();
#endif
  for (const peers::LoadedPeer& peer : peers::loaded_peers())
    found["peer " + peer.contender] = peer.description;
  return found;
}

}  // namespace longstride::benchmarks
