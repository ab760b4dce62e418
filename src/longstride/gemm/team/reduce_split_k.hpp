#pragma once

#include <longstride/core/teams.hpp>
#include <longstride/gemm/each_element.hpp>

namespace longstride::detail::gemm {

/// Adds packed partial sums into C. Where they are many, several threads share an element: each
/// adds every few parts, and their sums meet in a tree. The order never changes.
template <class Team, class Scalar>
class ReduceSplitKInTeams {
  static constexpr int team_shift = 8;
  static constexpr int loads_at_once = 8;

 public:
  static constexpr int threads = 1 << team_shift;
  static constexpr int teams_per_processor = 4;
  static constexpr int scratch_bytes = threads * sizeof(Scalar);

  ReduceSplitKInTeams(const Product& product, const Scalar* partials, Index count)
      : update_(product),
        c_(product.c),
        partials_(partials),
        count_(count),
        size_(product.c.size()),
        shift_(team_shift - smaller(team_shift - smaller(3, arch::ceil_log2(size_)),
                                    arch::ceil_log2(ceil_div(count, loads_at_once)))) {}

  [[nodiscard]] Index teams() const { return ceil_div(size_, Index{1} << shift_); }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const int elements = 1 << shift_;
    const int sharers = threads >> shift_;
    const Index element = (team.rank() << shift_) + (team.thread() & (elements - 1));
    Scalar sum{};
    for (Index first = team.thread() >> shift_; first < count_ && element < size_;
         first += Index{loads_at_once} * sharers) {
      Scalar terms[loads_at_once]{};
      LONGSTRIDE_UNROLL
      for (int i = 0; i < loads_at_once; ++i) {
        const Index split = first + Index{i} * sharers;
        if (split < count_) terms[i] = partials_[split * size_ + element];
      }
      LONGSTRIDE_UNROLL
      for (const Scalar& term : terms) sum += term;
    }
    auto* sums = team.template scratch<Scalar>();
    for (int half = threads / 2; half >= elements; half /= 2) {
      if (team.thread() >= half && team.thread() < 2 * half) sums[team.thread()] = sum;
      team.barrier();
      if (team.thread() < half) sum += sums[team.thread() + half];
    }
    if (team.thread() < elements && element < size_) update_(c_(element), sum);
  }

 private:
  Update<Scalar, Scalar> update_;
  ElementOrder c_;
  const Scalar* partials_;
  Index count_;
  Index size_;
  int shift_;  ///< A team takes 2^shift_ elements.
};

}  // namespace longstride::detail::gemm
