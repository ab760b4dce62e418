#include "peers/kokkos_kernels_spgemm.hpp"

namespace longstride::peers {

template Multiply<Matrix> kokkos_kernels_spgemm(const Matrix&, const Matrix&, const std::string&);

}  // namespace longstride::peers
