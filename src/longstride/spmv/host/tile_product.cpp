#include <longstride/spmv/host/tile_product.hpp>

#include <atomic>
#include <cmath>
#include <optional>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/elementwise/host/widen.hpp>

namespace longstride::detail::spmv {
namespace {

using arch::InstructionSet;

constexpr int partner_lane(int lane, int) { return lane ^ 1; }

/// As many neighbouring elements of a row of x or y as fill `Bytes`. An element has Count parts.
template <class Real, int Count, int Bytes>
struct Pack {
  using Lanes = std::conditional_t<Bytes == sizeof(Real), Real, arch::Vector<Real, Bytes>>;
  static constexpr int lane_count = Bytes / sizeof(Real);
  static constexpr Index element_bytes = Count * sizeof(Real);

  Lanes lanes{};

  LONGSTRIDE_INLINE static Real& part_at(std::byte* first, Index stride, int lane) {
    return reinterpret_cast<Real*>(first + lane / Count * stride)[lane % Count];
  }

  LONGSTRIDE_INLINE void gather(std::byte* first, Index stride) {
    [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      lanes = Lanes{part_at(first, stride, Lane)...};
    }(std::make_integer_sequence<int, lane_count>());
  }

  LONGSTRIDE_INLINE void load(std::byte* first, Index stride) {
    if (lane_count == 1 || stride != element_bytes) return gather(first, stride);
    std::memcpy(&lanes, first, Bytes);
  }

  LONGSTRIDE_INLINE void store(std::byte* first, Index stride) const {
    if constexpr (lane_count == 1) {
      part_at(first, stride, 0) = lanes;
    } else if (stride == element_bytes) {
      std::memcpy(first, &lanes, Bytes);
    } else {
#pragma GCC unroll 8
      for (int lane = 0; lane < lane_count; ++lane) part_at(first, stride, lane) = lanes[lane];
    }
  }

  LONGSTRIDE_INLINE void add_i_times(const Lanes& more) {
    Lanes swapped;
    Lanes signs{};
    arch::shuffle<partner_lane>(swapped, more, more);
    for (int lane = 0; lane < lane_count; ++lane) signs[lane] = lane % 2 == 0 ? -1 : 1;
    lanes += signs * swapped;
  }

