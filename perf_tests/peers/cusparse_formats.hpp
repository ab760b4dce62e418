#pragma once

#include "peers/cusparse.hpp"

namespace longstride::peers {

/// A copy in another of cuSPARSE's formats. It has no descriptor if the format does not suit.
struct ConvertedMatrix {
  Matrix::offsets_view offsets;
  Matrix::columns_view columns;
  Matrix::values_view values;
  std::shared_ptr<cusparseSpMatDescr> descriptor;
};

ConvertedMatrix in_sliced_ell(const Matrix& matrix);

/// With the largest blocks, up to 64 wide, that its sorted rows fill whole.
ConvertedMatrix in_blocks(const Matrix& matrix);

}  // namespace longstride::peers
