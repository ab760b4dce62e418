#pragma once

// Function annotations for headers that must also compile without Kokkos.

#if defined(__CUDACC__) || defined(__HIPCC__)
#define LONGSTRIDE_ANY_SIDE __host__ __device__
#else
#define LONGSTRIDE_ANY_SIDE
#endif

#define LONGSTRIDE_INLINE LONGSTRIDE_ANY_SIDE inline __attribute__((always_inline))
#define LONGSTRIDE_COLD LONGSTRIDE_ANY_SIDE inline __attribute__((noinline))

// A device keeps an array in registers only if every index into it is a constant.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define LONGSTRIDE_UNROLL _Pragma("unroll")
#define LONGSTRIDE_NO_UNROLL _Pragma("unroll 1")
#else
#define LONGSTRIDE_UNROLL
#define LONGSTRIDE_NO_UNROLL
#endif
