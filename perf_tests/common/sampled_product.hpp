#pragma once

#include <longstride/gemm.hpp>
#include "common/trial.hpp"

// Batched and mixed products, whose types and layouts are run-time values here.
namespace longstride::benchmarks {

/// Memory for `count` random values of `type`, each at most 2 in size.
Vector<std::byte> random_values(detail::ScalarType type, Index count, std::uint64_t salt);

/// A contiguous copy that reads and writes `bytes` in all.
Trial ceiling_of(Index bytes);

/// `multiply` sets C to A B. One element of each row is checked, and none may stay unwritten.
Trial sampled_trial(const detail::gemm::Operands& product, const Call& multiply);

template <class A, class B, class C>
detail::gemm::Operands operands_of(const A& a, const B& b, const C& c) {
  return {detail::gemm::as_operand(a).selected.operand,
          detail::gemm::as_operand(b).selected.operand,
          detail::gemm::as_operand(c).selected.operand};
}

/// Longstride's trial of C = A B. The operands must outlive it.
template <class A, class B, class C>
Trial longstride_trial(const A& a, const B& b, const C& c) {
  return sampled_trial(operands_of(a, b, c), [a, b, c, workspace = std::make_shared<Workspace>()] {
    gemm(Exec(), 1, a, b, 0, c, *workspace);
  });
}

}  // namespace longstride::benchmarks
