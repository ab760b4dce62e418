#pragma once

#include <any>

#include <longstride/spgemm.hpp>
#include "checks/residuals.hpp"
#include "common/matrices.hpp"
#include "peers/loaded.hpp"
#include "peers/peers.hpp"
#include "peers/plain_loop_spgemm.hpp"

namespace longstride::benchmarks {

/// The two sides of a product.
class Factors {
 public:
  /// One source is squared. Of three, the last two are multiplied here, outside the clock.
  explicit Factors(const std::vector<MatrixSource>& sources);

  [[nodiscard]] bool is_complex() const { return a_->parts == 2 || b_->parts == 2; }
  [[nodiscard]] Counters counters() const;

  /// Kept until another type is asked for.
  template <class Matrix>
  std::pair<Matrix, Matrix> as() {
    using Pair = std::pair<Matrix, Matrix>;
    if (copies_.type() != typeid(Pair)) {
      copies_.reset();
      const auto a = on_device<Matrix>(*a_);
      copies_ = Pair(a, a_ == b_ ? a : on_device<Matrix>(*b_));
    }
    return std::any_cast<Pair>(copies_);
  }

 private:
  std::shared_ptr<const detail::HostCsr> a_;
  std::shared_ptr<const detail::HostCsr> b_;
  Index multiplications_ = 0;
  std::any copies_;
};

/// library(a, b) gives a peers::Multiply. With `reuses`, only the numeric phase is timed.
template <class Matrix, class Library>
Trial product_trial(Factors& factors, bool reuses, const Library& library) {
  const std::pair<Matrix, Matrix> pair = factors.as<Matrix>();
  const peers::Multiply<Matrix> multiply = library(pair.first, pair.second);
  const auto product = std::make_shared<peers::Product<Matrix>>();
  Trial trial{
      factors.counters(), [=] { *product = multiply(); },
      [=] {
        const Matrix c = product->result();
        return product_error(detail::lower_sparse(pair.first), detail::lower_sparse(pair.second),
                             detail::lower_sparse(c)) < error_limit;
      },
      [=] { *product = {}; },
      [=] {
        return Counters{{"product_entries", static_cast<double>(product->result().entry_count())},
                        {"offset_bits", 8 * sizeof(typename Matrix::offset_type)},
                        {"column_bits", 8 * sizeof(typename Matrix::column_type)}};
      }};
  if (reuses) {
    trial.run();
    // A library may still be learning in the first repeats.
    for (int repeat = 0; repeat < 2; ++repeat) product->repeat_numeric_phase();
    longstride::deep_copy(product->result().values(), typename Matrix::value_type());
    trial.run = product->repeat_numeric_phase;
    trial.reset = {};
  }
  return trial;
}

// Each library names the index types to try first, and those for when they are too narrow.

struct OurIndexTypes {
  template <class Value>
  using First = peers::Narrow<Value>;
  template <class Value>
  using Wider = peers::Wide<Value>;
};

struct LongstridePlan : OurIndexTypes {
  template <class Matrix>
  peers::Multiply<Matrix> operator()(const Matrix& a, const Matrix& b) const {
    return [a, b, checks = checks, maps = maps] {
      const auto plan = std::make_shared<SpgemmPlan<Matrix>>(Exec(), a, b);
      Matrix c = plan->multiply(Exec(), a, b);
      if (maps) plan->map_products(Exec(), a, b);
      return peers::Product<Matrix>{[c] { return c; },
                                    [=] {
                                      if (checks) return plan->multiply(Exec(), a, b, c);
                                      plan->multiply(Exec(), unchecked(a), unchecked(b), c);
                                    }};
    };
  }

  bool checks = true;
  bool maps = false;
};

/// As a program calls it for a product that it makes once.
struct LongstrideOnce : OurIndexTypes {
  template <class Matrix>
  peers::Multiply<Matrix> operator()(const Matrix& a, const Matrix& b) const {
    return [a, b] {
      Matrix c = spgemm(Exec(), a, b);
      return peers::Product<Matrix>{[c] { return c; }};
    };
  }
};

/// It has only a numeric phase, so it gets its pattern from us.
struct PlainLoop : OurIndexTypes {
  template <class Matrix>
  peers::Multiply<Matrix> operator()(const Matrix& a, const Matrix& b) const {
    return [a, b] {
      Matrix c = spgemm(Exec(), a, b);
      return peers::Product<Matrix>{[c] { return c; }, peers::plain_loop_numeric_phase(a, b, c)};
    };
  }
};

struct Cusparse {
  template <class Value>
  using First = peers::Narrow<Value>;
  template <class Value>
  using Wider = peers::Widest<Value>;

