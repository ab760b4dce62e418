// Conjugate gradients with an ILU(0) preconditioner, for a symmetric positive definite matrix.
// Usage: example_conjugate_gradient [FILE.mtx]
#include "linear_system.hpp"

int conjugate_gradient(const Exec& exec, const Matrix& a, const Vector& b, const Vector& x) {
  const ls::IncompleteLu ilu(exec, a);
  const ls::SpmvPlan product(exec, a);
  const Vector r("r", b.size()), z("z", b.size()), p("p", b.size()), ap("ap", b.size());
  ls::deep_copy(exec, r, b);  // x starts at zero
  const double goal = 1e-8 * ls::norm2(exec, b);
  int iterations = 0;
  for (double last = 1; iterations < 10'000 && ls::norm2(exec, r) > goal; ++iterations) {
    ilu.solve(exec, r, z);
    const double rz = ls::dot(exec, r, z);
    ls::axpby(exec, 1, z, rz / std::exchange(last, rz), p);
    product.multiply(exec, 1, p, 0, ap);
    const double step = rz / ls::dot(exec, p, ap);
    ls::axpby(exec, step, p, 1, x);
    ls::axpby(exec, -step, ap, 1, r);
  }
  return iterations;
}

int main(int argc, char** argv) {
  return run_solver(argc, argv, conjugate_gradient, [] { return laplacian(64); });
}
