#pragma once

#include <longstride/arch/streaming.hpp>
#include <longstride/spmv/pass.hpp>
#include <longstride/spmv/team/make_slices.hpp>

namespace longstride::detail::spmv {

/// A warp multiplies a run of slices, or its share of one. Each lane has Width sums: its own row in
/// every column, or with IsAcross one column in several rows, so that a row of x is read together.
/// With a Pack of 2 it then has a pair of columns in half as many rows.
template <class Team, class Scalar, int Width, bool IsAcross, int Pack = 1, class Stored = Scalar>
struct SliceProduct {
  /// Whether registers are better spent on reading x for a whole batch of steps at once.
  static constexpr bool overlaps_steps = Width > 1 && sizeof(Scalar) == 8 &&
                                         (!IsAcross || Pack == 2);
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 || overlaps_steps ? 3 : 4;
  static constexpr int scratch_bytes = sizeof(Scalar) * threads * Width;
  static constexpr int lanes = Team::lanes;
  static constexpr int across = Width / Pack;
  static constexpr int batch = Width == 1 && sizeof(Scalar) <= 8 ? 8 : 4;

  RowSlices slices;
  const Stored* values;
  SpmvPass<Scalar> pass;

  /// A run of slices, in which steps and deltas are counted from its start. Lanes hold what the
  /// warp needs next, so that only the entries and x are waited for.
  struct Run {
    const Stored* values;
    const std::uint32_t* bases;
    const std::byte* deltas;
    int steps;
    int window = -lanes;  ///< The step whose base the first lane holds.
    std::uint32_t base = 0;
  };
  struct Place {
    int step;
    int delta;
  };

  /// With several columns, runs would spread the reads of x beyond the caches.
  LONGSTRIDE_INLINE static int run_of(const RowSlices& slices) {
    return Width == 1 ? slices.run : 1;
  }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const int part = team.warp() & ((1 << slices.warps_shift) - 1);
    const Index warp = team.rank() * (threads / lanes) + team.warp();
    const Index first = smaller((warp >> slices.warps_shift) * run_of(slices), slices.count);
    const auto count = static_cast<int>(smaller<Index>(run_of(slices), slices.count - first));
    const SliceStart origin = slices.starts[first];
    const SliceStart start = slices.starts[first + smaller(team.lane(), count)];
    const Place mine{static_cast<int>(start.step - origin.step),
                     static_cast<int>(start.delta - origin.delta)};
    Run run{values + origin.step * lanes + team.lane(), slices.bases + origin.step,
            slices.deltas + origin.delta * lanes, team.shuffle(mine.step, count)};

    // Warps that share a slice meet at a barrier, even beyond the last.
    LONGSTRIDE_NO_UNROLL
    for (int i = 0; i < (Width == 1 ? larger(count, 1) : 1); ++i) {
      Scalar sums[Width] = {};
      multiply(team, run, team.shuffle(mine, i), team.shuffle(mine, i + 1), part, sums);
      if (slices.warps_shift > 0) join_shares(team, part, sums);
      LONGSTRIDE_UNROLL
      for (int s = 0; s < Width; s += Pack) {
        const Index row = (first + i) * lanes + lane_of(team, s);
        if (part == 0 && row < pass.y.rows && is_wanted(team, s)) {
          if constexpr (Pack == 2) {
            pass.finish_pair(row, vector_of(team, s), {sums[s], sums[s + 1]});
          } else {
            pass.finish_row(row, vector_of(team, s), sums[s]);
          }
        }
      }
    }
  }

  LONGSTRIDE_INLINE void join_shares(const Team& team, int part, Scalar (&sums)[Width]) const {
    Scalar* shared = team.template scratch<Scalar>() + team.thread();
    LONGSTRIDE_UNROLL
    for (Index s = 0; s < Width; ++s) shared[s * threads] = sums[s];
    team.barrier();
    LONGSTRIDE_NO_UNROLL
    for (int other = 1; part == 0 && other < 1 << slices.warps_shift; ++other) {
      LONGSTRIDE_UNROLL
      for (int s = 0; s < Width; ++s) sums[s] += shared[s * threads + other * lanes];
    }
  }

  /// The lane whose row sum `s` belongs to, and its column of x and y.
  LONGSTRIDE_INLINE static int lane_of(const Team& team, int s) {
    return IsAcross ? s / Pack * (lanes / across) + team.lane() / across : team.lane();
  }
  LONGSTRIDE_INLINE static int vector_of(const Team& team, int s) {
    return IsAcross ? team.lane() % across * Pack + s % Pack : s;
  }
  [[nodiscard]] LONGSTRIDE_INLINE bool is_wanted(const Team& team, int s) const {
    return Width == 1 || vector_of(team, s) < static_cast<int>(pass.x.count);
  }

