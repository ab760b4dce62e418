#pragma once

// How a warp works through compressed rows that nobody has analysed. It finds its share of the
// RowSequence by a search, and takes that one tile of entries at a time. The pieces of a row that
// several shares split are added by the warp that finishes last.

#include <longstride/primitives/last_arrival.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/spmv/pass.hpp>
#include <longstride/spmv/team/tile_entries.hpp>

namespace longstride::detail::spmv {

template <class Scalar>
struct RowShares {
  Csr rows;

  tuning::ShareRule rule;

  Index warps;  ///< Of the launch. Each takes every so many shares.
  /// For each share, the columns of its tail and then those of its carry.
  Scalar* split_sums;
  ArrivalCounter* arrivals;  ///< By the share in which a split row begins.
};

/// A tile's pieces are the rows that end in it, and then the open one that follows, perhaps empty.
/// The first piece goes on from the open one of the tile before.
template <class Team, class Scalar, int Width>
class TileWalk {
  enum Split : std::uint8_t { tail, carry };

 public:
  static constexpr int capacity = tuning::tile_entries;
  static constexpr int batch = capacity / Team::lanes;

  using Rows = RowShares<Scalar>;

  struct Share {
    Index number;
    int size;
    bool is_last;  ///< Of this warp.
  };

  struct Shared {
    Share share;                 ///< Here, since registers are short.
    Scalar open_sums[2][Width];  ///< Tiles take the two in turn.
    Scalar tail_sums[Width];
    Index split_rows[2];  ///< By Split, or -1.
    std::uint16_t bounds[capacity + 1];
  };

  /// With one column of up to 8 bytes.
  static constexpr int teams_per_processor = 8;

