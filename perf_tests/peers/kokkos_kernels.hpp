#pragma once

// Include this before any header of Kokkos Kernels. With one of those ahead of Kokkos_Core.hpp,
// a peer has crashed on a null read.
#include <Kokkos_Core.hpp>

#include <KokkosKernels_Handle.hpp>

#include <kokkos_kernels/record.hpp>
#include "peers/peers.hpp"

namespace longstride::peers {

#ifdef LONGSTRIDE_HAS_HOOKS
/// A peer is Kokkos Kernels' own code. Only the survey of the hooks turns them on, for its own
/// side.
inline const bool hooks_are_off = (hooks::turn_on(false), true);
#endif

using DefaultSpace = Kokkos::DefaultExecutionSpace;

template <class Sparse>
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<
    typename Sparse::offset_type, int, typename Sparse::value_type, DefaultSpace,
    DefaultSpace::memory_space, DefaultSpace::memory_space>;

}  // namespace longstride::peers
