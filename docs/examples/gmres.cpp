// Restarted GMRES with an ILU preconditioner on the right. linear_system.hpp has the arguments.
#include <cmath>

#include "linear_system.hpp"

using HostVector = Kokkos::View<double*, Kokkos::HostSpace>;

/// The small least-squares problem of one cycle, which Givens rotations keep triangular.
class LeastSquares {
 public:
  explicit LeastSquares(double first_residual) : right_side_{first_residual} {}

  [[nodiscard]] int size() const { return static_cast<int>(columns_.size()); }
  [[nodiscard]] double residual() const { return std::abs(right_side_.back()); }

  /// A column of the Hessenberg matrix, and the element below its diagonal.
  void append(std::vector<double> column, double below) {
    for (int i = 0; i < size(); ++i) {
      const auto [cosine, sine] = rotations_[i];
      const double upper = cosine * column[i] + sine * column[i + 1];
      column[i + 1] = cosine * column[i + 1] - sine * column[i];
      column[i] = upper;
    }
    const double length = std::hypot(column.back(), below);
    const auto [cosine, sine] = rotations_.emplace_back(column.back() / length, below / length);
    column.back() = length;
    columns_.push_back(std::move(column));
    const double last = right_side_.back();
    right_side_.back() = cosine * last;
    right_side_.push_back(-sine * last);
  }

  [[nodiscard]] std::vector<double> solution() const {
    std::vector<double> y(right_side_.begin(), right_side_.end() - 1);
    for (int j = size() - 1; j >= 0; --j) {
      y[j] /= columns_[j][j];
      for (int i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
    }
    return y;
  }

 private:
  std::vector<std::vector<double>> columns_;
  std::vector<std::pair<double, double>> rotations_;
  std::vector<double> right_side_;
};

int gmres(const Exec& exec, const Matrix& a, const ls::IncompleteLu<Matrix>& ilu, const Vector& b,
          const Vector& x, int restart) {
  const ls::SpmvPlan product(exec, a);
  const Kokkos::View<double**, Kokkos::LayoutLeft> basis("basis", b.size(), restart);
  const Vector w("w", b.size()), z("z", b.size()), first("first", restart), h("h", restart);
  const double goal = tolerance * ls::norm2(exec, b);

  double last_length = HUGE_VAL;
  for (int iterations = 0;;) {
    ls::deep_copy(exec, w, b);
    product.multiply(exec, -1, x, 1, w);
    double length = ls::norm2(exec, w);
    // After a cycle that gains nothing, the next would start from the same residual.
    const bool stagnates = std::abs(std::exchange(last_length, length) - length) < 1e-9 * length;
    if (!(length > goal) || stagnates || iterations >= most_iterations) return iterations;

    LeastSquares small(length);
    const int steps = std::min(restart, most_iterations - iterations);
    for (int j = 0; j < steps && small.residual() > goal; ++j, ++iterations) {
      const auto newest = Kokkos::subview(basis, Kokkos::ALL, j);
      ls::axpby(exec, 1 / length, w, 0, newest);
      ilu.solve(exec, newest, z);
      product.multiply(exec, 1, z, 0, w);

      // Classical Gram-Schmidt, twice. Its coefficients stay on the device until both are done.
      const std::pair used(0, j + 1);
      const auto v = Kokkos::subview(basis, Kokkos::ALL, used);
      for (const Vector& pass : {first, h}) {
        ls::gemm(exec, 1, ls::transposed(v), w, 0, Kokkos::subview(pass, used));
        ls::gemm(exec, -1, v, Kokkos::subview(pass, used), 1, w);
      }
      ls::axpby(exec, 1, first, 1, h);
      length = ls::norm2(exec, w);
      std::vector<double> column(j + 1);
      ls::deep_copy(HostVector(column.data(), column.size()), Kokkos::subview(h, used));
      small.append(std::move(column), length);
    }
    const auto v = Kokkos::subview(basis, Kokkos::ALL, std::pair(0, small.size()));
    ls::gemm(exec, 1, v, on_device(small.solution()), 0, z);
    ilu.solve(exec, z, z);
    ls::axpby(exec, 1, z, 1, x);
  }
}

/// Diffusion on a square grid, with a wind from the left that makes the matrix unsymmetric.
Matrix convection_diffusion() {
  constexpr int side = 48;
  return from_rows(side * side, side * side, [](int i) {
    const int left = i % side > 0 ? i - 1 : -1;
    const int right = i % side < side - 1 ? i + 1 : -1;
    return Row{{i - side, -1}, {left, -1.1}, {i, 4}, {right, -0.9}, {i + side, -1}};
  });
}

int main(int argc, char** argv) { return run_solver(argc, argv, 30, gmres, convection_diffusion); }
