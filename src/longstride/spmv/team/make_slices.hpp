#pragma once

#include <longstride/base/unaligned.hpp>
#include <longstride/core/allocate.hpp>
#include <longstride/core/ranges.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/loops.hpp>
#include <longstride/primitives/prefix_sum.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/spmv/plan.hpp>
#include <longstride/spmv/tuning.hpp>

namespace longstride::detail::spmv {

inline constexpr std::uint32_t no_column = UINT32_MAX;

/// A warp finds the steps of its slice and the width of their deltas. Once those are summed and
/// the slices have memory, it writes the bases and the deltas.
template <class Team>
struct EncodeSliceColumns {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_processor = 4;
  static constexpr int scratch_bytes = 0;

  Csr rows;
  RowSlices slices;
  Index most_steps;
  Index refusal;  ///< More steps than all slices together may have.

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index slice = team.rank() * (threads / Team::lanes) + team.warp();
    if (slice >= slices.count) return;
    const Index row = smaller(slice * Team::lanes + team.lane(), rows.row_count);
    const Span entries{rows.offsets[row], rows.offsets[smaller(row + 1, rows.row_count)]};
    if (slices.bases == nullptr) {
      measure(team, entries, slices.starts[slice]);
    } else {
      encode(team, entries, slices.starts[slice], slices.starts[slice + 1]);
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE std::uint32_t column_at(Span entries, Index step) const {
    return step < entries.size() ? static_cast<std::uint32_t>(rows.columns[entries.begin + step])
                                 : no_column;
  }

  LONGSTRIDE_INLINE void measure(const Team& team, Span entries, SliceStart& size) const {
    const Index steps = greatest_of_warp(team, entries.size());
    int width = 0;
    for (Index step = 0; step < steps && steps <= most_steps; ++step) {
      const std::uint32_t column = column_at(entries, step);
      const std::uint32_t delta = column - least_of_warp(team, column);
      if (column == no_column) {
        width = larger(width, 1);
      } else if (delta != static_cast<std::uint32_t>(team.lane())) {
        width = larger(width, delta < UINT8_MAX ? 1 : delta < UINT16_MAX ? 2 : 4);
      }
    }
    width = greatest_of_warp(team, width);
    if (team.lane() == 0) size = {steps <= most_steps ? steps : refusal, steps * width};
  }

  LONGSTRIDE_INLINE void encode(const Team& team, Span entries, const SliceStart& start,
                                const SliceStart& next) const {
    const Index steps = next.step - start.step;
    const Index bytes = next.delta - start.delta;
    for (Index step = 0; step < steps; ++step) {
      const std::uint32_t column = column_at(entries, step);
      const std::uint32_t base = least_of_warp(team, column);
      const std::uint32_t delta = column == no_column ? no_column : column - base;
      if (team.lane() == 0) slices.bases[start.step + step] = base;
      if (bytes == 0) continue;
      void* deltas = slices.deltas + start.delta * Team::lanes;
      const Index place = step * Team::lanes + team.lane();
      if (bytes == steps) {
        static_cast<std::uint8_t*>(deltas)[place] = static_cast<std::uint8_t>(delta);
      } else if (bytes == 2 * steps) {
        static_cast<std::uint16_t*>(deltas)[place] = static_cast<std::uint16_t>(delta);
      } else {
        static_cast<std::uint32_t*>(deltas)[place] = delta;
      }
    }
  }
};

struct SliceSizes {
  using value_type = SliceStart;

  RowSlices slices;

