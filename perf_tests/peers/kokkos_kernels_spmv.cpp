#include "peers/kokkos_kernels.hpp"

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <KokkosSparse_spmv_impl.hpp>

#include "peers/krylov_peers.hpp"

namespace longstride::peers {
namespace {

using Device = Kokkos::Device<DefaultSpace, DefaultSpace::memory_space>;
using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
using Crs = KokkosSparse::CrsMatrix<const double, const int, Device, Unmanaged, const int>;

Crs crs_of(const Matrix& m) {
  return KokkosSparse::CrsMatrix<double, int, Device, void, int>(
      "peers::matrix", static_cast<int>(m.row_count()), static_cast<int>(m.column_count()),
      static_cast<int>(m.values().size()), m.values(), m.offsets(), m.columns());
}

Call product_with_vector(const Spmv& p, bool by_merge_path) {
  using View = Kokkos::View<double*, Device>;
  const auto handle = std::make_shared<KokkosSparse::SPMVHandle<Device, Crs, View, View>>(
      by_merge_path ? KokkosSparse::SPMV_NATIVE_MERGE_PATH : KokkosSparse::SPMV_DEFAULT);
  return [handle, p, crs = crs_of(p.matrix)] {
    KokkosSparse::spmv(DefaultSpace(), handle.get(), "N", 1.0, crs, View(p.x.data, p.x.rows), 0.0,
                       View(p.y.data, p.y.rows));
  };
}

/// The kernel that spmv() reaches for these factors, with the types that it passes. spmv() itself
/// would compile 63 more for each layout, which takes minutes.
template <class Layout>
Call product_with_columns(const Spmv& p) {
  using X = Kokkos::View<const double**, Layout, Device,
                         Kokkos::MemoryTraits<Kokkos::Unmanaged | Kokkos::RandomAccess>>;
  using Y = Kokkos::View<double**, Layout, Device, Unmanaged>;
  return [p, crs = crs_of(p.matrix)] {
    KokkosSparse::Impl::spmv_alpha_beta_mv_no_transpose<DefaultSpace, Crs, X, Y, 1, 0, false>(
        DefaultSpace(), 1.0, crs, X(p.x.data, p.x.rows, p.x.columns), 0.0,
        Y(p.y.data, p.y.rows, p.y.columns));
  };
}

}  // namespace

PlanSpmv kokkos_kernels_spmv(bool by_merge_path) {
  return [=](const Spmv& p) {
    if (p.x.columns == 1) return product_with_vector(p, by_merge_path);
    return p.x.row_major ? product_with_columns<Kokkos::LayoutRight>(p)
                         : product_with_columns<Kokkos::LayoutLeft>(p);
  };
}

}  // namespace longstride::peers