  /// A real coefficient scales each part alone, so that an infinite part does not spoil the other.
  LONGSTRIDE_INLINE void scale(const Real (&coefficient)[2]) {
    const Lanes before = lanes;
    lanes *= coefficient[0];
    if constexpr (Count == 2) {
      if (coefficient[1] != 0) add_i_times(coefficient[1] * before);
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool has_nan() const {
    bool found = false;
    for (int lane = 0; lane < lane_count; ++lane) found |= std::isnan(lanes[lane]);
    return found;
  }

  /// Adds a complex entry times `x`, and leaves out the products with a zero imaginary part.
  void add_exactly(const Real* entry, const Pack& x) {
    for (int real = 0; real < lane_count; real += 2) {
      const bool has_x_part = x.lanes[real + 1] != 0;
      lanes[real] += entry[0] * x.lanes[real];
      if (has_x_part) lanes[real + 1] += entry[0] * x.lanes[real + 1];
      if (entry[1] == 0) continue;
      if (has_x_part) lanes[real] -= entry[1] * x.lanes[real + 1];
      lanes[real + 1] += entry[1] * x.lanes[real];
    }
  }
};

/// Among the partial sums of a pass.
Index carry_place(const RowTiles& tiles, Index tile, Index vector) {
  return 2 * vector * tiles.count + tile;
}
Index tail_place(const RowTiles& tiles, Index tile, Index vector) {
  return carry_place(tiles, tile, vector) + tiles.count;
}

/// A tile, and the first column of x and y for it.
struct TileJob {
  const StoredRows& stored;
  const SpmvOperands& pass;
  std::byte* carries;
  Index tile;
  Mark first;
  Mark last;
  const void* values;  ///< From its first entry on, in the vectors' type.
  Index vector;
};

bool is_zero(const Parts& value) { return value.real == 0 && value.imaginary == 0; }

/// y = alpha sum + beta y.
template <class Real>
struct Update {
  Real alpha[2];
  Real beta[2];
  bool multiplies;
  bool reads_y;

  explicit Update(const SpmvOperands& pass)
      : alpha{static_cast<Real>(pass.alpha.real), static_cast<Real>(pass.alpha.imaginary)},
        beta{static_cast<Real>(pass.beta.real), static_cast<Real>(pass.beta.imaginary)},
        multiplies(!is_zero(pass.alpha)),
        reads_y(!is_zero(pass.beta)) {}

  template <class Elements>
  LONGSTRIDE_INLINE void operator()(Elements& sum, std::byte* y, Index stride) const {
    sum.scale(alpha);
    if (reads_y) {
      Elements old;
      old.load(y, stride);
      old.scale(beta);
      sum.lanes = multiplies ? sum.lanes + old.lanes : old.lanes;
    }
    sum.store(y, stride);
  }
};

/// One tile times Width columns of x. With IsDense, neighbouring elements of x are contiguous:
/// those of a column if there is one, and otherwise those of a row.
template <class Real, int Count, class Column, int Width, bool IsDense, int VectorBytes>
class TileProduct {
  static constexpr int element_bytes = Count * sizeof(Real);
  static constexpr int pack_bytes = smaller(Width * element_bytes, IsDense ? VectorBytes : 16);
  static constexpr int pack_columns = pack_bytes / element_bytes;
  static constexpr int packs = Width / pack_columns;
  static constexpr bool is_near = std::is_same_v<Column, std::int16_t>;
  using Elements = Pack<Real, Count, pack_bytes>;
  /// Of x times the entries' real parts, and times their imaginary parts.
  using Sums = Elements[Count][packs];

 public:
  LONGSTRIDE_INLINE explicit TileProduct(const TileJob& job)
      : first_entry_(job.first.entry),
        columns_(static_cast<const Column*>(is_near
                                                ? static_cast<const void*>(job.stored.near_columns)
                                                : job.stored.rows.columns.data) +
                 first_entry_),
        values_(static_cast<const Real*>(job.values)),
        x_(job.pass.x.data + job.vector * job.pass.x.stride[1]),
        row_stride_(IsDense && Width == 1 ? element_bytes : job.pass.x.stride[0]),
        column_stride_(job.pass.x.stride[1]) {}

  LONGSTRIDE_INLINE void run(const TileJob& job) const {
    // Local copies stay in registers, whatever is stored to y.
    const RowTiles tiles = job.stored.tiles;
    const auto end_of = [&](Index row) -> int {
      std::uint16_t low_bits = 0;
      std::memcpy(&low_bits, tiles.row_ends + row * tiles.row_end_stride, sizeof(low_bits));
      return static_cast<std::uint16_t>(low_bits - first_entry_);
    };
    const SpmvOperands& pass = job.pass;
    const Update<Real> update(pass);
    const int kept_bits = update.multiplies ? UINT16_MAX : 0;  // Else all rows count as empty.
    const Index down = pass.y.stride[0];
    const Index across = pass.y.stride[1];
    Span rows{job.first.row, job.last.row};
    std::byte* const y = pass.y.data + job.vector * across;

    Index entry = 0;
    if (update.multiplies && rows.size() > 0 && job.first.splits_row) {
      leave_partial_sums(job, rows.begin, entry, end_of(rows.begin),
                         tail_place(tiles, job.tile, job.vector));
      ++rows.begin;
    }
    for (Index row = rows.begin; row < rows.end; ++row) {
      Sums sums;
      add_row(row, entry, end_of(row) & kept_bits, sums);
#pragma GCC unroll 8
      for (Index p = 0; p < packs; ++p)
        update(sums[0][p], y + row * down + p * pack_columns * across, across);
    }
    const Index end = (job.last.entry - first_entry_) & kept_bits;
    if (entry < end)
      leave_partial_sums(job, rows.end, entry, end, carry_place(tiles, job.tile, job.vector));
  }

 private:
  LONGSTRIDE_INLINE void leave_partial_sums(const TileJob& job, Index row, Index& entry, Index end,
                                            Index place) const {
    const Index stride = carry_place(job.stored.tiles, 0, 1) * element_bytes;
    Sums sums;
    add_row(row, entry, end, sums);
#pragma GCC unroll 8
    for (Index p = 0; p < packs; ++p) {
      sums[0][p].store(job.carries + place * element_bytes + p * pack_columns * stride, stride);
    }
  }

  /// Advances `entry` to `end`, and leaves the whole sums in the first of their parts.
  LONGSTRIDE_INLINE void add_row(Index row, Index& entry, Index end, Sums& sums) const {
    std::byte* x = x_ + (is_near ? row * row_stride_ : 0);
    [[maybe_unused]] const Index begin = entry;
    // With few sums, each addition would wait for the one before.
    constexpr int ways = larger(4 / (packs * Count), 1);
    if (ways > 1 && end - entry >= 4) {
      Sums more[ways];
      for (; end - entry >= ways; entry += ways) {
#pragma GCC unroll 4
        for (int way = 0; way < ways; ++way) add_entry(x, entry + way, more[way]);
      }
#pragma GCC unroll 4
      for (const Sums& share : more) {
        for (int part = 0; part < Count; ++part) {
          for (int p = 0; p < packs; ++p) sums[part][p].lanes += share[part][p].lanes;
        }
      }
    }
    for (; entry < end; ++entry) add_entry(x, entry, sums);
    if constexpr (Count == 2) {
#pragma GCC unroll 8
      for (int p = 0; p < packs; ++p) {
        sums[0][p].add_i_times(sums[1][p].lanes);
        if (sums[0][p].has_nan()) [[unlikely]]
          add_again(x, {begin, end}, p, sums[0][p]);
      }
    }
  }

  /// A NaN may only be an infinity times a zero imaginary part.
  LONGSTRIDE_INLINE void add_again(std::byte* x, Span entries, Index pack, Elements& result) const {
    Elements sum;
    for (Index entry = entries.begin; entry < entries.end; ++entry) {
      Elements loaded;
      loaded.gather(x + columns_[entry] * row_stride_ + pack * pack_columns * column_stride_,
                    column_stride_);
      sum.add_exactly(values_ + entry * Count, loaded);
    }
    result = sum;
  }

  LONGSTRIDE_INLINE void add_entry(std::byte* x, Index entry, Sums& sums) const {
    std::byte* row = x + columns_[entry] * row_stride_;
#pragma GCC unroll 8
    for (Index p = 0; p < packs; ++p) {
      Elements loaded;
      if constexpr (IsDense) {
        loaded.load(row + p * pack_bytes, element_bytes);
      } else {
        loaded.gather(row + p * pack_columns * column_stride_, column_stride_);
      }
      for (int part = 0; part < Count; ++part) {
        sums[part][p].lanes += values_[entry * Count + part] * loaded.lanes;
      }
    }
  }

  Index first_entry_;
  const Column* columns_;
  const Real* values_;
  std::byte* x_;
  Index row_stride_;
  Index column_stride_;
};

template <class Real, int Count, class Column, int Width, bool IsDense>
struct MultiplyTile {
  template <InstructionSet Set>
  static void run(const TileJob& job) {
    TileProduct<Real, Count, Column, Width, IsDense, arch::vector_bytes(Set)>(job).run(job);
  }
};

/// Takes the columns of `job` Width at a time, and the rest in narrower groups.
template <class Real, int Count, class Column, int Width>
void multiply_columns(TileJob job, bool has_wide_vectors) {
  using Dense = MultiplyTile<Real, Count, Column, Width, true>;
  using Strided = MultiplyTile<Real, Count, Column, Width, false>;
  const Array& x = job.pass.x;
  // Only rows of x fill wider vectors, and two of 32 bytes serve as well as one of 64.
  constexpr InstructionSet wide = Width > 1 ? InstructionSet::avx2 : InstructionSet::generic;
  const auto multiply = x.stride[Width > 1 ? 1 : 0] != x.element_bytes
                            ? arch::compiled_for<InstructionSet::generic, Strided, TileJob>()
                        : has_wide_vectors
                            ? arch::compiled_for<wide, Dense, TileJob>()
                            : arch::compiled_for<InstructionSet::generic, Dense, TileJob>();
  for (; x.extent[1] - job.vector >= Width; job.vector += Width) multiply(job);
  if constexpr (Width > 1) {
    multiply_columns<Real, Count, Column, (Width > 4 ? Width / 2 : 1)>(job, has_wide_vectors);
  }
}

template <class Real, int Count>
void add_carries(const RowTiles& tiles, const SpmvOperands& pass, const Real* all_carries) {
  using Element = Pack<Real, Count, Count * sizeof(Real)>;
  const Update<Real> update(pass);
  for (Index tile = 0, count = 0; tile < tiles.count; tile += larger<Index>(count, 1)) {
    const Mark* next = tiles.marks + tile + 1;
    for (count = 0; next[count].splits_row && next[count].row == next->row;) ++count;
    for (Index vector = 0; count > 0 && vector < pass.y.extent[1]; ++vector) {
      const Real* carries = all_carries + carry_place(tiles, tile, vector) * Count;
      const Real* tail = all_carries + tail_place(tiles, tile + count, vector) * Count;
      Real totals[Count];
      for (int part = 0; part < Count; ++part) {
        double total = 0;
        for (Index i = 0; i < count; ++i) total += carries[i * Count + part];
        totals[part] = static_cast<Real>(total + tail[part]);
      }
      std::byte* place = pass.y.data + next->row * pass.y.stride[0] + vector * pass.y.stride[1];
      Element sum;
      sum.gather(reinterpret_cast<std::byte*>(totals), 0);
      update(sum, place, 0);
    }
  }
}

template <class Real, int Count>
void multiply(const HostExecutor& host, const StoredRows& stored, const SpmvOperands& pass,
              std::byte* carries) {
  constexpr int width = tuning::pass_width<Real[Count]>;
  const bool has_wide_vectors = arch::best_instruction_set() != InstructionSet::generic;
  const Csr& rows = stored.rows;
  const RowTiles& tiles = stored.tiles;
  const auto multiply_tile =
      stored.near_columns != nullptr ? multiply_columns<Real, Count, std::int16_t, width>
      : rows.columns.wide            ? multiply_columns<Real, Count, Index, width>
                                     : multiply_columns<Real, Count, std::uint32_t, width>;
  std::atomic<bool> splits_rows = false;
  const auto multiply_share = [&](Span mine) {
    std::optional<TileMarks> found;
    if (rows.offsets.data != nullptr) found.emplace(rows, mine.begin);
    Real widened[2 * tuning::host_tile_items * Count];
    Mark first = found ? found->next() : tiles.marks[mine.begin];
    for (Index tile = mine.begin; tile < mine.end; ++tile) {
      if (found) tiles.marks[tile + 1] = found->next();
      const Mark last = tiles.marks[tile + 1];
      const std::byte* values =
          static_cast<const std::byte*>(rows.values) + first.entry * element_bytes(rows.type);
      const bool widens = rows.type != pass.type;
      if (widens) widen_line<Real, Count>(rows.type, values, last.entry - first.entry, widened);
      multiply_tile({stored, pass, carries, tile, first, last,
                     widens ? static_cast<const void*>(widened) : values, 0},
                    has_wide_vectors);
      if (last.splits_row && !splits_rows.load(std::memory_order_relaxed)) splits_rows = true;
      first = last;
    }
  };
  host.run_shares(
      "longstride::spmv::tile_product", tiles.count,
      smaller(host.workers_for(tiles.count * pass.x.extent[1], tuning::host_grain_tiles),
              tiles.count),
      multiply_share);
  if (splits_rows && !is_zero(pass.alpha))
    add_carries<Real, Count>(tiles, pass, reinterpret_cast<const Real*>(carries));
}

}  // namespace

TileMarks::TileMarks(const Csr& rows, Index first_tile)
    : sequence_(rows.offsets, rows.row_count),
      row_count_(rows.row_count),
      item_count_(sequence_.size()),
      item_(first_tile * tuning::host_tile_items),
      row_(sequence_.row_of(item_)) {}

Mark TileMarks::next() {
  const Index item = smaller(item_, item_count_);
  Index row = smaller(row_ + rows_of_a_tile_, row_count_);
  while (sequence_.first_item(row) > item) --row;
  while (row < row_count_ && sequence_.first_item(row + 1) <= item) ++row;
  rows_of_a_tile_ = row - row_;
  row_ = row;
  item_ += tuning::host_tile_items;
  return sequence_.mark_at(item, row, tuning::host_tile_items);
}

void multiply_tiles_on_host(const HostExecutor& host, const StoredRows& stored,
                            const SpmvOperands& pass, std::byte* carries) {
  switch (pass.type) {
    case ScalarType::float32:
      return multiply<float, 1>(host, stored, pass, carries);
    case ScalarType::float64:
      return multiply<double, 1>(host, stored, pass, carries);
    case ScalarType::complex64:
      return multiply<float, 2>(host, stored, pass, carries);
    default:
      return multiply<double, 2>(host, stored, pass, carries);
  }
}

}  // namespace longstride::detail::spmv
