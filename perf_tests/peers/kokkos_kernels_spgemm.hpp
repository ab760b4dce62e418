#pragma once

#include "peers/kokkos_kernels.hpp"

#include <KokkosSparse_spgemm.hpp>

namespace longstride::peers {

template <class Result>
Multiply<Result> kokkos_kernels_spgemm(const Result& a, const Result& b,
                                       const std::string& algorithm) {
  using Offset = typename Result::offset_type;
  using Crs = KokkosSparse::CrsMatrix<typename Result::value_type, int,
                                      Kokkos::Device<DefaultSpace, DefaultSpace::memory_space>,
                                      void, Offset>;
  const auto as_crs = [](const Result& m) {
    return Crs("peers::factor", static_cast<int>(m.row_count()), static_cast<int>(m.column_count()),
               static_cast<Offset>(m.values().size()), m.values(), m.offsets(), m.columns());
  };
  std::string name = algorithm;  // Kokkos Kernels takes it by a reference that is not const.
  return
      [left = as_crs(a), right = as_crs(b), chosen = KokkosSparse::StringToSPGEMMAlgorithm(name)] {
        const auto handle = std::make_shared<Handle<Result>>();
        handle->create_spgemm_handle(chosen);
        Crs c;
        KokkosSparse::spgemm_symbolic(*handle, left, false, right, false, c);
        const Call numeric = [handle, left, right, c]() mutable {
          KokkosSparse::spgemm_numeric(*handle, left, false, right, false, c);
        };
        numeric();
        const auto result = [c] {
          const typename Result::offsets_view offsets(const_cast<Offset*>(c.graph.row_map.data()),
                                                      c.graph.row_map.size());
          return Result(c.numRows(), c.numCols(), offsets, c.graph.entries, c.values);
        };
        return Product<Result>{result, numeric};
      };
}

}  // namespace longstride::peers
