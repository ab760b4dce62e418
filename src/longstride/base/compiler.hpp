#pragma once

// Function annotations for headers that must also compile without Kokkos.

// Compilers that need these annotations define them as macros.
#ifdef __device__
#define LONGSTRIDE_ANY_SIDE __host__ __device__
#else
#define LONGSTRIDE_ANY_SIDE
#endif

#define LONGSTRIDE_INLINE LONGSTRIDE_ANY_SIDE inline __attribute__((always_inline))
#define LONGSTRIDE_COLD LONGSTRIDE_ANY_SIDE inline __attribute__((noinline))
