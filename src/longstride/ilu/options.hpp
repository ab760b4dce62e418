#pragma once

#include <longstride/base/index.hpp>

namespace longstride {

/// Options of IncompleteLu, which factors M + shift diag(M).
struct IluOptions {
  /// The k of ILU(k). The matrix's entries have level 0, and one that two entries of levels a and b
  /// fill in has level a + b + 1. The factors keep the entries up to this level.
  int fill_level = 0;
  /// The share by which each diagonal entry grows.
  double shift = 0;
  /// If it is positive, a missing diagonal entry counts as a stored zero, and a pivot below this
  /// share of its row's largest entry is raised to it, and keeps its sign.
  double least_pivot = 0;
};

/// The diagonal of U, which tells why a solver stalls.
struct PivotReport {
  double least = 0;      ///< The smallest absolute value, or infinity if there are no rows.
  Index least_row = -1;  ///< The first row that has it.
  Index negative = 0;    ///< How many have a negative real part.
  Index replaced = 0;    ///< How many were raised to IluOptions::least_pivot.
};

}  // namespace longstride
