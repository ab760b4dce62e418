#pragma once

#include <KokkosKernels_Handle.hpp>

namespace longstride::peers {

using DefaultSpace = Kokkos::DefaultExecutionSpace;

template <class Offset>
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<
    Offset, int, double, DefaultSpace, DefaultSpace::memory_space, DefaultSpace::memory_space>;

}  // namespace longstride::peers
