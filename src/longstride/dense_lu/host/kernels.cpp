#include <longstride/dense_lu/host/kernels.hpp>

#include <cmath>
#include <complex>
#include <mutex>
#include <numeric>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/dense_lu/tuning.hpp>

namespace longstride::detail::dense_lu {
namespace {

constexpr Index line_bytes = arch::cache_line;

/// std::complex's own product calls a function, for the sake of infinities.
template <class Real>
std::complex<Real> times(std::complex<Real> a, std::complex<Real> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

template <std::floating_point Real>
Real times(Real a, Real b) {
  return a * b;
}

template <class Body>
void with_host_scalar(ScalarType type, const Body& body) {
  if (type == ScalarType::float32) return body(float{});
  if (type == ScalarType::float64) return body(double{});
  if (type == ScalarType::complex64) return body(std::complex<float>{});
  body(std::complex<double>{});
}

/// Right-looking elimination of a column-major copy whose columns are whole vectors. A step
/// subtracts multiples of one column of multipliers, which is zero in the rows that must stay.
template <class Scalar, int VectorBytes>
class WorkingCopy {
  using Real = decltype(std::abs(Scalar{}));
  using Vector [[gnu::may_alias]] = arch::Vector<Real, VectorBytes>;
  static constexpr bool is_complex = !std::is_same_v<Scalar, Real>;
  static constexpr int lanes = VectorBytes / sizeof(Scalar);

 public:
  WorkingCopy(int width, std::byte* memory)
      : width_(width),
        vectors_((width + lanes - 1) / lanes),
        values_(reinterpret_cast<Vector*>(memory)),
        multipliers_(values_ + width * vectors_),
        turned_(multipliers_ + vectors_),
        order_(reinterpret_cast<Row*>(turned_ + vectors_)) {}

  void load(const Matrices& given, Index which) const {
    for (int j = 0; j < width_; ++j) {
      values_[(j + 1) * vectors_ - 1] = Vector{};
      for (int i = 0; i < width_; ++i) at(i, j) = *reinterpret_cast<Scalar*>(given.at(which, i, j));
    }
    std::iota(order_, order_ + width_, Row{0});
  }

  /// Returns whether every pivot was finite and not zero, and the result is finite.
  template <bool Inverts>
  [[nodiscard]] bool eliminate() const {
    for (int k = 0; k < width_; ++k) {
      const int pivot_row = find_pivot(k);
      const Scalar pivot = at(pivot_row, k);
      if (pivot == Scalar{} || !std::isfinite(std::real(pivot)) || !std::isfinite(std::imag(pivot)))
        return false;
      if (pivot_row != k) {
        for (int j = 0; j < width_; ++j) std::swap(at(k, j), at(pivot_row, j));
        std::swap(order_[k], order_[pivot_row]);
      }
      Inverts ? replace_column(k, pivot) : eliminate_below(k, pivot);
    }
    return is_finite();
  }

  /// The inverse of a matrix whose rows were reordered has its columns in that order.
  void store(const Elimination& job, Index which) const {
    for (int j = 0; j < width_; ++j) {
      const Index column = job.inverts() ? Index{order_[j]} : j;
      for (int i = 0; i < width_; ++i)
        *reinterpret_cast<Scalar*>(job.result.at(which, i, column)) = at(i, j);
    }
    if (!job.inverts()) std::copy_n(order_, width_, job.row_order + which * width_);
  }

 private:
  [[nodiscard]] Scalar& at(int i, int j) const {
    return reinterpret_cast<Scalar*>(values_ + j * vectors_)[i];
  }

  [[nodiscard]] int find_pivot(int k) const {
    int found = k;
    Real greatest = 0;
    for (int i = k; i < width_; ++i) {
      const Real size = larger(std::abs(std::real(at(i, k))), std::abs(std::imag(at(i, k))));
      found = size > greatest ? i : found;
      greatest = size > greatest ? size : greatest;
    }
    return found;
  }

  /// The row of each part in vector v of a column.
  static void number_rows(Vector& rows, int v) {
    for (int i = 0; i < VectorBytes / int{sizeof(Real)}; ++i)
      rows[i] = Real(is_complex ? i >> 1 : i);
    rows += static_cast<Real>(v * lanes);
  }

  /// Keeps i times the multipliers too, so that a complex product needs no shuffle.
  void set_multipliers(int v, const Vector& multipliers) const {
    multipliers_[v] = multipliers;
    if constexpr (is_complex) {
      for (int i = 0; i < 2 * lanes; i += 2) {
        turned_[v][i] = -multipliers[i + 1];
        turned_[v][i + 1] = multipliers[i];
      }
    }
  }

  void subtract(Vector& from, int v, Scalar factor) const {
    from -= multipliers_[v] * std::real(factor);
    if constexpr (is_complex) from -= turned_[v] * factor.imag();
  }

  /// A step of Gaussian elimination.
  void eliminate_below(int k, Scalar pivot) const {
    const int first = (k + 1) / lanes;
    if constexpr (is_complex) {
      for (int i = k + 1; i < width_; ++i) at(i, k) /= pivot;
    }
    for (int v = first; v < vectors_; ++v) {
      Vector& column = values_[k * vectors_ + v];
      Vector rows;
      number_rows(rows, v);
      const auto is_below = rows > static_cast<Real>(k);
      if constexpr (!is_complex) column = is_below ? column / pivot : column;
      set_multipliers(v, is_below ? column : Vector{});
    }
    for (int j = k + 1; j < width_; ++j) {
      const Scalar factor = at(k, j);
      for (int v = first; v < vectors_; ++v) subtract(values_[j * vectors_ + v], v, factor);
    }
  }

  /// A step of Gauss-Jordan elimination in place: column k becomes that of the inverse so far. Row
  /// k is cleared and has the multiplier -1, which puts the scaled row there.
  void replace_column(int k, Scalar pivot) const {
    const Scalar reciprocal = Real(1) / pivot;
    const int own = k / lanes;
    Vector rows;
    number_rows(rows, own);
    const auto is_pivot_row = rows == static_cast<Real>(k);
    at(k, k) = -1;
    for (int v = 0; v < vectors_; ++v) {
      set_multipliers(v, values_[k * vectors_ + v]);
      values_[k * vectors_ + v] = Vector{};
    }
    for (int j = 0; j < width_; ++j) {
      const Scalar factor = j == k ? reciprocal : times(at(k, j), reciprocal);
      Vector* column = values_ + j * vectors_;
      column[own] = is_pivot_row ? Vector{} : column[own];
      for (int v = 0; v < vectors_; ++v) subtract(column[v], v, factor);
    }
  }

  [[nodiscard]] bool is_finite() const {
    Vector zero{};
    for (int v = 0; v < width_ * vectors_; ++v) zero += values_[v] * 0;
    bool all = true;
    for (int i = 0; i < VectorBytes / int{sizeof(Real)}; ++i) all &= zero[i] == 0;
    return all;
  }

  int width_;
  int vectors_;  ///< Of a column.
  Vector* values_;
  Vector* multipliers_;
  Vector* turned_;
  Row* order_;
};

template <class Scalar>
struct EliminateShare {
  template <arch::InstructionSet Set>
  static void run(Elimination job, Span mine, std::byte* memory, Index* first_singular) {
    // A known width unrolls the loops, whose own cost exceeds that of so few multiply-adds.
    if (job.width == 2)
      return run_in(WorkingCopy<Scalar, 16>(2, memory), job, mine, first_singular);
    if (job.width == 3)
      return run_in(WorkingCopy<Scalar, 16>(3, memory), job, mine, first_singular);
    run_in(WorkingCopy<Scalar, arch::vector_bytes(Set)>(job.width, memory), job, mine,
           first_singular);
  }

  template <class Copy>
  static void run_in(const Copy copy, const Elimination& job, Span mine, Index* first_singular) {
    for (Index which = mine.begin; which < mine.end; ++which) {
      copy.load(job.given, which);
      if (job.inverts() ? copy.template eliminate<true>() : copy.template eliminate<false>()) {
        copy.store(job, which);
      } else {
        *first_singular = smaller(*first_singular, which);
      }
    }
  }
};

template <class Scalar>
struct SubstituteShare {
  template <arch::InstructionSet>
  static void run(Substitution job, Span tasks, Scalar* __restrict y) {
    const int width = job.width;
    Index matrix = tasks.begin / job.columns;
    Index column = tasks.begin % job.columns;
    for (Index left = tasks.size(); left > 0; --left) {
      const Scalar* __restrict lu = job.factors_of<Scalar>(matrix);
      const Row* order = job.row_order_of(matrix);
      for (int i = 0; i < width; ++i)
        y[i] = *reinterpret_cast<Scalar*>(job.b.at(matrix, order[i], column));
      for (int k = 0; k < width; ++k) {
        const Scalar known = y[k];
        for (int i = k + 1; i < width; ++i) y[i] -= times(lu[k * width + i], known);
      }
      for (int k = width - 1; k >= 0; --k) {
        const Scalar unknown = y[k] / lu[k * width + k];
        for (int i = 0; i < k; ++i) y[i] -= times(lu[k * width + i], unknown);
        *reinterpret_cast<Scalar*>(job.x.at(matrix, k, column)) = unknown;
      }
      if (++column == job.columns) {
        column = 0;
        ++matrix;
      }
    }
  }
};

/// `bytes` gets a line more, so that a thread's part can begin at one.
HostShares share_tasks(const HostExecutor& host, Index tasks, Index work_each, Index bytes) {
  const Index bytes_each = round_up(bytes, line_bytes) + line_bytes;
  const Index most = std::clamp<Index>(tuning::most_work_bytes / bytes_each, 1, tasks);
  return {smaller(most, host.workers_for(saturating_product(tasks, work_each),
                                         tuning::least_thread_work)),
          bytes_each};
}

std::byte* part_of(std::byte* work, const HostShares& shares, Index worker) {
  return work + -reinterpret_cast<std::uintptr_t>(work) % line_bytes + worker * shares.bytes_each;
}

}  // namespace

HostShares share_elimination(const HostExecutor& host, const Elimination& job) {
  const Index width = job.width;
  return share_tasks(host, job.count, width * (width * width + tuning::step_work),
                     (width + 3) * round_up(width * element_bytes(job.type), line_bytes));
}

HostShares share_substitution(const HostExecutor& host, const Substitution& job) {
  const Index width = job.width;
  return share_tasks(host, job.count * job.columns, width * (width + tuning::step_work),
                     width * element_bytes(job.type));
}

Index eliminate_on_threads(const HostExecutor& host, const Elimination& job,
                           const HostShares& shares, std::byte* work) {
  std::mutex mutex;
  Index first_singular = job.count;
  host.run(elimination_label, shares.workers, [&](Index worker) {
    Index found = job.count;
    with_host_scalar(job.type, [&]<class Scalar>(Scalar) {
      arch::run_with<EliminateShare<Scalar>>(arch::best_instruction_set(), job,
                                             share(job.count, shares.workers, worker),
                                             part_of(work, shares, worker), &found);
    });
    const std::scoped_lock lock(mutex);
    first_singular = smaller(first_singular, found);
  });
  return first_singular;
}

void substitute_on_threads(const HostExecutor& host, const Substitution& job,
                           const HostShares& shares, std::byte* work) {
  host.run(substitution_label, shares.workers, [&](Index worker) {
    with_host_scalar(job.type, [&]<class Scalar>(Scalar) {
      arch::run_with<SubstituteShare<Scalar>>(
          arch::best_instruction_set(), job, share(job.count * job.columns, shares.workers, worker),
          reinterpret_cast<Scalar*>(part_of(work, shares, worker)));
    });
  });
}

}  // namespace longstride::detail::dense_lu
