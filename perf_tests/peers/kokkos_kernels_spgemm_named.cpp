#include "peers/kokkos_kernels_spgemm.hpp"

namespace longstride::peers {

template Multiply<Wide<double>> kokkos_kernels_spgemm(const Wide<double>&, const Wide<double>&,
                                                      const std::string&);
template Multiply<Narrow<Complex>> kokkos_kernels_spgemm(const Narrow<Complex>&,
                                                         const Narrow<Complex>&,
                                                         const std::string&);

}  // namespace longstride::peers
