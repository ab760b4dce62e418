// Each rank holds some of the rows, on a device of its own. Only small matrices travel.
#include <mpi.h>

#include <iostream>

#include "gram_schmidt.hpp"

double orthonormalize_rows(int rank) {
  const Tall q = random_rows(50'000, rank + 1);
  GramSchmidt method([](const Small& small) {
    MPI_Allreduce(MPI_IN_PLACE, small.data(), static_cast<int>(small.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
  });
  method.orthonormalize(q);
  return method.error(q);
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
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Kokkos::initialize(Kokkos::InitializationSettings().set_map_device_id_by("mpi_rank"));
  const double error = orthonormalize_rows(rank);
  Kokkos::finalize();
  if (rank == 0) std::cout << "largest element of |Q^T Q - I|: " << error << '\n';
  MPI_Finalize();
  return error < 1e-12 ? 0 : 1;
}
