#pragma once

#include <longstride/spmv/pass.hpp>
#include <longstride/spmv/team/tile_entries.hpp>

namespace longstride::detail::spmv {

template <class Scalar>
struct PlannedRows {
  Csr rows;
  WarpTiles tiles;
  Scalar* carries;
};

/// The one tile of a warp, which a plan has marked. Its pieces are the rows that end in it, of
/// which the first may be a tail, and then the carry if there is one.
template <class Team, class Scalar, int Width>
class PlannedTile {
 public:
  using Rows = PlannedRows<Scalar>;
  struct Shared {
    std::uint16_t bounds[tuning::tile_entries];
  };
  /// With one column of up to 8 bytes.
  static constexpr int teams_per_processor = 8;

  template <bool MayWiden, class Use, class Sum>
  LONGSTRIDE_INLINE static void run(const Team& team, Index warp, const Rows& given,
                                    const SpmvPass<Scalar>&, Shared& shared, const Use& use,
                                    const Sum& sum) {
    if (warp >= given.tiles.count) return;
    const PlannedTile tile(given, shared, warp);
    const auto load = [&]<class Column>(const Column* columns, std::uint32_t first_column = 0) {
      const TileEntries<Team, Scalar, Column, MayWiden> loaded(
          given.rows, columns, tile.first_entry_ + team.lane(), tile.entries_ - team.lane(),
          first_column);
      tile.load_bounds(team.lane());
      use(tile, loaded);
    };
    if (const std::uint32_t first = given.tiles.first_column(warp); first != WarpTiles::far) {
      load(given.tiles.near_columns, first);
    } else {
      with_pointer_to(given.rows.columns, load);
    }
    team.warp_barrier();
    sum(tile);
  }

  [[nodiscard]] LONGSTRIDE_INLINE int entries() const { return entries_; }
  [[nodiscard]] LONGSTRIDE_INLINE int pieces() const {
    return rows_ + (given_.tiles.splits_rows ? 1 : 0);
  }
  [[nodiscard]] LONGSTRIDE_INLINE Index first_row() const { return first_row_; }
  [[nodiscard]] LONGSTRIDE_INLINE bool is_whole_row(int piece) const {
    return piece >= tails_ && piece < rows_;
  }
  [[nodiscard]] LONGSTRIDE_INLINE int bound(int piece) const {
    return shared_.bounds[smaller(piece, pieces())];
  }

  LONGSTRIDE_INLINE void finish(const SpmvPass<Scalar>& pass, int piece, int vector,
                                const Scalar& sum) const {
    if (is_whole_row(piece)) {
      pass.finish_row(first_row_ + piece, vector, sum);
    } else {
      given_.carries[piece < rows_ ? given_.tiles.tail_place(number_, vector)
                                   : given_.tiles.carry_place(number_, vector)] = sum;
    }
  }

 private:
  LONGSTRIDE_INLINE PlannedTile(const Rows& given, Shared& shared, Index number)
      : given_(given),
        shared_(shared),
        number_(number),
        first_row_(given.tiles.first_row(number)),
        first_entry_(given.tiles.first_entry(number)),
        rows_(static_cast<int>(given.tiles.first_row(number + 1) - first_row_)),
        entries_(static_cast<int>(given.tiles.first_entry(number + 1) - first_entry_)),
        tails_(given.tiles.continues_row(number) ? 1 : 0) {}

  LONGSTRIDE_INLINE void load_bounds(int lane) const {
    LONGSTRIDE_UNROLL
    for (int done = 0; done < tuning::tile_entries; done += Team::lanes) {
      if (const int row = done + lane; row < rows_) {
        shared_.bounds[row + 1] =
            static_cast<std::uint16_t>(given_.tiles.row_ends[first_row_ + row] - first_entry_);
      }
    }
    if (lane == 0) shared_.bounds[0] = 0;
    if (lane == 0) shared_.bounds[rows_ + 1] = static_cast<std::uint16_t>(entries_);
  }

  const Rows& given_;
  Shared& shared_;
  Index number_;
  Index first_row_;
  Index first_entry_;
  int rows_;
  int entries_;
  int tails_;  ///< 1 if its first row began in an earlier tile.
};

}  // namespace longstride::detail::spmv
