#pragma once

#include <cstdint>

namespace longstride {

/// The part of the matrix, as it is stored, that is used. The other part is ignored.
enum class Triangle : std::uint8_t { lower, upper };

/// `unit` takes the diagonal to be ones, whatever is stored there.
enum class Diagonal : std::uint8_t { stored, unit };

enum class Operation : std::uint8_t { none, transpose, conjugate_transpose };

struct TriangularOptions {
  Triangle triangle = Triangle::lower;
  Diagonal diagonal = Diagonal::stored;
  Operation operation = Operation::none;
};

}  // namespace longstride
