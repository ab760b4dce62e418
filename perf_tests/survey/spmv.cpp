#include <longstride/spmv.hpp>
#include <longstride/transpose.hpp>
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

namespace {

Call planned(const peers::Spmv& product, Values values) {
  return [plan = std::make_shared<SpmvPlan<peers::Matrix>>(Exec(), product.matrix,
                                                           SpmvOptions{.values = values}),
          x = view_of(product.x), y = view_of(product.y)] { plan->multiply(Exec(), 1, x, 0, y); };
}

class SpmvEntrants {
 public:
  explicit SpmvEntrants(std::shared_ptr<SpmvData> data) : data_(std::move(data)) {}

  Entrants all() {
    const Job copied{"1_column"};
    enter(copied, "longstride", longstride_spmv);
#ifdef KOKKOS_ENABLE_CUDA
    for (const auto format : {peers::SparseFormat::sliced_ell, peers::SparseFormat::blocks}) {
      enter(
          copied,
          format == peers::SparseFormat::blocks ? "cusparse_formats:BSR" : "cusparse_formats:SELL",
          [=](const peers::Spmv& p) { return peers::cusparse_spmv_in(format)(p); });
    }
#endif
    enter({"shared"}, "longstride",
          [](const peers::Spmv& p) { return planned(p, Values::shared); });
    enter_cusparse({"shared"}, true);
    enter_kokkos_kernels({"shared"});
    enter_plain_calls();
    for (const Job& job :
         {Job{"8_column_major", most_columns}, Job{"8_row_major", most_columns, true}}) {
      enter(job, "longstride", longstride_spmv);
      enter_cusparse(job, true);
      enter_kokkos_kernels(job);
    }
    for (const bool checks : {true, false}) {
      enter_new_values(checks ? "spmv_values" : "spmv_values_unchecked", checks, plan_refresh);
      enter_new_values(checks ? "transpose_values" : "transpose_unchecked", checks,
                       transpose_refresh);
    }
    return entrants_;
  }

 private:
  struct Job {
    const char* operation;
    Index columns = 1;
    bool row_major = false;
  };

  void enter(const Job& job, const std::string& name, const peers::PlanSpmv& library) {
    entrants_.push_back({job.operation, name, [data = data_, job, library] {
                           const peers::Spmv product = data->prepared(job.columns, job.row_major);
                           const Call run = library(product);
                           if (!run) throw NotApplicable("the matrix does not suit that format");
                           return Trial{entries_of(data->matrix), run,
                                        [=] { return data->is_right(product.y); }};
                         }});
  }

  void enter_cusparse([[maybe_unused]] const Job& job, [[maybe_unused]] bool preprocesses) {
#ifdef KOKKOS_ENABLE_CUDA
    for (int algorithm = 1; algorithm <= (job.columns == 1 ? 2 : 3); ++algorithm) {
      enter(job, concatenate("cusparse:ALG", algorithm),
            [=](const peers::Spmv& p) { return peers::cusparse_spmv(algorithm, preprocesses)(p); });
    }
#endif
  }

  void enter_kokkos_kernels([[maybe_unused]] const Job& job) {
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
    enter(job, "kokkos_kernels:DEFAULT", peers::kokkos_kernels_spmv(false));
    // It has a merge path for one column only.
    if (job.columns == 1) enter(job, "kokkos_kernels:MERGE_PATH", peers::kokkos_kernels_spmv(true));
#endif
  }

  void enter_plain_calls() {
    for (const bool checks : {false, true}) {
      enter({checks ? "checked" : "unchecked"}, "longstride",
            [checks](const peers::Spmv& p) -> Call {
              return [checks, m = p.matrix, x = Vector<double>(p.x.data, p.x.rows),
                      y = Vector<double>(p.y.data, p.y.rows)] {
                if (checks) return spmv(Exec(), 1, m, x, 0, y);
                spmv(Exec(), 1, unchecked(m), x, 0, y);
              };
            });
    }
    enter_cusparse({"unchecked"}, false);
    if (on_host) enter_kokkos_kernels({"unchecked"});
  }

  /// Both start from a plan of zeros, and are verified by a product.
  static Trial plan_refresh(const std::shared_ptr<SpmvData>& data, const peers::Matrix& zeros,
                            bool checks) {
    const auto plan = std::make_shared<SpmvPlan<peers::Matrix>>(Exec(), zeros);
    return {entries_of(zeros),
            [=] {
              checks ? plan->update_values(Exec(), data->matrix)
                     : plan->update_values(Exec(), unchecked(data->matrix));
            },
            [=] {
              const peers::Spmv product = data->prepared(1, false);
              plan->multiply(Exec(), 1, view_of(product.x), 0, view_of(product.y));
              return data->is_right(product.y);
            }};
  }

  static Trial transpose_refresh(const std::shared_ptr<SpmvData>& data, const peers::Matrix& zeros,
                                 bool checks) {
    const auto plan = std::make_shared<TransposePlan<peers::Matrix>>(Exec(), zeros);
    const peers::Matrix result = plan->transpose(Exec(), zeros);
    return {entries_of(zeros),
            [=] {
              checks ? plan->transpose(Exec(), data->matrix, result)
                     : plan->transpose(Exec(), unchecked(data->matrix), result);
            },
            [=] {
              const peers::Spmv product = data->prepared(1, false);
              spmv(Exec(), 1, result, view_of(product.x), 0, view_of(product.y),
                   {Operation::transpose});
              return data->is_right(product.y);
            }};
  }

  /// Against a copy of the values.
  void enter_new_values(const char* operation, bool checks, decltype(&plan_refresh) refresh) {
    const auto zeros = [data = data_] {
      const peers::Matrix& m = data->matrix;
      return peers::Matrix(m.row_count(), m.column_count(), m.offsets(), m.columns(),
                           Vector<double>("zeros", m.values().size()));
    };
    entrants_.push_back(
        {operation, "longstride", [=, data = data_] { return refresh(data, zeros(), checks); }});
    entrants_.push_back({operation, "contiguous", [=, data = data_] {
                           const auto to = zeros().values();
                           Trial copy = copy_ceiling(to.data(), data->matrix.values().data(),
                                                     8 * static_cast<Index>(to.size()));
                           copy.run = [to, run = copy.run] { run(); };
                           return copy;
                         }});
  }

  std::shared_ptr<SpmvData> data_;
  Entrants entrants_;
};

}  // namespace

Call longstride_spmv(const peers::Spmv& product) { return planned(product, Values::copied); }

Entrants open_spmv(const std::string& input) {
  return SpmvEntrants(std::make_shared<SpmvData>(input)).all();
}

}  // namespace longstride::benchmarks
