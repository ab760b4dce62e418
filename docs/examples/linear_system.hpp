#pragma once

#include <getopt.h>

#include <iostream>
#include <longstride/matrix_market.hpp>
#include <sstream>

#include "laplacian.hpp"

// What the solvers share: their arguments, and the check of their result.
using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Matrix::values_view;

inline constexpr double tolerance = 1e-8;
inline constexpr int most_iterations = 10'000;

/// Recomputes the residual of A x = b, reports it, and returns whether it is small.
inline bool is_solved(const Exec& exec, const Matrix& a, const Vector& b, const Vector& x,
                      int iterations) {
  const Vector residual("residual", b.size());
  ls::deep_copy(exec, residual, b);
  ls::SpmvPlan(exec, a).multiply(exec, -1, x, 1, residual);
  const double length = ls::norm2(exec, residual);
  const bool is_small = length <= tolerance * ls::norm2(exec, b);
  std::cout << (is_small ? "converged: " : "did not converge: ") << a.row_count() << " rows, "
            << iterations << " iterations, relative residual "
            << (length == 0 ? 0 : length / ls::norm2(exec, b)) << '\n';
  return is_small;
}

struct Settings {
  int restart;
  ls::IluOptions ilu{};
  const char* file = nullptr;
};

inline void read_arguments(int argc, char** argv, Settings& settings) {
  const option options[] = {{"fill-level", required_argument, nullptr, 'k'},
                            {"shift", required_argument, nullptr, 's'},
                            {"least-pivot", required_argument, nullptr, 'p'},
                            {"restart", required_argument, nullptr, 'r'},
                            {}};
  const std::string usage =
      std::string("usage: ") + argv[0] +
      " [FILE.mtx] [--fill-level K] [--shift S] [--least-pivot P] [--restart M]";
  for (int which = 0, key = 0; (key = getopt_long(argc, argv, "", options, &which)) != -1;) {
    if (key == '?') throw ls::Error(usage);
    std::istringstream text(optarg);
    if (key == 'k') text >> settings.ilu.fill_level;
    if (key == 's') text >> settings.ilu.shift;
    if (key == 'p') text >> settings.ilu.least_pivot;
    if (key == 'r') text >> settings.restart;
    if (!text || !text.eof() || settings.restart < 1 || settings.restart > most_iterations)
      throw ls::Error(std::string("--") + options[which].name + " cannot be " + optarg);
  }
  if (argc > optind + 1) throw ls::Error(usage);
  settings.file = argv[optind];
}

/// Solves A x = 1 with the Matrix Market file among the arguments, or else with generate().
template <class Solve, class Generate>
int run_solver(int argc, char** argv, int restart, const Solve& solve, const Generate& generate) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    Settings settings{restart};
    read_arguments(argc, argv, settings);
    const Exec exec;
    const Matrix a =
        settings.file ? ls::read_matrix_market<Matrix>(exec, settings.file) : generate();
    const ls::IncompleteLu ilu(exec, a, settings.ilu);
    const Vector b("b", a.row_count()), x("x", a.row_count());
    ls::fill(exec, b, 1);
    if (is_solved(exec, a, b, x, solve(exec, a, ilu, b, x, settings.restart))) return 0;
    const ls::PivotReport pivots = ilu.pivots(exec);
    std::cout << "pivots: the least is " << pivots.least << " in row " << pivots.least_row << ", "
              << pivots.negative << " are negative, " << pivots.replaced << " were replaced\n";
    return 1;
  } catch (const ls::Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  }
}
