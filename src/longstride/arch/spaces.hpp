#pragma once

// The execution spaces that the library is compiled for.

#include <Kokkos_Core.hpp>

// CMake cannot tell the version of a Kokkos that a function has found.
static_assert(KOKKOS_VERSION >= 40500, "Longstride needs Kokkos 4.5 or newer");

// clang-format off
#ifdef KOKKOS_ENABLE_SERIAL
#define LONGSTRIDE_SERIAL(X) X(Kokkos::Serial)
#else
#define LONGSTRIDE_SERIAL(X)
#endif

#if defined(KOKKOS_ENABLE_OPENMP) || defined(KOKKOS_ENABLE_THREADS) || defined(KOKKOS_ENABLE_HPX)
#define LONGSTRIDE_PARALLEL_HOST(X) X(Kokkos::DefaultHostExecutionSpace)
#else
#define LONGSTRIDE_PARALLEL_HOST(X)
#endif

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define LONGSTRIDE_DEVICE(X) X(Kokkos::DefaultExecutionSpace)
#else
#define LONGSTRIDE_DEVICE(X)
#endif

/// Applies X to every enabled execution space, for explicit instantiation.
#define LONGSTRIDE_FOR_EACH_SPACE(X) LONGSTRIDE_SERIAL(X) LONGSTRIDE_PARALLEL_HOST(X) LONGSTRIDE_DEVICE(X)
// clang-format on
