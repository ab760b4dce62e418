#pragma once

#include "common/trial.hpp"
#include "peers/peers.hpp"

// For the four scalar types.
namespace longstride::benchmarks {

template <class T>
class GemmOperands {
 public:
  GemmOperands(Index m, Index n, Index k, Index padding = 0);

  /// `layouts` has C or R, for column- or row-major, for each of A, B and C.
  [[nodiscard]] peers::Gemm<T> product(std::string_view layouts, bool accumulates) const {
    return {{a_.data(), m_, k_, layouts[0] == 'R', padding_},
            {b_.data(), k_, n_, layouts[1] == 'R', padding_},
            {c_.data(), m_, n_, layouts[2] == 'R', padding_},
            accumulates};
  }

 private:
  Index m_;
  Index n_;
  Index k_;
  Index padding_;
  Vector<T> a_;
  Vector<T> b_;
  Vector<T> c_;
};

template <class T>
using PrepareGemm = std::function<Call(const peers::Gemm<T>&)>;
template <class T>
using GemmContenders = std::vector<std::pair<std::string, PrepareGemm<T>>>;

/// Longstride, and the vendor's library in each setting that serves the shape.
template <class T>
GemmContenders<T> gemm_contenders(Index m, Index n, Index k);

template <class T>
Trial gemm_trial(const peers::Gemm<T>& product, const PrepareGemm<T>& prepare);

}  // namespace longstride::benchmarks
