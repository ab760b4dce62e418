#pragma once

#include <Kokkos_Random.hpp>
#include <functional>
#include <longstride/longstride.hpp>

// Block Gram-Schmidt on a tall matrix, with Cholesky QR inside each block.
namespace ls = longstride;
using Tall = Kokkos::View<double**, Kokkos::LayoutLeft>;
using Small = Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace>;

/// Adds a small matrix over all processes that hold rows.
using SumOverProcesses = std::function<void(const Small&)>;

class GramSchmidt {
 public:
  static constexpr int block = 8;

  explicit GramSchmidt(SumOverProcesses sum) : sum_(std::move(sum)) {}

  void orthonormalize(const Tall& q) {
    for (int first = 0; first < q.extent_int(1); first += block) {
      const Tall done = Kokkos::subview(q, Kokkos::ALL, std::pair(0, first));
      const Tall next = Kokkos::subview(q, Kokkos::ALL, std::pair(first, first + block));
      for (int pass = 0; pass < 2; ++pass) {
        ls::gemm(exec_, -1, done, on_device(inner_products(done, next)), 1, next);
        // In place: C may be A when B is small and square.
        ls::gemm(exec_, 1, next, on_device(inverse_cholesky(inner_products(next, next))), 0, next);
      }
    }
  }

  /// The largest element of |Q^T Q - I|.
  double error(const Tall& q) {
    const Small gram = inner_products(q, q);
    double largest = 0;
    for (int i = 0; i < gram.extent_int(0); ++i) {
      for (int j = 0; j <= i; ++j) {
        const double difference = std::abs(gram(i, j) - (i == j ? 1 : 0));
        if (!(difference <= largest)) largest = difference;
      }
    }
    return largest;
  }

 private:
  Small inner_products(const Tall& x, const Tall& y) {
    const Tall local("local", x.extent(1), y.extent(1));
    const Small total("total", x.extent(1), y.extent(1));
    ls::gemm(exec_, 1, ls::transposed(x), y, 0, local);
    ls::deep_copy(total, local);
    sum_(total);
    return total;
  }

  static Tall on_device(const Small& small) {
    return Kokkos::create_mirror_view_and_copy(Tall::memory_space(), small);
  }

  /// The upper triangular W with W^T G W = I, by elimination on G and on the identity.
  static Small inverse_cholesky(const Small& g) {
    const Small w("w", block, block);
    for (int j = 0; j < block; ++j) w(j, j) = 1;
    for (int j = 0; j < block; ++j) {
      for (int k = j + 1; k < block; ++k) {
        for (int i = 0; i <= j; ++i) w(i, k) -= w(i, j) * g(j, k) / g(j, j);
        for (int i = j + 1; i < block; ++i) g(i, k) -= g(i, j) * g(j, k) / g(j, j);
      }
      for (int i = 0; i <= j; ++i) w(i, j) /= std::sqrt(g(j, j));
    }
    return w;
  }

  Kokkos::DefaultExecutionSpace exec_;
  SumOverProcesses sum_;
};

inline Tall random_rows(int count, int seed) {
  const Tall q("q", count, 4 * GramSchmidt::block);
  Kokkos::fill_random(q, Kokkos::Random_XorShift64_Pool<>(seed), 1.0);
  return q;
}
