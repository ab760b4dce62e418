#pragma once

#include <iostream>
#include <longstride/matrix_market.hpp>

#include "laplacian.hpp"

// What the solvers share: where their matrix comes from, and the check of their result.
using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Matrix::values_view;

/// Recomputes the residual of A x = b, reports it, and returns whether it is small.
inline bool is_solved(const Exec& exec, const Matrix& a, const Vector& b, const Vector& x,
                      int iterations) {
  const Vector residual("residual", b.size());
  ls::deep_copy(exec, residual, b);
  ls::spmv(exec, -1, a, x, 1, residual);
  const double relative = ls::norm2(exec, residual) / ls::norm2(exec, b);
  std::cout << a.row_count() << " rows, " << iterations << " iterations, relative residual "
            << relative << '\n';
  return relative < 2e-8;
}

/// Solves A x = 1 with the Matrix Market file that is the first argument, or else with generate().
template <class Solve, class Generate>
int run_solver(int argc, char** argv, const Solve& solve, const Generate& generate) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    const Exec exec;
    const Matrix a = argc > 1 ? ls::read_matrix_market<Matrix>(exec, argv[1]) : generate();
    const Vector b("b", a.row_count()), x("x", a.row_count());
    ls::fill(exec, b, 1);
    return is_solved(exec, a, b, x, solve(exec, a, b, x)) ? 0 : 1;
  } catch (const ls::Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  }
}
