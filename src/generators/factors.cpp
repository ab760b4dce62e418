// The patterns of L + U for a grid's stencil.

#include <bit>
#include <memory>
#include <utility>

#include "generators/grid.hpp"

namespace longstride::generators {
namespace {

/// An entry of fill level k ends a path of k + 1 links whose inner points come before both ends.
void add_fill(const Grid& grid, Index row, Index from, Index last_inner, Index levels_left,
              Places& places) {
  grid.for_each_in_stencil(from, [&](Index to) {
    if (last_inner < to) places.push_back({row, to});
    if (levels_left > 0 && to < row && to != from)
      add_fill(grid, row, to, std::max(last_inner, to), levels_left - 1, places);
  });
}

/// The elimination tree of a 2-D grid in nested dissection order.
class Dissection {
 public:
  explicit Dissection(const Grid& grid) : grid_(grid) {}

  void prepare() {
    row_of_point_.resize(static_cast<std::size_t>(grid_.size()));
    number({0, grid_.nx}, {0, grid_.ny});
    find_parents();
  }

  /// A row of L holds the tree's paths from the row's earlier neighbours up to the row.
  void add_row(Index row, Places& places) const {
    std::array<Index, 5> walkers{row, row, row, row, row};
    Index count = 0;
    for_each_earlier_neighbour(row, [&](Index near) { walkers[count++] = near; });
    for (Index next = std::ranges::min(walkers); next < row; next = std::ranges::min(walkers)) {
      link_both_ways(places, row, next);
      std::ranges::replace(walkers, next, parents_[next]);
    }
    places.push_back({row, row});
  }

 private:
  /// Both halves come before the line that separates them.
  void number(detail::Span xs, detail::Span ys) {
    if (xs.size() == 0 || ys.size() == 0) return;
    detail::Span& cut = xs.size() >= ys.size() ? xs : ys;
    const detail::Span whole = cut;
    const Index middle = whole.begin + whole.size() / 2;
    cut = {whole.begin, middle};
    number(xs, ys);
    cut = {middle + 1, whole.end};
    number(xs, ys);
    cut = {middle, middle + 1};
    for (Index y = ys.begin; y < ys.end; ++y) {
      for (Index x = xs.begin; x < xs.end; ++x) {
        row_of_point_[grid_.point_at(x, y, 0)] = std::ssize(point_of_row_);
        point_of_row_.push_back(grid_.point_at(x, y, 0));
      }
    }
  }

  void find_parents() {
    constexpr Index none = -1;
    parents_.assign(point_of_row_.size(), none);
    std::vector<Index> shortcuts = parents_;
    for (Index row = 0; row < std::ssize(parents_); ++row) {
      for_each_earlier_neighbour(row, [&](Index below) {
        while (below != none && below != row) {
          const Index above = std::exchange(shortcuts[below], row);
          if (above == none) parents_[below] = row;
          below = above;
        }
      });
    }
  }

  template <class Visit>
  void for_each_earlier_neighbour(Index row, const Visit& visit) const {
    grid_.for_each_in_stencil(point_of_row_[row], [&](Index near) {
      if (row_of_point_[near] < row) visit(row_of_point_[near]);
    });
  }

  Grid grid_;
  std::vector<Index> row_of_point_;
  std::vector<Index> point_of_row_;
  std::vector<Index> parents_;
};

}  // namespace

Recipe incomplete_factors(const Grid& grid, Index fill_level) {
  const Index entries = grid.nz > 1 ? 7 << fill_level : 5 + 3 * fill_level;
  return by_rows(grid.size(), entries, [=](Index row, Places& places) {
    const Index first = std::ssize(places);
    add_fill(grid, row, row, -1, fill_level, places);
    merge_duplicates(places, first);
  });
}

Recipe cholesky_factors(const Grid& grid) {
  const auto dissection = std::make_shared<Dissection>(grid);
  const auto depth = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(grid.nx)));
  Recipe recipe = by_rows(grid.size(), 11 * depth,
                          [=](Index row, Places& places) { dissection->add_row(row, places); });
  recipe.prepare = [dissection] { dissection->prepare(); };
  return recipe;
}

}  // namespace longstride::generators