  LONGSTRIDE_INLINE void multiply(const Team& team, Run& run, Place begin, Place end, int part,
                                  Scalar (&sums)[Width]) const {
    const int steps = end.step - begin.step;
    const int bytes = end.delta - begin.delta;
    const std::byte* deltas = run.deltas + begin.delta * lanes;

    LONGSTRIDE_NO_UNROLL
    for (int step = begin.step + part * batch; step < end.step;
         step += batch << slices.warps_shift) {
      const int left = end.step - step;
      Stored entries[batch];
      LONGSTRIDE_UNROLL
      for (int j = 0; j < batch; ++j) {
        entries[j] = j < left ? load(run.values + step * lanes + j * lanes) : Stored{};
      }
      if (step + smaller(left, int{batch}) > run.window + lanes) {
        run.window = step;
        run.base = run.bases[smaller(step + team.lane(), run.steps - 1)];
      }
      std::uint32_t columns[batch];
      const int place = (step - begin.step) * lanes + team.lane();
      if (bytes == 0) {
        LONGSTRIDE_UNROLL
        for (int j = 0; j < batch; ++j) columns[j] = j < left ? team.lane() : no_column;
      } else if (bytes == steps) {
        load_deltas(reinterpret_cast<const std::uint8_t*>(deltas) + place, left, columns);
      } else if (bytes == 2 * steps) {
        load_deltas(reinterpret_cast<const std::uint16_t*>(deltas) + place, left, columns);
      } else {
        load_deltas(reinterpret_cast<const std::uint32_t*>(deltas) + place, left, columns);
      }
      LONGSTRIDE_UNROLL
      for (int j = 0; j < batch; ++j) {
        const std::uint32_t base = team.shuffle(run.base, (step - run.window + j) & (lanes - 1));
        columns[j] += columns[j] == no_column ? 0 : base;
      }
      LONGSTRIDE_UNROLL
      for (int j = 0; j < batch; ++j) {
        if (Width == 1 || overlaps_steps || j < left)
          add_step(team, Scalar(entries[j]), columns[j], sums);
      }
    }
  }

  /// With several columns of x, the hint costs more registers than it gains.
  template <class T>
  LONGSTRIDE_INLINE static T load(const T* from) {
    return Width == 1 ? arch::load_once(from) : *from;
  }

  template <class Delta>
  LONGSTRIDE_INLINE static void load_deltas(const Delta* deltas, int left,
                                            std::uint32_t (&loaded)[batch]) {
    constexpr auto padding = static_cast<Delta>(no_column);
    LONGSTRIDE_UNROLL
    for (int j = 0; j < batch; ++j) {
      const Delta delta = j < left ? load(deltas + j * lanes) : padding;
      loaded[j] = delta == padding ? no_column : delta;
    }
  }

  LONGSTRIDE_INLINE void add_step(const Team& team, const Scalar& entry, std::uint32_t column,
                                  Scalar (&sums)[Width]) const {
    Scalar x[Width];
    LONGSTRIDE_UNROLL
    for (int s = 0; s < Width; s += Pack) {
      const std::uint32_t row = IsAcross ? team.shuffle(column, lane_of(team, s)) : column;
      const bool reads = row != no_column && is_wanted(team, s);
      if constexpr (Pack == 2) {
        const auto pair = reads ? pass.pair_at(pass.x.address(row, vector_of(team, s)))
                                : typename SpmvPass<Scalar>::Pair{};
        x[s] = pair.first;
        x[s + 1] = pair.second;
      } else {
        x[s] = reads ? pass.x.template load<Scalar>(row, vector_of(team, s)) : Scalar{};
      }
    }
    LONGSTRIDE_UNROLL
    for (int s = 0; s < Width; s += Pack) {
      const Scalar value = IsAcross ? team.shuffle(entry, lane_of(team, s)) : entry;
      add_product(sums[s], value, x[s]);
      if constexpr (Pack == 2) add_product(sums[s + 1], value, x[s + 1]);
    }
  }
};

/// Values of a narrower type than Scalar take one column in a pass.
template <class Team, class Scalar, class Exec>
void multiply_slices(const Exec& exec, const StoredRows& stored, const SpmvPass<Scalar>& pass) {
  constexpr int width = tuning::pass_width<Scalar>;
  const RowSlices& slices = stored.slices;
  const auto launch = [&]<class Kernel>(std::type_identity<Kernel>) {
    launch_teams<Team>(
        "longstride::spmv::slice_product", exec,
        ceil_div(ceil_div(slices.count, Kernel::run_of(slices)) << slices.warps_shift,
                 Kernel::threads / Team::lanes),
        Kernel{slices, static_cast<decltype(Kernel::values)>(stored.rows.values), pass});
  };
  if (pass.x.count == 1) {
    with_scalar(stored.rows.type, [&]<class Stored>(Stored) {
      if constexpr (FitsIn<Stored, Scalar>)
        launch(std::type_identity<SliceProduct<Team, Scalar, 1, false, 1, Stored>>());
    });
  } else if (pass.reads_rows_of_x() && pass.has_pairs(pass.x)) {
    launch(std::type_identity<SliceProduct<Team, Scalar, width, true, SpmvPass<Scalar>::pack>>());
  } else if (pass.reads_rows_of_x()) {
    launch(std::type_identity<SliceProduct<Team, Scalar, width, true>>());
  } else {
    launch(std::type_identity<SliceProduct<Team, Scalar, width, false>>());
  }
}

}  // namespace longstride::detail::spmv
