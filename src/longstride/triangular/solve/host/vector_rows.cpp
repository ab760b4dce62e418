#include <longstride/triangular/solve/host/vector_rows.hpp>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/triangular/tuning.hpp>

namespace longstride::detail::triangular {
namespace {

template <class Real, class Stored, int Width>
struct SolveVectorRows {
  /// `system` is a copy, which stays in registers.
  template <arch::InstructionSet Set>
  static void run(const VectorRows system, const Span positions) {
    constexpr int row_bytes = Width * static_cast<int>(sizeof(Real));
    constexpr Index bytes = smaller(row_bytes, arch::vector_bytes(Set));
    constexpr int count = row_bytes / bytes;
    using Lanes = arch::Vector<Real, bytes>;
    const auto* values = static_cast<const Stored*>(system.values);
    const auto* diagonal = static_cast<const Stored*>(system.diagonal);
    const auto subtract = [&](Lanes(&sums)[count], Index entry) {
      const std::byte* unknown = system.x + system.keys[entry] * system.x_stride;
      for (int v = 0; v < count; ++v) {
        Lanes part;
        std::memcpy(&part, unknown + v * bytes, bytes);
        sums[v] -= static_cast<Real>(values[entry]) * part;
      }
    };

    Index entry = system.offsets[positions.begin];
    for (Index position = positions.begin; position < positions.end; ++position) {
      const Index row = system.rows[position];
      const Index end = system.offsets[position + 1];
      Lanes sums[count];
      for (int v = 0; v < count; ++v) {
        std::memcpy(&sums[v], system.b + row * system.b_stride + v * bytes, bytes);
      }
      // In a long row, only one addition in four waits for the one before.
      for (; end - entry >= 8; entry += 4) {
        Lanes terms[count]{};
        for (int t = 0; t < 4; ++t) subtract(terms, entry + t);
        for (int v = 0; v < count; ++v) sums[v] += terms[v];
      }
      for (; entry < end; ++entry) subtract(sums, entry);
      for (int v = 0; v < count; ++v) {
        if (diagonal != nullptr) sums[v] /= static_cast<Real>(diagonal[position]);
        std::memcpy(system.x + row * system.x_stride + v * bytes, &sums[v], bytes);
      }
    }
  }
};

}  // namespace

template <class Real, class Stored, int Width>
void solve_in_vectors(const VectorRows& system, Span positions) {
  arch::run_with<SolveVectorRows<Real, Stored, Width>>(arch::best_instruction_set(), system,
                                                       positions);
}

#define LONGSTRIDE_INSTANTIATE(Real, Stored)                                                      \
  template void solve_in_vectors<Real, Stored, host_pass_bytes / sizeof(Real)>(const VectorRows&, \
                                                                               Span);             \
  template void solve_in_vectors<Real, Stored, host_pass_bytes / sizeof(Real) / 2>(               \
      const VectorRows&, Span);
LONGSTRIDE_INSTANTIATE(float, float)
LONGSTRIDE_INSTANTIATE(double, float)
LONGSTRIDE_INSTANTIATE(double, double)

}  // namespace longstride::detail::triangular
