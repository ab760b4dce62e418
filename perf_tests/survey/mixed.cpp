#include "common/sampled_product.hpp"
#include "peers/cublas_general.hpp"
#include "survey/cases.hpp"

namespace longstride::benchmarks {
namespace {

/// A random matrix that owns its memory.
template <class T>
struct Owned {
  Owned(Index rows, Index columns, bool row_major, int salt)
      : cells(random_values(detail::scalar_type_of<T>, rows * columns, salt)),
        view(strided(reinterpret_cast<T*>(cells.data()), rows, row_major ? columns : 1, columns,
                     row_major ? 1 : rows)) {}

  Vector<std::byte> cells;
  Strided<T> view;
};

template <class Input, class Result, class Left = Input>
struct MixedOperands {
  /// B and C have `spread` times as many columns as the product.
  MixedOperands(const std::vector<Index>& shape, const std::string& transposes, Index spread)
      : a(shape.at(0), shape.at(2), transposes.at(0) == 'T', 1),
        b(shape[2], spread * shape[1], transposes.at(1) == 'T', 2),
        c(shape[0], spread * shape[1], false, 3) {}

  Owned<Left> a;
  Owned<Input> b;
  Owned<Result> c;
};

template <class Input, class Result, class Left = Input>
Entrant plain_entrant(const std::string& operation, const std::string& contender,
                      const std::vector<std::string>& fields) {
  const MixedOperands<Input, Result, Left> p(numbers_in(fields.at(1), 'x'), fields.at(2), 1);
  return {operation, contender, [p] { return longstride_trial(p.a.view, p.b.view, p.c.view); }};
}

/// Every fourth column of B and C, from the last to the first.
template <class Half>
Entrant gathered_entrant(const std::vector<std::string>& fields) {
  const std::vector<Index> shape = numbers_in(fields.at(1), 'x');
  const MixedOperands<Half, float> p(shape, fields.at(2), 4);
  const Index n = shape[1];
  const auto indices = make_vector<Index>(n);
  for_all(n, KOKKOS_LAMBDA(Index j) { indices(j) = 4 * (n - j) - 1; });
  return {"half", "longstride", [p, chosen = Selection(Exec(), indices, 4 * n)] {
            return longstride_trial(p.a.view, columns(p.b.view, chosen), columns(p.c.view, chosen));
          }};
}

template <class Half>
Entrants open_half_as(const std::vector<std::string>& fields) {
  Entrants entrants{fields.size() > 3 ? gathered_entrant<Half>(fields)
                                      : plain_entrant<Half, float>("half", "longstride", fields)};
#ifdef KOKKOS_ENABLE_CUDA
  const MixedOperands<Half, float> p(numbers_in(fields[1], 'x'), fields[2], 1);
  entrants.push_back({"half", "cublas", [p] {
                        const auto product = operands_of(p.a.view, p.b.view, p.c.view);
                        return sampled_trial(product, peers::cublas_general_gemm(product));
                      }});
#endif
  return entrants;
}

template <class Input, class Result, class Left = Input>
Entrants open_mixed_as(const std::vector<std::string>& fields) {
  return {plain_entrant<Input, Result, Left>("mixed", "longstride", fields),
          plain_entrant<Result, Result>("mixed", "one_type", fields)};
}

}  // namespace

Entrants open_mixed(const std::string& input) {
  const std::vector<std::string> fields = split(input, ':');
  const std::string& types = fields.at(0);
  if (types == "half_into_float") return open_half_as<Kokkos::Experimental::half_t>(fields);
  if (types == "bhalf_into_float") return open_half_as<Kokkos::Experimental::bhalf_t>(fields);
  if (types == "float_into_double") return open_mixed_as<float, double>(fields);
  if (types == "float_into_complex64") return open_mixed_as<float, Kokkos::complex<float>>(fields);
  if (types == "double_into_complex128") {
    return open_mixed_as<double, Kokkos::complex<double>>(fields);
  }
  if (types == "complex128_by_double") {
    return open_mixed_as<double, Kokkos::complex<double>, Kokkos::complex<double>>(fields);
  }
  throw Error("unknown types " + types);
}

}  // namespace longstride::benchmarks
