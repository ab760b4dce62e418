#pragma once

#include "peers/peers.hpp"

// ILU of other libraries, for a matrix with sorted rows and a diagonal.
namespace longstride::peers {

/// From b to x, which are distinct, contiguous and as long as the matrix.
using Apply = std::function<void(const double* b, double* x)>;

struct Preconditioner {
  /// Solves L U x = b.
  Apply apply;
  /// After the matrix's values have changed in place.
  Call update_values;
};

/// Analyses, factors, and prepares both solves.
using Factor = std::function<Preconditioner()>;

/// csrilu02, with or without its level schedule, and SpSV.
Factor cusparse_ilu(const Matrix& matrix, bool uses_levels);

struct Fill {
  int level = 0;
  Index entry_count = 0;  ///< Of both factors, if the level is above 0.
};

/// spiluk and sptrsv. spiluk takes 4 bytes x the rows x the widest level. On a device it stops at
/// 85% of the free memory; on the host, this throws MemoryError if that will not fit.
Factor kokkos_kernels_ilu(const Matrix& matrix, LevelSchedule schedule, int chain_width,
                          Fill fill = {});

/// The analysis of sptrsv. Its solve reads the triangle's values where they are.
Apply kokkos_kernels_substitution(const Matrix& triangle, bool is_upper, LevelSchedule schedule,
                                  int chain_width);

}  // namespace longstride::peers
