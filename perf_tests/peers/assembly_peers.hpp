#pragma once

#include "peers/peers.hpp"

// Assembly by a sort and a reduction by key. No index is negative.
namespace longstride::peers {

struct Triplets {
  int size;  ///< Of the square matrix.
  Matrix::columns_view rows;
  Matrix::columns_view columns;
  Matrix::values_view values;
};

/// A radix sort of only the bits that keys have. All memory but the result's is allocated before.
std::function<Matrix()> cub_assembly(const Triplets& triplets);

}  // namespace longstride::peers
