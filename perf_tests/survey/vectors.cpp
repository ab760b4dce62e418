#include <longstride/deep_copy.hpp>
#include <longstride/fill.hpp>
#include <longstride/vector.hpp>
#include "common/dense_view.hpp"
#include "common/memory.hpp"
#include "survey/krylov_cases.hpp"

namespace longstride::benchmarks {

/// From 1 to 4, and not periodic. Every sum of such numbers is known exactly.
KOKKOS_INLINE_FUNCTION int digit(Index i, int salt) {
  return 1 + static_cast<int>(static_cast<std::uint64_t>(2 * i + salt) * 0xd6e8feb86659fd93U >> 62);
}

template <class T>
struct VectorData {
  using Real = detail::RealOf<T>;

  /// Each buffer has room for the copy that moves as much as axpby does.
  VectorData(Index rows, Index columns, bool row_major, int y_coefficient)
      : size(rows * columns),
        b(y_coefficient),
        x_cells(make_vector<T>(size * 3 / 2 + 1)),
        y_cells(make_vector<T>(size * 3 / 2 + 1)),
        x{x_cells.data(), rows, columns, row_major},
        y{y_cells.data(), rows, columns, row_major},
        dots("dots", columns),
        norms("norms", columns) {
    set(x_cells, 0);
  }

  static void set(const Vector<T>& cells, int salt) {
    for_all(
        static_cast<Index>(cells.size()), KOKKOS_LAMBDA(Index i) { cells(i) = digit(i, salt); });
  }

  /// Whether `found` is the sum of x times x or y in one column.
  [[nodiscard]] bool is_sum(double found, Index column, int salt) const {
    const Index first = column * x.column_stride();
    const Index step = x.row_stride();
    Index sum = 0;
    Kokkos::parallel_reduce(
        "benchmarks::sum", PlainRange(0, x.rows),
        KOKKOS_LAMBDA(Index i, Index & partial) {
          partial += Index{digit(first + i * step, 0)} * digit(first + i * step, salt);
        },
        sum);
    return std::abs(found / static_cast<double>(sum) - 1) < (sizeof(Real) == 4 ? 1e-5 : 1e-13);
  }

  template <class Results>
  [[nodiscard]] bool are_sums(const Results& results, int salt) const {
    const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), results);
    for (Index j = 0; j < x.columns; ++j) {
      if (!is_sum(std::pow(Kokkos::real(found(j)), 2 - salt), j, salt)) return false;
    }
    return true;
  }

  /// Each run changes y, so the check starts afresh and runs once.
  [[nodiscard]] bool combines(const Call& run) const {
    set(y_cells, 1);
    run();
    const T* found = y.data;
    const int coefficient = b;
    return count_if(
               size, KOKKOS_LAMBDA(Index i) {
                 return found[i] !=
                        T(static_cast<Real>(2 * digit(i, 0) + coefficient * digit(i, 1)));
               }) == 0;
  }

  /// Sevens, or a copy of x.
  [[nodiscard]] bool has_in_y(bool sevens) const {
    const T* found = y.data;
    return count_if(
               size, KOKKOS_LAMBDA(Index i) {
                 return found[i] != T(static_cast<Real>(sevens ? 7 : digit(i, 0)));
               }) == 0;
  }

  Index size;
  int b;  ///< In y = 2 x + b y.
  Vector<T> x_cells;
  Vector<T> y_cells;
  peers::Dense<T> x;
  peers::Dense<T> y;
  Vector<T> dots;
  Vector<Real> norms;
};

peers::VectorKernels longstride_vector_kernels(Index length) {
  using Input = Vector<const double>;

  return {[=](const double* x, const double* y) {
            return dot(Exec(), Input(x, length), Input(y, length));
          },
          [=](const double* x) { return norm2(Exec(), Input(x, length)); },
          [=](double a, const double* x, double b, double* y) {
            axpby(Exec(), a, Input(x, length), b, Vector<double>(y, length));
          }};
}