  [[nodiscard]] LONGSTRIDE_INLINE SliceStart load(Index slice) const {
    return slice < slices.count ? slices.starts[slice] : SliceStart{};
  }
  LONGSTRIDE_INLINE void store(Index slice, const SliceStart& sum) const {
    slices.starts[slice] = sum;
  }
};

/// Gives `format` slices with columns but no values yet, unless padding would make them larger than
/// `budget` bytes or one would hold up the others. Waits for `exec`.
template <class Team, class Exec>
bool try_slices(const Exec& exec, const Csr& rows, Index entry_count, Index budget,
                SpmvFormat& format) {
  constexpr const char* label = "longstride::spmv::slices";
  constexpr int warps = tuning::threads / Team::lanes;
  if (entry_count == 0 || rows.column_count > Index{no_column}) return false;
  const Index resident_warps = resident_threads<Team>(exec) / Team::lanes;
  RowSlices slices{ceil_div(rows.row_count, Team::lanes)};
  slices.warps_shift =
      tuning::slice_warps_shift(slices.count, entry_count / rows.row_count, resident_warps, warps);
  slices.run = tuning::slices_of_a_warp(slices.count, entry_count / rows.row_count, resident_warps);
  Buffer starts = allocate<SliceStart>(label, exec, slices.count + 1);
  slices.starts = starts.data<SliceStart>();
  const auto run_encoder = [&] {
    const Index most_steps = tuning::most_steps_of_a_warp(entry_count, resident_warps)
                             << slices.warps_shift;
    launch_teams<Team>(label, exec, ceil_div(slices.count, warps),
                       EncodeSliceColumns<Team>{rows, slices, most_steps, budget});
  };
  run_encoder();
  SliceStart total;
  exclusive_sum(label, exec, slices.count + 1, SliceSizes{slices}, total);
  const Index value_bytes = total.step * Team::lanes * element_bytes(rows.type);
  const Index delta_bytes = total.delta * Team::lanes;
  const Index column_bytes = delta_bytes + total.step * bytes_of<std::uint32_t>;
  if (starts.bytes() + column_bytes + value_bytes > budget) return false;

  format.row_storage = std::move(starts);
  format.column_storage = allocate(label, exec, column_bytes);
  format.value_storage = allocate(label, exec, value_bytes);
  slices.deltas = format.column_storage.data();
  slices.bases = reinterpret_cast<std::uint32_t*>(slices.deltas + delta_bytes);
  run_encoder();
  format.stored.slices = slices;
  return true;
}

template <class Scalar>
struct CopySliceValues {
  IndexArray offsets;
  Index row_count;
  SourceValues<Scalar> given;
  bool conjugates;
  const SliceStart* starts;
  int lanes_shift;
  Scalar* values;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index slice = row >> lanes_shift;
    const Index first = starts[slice].step;
    const Index steps = starts[slice + 1].step - first;
    const Span entries{offsets[smaller(row, row_count)], offsets[smaller(row + 1, row_count)]};
    Scalar* mine = values + ((first - slice) << lanes_shift) + row;
    constexpr int batch = 4;
    for (Index step = 0; step < steps; step += batch) {
      Scalar loaded[batch] = {};
      LONGSTRIDE_UNROLL
      for (int j = 0; j < batch; ++j) {
        const Index entry = entries.begin + step + j;
        if (entry < entries.end) loaded[j] = given[entry];
      }
      LONGSTRIDE_UNROLL
      for (int j = 0; j < batch; ++j) {
        if (step + j < steps) mine[(step + j) << lanes_shift] = conjugate_if(conjugates, loaded[j]);
      }
    }
  }
};

/// `offsets` are those of op(M), and `values` those of M.
template <class Team, class Exec>
void copy_slice_values(const char* label, const Exec& exec, IndexArray offsets, const void* values,
                       const SpmvFormat& format) {
  const StoredRows& stored = format.stored;
  with_scalar(stored.rows.type, [&]<class Scalar>(Scalar) {
    launch_range(label, exec, stored.slices.count * Team::lanes,
                 CopySliceValues<Scalar>{offsets,
                                         stored.rows.row_count,
                                         {format.applied, values},
                                         format.orientation.conjugates,
                                         stored.slices.starts,
                                         Team::lanes_shift,
                                         format.value_storage.data<Scalar>()});
  });
}

}  // namespace longstride::detail::spmv
