#include "gram_schmidt.hpp"

#include <iostream>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Tall q = random_rows(100'000, 1);
  GramSchmidt method([](const Small&) {});
  method.orthonormalize(q);
  const double error = method.error(q);
  std::cout << "largest element of |Q^T Q - I|: " << error << '\n';
  return error < 1e-12 ? 0 : 1;
}
