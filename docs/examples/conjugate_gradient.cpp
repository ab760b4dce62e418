// Conjugate gradients with an ILU preconditioner. linear_system.hpp has the arguments.
#include "conjugate_gradient.hpp"

int main(int argc, char** argv) {
  return run_solver(argc, argv, most_iterations, conjugate_gradient<ls::IncompleteLu<Matrix>>,
                    [] { return laplacian(64); });
}
