#include <longstride/spgemm.hpp>

#include <longstride/base/message.hpp>
#include <longstride/matrix_market.hpp>
#include <longstride/transpose.hpp>
#include "checks/device.hpp"
#include "checks/memory_meter.hpp"
#include "checks/residuals.hpp"
#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/unused_columns.hpp"

namespace longstride::cli {
namespace {

using checks::Exec;
using detail::HostCsr;

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

template <class Matrix>
Report multiply_as(const SpgemmOptions& options, const HostCsr& left,
                   const std::optional<HostCsr>& right, Index inner_size) {
  const Exec exec;
  const auto a = detail::matrix_io::from_host<Matrix>("spgemm", exec, left);
  auto b = right ? detail::matrix_io::from_host<Matrix>("spgemm", exec, *right) : a;
  if (options.transpose_b) b = transpose(exec, b);

  Matrix c;
  Index multiplications = 0;
  checks::MemoryUse memory;
  std::vector<double> symbolic;
  std::vector<double> numeric;
  for (int run = 0; run < options.repetitions; ++run) {
    c = {};
    release_memory();  // So that the peak counts all working memory.
    memory = checks::measure_memory([&] {
      SpgemmPlan<Matrix> plan;
      symbolic.push_back(checks::seconds_of([&] { plan = SpgemmPlan(exec, a, b); }));
      numeric.push_back(checks::seconds_of([&] { c = plan.multiply(exec, a, b); }));
      multiplications = plan.multiplication_count();
    });
  }

  const detail::Csr product = detail::lower_sparse(c);
  const double error =
      checks::product_error(detail::lower_sparse(a), detail::lower_sparse(b), product);
  const double seconds = median(symbolic) + median(numeric);
  Report report;
  report.fields = {{"rows", c.row_count()},
                   {"columns", c.column_count()},
                   {"inner_size", inner_size},
                   {"a_entries", a.entry_count()},
                   {"b_entries", b.entry_count()},
                   {"multiplications", multiplications},
                   {"entries", c.entry_count()},
                   {"frobenius_norm", checks::frobenius_norm(product)},
                   {"offset_bits", Index{options.offset_bits}},
                   {"column_bits", 8 * product.columns.width()},
                   {"repetitions", Index{options.repetitions}},
                   {"symbolic_seconds", median(symbolic)},
                   {"numeric_seconds", median(numeric)},
                   {"gflops", 2e-9 * static_cast<double>(multiplications) / seconds},
                   {"peak_memory_bytes", memory.peak_bytes},
                   {"relative_error", error},
                   {"verified", error <= checks::error_limit}};
  if (std::isinf(error)) {
    report.failure =
        "the product cannot be verified: the input holds Inf or NaN, or the product overflows";
  } else if (error > checks::error_limit) {
    report.failure = detail::concatenate("C x differs from A (B x) by ", error);
  } else if (options.output) {
    write_matrix_market(exec, *options.output, c);
  }
  return report;
}

template <class Scalar>
decltype(&multiply_as<CsrMatrix<double>>) multiply_with_indices(bool wide_columns,
                                                                bool wide_offsets) {
  if (wide_columns) {
    return wide_offsets ? multiply_as<CsrMatrix<Scalar, Index, Index>>
                        : multiply_as<CsrMatrix<Scalar, Index, int>>;
  }
  return wide_offsets ? multiply_as<CsrMatrix<Scalar, int, Index>>
                      : multiply_as<CsrMatrix<Scalar, int, int>>;
}

}  // namespace

Report spgemm(const SpgemmOptions& options) {
  HostCsr a = load_matrix(options.a);
  std::optional<HostCsr> b;
  if (options.b) b = load_matrix(*options.b);
  const Index inner_size = a.column_count;
  if (options.transpose_b) drop_unused_columns(b ? std::vector{&a, &*b} : std::vector{&a});

  const HostCsr& right = b ? *b : a;
  const bool wide_columns =
      std::max({a.column_count, right.column_count, right.row_count}) > INT32_MAX;
  const auto choose = a.parts == 2 || right.parts == 2
                          ? multiply_with_indices<Kokkos::complex<double>>
                          : multiply_with_indices<double>;
  return choose(wide_columns, options.offset_bits == 64)(options, a, b, inner_size);
}

}  // namespace longstride::cli
