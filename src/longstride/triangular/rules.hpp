#pragma once

// How stored entries become the entries of a forward substitution.

#include <longstride/sparse/group_entries.hpp>
#include <longstride/triangular/options.hpp>

namespace longstride::detail {

class Substitution {
 public:
  struct Term {
    Index equation;
    Index unknown;
  };

  Substitution(Index size, const TriangularOptions& options)
      : size_(size),
        upper_(options.triangle == Triangle::upper),
        transposed_(options.operation != Operation::none),
        stored_diagonal_(options.diagonal == Diagonal::stored) {}

  [[nodiscard]] LONGSTRIDE_INLINE bool uses(Index row, Index column) const {
    return row == column ? stored_diagonal_ : (column > row) == upper_;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Term term(Index row, Index column) const {
    return transposed_ ? Term{column, row} : Term{row, column};
  }

  /// When a serial solve reaches a row. It is its own inverse.
  [[nodiscard]] LONGSTRIDE_INLINE Index step(Index row) const {
    return upper_ != transposed_ ? size_ - 1 - row : row;
  }

 private:
  Index size_;
  bool upper_;
  bool transposed_;
  bool stored_diagonal_;
};

/// Lists for each step the steps that it needs.
struct DependencyRule {
  Substitution substitution;

  LONGSTRIDE_INLINE Destination operator()(Index row, Index column) const {
    if (row == column || !substitution.uses(row, column)) return {};
    const auto term = substitution.term(row, column);
    return {substitution.step(term.equation), substitution.step(term.unknown)};
  }
};

/// Makes TriangularPlan::entries.
struct PlanRule {
  Substitution substitution;
  IndexArray position_of_row;
  bool keys_are_positions;

  LONGSTRIDE_INLINE Destination operator()(Index row, Index column) const {
    if (!substitution.uses(row, column)) return {};
    const auto term = substitution.term(row, column);
    return {2 * position_of_row[term.equation] + (row == column ? 1 : 0),
            keys_are_positions ? position_of_row[term.unknown] : term.unknown};
  }
};

}  // namespace longstride::detail
