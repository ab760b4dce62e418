#pragma once

// Rows of C that are the sum of a few short, sorted rows of B. One thread merges them in its
// registers, which takes no table, no atomic and no sort.

#include <longstride/spgemm/team/row_products.hpp>

namespace longstride::detail::spgemm {

/// B has fewer than 2^32 entries, and the row of A at most Ways.
template <class Value, class Column, int Ways>
class RowMerger {
 public:
  LONGSTRIDE_INLINE RowMerger(const Entries& a, const Entries& b, Span mine) : b_(b) {
    const auto count = static_cast<int>(mine.size());
    Index b_rows[Ways];
    LONGSTRIDE_UNROLL
    for (int w = 0; w < Ways; ++w) b_rows[w] = w < count ? a.columns[mine.begin + w] : 0;
    LONGSTRIDE_UNROLL
    for (int w = 0; w < Ways; ++w) {
      next_[w] = w < count ? b.offsets.low(b_rows[w]) : 0;
      end_[w] = w < count ? b.offsets.low(b_rows[w] + 1) : 0;
      a_values_[w] = w < count ? a.value<Value>(mine.begin + w) : Value{};
    }
    LONGSTRIDE_UNROLL
    for (int w = 0; w < Ways; ++w) load_head(w);
  }

  /// Those that are left.
  [[nodiscard]] LONGSTRIDE_INLINE Key products() const {
    Key count = 0;
    LONGSTRIDE_UNROLL
    for (int w = 0; w < Ways; ++w) count += end_[w] - next_[w];
    return count;
  }

  /// The least column that is left, or no_column.
  [[nodiscard]] LONGSTRIDE_INLINE Column least() const {
    Column column = heads_[0];
    LONGSTRIDE_UNROLL
    for (int w = 1; w < Ways; ++w) column = smaller(column, heads_[w]);
    return column;
  }

  /// Moves past the least column, and returns its sum.
  LONGSTRIDE_INLINE Value take(Column column) {
    // All loads start before any is used.
    bool meets[Ways];
    Value values[Ways]{};
    LONGSTRIDE_UNROLL
    for (int w = 0; w < Ways; ++w) {
      meets[w] = heads_[w] == column;
      if (meets[w]) values[w] = b_.value<Value>(next_[w]);
      next_[w] += meets[w] ? 1 : 0;
      if (meets[w]) heads_[w] = no_column<Column>;
      if (meets[w] && next_[w] != end_[w]) heads_[w] = b_.column<Column>(next_[w]);
    }
    Value sum{};
    if constexpr (!std::is_same_v<Value, NoValue>) {
      LONGSTRIDE_UNROLL
      for (int w = 0; w < Ways; ++w) {
        if (meets[w]) sum += a_values_[w] * values[w];
      }
    }
    return sum;
  }

 private:
  LONGSTRIDE_INLINE void load_head(int w) {
    heads_[w] = next_[w] != end_[w] ? b_.column<Column>(next_[w]) : no_column<Column>;
  }

  const Entries& b_;
  Column heads_[Ways];
  Key next_[Ways];
  Key end_[Ways];
  Value a_values_[Ways];
};

/// A thread for each row of C, which sets its offset if C has offsets, and then skips the rows of
/// the bins. A warp collects a few entries of each of its rows in scratch memory, so that
/// neighbouring lanes write neighbouring entries.
template <class Team, class Scalar, class Column, int Ways>
struct MultiplyMergedRows {
  static constexpr int threads = 128;
  static constexpr int teams_per_processor =
      (sizeof(Scalar) + sizeof(Column) > 12 ? 4 : 6) * (Ways < tuning::merged_ways ? 3 : 2) / 2;
  static constexpr int buffered = 8;

  struct WarpBuffer {
    Scalar values[buffered][Team::lanes + 2];
    Column columns[buffered][Team::lanes + 4];
    Index first_entries[Team::lanes];
    int lengths[Team::lanes];
  };
  static constexpr int scratch_bytes = threads / Team::lanes * sizeof(WarpBuffer);

  Inputs in;
  Entries c;
  Index row_count;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index row = team.rank() * threads + team.thread();
    Span mine;
    Span entries;
    if (row < row_count) {
      mine = in.a.row(row);
      entries = {in.arrays.offsets[row], in.arrays.offsets[row + 1]};
      if (c.offsets.data != nullptr) {
        if (row == 0) c.offsets.array().set(0, 0);
        c.offsets.array().set(row + 1, entries.end);
      }
      if (in.arrays.work_of(row) != RowArrays::merged) mine = entries = {};
    }
    const auto length = static_cast<int>(entries.size());
    RowMerger<Scalar, Column, Ways> merger(in.a, in.b, mine);

    const bool buffers = team.ballot(length > 2) != 0;
    WarpBuffer& buffer = team.template scratch<WarpBuffer>()[team.warp()];
    buffer.first_entries[team.lane()] = entries.begin;
    buffer.lengths[team.lane()] = length;
    for (int done = 0; team.ballot(done < length) != 0; done += buffered) {
      LONGSTRIDE_NO_UNROLL
      for (int i = 0; i < smaller(length - done, int{buffered}); ++i) {
        const Column column = merger.least();
        const Scalar sum = merger.take(column);
        if (buffers) {
          buffer.columns[i][team.lane()] = column;
          buffer.values[i][team.lane()] = sum;
        } else {
          write(entries.begin + i, column, sum);
        }
      }
      if (buffers) flush(team, buffer, done);
    }
  }

  LONGSTRIDE_INLINE void flush(const Team& team, const WarpBuffer& buffer, int done) const {
    team.warp_barrier();
    const int i = team.lane() % buffered;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < buffered; ++step) {
      const int owner = step * (Team::lanes / buffered) + team.lane() / buffered;
      if (done + i < buffer.lengths[owner]) {
        write(buffer.first_entries[owner] + (done + i), buffer.columns[i][owner],
              buffer.values[i][owner]);
      }
    }
    team.warp_barrier();
  }

  LONGSTRIDE_INLINE void write(Index entry, Column column, const Scalar& sum) const {
    if (!in.knows_columns) c.set_column(entry, static_cast<Index>(column));
    static_cast<Scalar*>(c.values)[entry] = sum;
  }
};

}  // namespace longstride::detail::spgemm
