#pragma once

#include <longstride/arch/streaming.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/spmv/team/carries.hpp>

namespace longstride::detail::spmv {

/// The tile of a warp. Its pieces are the rows that end in it, of which the first may be a tail,
/// and then the carry if there is one.
template <class Team>
struct WarpTile {
  static constexpr int capacity = tuning::team_tile.capacity();
  static constexpr int batch = capacity / Team::lanes;
  using Bounds = std::uint16_t[capacity];

  Index number;
  Index first_row;
  Index first_entry;
  int rows;
  int entries;
  int pieces;
  int tails;  ///< 1 if its first row began in an earlier tile.

  LONGSTRIDE_INLINE WarpTile(const RowTiles& tiles, Index tile)
      : number(tile),
        first_row(tiles.first_row(tile)),
        first_entry(tiles.first_entry(tile)),
        rows(static_cast<int>(tiles.first_row(tile + 1) - first_row)),
        entries(static_cast<int>(tiles.first_entry(tile + 1) - first_entry)),
        pieces(rows + (tiles.splits_rows ? 1 : 0)),
        tails(tiles.continues_row(tile) ? 1 : 0) {}

  [[nodiscard]] LONGSTRIDE_INLINE bool is_whole_row(int piece) const {
    return piece >= tails && piece < rows;
  }

  /// A lane's entries, a warp's width apart, and zeros beyond the last.
  template <class To, class From>
  LONGSTRIDE_INLINE void load(int lane, const From* all, To (&loaded)[batch]) const {
    const From* mine = all + first_entry + lane;
    LONGSTRIDE_UNROLL
    for (int j = 0; j < batch; ++j) {
      loaded[j] =
          j * Team::lanes < entries - lane ? arch::load_once(mine + j * Team::lanes) : From{};
    }
  }

  LONGSTRIDE_INLINE void load_bounds(int lane, const RowTiles& tiles, Bounds& bounds) const {
    LONGSTRIDE_UNROLL
    for (int j = 0; j < batch; ++j) {
      const int row = lane + j * Team::lanes;
      if (row < rows) {
        bounds[row + 1] = static_cast<std::uint16_t>(tiles.end_of(first_row + row, first_entry));
      }
    }
    if (lane == 0) bounds[0] = 0;
    if (lane == 0) bounds[rows + 1] = static_cast<std::uint16_t>(entries);
  }

  template <class Scalar>
  LONGSTRIDE_INLINE void finish(const RowTiles& tiles, const SpmvPass<Scalar>& pass, int piece,
                                int vector, const Scalar& sum) const {
    if (is_whole_row(piece)) {
      pass.finish_row(first_row + piece, vector, sum);
    } else {
      pass.carries[piece < rows ? tiles.tail_place(number, vector)
                                : tiles.carry_place(number, vector)] = sum;
    }
  }
};

/// One column of x. A warp puts all products of its tile into scratch, so that every lane has as
/// many reads of x in flight, and then sums them by rows: long ones all together.
template <class Team, class Scalar>
struct TileTimesVector {
  using Tile = WarpTile<Team>;
  struct Shared {
    Scalar products[Tile::capacity];
    typename Tile::Bounds bounds;
  };
  static constexpr int threads = tuning::threads / 2;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 ? 5 : 10;
  static constexpr int scratch_bytes = threads / Team::lanes * sizeof(Shared);

  RowTiles tiles;
  IndexArray columns;
  const Scalar* values;
  SpmvPass<Scalar> pass;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index number = team.rank() * (threads / Team::lanes) + team.warp();
    if (number >= tiles.count) return;
    const Tile tile(tiles, number);
    Shared& shared = team.template scratch<Shared>()[team.warp()];
    if (columns.wide) {
      load_tile(team.lane(), tile, static_cast<const Index*>(columns.data), shared);
    } else {
      load_tile(team.lane(), tile, static_cast<const std::uint32_t*>(columns.data), shared);
    }
    team.warp_barrier();

