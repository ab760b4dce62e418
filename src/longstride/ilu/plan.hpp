#pragma once

#include <array>
#include <functional>

#include <longstride/triangular/plan.hpp>

namespace longstride::detail::ilu {

/// What teams need beyond the factors' pattern. They rank the entries row by row, with the rows in
/// the order of the solve with L.
struct EntryOrder {
  IndexBuffer first_ranks;     ///< Of each position, and then the count of entries.
  IndexBuffer tile_positions;  ///< Of the first rank of each warp's worth of ranks.
  Groups upper_columns;        ///< For each column, the rows and entries above its diagonal.
};

struct LuPlan {
  Pattern pattern;
  /// Where the factors' entries lie in the matrix. Empty if its rows are sorted.
  Groups sorted;
  Csr factors;
  Index entry_count = 0;
  /// The first entry of each row that is not left of the diagonal.
  IndexBuffer diagonals;
  EntryOrder order;
  /// New values are made here, so that a bad pivot leaves the old ones.
  Buffer work;
  std::array<triangular::TriangularPlan, 2> triangles;  ///< L and U.
};

/// The end of the work buffer. Both start as all ones.
struct FactorStatus {
  Index ticket_counter;
  std::uint64_t first_not_finite;  ///< Among the entries of the factors.
};

inline Index status_offset(const LuPlan& plan) {
  return round_up(plan.entry_count * element_bytes(plan.factors.type), bytes_of<Index>);
}

inline FactorStatus* status_of(const LuPlan& plan) {
  return reinterpret_cast<FactorStatus*>(plan.work.data() + status_offset(plan));
}

/// Makes the matrix for so many entries of the factors. It outlives the plan.
using AllocateFactors = std::function<Csr(Index entry_count)>;

template <class Exec>
LuPlan make_lu_plan(const Exec& exec, const Csr& matrix, const AllocateFactors& allocate_factors);

template <class Exec>
void update_lu_plan(const Exec& exec, LuPlan& plan, const Csr& matrix);

}  // namespace longstride::detail::ilu
