#include <KokkosSparse_spgemm.hpp>

#include "peers/kokkos_kernels.hpp"
#include "peers/peers.hpp"

namespace longstride::peers {

template <class Result>
Square<Result> kokkos_kernels_square(const Result& a) {
  using Offset = typename Result::offset_type;
  using Crs =
      KokkosSparse::CrsMatrix<double, int, Kokkos::Device<DefaultSpace, DefaultSpace::memory_space>,
                              void, Offset>;
  const auto size = static_cast<int>(a.row_count());
  const Crs factor("peers::a", size, size, static_cast<Offset>(a.values().size()), a.values(),
                   a.offsets(), a.columns());
  const auto handle = std::make_shared<Handle<Offset>>();
  handle->create_spgemm_handle();
  Crs c;
  KokkosSparse::spgemm_symbolic(*handle, factor, false, factor, false, c);
  const auto numeric = [handle, factor, c]() mutable {
    KokkosSparse::spgemm_numeric(*handle, factor, false, factor, false, c);
  };
  Call repeat = numeric;
  repeat();
  const typename Result::offsets_view offsets(const_cast<Offset*>(c.graph.row_map.data()),
                                              c.graph.row_map.size());
  return {Result(size, size, offsets, c.graph.entries, c.values), repeat, {}};
}

template Square<Matrix> kokkos_kernels_square(const Matrix&);
template Square<WideMatrix> kokkos_kernels_square(const WideMatrix&);

}  // namespace longstride::peers
