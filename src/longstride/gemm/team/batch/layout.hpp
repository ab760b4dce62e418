#pragma once

// What a team takes of a batch, and where that lies in its scratch memory.

#include <longstride/base/bits.hpp>
#include <longstride/gemm/product.hpp>
#include <longstride/gemm/team/batch/kernels.hpp>
#include <longstride/primitives/small_divisor.hpp>

namespace longstride::detail::gemm {

/// What one team takes, with `k` steps of k in each of its stages.
struct BatchBlock {
  int matrices;
  int rows;
  int columns;
  int k;
  int stages;
  bool matrices_first;  ///< Neighbouring shares are of different matrices.
  bool stages_results;  ///< C leaves through scratch memory.
};

inline constexpr int chunk_bytes = sizeof(Chunk);
/// Lines whose pitch is a multiple of this crowd into a few banks, so they get padding.
inline constexpr int crowding_bytes = 64;

struct TileExtents {
  int matrices;
  int rows;
  int columns;
};

/// A few matrices by some rows by some columns of an operand. Scratch memory holds them in the
/// operand's own order and alignment, so they move in whole chunks whichever axis is the fastest.
struct OperandTile {
  struct Side {
    int axis = 0;  ///< Among the members of TileExtents.
    int extent = 1;
    int pitch = 0;
    Index stride = 0;

    [[nodiscard]] LONGSTRIDE_INLINE int count(const TileExtents& present) const {
      return smaller(extent, axis == 0   ? present.matrices
                             : axis == 1 ? present.rows
                                         : present.columns);
    }
  };

  /// Three nested loops, the fastest first.
  struct Walk {
    Side sides[3];
    SmallDivisor inner;
    SmallDivisor middle;
  };

  OperandTile(const Operand& source, const TileExtents& extents, ScalarType held,
              const BatchShape& shape);

  Operand operand;
  // In bytes of scratch memory.
  int matrix_pitch = 0;
  int row_pitch = 0;
  int column_pitch = 0;
  int bytes = 0;
  Walk elements;
  /// Its first side is a line without gaps, and its inner loop counts the chunks of that.
  Walk chunks;
  /// A thread keeps its place in the first two loops, and takes so many steps of the third at once.
  int planes_at_once = 1;
  bool moves_chunks = false;
  bool has_aligned_ends = false;
};

struct BatchLayout {
  BatchLayout(const Product& product, const BatchShape& shape, const BatchBlock& block);

  OperandTile a;
  OperandTile b;
  OperandTile c;
  int down;  ///< Shares of a matrix.
  int across;
  int shares;
  int rounds;
  int results_place;  ///< After one round, C takes the place of A and B.
  int bytes;
};

}  // namespace longstride::detail::gemm
