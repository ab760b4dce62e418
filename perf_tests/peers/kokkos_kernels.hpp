#pragma once

// Include this before any header of Kokkos Kernels. With one of those ahead of Kokkos_Core.hpp,
// a peer has crashed on a null read.
#include <Kokkos_Core.hpp>

#include <KokkosKernels_Handle.hpp>

#include "peers/peers.hpp"

namespace longstride::peers {

using DefaultSpace = Kokkos::DefaultExecutionSpace;

template <class Sparse>
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<
    typename Sparse::offset_type, int, typename Sparse::value_type, DefaultSpace,
    DefaultSpace::memory_space, DefaultSpace::memory_space>;

}  // namespace longstride::peers
