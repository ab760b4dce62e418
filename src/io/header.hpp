#pragma once

#include "io/input_file.hpp"

namespace longstride::io {

enum class Field : std::uint8_t { real, integer, unsigned_integer, complex, pattern };
enum class Symmetry : std::uint8_t { general, symmetric, skew_symmetric, hermitian };

struct Header {
  bool is_array = false;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  Index row_count = 0;
  Index column_count = 0;
  Index listed_count = 0;  ///< The entries that the file lists, without their mirror images.

  [[nodiscard]] Index parts() const { return field == Field::complex ? 2 : 1; }
};

/// Reads up to and including the line with the sizes.
Header read_header(InputFile& file);

}  // namespace longstride::io