    // The fewer the rows, the more lanes share each.
    int shift = 0;
    while (shift < Team::lanes_shift && (tile.pieces << (shift + 1)) <= Team::lanes) ++shift;
    const int in_row = team.lane() & ((1 << shift) - 1);
    for (int done = 0; done < tile.pieces; done += Team::lanes >> shift) {
      const int piece = done + (team.lane() >> shift);
      const int begin = shared.bounds[smaller(piece, tile.pieces)];
      const int end = shared.bounds[smaller(piece + 1, tile.pieces)];
      const bool is_long = end - begin > tuning::longest_walk << shift;
      Scalar sum{};
      LONGSTRIDE_NO_UNROLL
      for (int i = begin + in_row; i < (is_long ? 0 : end); i += 4 << shift) {
        LONGSTRIDE_UNROLL
        for (int j = 0; j < 4; ++j) {
          sum += i + (j << shift) < end ? shared.products[i + (j << shift)] : Scalar{};
        }
      }
      sum = sum_over_lanes(team, sum, 1 << shift);
      for (auto left = team.ballot(is_long && in_row == 0); left != 0; left &= left - 1) {
        const int owner = arch::lowest_one(left);
        const int last = team.shuffle(end, owner);
        Scalar part{};
        for (int i = team.shuffle(begin, owner) + team.lane(); i < last; i += Team::lanes) {
          part += shared.products[i];
        }
        part = sum_over_lanes(team, part, Team::lanes);
        if (team.lane() == owner) sum = part;
      }
      if (in_row == 0 && piece < tile.pieces) tile.finish(tiles, pass, piece, 0, sum);
    }
  }

  template <class Column>
  LONGSTRIDE_INLINE void load_tile(int lane, const Tile& tile, const Column* all,
                                   Shared& shared) const {
    Column indices[Tile::batch];
    Scalar products[Tile::batch];
    tile.load(lane, all, indices);
    tile.load(lane, values, products);
    tile.load_bounds(lane, tiles, shared.bounds);
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Tile::batch; ++j) {
      const bool is_present = j * Team::lanes < tile.entries - lane;
      products[j] =
          times(products[j], is_present ? pass.x.template load<Scalar>(indices[j], 0) : Scalar{});
    }
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Tile::batch; ++j) shared.products[lane + j * Team::lanes] = products[j];
  }
};

/// Several columns of x. A warp puts its tile's entries into scratch. A walker of Across lanes,
/// which share the columns, then takes a short row, and all walkers together take a long one.
/// With a Pack of 2, the columns of a lane are one pair.
template <class Team, class Scalar, int Across, int Pack = 1>
struct TileTimesColumns {
  using Tile = WarpTile<Team>;
  struct alignas(16) Entry {
    Scalar value;
    Index row_of_x;  ///< In bytes.
  };
  struct Shared {
    Entry entries[Tile::capacity];
    typename Tile::Bounds bounds;
  };
  static constexpr int threads = tuning::threads / 2;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 ? 4 : Across > 1 ? 8 : 6;
  static constexpr int scratch_bytes = threads / Team::lanes * sizeof(Shared);
  static constexpr int width = tuning::pass_width<Scalar> / Across;
  static_assert(Pack == 1 || width == 2);
  static constexpr int walkers = Team::lanes / Across;
  static constexpr int batch = Across > 1 ? 4 : 2;

  RowTiles tiles;
  IndexArray columns;
  const Scalar* values;
  SpmvPass<Scalar> pass;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index number = team.rank() * (threads / Team::lanes) + team.warp();
    if (number >= tiles.count) return;
    const Tile tile(tiles, number);
    Shared& shared = team.template scratch<Shared>()[team.warp()];
    load_tile(team.lane(), tile, shared);
    team.warp_barrier();

