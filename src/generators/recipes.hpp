#pragma once

#include <functional>

#include "generators/generators.hpp"

// The patterns behind the generators' names. Making a recipe costs nothing, whatever its size.
namespace longstride::generators {

using detail::saturating_product;
using Places = std::vector<detail::EntryList::Place>;

/// A pattern made of independent items: rows, edges or cliques.
struct Recipe {
  Index row_count;
  Index column_count;
  Index item_count;
  Index entries_per_item;  ///< On average.
  std::function<void(Index item, Places&)> add_item;
  /// Called before the first item, once the matrix is known to fit.
  std::function<void()> prepare = {};
};

/// A square pattern with an item for each row.
inline Recipe by_rows(Index size, Index entries_per_row,
                      const std::function<void(Index row, Places&)>& add_row) {
  return {size, size, size, entries_per_row, add_row};
}

inline void link_both_ways(Places& places, Index a, Index b) {
  places.insert(places.end(), {{a, b}, {b, a}});
}

/// A bijection of [0, size) that looks random.
Index shuffled(Index point, Index size);

struct Grid;
inline constexpr Index highest_fill_level = 3;

Recipe stencil(const Grid& grid);
Recipe full_stencil(const Grid& grid, Index unknowns);
Recipe wide_stencil(const Grid& grid);
Recipe discontinuous_elements(const Grid& grid, Index unknowns);
/// The grid has equal sides.
Recipe saddle_point(const Grid& grid);
Recipe shuffled_stencil(const Grid& grid);
Recipe red_black_stencil(const Grid& grid);

Recipe incomplete_factors(const Grid& grid, Index fill_level);
Recipe cholesky_factors(const Grid& grid);

/// The stencil, applied `smoothings` times to the aggregates of the grid's points.
Recipe smoothed_aggregates(const Grid& grid, Index smoothings);
Recipe transposed(const Recipe& recipe);

Recipe random_rows(Index row_count, Index column_count, Index degree);
Recipe scattered_entries(Index size, Index count);
Recipe rmat(Index scale);
Recipe cliques(Index size);
Recipe tree(Index size);
Recipe circuit(Index size);
Recipe roads(Index size);

/// About `points` random points in a cube, each linked to about `neighbours` within one radius.
Recipe mesh(Index points, Index neighbours, Index unknowns, bool is_shuffled);

/// Entries within `reach` of the diagonal, in independent blocks of `block_size` rows.
Recipe banded_blocks(Index block_count, Index block_size, Index reach);
Recipe arrow(Index size, bool has_full_column);
Recipe spaced_rows(Index row_count, Index degree, Index spacing);

}  // namespace longstride::generators