  template <class Matrix>
  peers::Multiply<Matrix> operator()(const Matrix& a, const Matrix& b) const {
    return peers::cusparse_spgemm(a, b, algorithm, keeps_pool);
  }

  int algorithm;
  bool keeps_pool;
};

struct CusparseReuse {
  template <class Value>
  using First = peers::Narrow<Value>;
  template <class Value>
  using Wider = First<Value>;

  template <class Matrix>
  peers::Multiply<Matrix> operator()(const Matrix& a, const Matrix& b) const {
    return peers::cusparse_spgemm_reuse(a, b, is_deterministic);
  }

  bool is_deterministic;
};

struct KokkosKernelsSpgemm {
  template <class Value>
  using First = peers::Narrow<Value>;
  // Each of its types takes minutes to compile.
  template <class Value>
  using Wider = std::conditional_t<std::is_same_v<Value, double>, peers::Wide<Value>, First<Value>>;

  template <class Matrix>
  peers::Multiply<Matrix> operator()(const Matrix& a, const Matrix& b) const {
    return peers::kokkos_kernels_spgemm(a, b, algorithm);
  }

  std::string algorithm;
};

struct Graphblas {
  template <class Value>
  using First = peers::Widest<Value>;
  template <class Value>
  using Wider = First<Value>;

  template <class Matrix>
  peers::Multiply<Matrix> operator()(const Matrix& a, const Matrix& b) const {
    return peers::graphblas_spgemm(a, b, method);
  }

  std::string method;
};

struct LoadedSpgemm {
  template <class Value>
  using First = peers::Narrow<Value>;
  template <class Value>
  using Wider = First<Value>;

  template <class Matrix>
  peers::Multiply<Matrix> operator()(const Matrix& a, const Matrix& b) const {
    if constexpr (std::is_same_v<Matrix, peers::Matrix>) {
      return peers::loaded_spgemm(*peer, a, b);
    } else {
      throw NotApplicable("a loaded peer takes only real matrices");
    }
  }

  const peers::LoadedPeer* peer;
};

/// Calls visit(operation, contender, library) for each setting of each peer.
template <class Visit>
void for_each_spgemm_peer(const Visit& visit) {
#ifdef KOKKOS_ENABLE_CUDA
  for (const bool keeps_pool : {false, true}) {
    for (const int algorithm : {1, 2, 3}) {
      visit(keeps_pool ? "warm_pool" : "product", concatenate("cusparse:ALG", algorithm),
            Cusparse{algorithm, keeps_pool});
    }
  }
  visit("reuse", "cusparse:deterministic", CusparseReuse{true});
  visit("reuse", "cusparse:nondeterministic", CusparseReuse{false});
#endif
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
  // Its default is SPGEMM_SERIAL on a host, and SPGEMM_KK on a device.
  std::vector<std::string> algorithms{"SPGEMM_KK"};
  if (on_host) algorithms.insert(algorithms.end(), {"SPGEMM_KK_DENSE", "SPGEMM_SERIAL"});
  for (const char* operation : {"product", "reuse"}) {
    for (const std::string& algorithm : algorithms)
      visit(operation, "kokkos_kernels:" + algorithm, KokkosKernelsSpgemm{algorithm});
  }
#endif
  if constexpr (on_host && std::is_class_v<Visit>) visit("reuse", "plain_loop", PlainLoop());
#ifdef LONGSTRIDE_HAS_GRAPHBLAS
  for (const std::string method : {"default", "gustavson", "hash"})
    visit("product", "graphblas:" + method, Graphblas{method});
#endif
  for (const peers::LoadedPeer& peer : peers::loaded_peers())
    visit("product", peer.contender, LoadedSpgemm{&peer});
}

/// Calls visit(operation, "longstride", library) for each operation. "warm_pool" is the product
/// again, where the peer draws on the memory of earlier ones, as we always do.
template <class Visit>
void for_each_spgemm_operation(const Visit& visit) {
  visit("product", "longstride", LongstrideOnce());
  if (!on_host) visit("warm_pool", "longstride", LongstrideOnce());
  visit("reuse", "longstride", LongstridePlan());
}

}  // namespace longstride::benchmarks
