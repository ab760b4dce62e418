#pragma once

#include <algorithm>
#include <memory>

#include "linear_system.hpp"

/// Joins each point whose neighbours are all free with those, and each other point to the aggregate
/// of a neighbour. Returns the matrix that spreads an aggregate's value over its points.
inline Matrix aggregates_of(const Matrix& a) {
  const auto offsets = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), a.offsets());
  const auto columns = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), a.columns());
  const auto size = static_cast<int>(a.row_count());
  std::vector<int> aggregate(size, -1);
  const auto first_taken_neighbour = [&](int row) {
    return std::find_if(columns.data() + offsets(row), columns.data() + offsets(row + 1),
                        [&](int column) { return aggregate[column] >= 0; });
  };
  int count = 0;
  for (int row = 0; row < size; ++row) {
    if (first_taken_neighbour(row) != columns.data() + offsets(row + 1)) continue;
    for (int i = offsets(row); i < offsets(row + 1); ++i) aggregate[columns(i)] = count;
    ++count;
  }
  return from_rows(size, count, [&](int row) {
    return Row{{aggregate[aggregate[row] >= 0 ? row : *first_taken_neighbour(row)], 1}};
  });
}

/// The weights of a damped Jacobi step, 4 / (3 rho d). Gershgorin's circles bound the spectral
/// radius rho of A with its rows divided by their diagonal entries d.
inline void find_jacobi_weights(const Exec& exec, const Matrix& a, const Vector& weights) {
  double radius = 0;
  ls::reduce_indices(
      "jacobi_weights", exec, a.row_count(),
      KOKKOS_LAMBDA(ls::Index row, double& largest) {
        double sum = 0;
        for (int i = a.offsets()(row); i < a.offsets()(row + 1); ++i) {
          sum += Kokkos::abs(a.values()(i));
          if (a.columns()(i) == row) weights(row) = 1 / a.values()(i);
        }
        largest = Kokkos::max(largest, sum * weights(row));
      },
      Kokkos::Max<double>(radius));
  ls::axpby(exec, 4 / (3 * radius), weights, 0, weights);
}

inline void scale_rows(const Exec& exec, const Vector& weights, const Matrix& m) {
  ls::for_each_index(
      "scale_rows", exec, m.row_count(), KOKKOS_LAMBDA(ls::Index row) {
        for (int i = m.offsets()(row); i < m.offsets()(row + 1); ++i) m.values()(i) *= weights(row);
      });
}

inline void add_weighted(const Exec& exec, const Vector& weights, const Vector& r,
                         const Vector& x) {
  ls::for_each_index(
      "add_weighted", exec, static_cast<ls::Index>(x.size()),
      KOKKOS_LAMBDA(ls::Index i) { x(i) += weights(i) * r(i); });
}

/// One level of smoothed aggregation, which owns the coarser ones. The matrix is symmetric and
/// positive definite, and is shared with the caller.
class Multigrid {
 public:
  Multigrid(const Exec& exec, const Matrix& a) : exec_(exec), a_(a) {
    const auto size = static_cast<int>(a.row_count());
    if (size <= 100) {
      // On a full pattern, ILU(0) drops nothing and so solves exactly.
      Row zeros;
      for (int column = 0; column < size; ++column) zeros.emplace_back(column, 0);
      full_ = from_rows(size, size, [&](int) { return zeros; });
      dense_ = ls::add(exec, 1, a, 1, full_);
      exact_ = ls::IncompleteLu(exec, dense_);
      return;
    }
    weights_ = Vector("weights", size);
    find_jacobi_weights(exec, a, weights_);
    t_ = aggregates_of(a);
    plan_at_ = ls::SpgemmPlan(exec, a, t_);
    at_ = plan_at_.multiply(exec, a, t_);
    scale_rows(exec, weights_, at_);
    p_ = ls::add(exec, 1, t_, -1, at_);
    r_ = ls::transpose(exec, p_);
    plan_ap_ = ls::SpgemmPlan(exec, a, p_);
    ap_ = plan_ap_.multiply(exec, a, p_);
    plan_rap_ = ls::SpgemmPlan(exec, r_, ap_);
    coarser_ = std::make_unique<Multigrid>(exec, plan_rap_.multiply(exec, r_, ap_));

    times_a_ = ls::SpmvPlan(exec, a);
    times_p_ = ls::SpmvPlan(exec, p_);
    times_r_ = ls::SpmvPlan(exec, r_);
    residual_ = Vector("residual", size);
    coarse_b_ = Vector("coarse_b", r_.row_count());
    coarse_x_ = Vector("coarse_x", r_.row_count());
  }

  /// After the values of the matrix have changed. Every pattern and plan is kept.
  void update_values() {
    if (!coarser_) {
      ls::add(exec_, 1, a_, 1, full_, dense_);
      return exact_.update_values(exec_, dense_);
    }
    find_jacobi_weights(exec_, a_, weights_);
    plan_at_.multiply(exec_, a_, t_, at_);
    scale_rows(exec_, weights_, at_);
    ls::add(exec_, 1, t_, -1, at_, p_);
    ls::transpose(exec_, p_, r_);
    plan_ap_.multiply(exec_, a_, p_, ap_);
    plan_rap_.multiply(exec_, r_, ap_, coarser_->a_);
    coarser_->update_values();

    times_a_.update_values(exec_, a_);
    times_p_.update_values(exec_, p_);
    times_r_.update_values(exec_, r_);
  }

  /// One W-cycle from zero, which makes x an approximate solution of A x = b. It does not wait.
  void cycle(const Vector& b, const Vector& x) const {
    if (!coarser_) return exact_.solve(exec_, b, x);
    ls::fill(exec_, x, 0);
    smooth(b, x);
    // With one visit, more levels would need more cycles.
    for (int visit = 0; visit < 2; ++visit) {
      times_r_.multiply(exec_, 1, residual(b, x), 0, coarse_b_);
      coarser_->cycle(coarse_b_, coarse_x_);
      times_p_.multiply(exec_, 1, coarse_x_, 1, x);
    }
    smooth(b, x);
  }

 private:
  [[nodiscard]] const Vector& residual(const Vector& b, const Vector& x) const {
    ls::deep_copy(exec_, residual_, b);
    times_a_.multiply(exec_, -1, x, 1, residual_);
    return residual_;
  }

  void smooth(const Vector& b, const Vector& x) const {
    for (int sweep = 0; sweep < 2; ++sweep) add_weighted(exec_, weights_, residual(b, x), x);
  }

  Exec exec_;
  Matrix a_, t_, at_, p_, r_, ap_;
  ls::SpgemmPlan<Matrix> plan_at_, plan_ap_, plan_rap_;
  ls::SpmvPlan<Matrix> times_a_, times_p_, times_r_;
  Vector weights_, residual_, coarse_b_, coarse_x_;
  std::unique_ptr<Multigrid> coarser_;

  Matrix full_, dense_;
  ls::IncompleteLu<Matrix> exact_;
};
