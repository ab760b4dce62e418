#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>

#include <longstride/ilu/options.hpp>
#include <longstride/triangular/plan.hpp>

namespace longstride::detail::ilu {

enum class FactorKernel : std::uint8_t { entries, short_rows, whole_rows };

/// What teams need beyond the factors' pattern. They rank the entries row by row, with the rows in
/// the order of the solve with L.
struct EntryOrder {
  FactorKernel kernel = FactorKernel::entries;
  int lanes_shift = 0;         ///< Of a row, in the kernels by rows. Those need nothing else.
  IndexBuffer first_ranks;     ///< Of each position, and then the count of entries.
  IndexBuffer tile_positions;  ///< Of the first rank of each warp's worth of ranks.
  Groups upper_columns;        ///< For each column, the rows and entries above its diagonal.
};

/// What the options need. Empty without them.
struct Start {
  Buffer values;       ///< The shifted matrix, in the pattern of the factors.
  IndexBuffer places;  ///< Of the matrix's entries there. Empty if nothing is filled in.
  Buffer floors;       ///< Each row's least pivot.
  Buffer replaced;     ///< Two counts: for the work buffer, and for the factors.
};

/// Two solves that follow one another.
using TrianglePair = std::array<triangular::TriangularPlan, 2>;

/// Few programs need these, so the first solve that does makes them.
struct LaterSolvers {
  std::mutex mutex;
  std::array<std::unique_ptr<TrianglePair>, 3> pairs;  ///< By Operation.
};

struct LuPlan {
  IluOptions options;
  Pattern pattern;
  /// Where the sorted entries lie in the matrix. Empty if its rows are sorted.
  Groups sorted;
  Csr factors;
  Index entry_count = 0;
  Index given_count = 0;  ///< The matrix's entries, without duplicates.
  Start start;
  /// The first entry of each row that is not left of the diagonal.
  IndexBuffer diagonals;
  EntryOrder order;
  /// New values are made here, so that a bad pivot leaves the old ones.
  Buffer work;
  /// L and U. A plan that was made without values has only the order of L's rows here.
  TrianglePair triangles;
  std::unique_ptr<LaterSolvers> later = std::make_unique<LaterSolvers>();
  bool awaits_values = false;
};

inline bool has_plain_solvers(const LuPlan& plan) { return !shares_values(plan.triangles[0]); }

/// Throws Error while the plan awaits them.
void require_values(const char* function, const LuPlan& plan);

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

/// The matrix of the factors, which outlives the plan.
struct FactorStorage {
  Csr types;
  std::function<Csr(Index entry_count)> allocate;
};

template <class Exec>
LuPlan make_lu_plan(const Exec& exec, const Csr& matrix, const IluOptions& options,
                    const FactorStorage& storage);

template <class Exec>
void update_lu_plan(const Exec& exec, LuPlan& plan, const Csr& matrix);

/// Waits for `exec` the first time that it is asked for one of the later solvers.
template <class Exec>
const TrianglePair& triangles_for(const Exec& exec, const LuPlan& plan, Operation operation);

/// Waits for `exec`.
template <class Exec>
PivotReport report_pivots(const Exec& exec, const LuPlan& plan);

}  // namespace longstride::detail::ilu
