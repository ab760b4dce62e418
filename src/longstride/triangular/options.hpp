#pragma once

#include <cstdint>

namespace longstride {

/// The part of the matrix, as it is stored, that is used. The other part is ignored.
enum class Triangle : std::uint8_t { lower, upper };

/// `unit` takes the diagonal to be ones, whatever is stored there.
enum class Diagonal : std::uint8_t { stored, unit };

/// What is done to a matrix before it is applied.
enum class Operation : std::uint8_t { none, transpose, conjugate_transpose };

/// Where an SpmvPlan or a TriangularSolver reads a matrix's values.
enum class Values : std::uint8_t {
  copied,  ///< In a copy of its own, which is quickest, and which update_values() refreshes.
  shared   ///< Where they lie, at each use, so that the plan cannot go stale.
};

/// Options of TriangularSolver.
struct TriangularOptions {
  Triangle triangle = Triangle::lower;    ///< Of the matrix as it is stored.
  Diagonal diagonal = Diagonal::stored;   ///< Whether the diagonal is read.
  Operation operation = Operation::none;  ///< Applied to that triangle.
  Values values = Values::copied;         ///< Whether the solver keeps a copy of them.
};

}  // namespace longstride
