// Conjugate gradients over MPI. Each rank holds a strip of a grid on a device of its own, and
// preconditions with the ILU(0) of that strip. Only the edges of the strips and sums travel.
#include <mpi.h>

#include <cmath>
#include <iostream>

#include "laplacian.hpp"

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Matrix::values_view;
constexpr int side = 48;
constexpr int own_rows = side * side;

/// A rank's rows of the Laplacian on a grid of one square for each rank.
class Strip {
 public:
  Strip(const Exec& exec, int rank, int rank_count)
      : exec_(exec),
        below_(rank > 0 ? rank - 1 : MPI_PROC_NULL),
        above_(rank + 1 < rank_count ? rank + 1 : MPI_PROC_NULL) {}

  [[nodiscard]] const Matrix& own_block() const { return own_block_; }

  void multiply(const Vector& x, const Vector& y) const {
    const std::pair lower(0, side), upper(side, 2 * side);
    ls::deep_copy(exec_, Kokkos::subview(sent_, lower), Kokkos::subview(x, lower));
    ls::deep_copy(exec_, Kokkos::subview(sent_, upper),
                  Kokkos::subview(x, std::pair(own_rows - side, own_rows)));
    exec_.fence();
    times_own_.multiply(exec_, 1, x, 0, y);  // A device does this while the edges travel.
    exchange(sent_.data(), below_, received_.data() + side, above_);
    exchange(sent_.data() + side, above_, received_.data(), below_);
    ls::deep_copy(exec_, edges_, received_);
    times_edges_.multiply(exec_, 1, edges_, 1, y);
  }

  double dot(const Vector& x, const Vector& y) {
    double sum = ls::dot(exec_, x, y);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
  }

 private:
  static void exchange(const double* sent, int to, double* received, int from) {
    MPI_Sendrecv(sent, side, MPI_DOUBLE, to, 0, received, side, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }

  /// The links of a row to the neighbours' edges, which stay zero at the ends of the grid.
  static Row links_to_edges(int row) {
    return {{row < side ? row : -1, -1}, {row >= own_rows - side ? side + row % side : -1, -1}};
  }

  Exec exec_;
  int below_;
  int above_;
  Matrix own_block_ = laplacian(side);
  ls::SpmvPlan<Matrix> times_own_{exec_, own_block_};
  ls::SpmvPlan<Matrix> times_edges_{exec_, from_rows(own_rows, 2 * side, links_to_edges)};
  Vector edges_{"edges", std::size_t{2} * side};
  Kokkos::View<double*, Kokkos::HostSpace> sent_{"sent", edges_.size()};
  Kokkos::View<double*, Kokkos::HostSpace> received_{"received", edges_.size()};
};

/// Solves A x = 1, and returns whether the recomputed residual is small.
bool solve(int rank, int rank_count) {
  const Exec exec;
  Strip strip(exec, rank, rank_count);
  const ls::IncompleteLu ilu(exec, strip.own_block());
  const Vector b("b", own_rows), x("x", own_rows), r("r", own_rows), z("z", own_rows),
      p("p", own_rows), ap("ap", own_rows);
  ls::fill(exec, b, 1);
  ls::deep_copy(exec, r, b);
  const double goal = 1e-16 * strip.dot(b, b);
  int iterations = 0;
  for (double last = 1; iterations < 10'000 && strip.dot(r, r) > goal; ++iterations) {
    ilu.solve(exec, r, z);
    const double rz = strip.dot(r, z);
    ls::axpby(exec, 1, z, rz / std::exchange(last, rz), p);
    strip.multiply(p, ap);
    const double step = rz / strip.dot(p, ap);
    ls::axpby(exec, step, p, 1, x);
    ls::axpby(exec, -step, ap, 1, r);
  }

  strip.multiply(x, r);
  ls::axpby(exec, 1, b, -1, r);
  const double squared = strip.dot(r, r);
  const double relative = std::sqrt(squared / strip.dot(b, b));
  if (rank == 0) std::cout << iterations << " iterations, relative residual " << relative << '\n';
  return relative < 2e-8;
}

int main(int argc, char** argv) {
  // Kokkos has threads of its own, but only this one calls MPI.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  if (provided < MPI_THREAD_FUNNELED) {
    std::cerr << "this MPI does not allow threads\n";
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  int rank = 0;
  int rank_count = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  Kokkos::initialize(Kokkos::InitializationSettings().set_map_device_id_by("mpi_rank"));
  const bool is_solved = solve(rank, rank_count);
  Kokkos::finalize();
  MPI_Finalize();
  return is_solved ? 0 : 1;
}
