#pragma once

// The products of a warp's tiles. They come from a PlannedTile or a TileWalk, which have in common:
//
// run(team, warp, rows, pass, shared, use, sum)  for each tile of the warp, calls
//     use(tile, entries) with the lane's TileEntries, and after a barrier sum(tile)
// pieces(), bound(piece)  its parts of rows, and where each begins. Those beyond the last are empty
// finish(pass, piece, vector, sum)  takes the sum of a piece

#include <longstride/primitives/warp.hpp>
#include <longstride/spmv/pass.hpp>

namespace longstride::detail::spmv {

/// One column of x. A warp puts all products of its tile into scratch, so that every lane has as
/// many reads of x in flight, and then sums them by rows: long ones all together.
template <class Team, class Scalar, template <class, class, int> class Source, bool MayWiden>
struct TileTimesVector {
  using Tile = Source<Team, Scalar, 1>;
  struct Shared {
    Scalar products[tuning::tile_entries];
    typename Tile::Shared tile;
  };
  static constexpr int threads = tuning::threads / 2;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 ? 5
                                             : MayWiden         ? 8
                                                                : Tile::teams_per_processor;
  static constexpr int scratch_bytes = threads / Team::lanes * sizeof(Shared);

  typename Tile::Rows rows;
  SpmvPass<Scalar> pass;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Shared& shared = team.template scratch<Shared>()[team.warp()];
    Tile::template run<MayWiden>(
        team, team.rank() * (threads / Team::lanes) + team.warp(), rows, pass, shared.tile,
        [&](const Tile& tile, const auto& loaded) { stage(team, tile, loaded, shared); },
        [&](const Tile& tile) { sum_rows(team, tile, shared); });
  }

  LONGSTRIDE_INLINE void sum_rows(const Team& team, const Tile& tile, const Shared& shared) const {
    // The fewer the rows, the more lanes share each.
    int shift = 0;
    while (shift < Team::lanes_shift && (tile.pieces() << (shift + 1)) <= Team::lanes) ++shift;
    const int in_row = team.lane() & ((1 << shift) - 1);
    for (int done = 0; done < tile.pieces(); done += Team::lanes >> shift) {
      const int piece = done + (team.lane() >> shift);
      const int begin = tile.bound(piece);
      const int end = tile.bound(piece + 1);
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
      if (in_row == 0 && piece < tile.pieces()) tile.finish(pass, piece, 0, sum);
    }
  }

  template <class Entries>
  LONGSTRIDE_INLINE void stage(const Team& team, const Tile& tile, const Entries& loaded,
                               Shared& shared) const {
    const int lane = team.lane();
    Scalar products[Entries::batch];
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Entries::batch; ++j) {
      const bool is_present = j * Team::lanes < tile.entries() - lane;
      products[j] =
          times(loaded.values[j],
                is_present ? pass.x.template load<Scalar>(loaded.columns[j], 0) : Scalar{});
    }
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Entries::batch; ++j) shared.products[lane + j * Team::lanes] = products[j];
  }
};

/// Several columns of x. A warp puts its tile's entries into scratch. A walker of Across lanes,
/// which share the columns, then takes a short row, and all walkers together take a long one.
/// With a Pack of 2, the columns of a lane are one pair.
template <class Team, class Scalar, template <class, class, int> class Source, int Across,
          int Pack = 1>
struct TileTimesColumns {
  using Tile = Source<Team, Scalar, tuning::pass_width<Scalar>>;
  struct alignas(16) Entry {
    Scalar value;
    Index row_of_x;  ///< In bytes.
  };
  struct Shared {
    Entry entries[tuning::tile_entries];
    typename Tile::Shared tile;
  };
  static constexpr int threads = tuning::threads / 2;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 ? 4 : Across > 1 ? 8 : 6;
  static constexpr int scratch_bytes = threads / Team::lanes * sizeof(Shared);
  static constexpr int width = tuning::pass_width<Scalar> / Across;
  static_assert(Pack == 1 || width == 2);
  static constexpr int walkers = Team::lanes / Across;
  static constexpr int batch = Across > 1 ? 4 : 2;

  typename Tile::Rows rows;
  SpmvPass<Scalar> pass;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Shared& shared = team.template scratch<Shared>()[team.warp()];
    Tile::template run<true>(
        team, team.rank() * (threads / Team::lanes) + team.warp(), rows, pass, shared.tile,
        [&](const Tile& tile, const auto& loaded) { stage(team, tile, loaded, shared); },
        [&](const Tile& tile) { sum_rows(team, tile, shared); });
  }

  LONGSTRIDE_INLINE void sum_rows(const Team& team, const Tile& tile, const Shared& shared) const {
    const int walker = team.lane() / Across;
    const int vector = team.lane() % Across * Pack;
    for (int done = 0; done < tile.pieces(); done += walkers) {
      const int piece = done + walker;
      const int begin = tile.bound(piece);
      const int end = tile.bound(piece + 1);
      const bool is_long = end - begin > tuning::longest_walk;
      if (piece < tile.pieces() && !is_long) {
        Scalar sums[width] = {};
        add(shared, begin, end, 1, vector, sums);
        finish(tile, piece, vector, sums);
      }
      for (auto left = team.ballot(is_long && vector == 0); left != 0; left &= left - 1) {
        const int together = done + arch::lowest_one(left) / Across;
        Scalar sums[width] = {};
        add(shared, tile.bound(together) + walker, tile.bound(together + 1), walkers, vector, sums);
        LONGSTRIDE_UNROLL
        for (Scalar& sum : sums) sum = sum_over_lanes(team, sum, Team::lanes, Across);
        if (walker == 0) finish(tile, together, vector, sums);
      }
    }
  }

  template <class Entries>
  LONGSTRIDE_INLINE void stage(const Team& team, const Tile&, const Entries& loaded,
                               Shared& shared) const {
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Entries::batch; ++j) {
      shared.entries[team.lane() + j * Team::lanes] = {loaded.values[j],
                                                       loaded.columns[j] * pass.x.row_stride};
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
        return pass.finish_pair(tile.first_row() + piece, vector, {sums[0], sums[1]});
      }
    }
    LONGSTRIDE_UNROLL
    for (int s = 0; s < width; ++s) {
      const int column = vector + s * (Pack == 2 ? 1 : Across);
      if (is_wanted(column)) tile.finish(pass, piece, column, sums[s]);
    }
  }
};

}  // namespace longstride::detail::spmv
