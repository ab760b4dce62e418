#pragma once

#include "common/trial.hpp"

// What fill, copy and exp are measured against.
namespace longstride::benchmarks {

/// Short calls are timed in batches of this many.
inline constexpr int calls_per_batch = 1000;

Call in_batches(const Call& call);

Counters moving(Index bytes);

/// cudaMemset of as many bytes, or memset on every thread.
Trial memset_ceiling(void* data, Index bytes);

/// Kokkos' contiguous copy of as many bytes, which is cudaMemcpy on CUDA.
Trial copy_ceiling(void* to, const void* from, Index bytes);

/// The same by memcpy on every thread of a host.
Trial memcpy_ceiling(void* to, const void* from, Index bytes);

/// Writes bytes that no benchmark takes for a result.
void poison(void* data, Index bytes);

}  // namespace longstride::benchmarks
