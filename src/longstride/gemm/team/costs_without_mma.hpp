#pragma once

// Written by the fit of scripts/calibrate, for an NVIDIA H100. estimate.hpp explains the names.

#include <longstride/gemm/team/estimate.hpp>

namespace longstride::detail::gemm {

// clang-format off
inline constexpr Slowdown slowdowns_without_mma[] = {
    {ScalarType::float32, Method::tiled, 128, 128, 8, 1.35},
    {ScalarType::float32, Method::tiled, 64, 32, 16, 0.89},
    {ScalarType::float32, Method::tiled, 16, 16, 64, 0.755},
    {ScalarType::float32, Method::tall, 256, 64, 8, 1.04},
    {ScalarType::float32, Method::tall, 128, 64, 32, 1.07},
    {ScalarType::float32, Method::deep, 8, 8, 512, 1.03},
    {ScalarType::float32, Method::direct, 1, 1, 8, 1.02},
    {ScalarType::float64, Method::tiled, 128, 64, 8, 1.06},
    {ScalarType::float64, Method::tiled, 64, 32, 16, 0.995},
    {ScalarType::float64, Method::tiled, 16, 16, 32, 0.702},
    {ScalarType::float64, Method::tall, 256, 64, 8, 1.01},
    {ScalarType::float64, Method::tall, 128, 64, 32, 1.05},
    {ScalarType::float64, Method::deep, 8, 8, 512, 1.19},
    {ScalarType::float64, Method::direct, 1, 1, 8, 0.976},
    {ScalarType::complex64, Method::tiled, 64, 64, 8, 1.37},
    {ScalarType::complex64, Method::tiled, 64, 16, 16, 1.09},
    {ScalarType::complex64, Method::tiled, 16, 16, 32, 0.9},
    {ScalarType::complex64, Method::tall, 128, 64, 8, 0.965},
    {ScalarType::complex64, Method::tall, 128, 64, 16, 0.936},
    {ScalarType::complex64, Method::deep, 8, 8, 512, 0.812},
    {ScalarType::complex64, Method::direct, 1, 1, 8, 0.888},
    {ScalarType::complex128, Method::tiled, 64, 64, 8, 1.42},
    {ScalarType::complex128, Method::tiled, 64, 16, 8, 0.854},
    {ScalarType::complex128, Method::tiled, 16, 16, 32, 0.899},
    {ScalarType::complex128, Method::tall, 128, 64, 8, 1.02},
    {ScalarType::complex128, Method::tall, 128, 64, 16, 0.923},
    {ScalarType::complex128, Method::deep, 8, 8, 512, 1},
    {ScalarType::complex128, Method::direct, 1, 1, 4, 1.12},
};

inline constexpr Costs costs_without_mma{{
    {  // tiled
        .step = 177,
        .multiply_add = 0.00281,
        .wave = 2.21e+03,
        .step_delay = 1.28e+03,
        .multiply_add_delay = 0.000555,
        .conversion_delay = 828,
        .update_delay = 0.263,
        .kilobyte = 36.7,
        .reduction = 4.76e+03,
        .reduction_kilobyte = 85.9,
    },
    {  // tall
        .multiply_add = 0.00295,
        .conversion = 0.274,
        .wave = 1.28e+03,
        .multiply_add_delay = 0.0337,
        .update_delay = 0.597,
        .kilobyte = 63,
    },
    {  // deep
        .team = 264,
        .result_byte = 1.22,
        .multiply_add = 0.0106,
        .load = 0.08,
        .scattered_load = 0.0111,
        .conversion = 0.00601,
        .step_delay = 329,
        .multiply_add_delay = 0.0486,
        .conversion_delay = 1.58e+03,
        .kilobyte = 37,
        .reduction = 4.45e+03,
    },
    {  // direct
        .team = 14.5,
        .step = 48.3,
        .multiply_add = 0.0225,
        .load = 0.00331,
        .scattered_load = 0.123,
        .wave = 488,
        .step_delay = 326,
        .multiply_add_delay = 0.0169,
        .conversion_delay = 144,
        .update_delay = 4.07,
        .kilobyte = 41.1,
    },
    {  // halves
        .step = 177,
        .multiply_add = 0.00281,
        .wave = 2.21e+03,
        .step_delay = 1.28e+03,
        .multiply_add_delay = 0.000555,
        .conversion_delay = 828,
        .update_delay = 0.263,
        .kilobyte = 36.7,
        .reduction = 4.76e+03,
        .reduction_kilobyte = 85.9,
    },
}, slowdowns_without_mma};
// clang-format on

}  // namespace longstride::detail::gemm
