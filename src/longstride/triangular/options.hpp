#pragma once

#include <cstdint>

namespace longstride {

/// The part of the matrix, as it is stored, that is used. The other part is ignored.
enum class Triangle : std::uint8_t { lower, upper };

/// `unit` takes the diagonal to be ones, whatever is stored there.
enum class Diagonal : std::uint8_t { stored, unit };

/// What is done to a matrix before it is applied.
enum class Operation : std::uint8_t { none, transpose, conjugate_transpose };

/// Options of TriangularSolver.
struct TriangularOptions {
  Triangle triangle = Triangle::lower;    ///< Of the matrix as it is stored.
  Diagonal diagonal = Diagonal::stored;   ///< Whether the diagonal is read.
  Operation operation = Operation::none;  ///< Applied to that triangle.
};

}  // namespace longstride
