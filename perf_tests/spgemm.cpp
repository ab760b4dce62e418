#include <longstride/spgemm.hpp>

#include "checks/residuals.hpp"
#include "matrices.hpp"

namespace longstride::benchmarks {
namespace {

using peers::Square;

struct Factor {
  explicit Factor(const std::string& source) : host(load_square(source)) {
    for (Index i = 0; i < host.entry_count(); ++i) {
      multiplications += host.offsets[host.columns[i] + 1] - host.offsets[host.columns[i]];
    }
  }

  detail::HostCsr host;
  Index multiplications = 0;
#ifdef KOKKOS_ENABLE_CUDA
  std::shared_ptr<void> cusparse = peers::open_cusparse();
#endif
};

template <class Matrix>
Square<Matrix> longstride_square(const Matrix& a, const Factor&) {
  const auto plan = std::make_shared<SpgemmPlan<Matrix>>(Exec(), a, a);
  const Matrix c = plan->multiply(Exec(), a, a);
  return {c, [=] { plan->multiply(Exec(), a, a, c); }, {}};
}

/// Runs the product once, so that a refusal comes from here.
template <class Matrix, class Multiply>
Trial make_trial(const Factor& factor, bool reuses, const Multiply& multiply) {
  const auto a = on_device<Matrix>(factor.host);
  const auto square = std::make_shared<Square<Matrix>>(multiply(a, factor));
  const auto is_right = [=] {
    const detail::Csr lowered = detail::lower_sparse(a);
    return product_error(lowered, lowered, detail::lower_sparse(square->c)) < error_limit;
  };
  const Counters counters{{"flops", 2 * static_cast<double>(factor.multiplications)},
                          {"multiplications", static_cast<double>(factor.multiplications)},
                          {"rows", static_cast<double>(a.row_count())},
                          {"entries", static_cast<double>(a.entry_count())},
                          {"product_entries", static_cast<double>(square->c.entry_count())},
                          {"offset_bits", 8 * sizeof(typename Matrix::offset_type)},
                          {"column_bits", 8 * sizeof(typename Matrix::column_type)}};
  if (reuses) {
    Kokkos::deep_copy(square->c.values(), 0.0);
    return {counters, [square] { square->repeat_numeric_phase(); }, is_right};
  }
  return {counters, [=, &factor] { *square = multiply(a, factor); }, is_right,
          [square] { *square = {}; }};
}

/// Tries 32-bit indices first, and Wider ones if those fail.
template <class Wider, class Multiply>
void add_contender(const Suite::Input<Factor>& input, const std::string& contender, bool reuses,
                   const Multiply& multiply) {
  input.add(reuses ? "reuse" : "product", contender, [=](Factor& factor) {
    try {
      return make_trial<peers::Matrix>(factor, reuses, multiply);
    } catch (const std::exception&) {
      return make_trial<Wider>(factor, reuses, multiply);
    }
  });
}

void add_case(Suite& suite, const std::string& name, const std::string& source) {
  const auto input = suite.input<Factor>(name, source);
  for (const bool reuses : {false, true}) {
    add_contender<peers::WideMatrix>(
        input, "longstride", reuses,
        [](const auto& a, const Factor& factor) { return longstride_square(a, factor); });
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
    add_contender<peers::WideMatrix>(
        input, "kokkos_kernels", reuses,
        [](const auto& a, const Factor&) { return peers::kokkos_kernels_square(a); });
#endif
  }
#ifdef KOKKOS_ENABLE_CUDA
  for (const int algorithm : {1, 2, 3}) {
    add_contender<peers::WidestMatrix>(input, concatenate("cusparse:", algorithm), false,
                                       [algorithm](const auto& a, const Factor& factor) {
                                         return peers::cusparse_square(a, algorithm,
                                                                       factor.cusparse);
                                       });
  }
#endif
}

}  // namespace

void add_spgemm(Suite& suite, const std::vector<std::string>& files) {
  for (const char* name : {"stencil5:2048", "stencil7:160", "stencil27:100", "stencil27:160",
                           "uniform:1000000:16", "rmat:16", "cliques:540000"}) {
    add_case(suite, concatenate("spgemm/", name), name);
  }
  add_case(suite, "spgemm_other/uniform:1000000:48", "uniform:1000000:48");
  for (const std::string& file : files) add_case(suite, "spgemm_file/" + matrix_name(file), file);
}

}  // namespace longstride::benchmarks