    const int walker = team.lane() / Across;
    const int vector = team.lane() % Across * Pack;
    for (int done = 0; done < tile.pieces; done += walkers) {
      const int piece = done + walker;
      const int begin = shared.bounds[smaller(piece, tile.pieces)];
      const int end = shared.bounds[smaller(piece + 1, tile.pieces)];
      const bool is_long = end - begin > tuning::longest_walk;
      if (piece < tile.pieces && !is_long) {
        Scalar sums[width] = {};
        add(shared, begin, end, 1, vector, sums);
        finish(tile, piece, vector, sums);
      }
      for (auto left = team.ballot(is_long && vector == 0); left != 0; left &= left - 1) {
        const int together = done + arch::lowest_one(left) / Across;
        Scalar sums[width] = {};
        add(shared, shared.bounds[together] + walker, shared.bounds[together + 1], walkers, vector,
            sums);
        LONGSTRIDE_UNROLL
        for (Scalar& sum : sums) sum = sum_over_lanes(team, sum, Team::lanes, Across);
        if (walker == 0) finish(tile, together, vector, sums);
      }
    }
  }

  LONGSTRIDE_INLINE void load_tile(int lane, const Tile& tile, Shared& shared) const {
    Index indices[Tile::batch];
    Scalar loaded[Tile::batch];
    tile.load(lane, values, loaded);
    if (columns.wide) {
      tile.load(lane, static_cast<const Index*>(columns.data), indices);
    } else {
      tile.load(lane, static_cast<const std::uint32_t*>(columns.data), indices);
    }
    tile.load_bounds(lane, tiles, shared.bounds);
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Tile::batch; ++j) {
      shared.entries[lane + j * Team::lanes] = {loaded[j], indices[j] * pass.x.row_stride};
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool is_wanted(int vector) const {
    return vector < static_cast<int>(pass.x.count);
  }

  LONGSTRIDE_INLINE void add(const Shared& shared, int begin, int end, int step, int vector,
                             Scalar (&sums)[width]) const {
    const std::byte* x = pass.x.address(0, vector);
    LONGSTRIDE_NO_UNROLL
    for (; begin < end; begin += batch * step) {
      LONGSTRIDE_UNROLL
      for (int j = 0; j < batch; ++j) {
        const bool is_present = begin + j * step < end;
        const Entry entry = is_present ? shared.entries[begin + j * step] : Entry{};
        if constexpr (Pack == 2) {
          const auto pair = is_present && is_wanted(vector) ? pass.pair_at(x + entry.row_of_x)
                                                            : typename SpmvPass<Scalar>::Pair{};
          add_product(sums[0], entry.value, pair.first);
          add_product(sums[1], entry.value, pair.second);
        } else {
          LONGSTRIDE_UNROLL
          for (int s = 0; s < width; ++s) {
            const std::byte* element = x + entry.row_of_x + s * Across * pass.x.column_stride;
            const bool reads = is_present && is_wanted(vector + s * Across);
            add_product(sums[s], entry.value, reads ? load_value<Scalar>(element) : Scalar{});
          }
        }
      }
    }
  }

  LONGSTRIDE_INLINE void finish(const Tile& tile, int piece, int vector,
                                const Scalar (&sums)[width]) const {
    if constexpr (Pack == 2) {
      if (tile.is_whole_row(piece) && is_wanted(vector)) {
        return pass.finish_pair(tile.first_row + piece, vector, {sums[0], sums[1]});
      }
    }
    LONGSTRIDE_UNROLL
    for (int s = 0; s < width; ++s) {
      const int column = vector + s * (Pack == 2 ? 1 : Across);
      if (is_wanted(column)) tile.finish(tiles, pass, piece, column, sums[s]);
    }
  }
};

template <class Team, class Scalar, class Exec>
void multiply_tiles_on_teams(const Exec& exec, const SpmvFormat& format,
                             const SpmvPass<Scalar>& pass) {
  const RowTiles& tiles = format.tiles;
  const auto launch = [&]<class Kernel>(std::type_identity<Kernel>) {
    launch_teams<Team>(
        "longstride::spmv::tile_product", exec,
        ceil_div(tiles.count, Kernel::threads / Team::lanes),
        Kernel{tiles, format.columns, static_cast<const Scalar*>(format.values), pass});
  };
  if (pass.x.count == 1) {
    launch(std::type_identity<TileTimesVector<Team, Scalar>>());
  } else if (pass.reads_rows_of_x() && pass.has_pairs(pass.x)) {
    launch(std::type_identity<TileTimesColumns<Team, Scalar, 4, SpmvPass<Scalar>::pack>>());
  } else if (pass.reads_rows_of_x()) {
    launch(std::type_identity<TileTimesColumns<Team, Scalar, 4>>());
  } else {
    launch(std::type_identity<TileTimesColumns<Team, Scalar, 1>>());
  }
  if (!tiles.splits_rows) return;
  launch_teams<Team>("longstride::spmv::carries", exec,
                     ceil_div(tiles.count, tuning::threads) * pass.y.count,
                     AddCarries<Team, Scalar>{tiles, pass});
}

}  // namespace longstride::detail::spmv
