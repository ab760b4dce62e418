#pragma once

#include "linear_system.hpp"

/// For a symmetric positive definite matrix. Returns the iterations.
template <class Preconditioner>
int conjugate_gradient(const Exec& exec, const Matrix& a, const Preconditioner& m, const Vector& b,
                       const Vector& x, int restart) {
  const ls::SpmvPlan product(exec, a);
  const Vector r("r", b.size()), z("z", b.size()), p("p", b.size()), ap("ap", b.size());
  const double goal = tolerance * ls::norm2(exec, b);
  for (int iterations = 0;;) {
    ls::deep_copy(exec, r, b);
    product.multiply(exec, -1, x, 1, r);  // the true residual, from which the updated one drifts
    if (!(ls::norm2(exec, r) > goal) || iterations == most_iterations) return iterations;
    const int end = std::min(iterations + restart, most_iterations);
    for (double last = HUGE_VAL; iterations < end && ls::norm2(exec, r) > goal; ++iterations) {
      m.solve(exec, r, z);
      const double rz = ls::dot(exec, r, z);
      ls::axpby(exec, 1, z, rz / std::exchange(last, rz), p);
      product.multiply(exec, 1, p, 0, ap);
      const double step = rz / ls::dot(exec, p, ap);
      ls::axpby(exec, step, p, 1, x);
      ls::axpby(exec, -step, ap, 1, r);
    }
  }
}