namespace {

struct Work {
  Call run;
  std::function<bool()> is_right;
};
using Contenders = std::vector<std::pair<std::string, std::function<Work()>>>;

/// Adds the calls of libraries that wait for their sums, on one column of `double`.
void enter_libraries(std::map<std::string, Contenders>& operations,
                     const std::shared_ptr<VectorData<double>>& data) {
  const auto enter = [&](const std::string& name,
                         const std::function<peers::VectorKernels(Index)>& open) {
    const auto found = std::make_shared<double>();
    operations["dot_to_host"].emplace_back(name, [=] {
      return Work{[=, call = open(data->size).dot] { *found = call(data->x.data, data->y.data); },
                  [=] { return data->is_sum(*found, 0, 1); }};
    });
    operations["norm2_to_host"].emplace_back(name, [=] {
      return Work{[=, call = open(data->size).norm2] { *found = call(data->x.data); },
                  [=] { return data->is_sum(*found * *found, 0, 0); }};
    });
    if (name == "longstride") return;
    operations["axpby"].emplace_back(name, [=] {
      const Call run = [=, call = open(data->size).axpby] {
        call(2, data->x.data, data->b, data->y.data);
      };
      return Work{run, [=] { return data->combines(run); }};
    });
    if (name != "cublas") return;
    operations["dot"].emplace_back(name, [=] {
      return Work{[=, call = open(data->size).dot_into] {
                    call(data->dots.data(), data->x.data, data->y.data);
                  },
                  [=] { return data->are_sums(data->dots, 1); }};
    });
    operations["norm2"].emplace_back(name, [=] {
      return Work{
          [=, call = open(data->size).norm2_into] { call(data->norms.data(), data->x.data); },
          [=] { return data->are_sums(data->norms, 0); }};
    });
  };
  enter("longstride", longstride_vector_kernels);
#ifdef KOKKOS_ENABLE_CUDA
  enter("cublas", peers::cublas_vector_kernels);
#endif
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
  enter("kokkos_kernels", peers::kokkos_kernels_vector_kernels);
#endif
}

void enter_fill_and_copy(std::map<std::string, Contenders>& operations,
                         const std::shared_ptr<VectorData<double>>& data) {
  const Vector<double> x(data->x.data, data->size);
  const Vector<double> y(data->y.data, data->size);
  const auto enter = [&](const char* operation, const char* name, const Call& run) {
    operations[operation].emplace_back(name, [=] {
      return Work{run, [=] { return data->has_in_y(operation == std::string("fill")); }};
    });
  };
  enter("fill", "longstride", [=] { fill(Exec(), y, 7); });
  enter("fill", "kokkos", [=] { Kokkos::deep_copy(Exec(), y, 7); });
  enter("deep_copy", "longstride", [=] { longstride::deep_copy(Exec(), y, x); });
  enter("deep_copy", "kokkos", [=] { Kokkos::deep_copy(Exec(), y, x); });
}

/// Short vectors are compared with libraries alone, and in the axpy that those have as one call.
template <class T, bool IsShort = false>
Entrants open_vectors_of(Index rows, Index columns, bool row_major) {
  const auto data = std::make_shared<VectorData<T>>(rows, columns, row_major, IsShort ? 1 : -1);
  const auto x = view_of(data->x);
  const auto y = view_of(data->y);
  std::map<std::string, Contenders> operations;
  operations["dot"].emplace_back("longstride", [=] {
    return Work{[=] { dot(Exec(), data->dots, x, y); },
                [=] { return data->are_sums(data->dots, 1); }};
  });
  operations["norm2"].emplace_back("longstride", [=] {
    return Work{[=] { norm2(Exec(), data->norms, x); },
                [=] { return data->are_sums(data->norms, 0); }};
  });
  operations["axpby"].emplace_back("longstride", [=] {
    const Call run = [=] { axpby(Exec(), 2, x, data->b, y); };
    return Work{run, [=] { return data->combines(run); }};
  });
  if constexpr (std::is_same_v<T, double>) {
    if (columns == 1) enter_libraries(operations, data);
    if (IsShort) enter_fill_and_copy(operations, data);
  }

  Entrants entrants;
  for (const auto& [operation, contenders] : operations) {
    const Index passes = operation == "axpby" ? 3 : operation.starts_with("dot") ? 2 : 1;
    const Index bytes = passes * data->size * detail::bytes_of<T>;
    for (const auto& [name, prepare] : contenders) {
      entrants.push_back({operation, name, [data, bytes, prepare = prepare] {
                            data->set(data->y_cells, 1);
                            Kokkos::deep_copy(data->dots, T());
                            Kokkos::deep_copy(data->norms, 0);
                            const Work work = prepare();
                            return Trial{moving(bytes), work.run, work.is_right};
                          }});
    }
    if (IsShort) continue;
    const auto enter_ceiling = [&, name = operation](const char* setting, auto* ceiling) {
      entrants.push_back(
          {name, setting, [=] { return ceiling(data->y.data, data->x.data, bytes / 2); }});
    };
    enter_ceiling("contiguous:deep_copy", copy_ceiling);
    if (on_host) enter_ceiling("contiguous:memcpy", memcpy_ceiling);
  }
  return entrants;
}

}  // namespace

Entrants open_short_vectors(Index length) {
  return open_vectors_of<double, true>(length, 1, false);
}

Entrants open_vectors(const std::string& input) {
  const std::vector<std::string> fields = split(input, ':');
  const std::vector<Index> extents = numbers_in(fields.at(1), 'x');
  const std::map<std::string, Entrants (*)(Index, Index, bool)> types = {
      {"float", open_vectors_of<float>},
      {"double", open_vectors_of<double>},
      {"complex64", open_vectors_of<Kokkos::complex<float>>},
      {"complex128", open_vectors_of<peers::Complex>}};
  return types.at(fields[0])(extents.at(0), extents.at(1), fields.back() == "row_major");
}

}  // namespace longstride::benchmarks
