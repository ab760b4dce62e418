#pragma once

// Written by scripts/calibrate on NVIDIA H100 80GB HBM3. estimate.hpp explains the names.

#include <longstride/gemm/team/estimate.hpp>

namespace longstride::detail::gemm {

// clang-format off
inline constexpr Slowdown slowdowns_without_mma[] = {
    {ScalarType::float32, Method::tiled, 128, 128, 8, 1.34},
    {ScalarType::float32, Method::tiled, 64, 32, 16, 0.891},
    {ScalarType::float32, Method::tiled, 16, 16, 64, 0.756},
    {ScalarType::float32, Method::tall, 256, 64, 8, 1.07},
    {ScalarType::float32, Method::tall, 128, 64, 32, 1.03},
    {ScalarType::float32, Method::deep, 8, 8, 512, 1.03},
    {ScalarType::float32, Method::direct, 1, 1, 8, 0.894},
    {ScalarType::float32, Method::small_batch, 4, 4, 1, 1.14},
    {ScalarType::float64, Method::tiled, 128, 64, 8, 1.07},
    {ScalarType::float64, Method::tiled, 64, 32, 16, 1.01},
    {ScalarType::float64, Method::tiled, 16, 16, 32, 0.676},
    {ScalarType::float64, Method::tall, 256, 64, 8, 1.02},
    {ScalarType::float64, Method::tall, 128, 64, 32, 1.1},
    {ScalarType::float64, Method::deep, 8, 8, 512, 1.15},
    {ScalarType::float64, Method::direct, 1, 1, 8, 1.02},
    {ScalarType::float64, Method::small_batch, 4, 4, 1, 1.02},
    {ScalarType::complex64, Method::tiled, 64, 64, 8, 1.36},
    {ScalarType::complex64, Method::tiled, 64, 16, 16, 1.06},
    {ScalarType::complex64, Method::tiled, 16, 16, 32, 0.845},
    {ScalarType::complex64, Method::tall, 128, 64, 8, 1.05},
    {ScalarType::complex64, Method::tall, 128, 64, 16, 0.815},
    {ScalarType::complex64, Method::deep, 8, 8, 512, 0.809},
    {ScalarType::complex64, Method::direct, 1, 1, 8, 1.04},
    {ScalarType::complex64, Method::small_batch, 4, 4, 1, 1.01},
    {ScalarType::complex128, Method::tiled, 64, 64, 8, 1.48},
    {ScalarType::complex128, Method::tiled, 64, 16, 8, 0.892},
    {ScalarType::complex128, Method::tiled, 16, 16, 32, 0.931},
    {ScalarType::complex128, Method::tall, 128, 64, 8, 1.03},
    {ScalarType::complex128, Method::tall, 128, 64, 16, 0.927},
    {ScalarType::complex128, Method::deep, 8, 8, 512, 1.04},
    {ScalarType::complex128, Method::direct, 1, 1, 4, 1.05},
    {ScalarType::complex128, Method::small_batch, 2, 2, 1, 0.853},
};

inline constexpr Costs costs_without_mma{{
    {  // tiled
        .step = 201,
        .multiply_add = 0.00257,
        .load = 0.0104,
        .conversion = 0.0557,
        .wave = 2.05e+03,
        .step_delay = 1.19e+03,
        .multiply_add_delay = 0.000508,
        .conversion_delay = 935,
        .update_delay = 0.364,
        .kilobyte = 32.7,
        .reduction = 4.44e+03,
        .reduction_kilobyte = 76.2,
    },
    {  // tall
        .result_byte = 0.0107,
        .multiply_add = 0.00422,
        .wave = 1.11e+03,
        .multiply_add_delay = 0.0365,
        .update_delay = 0.544,
        .kilobyte = 57.4,
    },
    {  // deep
        .team = 427,
        .multiply_add = 0.00958,
        .load = 0.0976,
        .conversion = 0.00642,
        .step_delay = 277,
        .multiply_add_delay = 0.0516,
        .conversion_delay = 1.68e+03,
        .kilobyte = 34.9,
        .reduction = 4.17e+03,
        .reduction_kilobyte = 1.38e+03,
    },
    {  // direct
        .team = 22.1,
        .result_byte = 0.0178,
        .step = 7.04,
        .multiply_add = 0.00286,
        .load = 0.0516,
        .scattered_load = 0.122,
        .conversion = 0.00919,
        .wave = 53.4,
        .step_delay = 312,
        .multiply_add_delay = 0.0357,
        .conversion_delay = 210,
        .update_delay = 4.7,
        .kilobyte = 40.1,
    },
    {  // small_batch
        .step = 9.67,
        .multiply_add = 0.0015,
        .load = 0.0108,
        .scattered_load = 0.114,
        .step_delay = 244,
        .multiply_add_delay = 0.0273,
        .kilobyte = 81.2,
    },
}, slowdowns_without_mma};
// clang-format on

}  // namespace longstride::detail::gemm