  template <bool MayWiden, class Use, class Sum>
  LONGSTRIDE_INLINE static void run(const Team& team, Index warp, const Rows& shares,
                                    const SpmvPass<Scalar>& pass, Shared& shared, const Use& use,
                                    const Sum& sum) {
    for (Index share = warp; true;) {
      const RowSequence sequence(shares.rows.offsets, shares.rows.row_count);
      const Index items = sequence.size();
      const int size = shares.rule.items_of_a_share(items);
      if (share * size >= items) return;
      if (team.lane() == 0) shared.share = {share, size, (share + shares.warps) * size >= items};
      TileWalk tile(team, shares.rows, shared, sequence, detail::tile(items, size, share), size);
      do {
        with_pointer_to(shares.rows.columns, [&]<class Column>(const Column* columns) {
          const TileEntries<Team, Scalar, Column, MayWiden> loaded(
              shares.rows, columns, tile.first_entry_ + team.lane(), tile.entries() - team.lane());
          with_pointer_to(shares.rows.offsets,
                          [&](const auto* offsets) { tile.find_rows(team, offsets); });
          use(tile, loaded);
        });
        team.warp_barrier();
        sum(tile);
        team.warp_barrier();
      } while (tile.advance(team));
      LONGSTRIDE_NO_UNROLL
      for (int split = tail; split <= carry; ++split) {
        if (shared.split_rows[split] >= 0)
          tile.hand_over(team, shares, pass, static_cast<Split>(split));
      }
      if (shared.share.is_last) return;
      share = shared.share.number + shares.warps;
      team.warp_barrier();
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE int entries() const {
    return smaller(entries_left_, int{capacity});
  }
  [[nodiscard]] LONGSTRIDE_INLINE int pieces() const { return rows_ + 1; }
  [[nodiscard]] LONGSTRIDE_INLINE Index first_row() const { return first_row_; }
  [[nodiscard]] LONGSTRIDE_INLINE bool is_whole_row(int piece) const {
    return piece > 0 && piece < rows_;
  }

  [[nodiscard]] LONGSTRIDE_INLINE int bound(int piece) const {
    return shared_.bounds[smaller(piece, pieces())];
  }

  LONGSTRIDE_INLINE void finish(const SpmvPass<Scalar>& pass, int piece, int vector,
                                Scalar sum) const {
    if (piece == 0) sum += shared_.open_sums[turn_][vector];
    if (piece == rows_) {
      shared_.open_sums[turn_ ^ 1][vector] = sum;
    } else if (piece == 0 && starts_with_tail_) {
      shared_.tail_sums[vector] = sum;
    } else {
      pass.finish_row(first_row_ + piece, vector, sum);
    }
  }

 private:
  /// Half of the warp looks for each end of the share.
  LONGSTRIDE_INLINE TileWalk(const Team& team, const Csr& rows, Shared& shared,
                             const RowSequence& sequence, Span items, int size)
      : shared_(shared) {
    constexpr int half = Team::lanes / 2;
    const Index item = team.lane() < half ? items.begin : items.end;
    const Index row = last_where_in_half(team, rows.row_count + 1,
                                         [&](Index r) { return sequence.first_item(r) <= item; });
    const Mark mine = sequence.mark_at(item, row, tuning::longest_whole(size));
    const auto splits = team.ballot(mine.splits_row);
    first_row_ = team.shuffle(mine.row, 0);
    first_entry_ = team.shuffle(mine.entry, 0);
    rows_left_ = team.shuffle(static_cast<int>(mine.row - first_row_), half);
    entries_left_ = team.shuffle(static_cast<int>(mine.entry - first_entry_), half);
    starts_with_tail_ = (splits & 1) != 0;
    // A quarter more than a tile has in the mean.
    rows_seen_ =
        smaller(rows_left_ * (capacity * 5 / 4) / larger(entries_left_, 1) + 2, int{capacity});

    if (team.lane() < Width) shared.open_sums[0][team.lane()] = Scalar{};
    if (team.lane() == 0)
      shared.split_rows[tail] = starts_with_tail_ && rows_left_ > 0 ? first_row_ : -1;
    if (team.lane() == half) shared.split_rows[carry] = mine.splits_row ? mine.row : -1;
  }

  /// The last row that it looks at stays open, even if it ends here.
  template <class Offset>
  LONGSTRIDE_INLINE void find_rows(const Team& team, const Offset* offsets) {
    const Offset* row_ends = offsets + first_row_ + 1 + team.lane();
    const int seen = smaller(rows_seen_, rows_left_ + 1);
    int ends[batch];
    LONGSTRIDE_UNROLL
    for (int j = 0; j < batch; ++j) {
      const bool is_known = j * Team::lanes < seen && j * Team::lanes < rows_left_ - team.lane();
      ends[j] =
          is_known ? static_cast<int>(row_ends[j * Team::lanes] - static_cast<Offset>(first_entry_))
                   : capacity + 1;
    }
    if (team.lane() == 0) shared_.bounds[0] = 0;
    int ended = 0;
    LONGSTRIDE_UNROLL
    for (int j = 0; j < batch; ++j) {
      if (j * Team::lanes >= seen) break;
      shared_.bounds[j * Team::lanes + team.lane() + 1] =
          static_cast<std::uint16_t>(smaller(ends[j], entries()));
      ended += count_lanes(team.ballot(ends[j] <= entries()));
    }
    rows_ = smaller(ended, (seen - 1) | (Team::lanes - 1));
  }

  /// Returns whether anything is left.
  LONGSTRIDE_INLINE bool advance(const Team& team) {
    const int taken = shared_.bounds[rows_ + 1];
    team.warp_barrier();
    first_row_ += rows_;
    rows_left_ -= rows_;
    first_entry_ += taken;
    entries_left_ -= taken;
    starts_with_tail_ = starts_with_tail_ && rows_ == 0;
    turn_ ^= 1;
    return rows_left_ > 0 || entries_left_ > 0;
  }

  /// Leaves this share's piece of a split row, and finishes the row if that was the last.
  LONGSTRIDE_INLINE void hand_over(const Team& team, const RowShares<Scalar>& shares,
                                   const SpmvPass<Scalar>& pass, Split split) const {
    const Index share = shared_.share.number;
    const int size = shared_.share.size;
    const Index row = shared_.split_rows[split];
    const Index columns = Width == 1 ? 1 : pass.y.count;
    const auto sums_of = [&](Index which, Split kind) {
      return shares.split_sums + (2 * which + kind) * columns;
    };
    if (team.lane() < columns)
      sums_of(share, split)[team.lane()] =
          (split == tail ? shared_.tail_sums : shared_.open_sums[turn_])[team.lane()];

    const RowSequence sequence(shares.rows.offsets, shares.rows.row_count);
    const Index first = sequence.first_item(row) / size;
    const Index last = (sequence.first_item(row + 1) - 1) / size;
    if (!warp_arrives_last(team, shares.arrivals + first, last - first + 1)) return;
    for (Index vector = 0; vector < columns; ++vector) {
      Scalar sum{};
      LONGSTRIDE_NO_UNROLL
      for (Index next = first + team.lane(); next < last; next += batch * Team::lanes) {
        LONGSTRIDE_UNROLL
        for (int j = 0; j < batch * Team::lanes; j += Team::lanes)
          sum += j < last - next ? sums_of(next + j, carry)[vector] : Scalar{};
      }
      sum = sum_over_lanes(team, sum, Team::lanes);
      if (team.lane() == 0) pass.finish_row(row, vector, sum + sums_of(last, tail)[vector]);
    }
  }

  Shared& shared_;
  Index first_row_;
  Index first_entry_;
  int rows_left_;  ///< That end in this share.
  int entries_left_;
  int rows_seen_;  ///< How many rows a tile looks at.
  int rows_ = 0;   ///< That end in this tile.
  int turn_ = 0;
  bool starts_with_tail_;
};

}  // namespace longstride::detail::spmv
