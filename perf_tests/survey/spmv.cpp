#include <longstride/spmv.hpp>
#include "common/dense_view.hpp"
#include "common/memory.hpp"
#include "generators/random.hpp"
#include "survey/krylov_cases.hpp"

namespace longstride::benchmarks {

constexpr Index most_columns = 8;

KOKKOS_INLINE_FUNCTION double drawn_x(Index row, Index column) {
  return generators::Random(row).signed_fraction() +
         0.125 * static_cast<double>(column * (row & 3));
}

/// A matrix, room for vectors, and its product with them by plain atomic sums.
struct SpmvData {
  explicit SpmvData(const std::string& source)
      : matrix(on_device<peers::Matrix>(load({source}))),
        x(make_vector<double>(matrix.column_count() * most_columns)),
        y(make_vector<double>(matrix.row_count() * most_columns)),
        expected("expected", y.size()) {
    multiply_plainly();
  }

  void multiply_plainly() const {
    constexpr Index run = device_or_host(16, 1024);
    const peers::Matrix m = matrix;
    const auto entries = static_cast<Index>(m.values().size());
    double* sums = expected.data();
    for_all(
        detail::ceil_div(entries, run), KOKKOS_LAMBDA(Index which) {
          const Index end = Kokkos::min((which + 1) * run, entries);
          for (Index i = which * run, row = row_of_entry(m, i); i < end; ++row) {
            double sum[most_columns] = {};
            for (; i < end && i < m.offsets()(row + 1); ++i) {
              for (Index j = 0; j < most_columns; ++j)
                sum[j] += m.values()(i) * drawn_x(m.columns()(i), j);
            }
            for (Index j = 0; j < most_columns; ++j)
              Kokkos::atomic_add(sums + row * most_columns + j, sum[j]);
          }
        });
  }

  [[nodiscard]] peers::Spmv prepared(Index columns, bool row_major) const {
    const peers::Spmv product{matrix,
                              {x.data(), matrix.column_count(), columns, row_major},
                              {y.data(), matrix.row_count(), columns, row_major}};
    const auto input = view_of(product.x);
    for_all(
        product.x.rows, KOKKOS_LAMBDA(Index row) {
          for (Index j = 0; j < columns; ++j) input(row, j) = drawn_x(row, j);
        });
    // Not NaN: with beta = 0, some peers multiply y by it.
    Kokkos::deep_copy(Vector<double>(y.data(), product.y.rows * columns), 1e9);
    return product;
  }

  [[nodiscard]] bool is_right(const peers::Dense<double>& result) const {
    const auto found = view_of(result);
    const double* sums = expected.data();
    const int* offsets = matrix.offsets().data();
    const Index columns = result.columns;
    return count_if(
               result.rows, KOKKOS_LAMBDA(Index row) {
                 const double limit = 1e-11 * (offsets[row + 1] - offsets[row]);
                 for (Index j = 0; j < columns; ++j) {
                   if (!(Kokkos::abs(found(row, j) - sums[row * most_columns + j]) <= limit))
                     return true;
                 }
                 return false;
               }) == 0;
  }

  peers::Matrix matrix;
  Vector<double> x;
  Vector<double> y;
  Vector<double> expected;
};

Call longstride_spmv(const peers::Spmv& product) {
  return [plan = std::make_shared<SpmvPlan<peers::Matrix>>(Exec(), product.matrix),
          x = view_of(product.x), y = view_of(product.y)] { plan->multiply(Exec(), 1, x, 0, y); };
}

static Entrants spmv_entrants(const std::shared_ptr<SpmvData>& data) {
  struct Job {
    const char* operation;
    Index columns;
    bool row_major;
  };
  Entrants entrants;
  for (const Job& job : {Job{"1_column", 1, false}, Job{"8_column_major", most_columns, false},
                         Job{"8_row_major", most_columns, true}}) {
    const auto enter = [&](const std::string& name, const peers::PlanSpmv& library) {
      entrants.push_back({job.operation, name, [data, job, library] {
                            const peers::Spmv product = data->prepared(job.columns, job.row_major);
                            return Trial{entries_of(data->matrix), library(product),
                                         [=] { return data->is_right(product.y); }};
                          }});
    };
    enter("longstride", longstride_spmv);
#ifdef KOKKOS_ENABLE_CUDA
    for (int algorithm = 1; algorithm <= (job.columns == 1 ? 2 : 3); ++algorithm) {
      enter(concatenate("cusparse:ALG", algorithm),
            [=](const peers::Spmv& product) { return peers::cusparse_spmv(algorithm)(product); });
    }
#endif
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
    for (const bool merges : {false, true}) {
      // It has a merge path for one column only.
      if (merges && job.columns > 1) continue;
      enter(merges ? "kokkos_kernels:MERGE_PATH" : "kokkos_kernels:DEFAULT",
            peers::kokkos_kernels_spmv(merges));
    }
#endif
  }
  return entrants;
}

Entrants open_spmv(const std::string& input) {
  return spmv_entrants(std::make_shared<SpmvData>(input));
}

}  // namespace longstride::benchmarks
