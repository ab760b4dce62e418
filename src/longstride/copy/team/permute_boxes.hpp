#pragma once

#include <bit>
#include <type_traits>

#include <longstride/copy/team/permutation.hpp>
#include <longstride/core/teams.hpp>

namespace longstride::detail {

/// A team takes one box through scratch memory, so that both reads and writes coalesce. With Dense,
/// elements are words of at most four bytes, lines have no gaps, and an access moves four bytes.
template <class To, class From, bool Dense = false, int Room = 32 * 1024, int Teams = 4,
          int Batch = 2, bool Async = false, int Group = 16, int Steps = 4>
class PermuteBoxes {
  using Held = std::conditional_t<sizeof(To) <= sizeof(From), To, From>;
  using Position = BoxLines::Position;
  static constexpr int held_bytes = sizeof(Held);
  static constexpr int room_bytes = Room;

  /// A piece of a line is `steps` accesses by each of `group` lanes.
  static constexpr int pack = Dense ? 4 / held_bytes : 1;
  static constexpr int group = Group;
  static constexpr int steps = Steps;
  static constexpr int columns_apart = group * pack;
  static constexpr int piece = steps * columns_apart;

  struct Scratch {
    std::byte box[room_bytes];
    Position read_lines[BoxLines::most_lines];
    Position write_lines[BoxLines::most_lines];
    /// Where the columns of an output line lie, from the start of a segment.
    std::uint16_t column_places[BoxLines::longest_segment + piece];
    Permutation::Corner corner;
  };

 public:
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = Teams;
  static constexpr int scratch_bytes = sizeof(Scratch);

  PermuteBoxes(const Traversal& traversal, Index processors)
      : plan_(traversal, {sizeof(To), sizeof(From), held_bytes, pack, piece, Dense, room_bytes},
              processors * teams_per_processor) {}

  [[nodiscard]] Index teams() const { return plan_.box_count(); }
  const Permutation& plan() const { return plan_; }

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Scratch& scratch = *team.template scratch<Scratch>();
    const int thread = team.thread();
    if (thread == threads - 1) scratch.corner = plan_.corner(team.rank());
    fill_tables(scratch, thread);
    team.barrier();

    if (scratch.corner.output < 0) return;
    const std::byte* input = plan_.start().input + scratch.corner.input;
    std::byte* output = plan_.start().output + scratch.corner.output;
    // The box starts as far into a word of scratch memory as it does in the input.
    const int first_place = pack > 1 ? low_bits(input) & 3 : 0;
    if constexpr (Async) {
      const BoxLines& lines = plan_.reads();
      for (int i = thread / group; i < lines.count * lines.pieces.value(); i += groups) {
        const auto share = share_of<From>(lines, scratch.read_lines, input, i, thread);
        const int place = first_place + share.place + share.column * held_bytes;
#pragma unroll
        for (int step = 0; step < steps; ++step) {
          if (is_whole(lines, share, step))
            team.copy_async(
                reinterpret_cast<Access<From>*>(
                    scratch.box + plan_.swizzled(place + step * columns_apart * held_bytes)),
                reinterpret_cast<const Access<From>*>(address_of<From>(lines, share, step)), true);
        }
      }
      team.commit_copies();
    } else {
      read(team, scratch, input, first_place);
    }
    if constexpr (pack > 1) read_ends(scratch, thread, input, first_place);
    if constexpr (Async) team.template wait_for_copies<0>();
    team.barrier();
    write(scratch, thread, output, first_place);
    if constexpr (pack > 1) write_ends(scratch, thread, output, first_place);
  }

 private:
  template <class T>
  using Access = std::conditional_t<Dense, std::uint32_t, T>;

  static constexpr int groups = threads / group;
  static constexpr int no_column = 1 << 20;

  /// What a lane takes of a piece. Its first column may lie before the line.
  template <class Byte>
  struct Share {
    Byte* line;
    int place;  ///< Of the line.
    int column;
  };

  LONGSTRIDE_INLINE static int low_bits(const std::byte* address) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) & 0xffffU);
  }

  LONGSTRIDE_INLINE void fill_tables(Scratch& scratch, int thread) const {
    const BoxLines& reads = plan_.reads();
    const BoxLines& writes = plan_.writes();
    if (thread < reads.count)
      scratch.read_lines[thread] = reads.locate(thread, reads.line_edges, reads.edge_count);
    if (thread < writes.count)
      scratch.write_lines[thread] = writes.locate(thread, writes.line_edges, writes.edge_count);
    LONGSTRIDE_NO_UNROLL
    for (int column = thread; column < writes.segment.value() + piece; column += threads) {
      scratch.column_places[column] =
          static_cast<std::uint16_t>(writes.locate(column, 0, writes.line_edges).place());
    }
  }

  template <class T, class Byte>
  LONGSTRIDE_INLINE static Share<Byte> share_of(const BoxLines& lines, const Position* positions,
                                                Byte* corner, int which, int thread) {
    const int in_line = lines.pieces.take_digit(which);
    const Position position = positions[which];
    Byte* start = corner + position.offset();
    const auto lead = static_cast<unsigned>(low_bits(start) & lines.lead_mask);
    return {start, position.place(),
            in_line * piece + (thread & (group - 1)) * pack - static_cast<int>(lead / sizeof(T))};
  }

  template <class Byte>
  LONGSTRIDE_INLINE static bool is_whole(const BoxLines& lines, const Share<Byte>& share,
                                         int step) {
    const int end = pack > 1 ? larger(lines.length - pack + 1, 0) : lines.length;
    return static_cast<unsigned>(share.column + step * columns_apart) < static_cast<unsigned>(end);
  }

  template <class T, class Byte>
  LONGSTRIDE_INLINE static Byte* address_of(const BoxLines& lines, const Share<Byte>& share,
                                            int step) {
    const Index stride = Dense ? bytes_of<T> : lines.edges[0].stride;
    return share.line + (share.column * stride + step * columns_apart * stride);
  }

  /// Loads several pieces before it stores any, to keep their loads in flight together.
  template <class Team>
  LONGSTRIDE_INLINE void read(const Team& team, Scratch& scratch, const std::byte* corner,
                              int first_place) const {
    const int thread = team.thread();
    constexpr int batch = Batch;
    const BoxLines& lines = plan_.reads();
    const int pieces = lines.count * lines.pieces.value();
    LONGSTRIDE_NO_UNROLL
    for (int first = 0; first < pieces; first += batch * groups) {
      Share<const std::byte> shares[batch];
      Access<From> loaded[batch][steps]{};
      LONGSTRIDE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int which = first + i * groups + thread / group;
        shares[i] =
            share_of<From>(lines, scratch.read_lines, corner, smaller(which, pieces - 1), thread);
        if (which >= pieces) shares[i].column = no_column;
        LONGSTRIDE_UNROLL
        for (int step = 0; step < steps; ++step) {
          if (is_whole(lines, shares[i], step))
            loaded[i][step] =
                *reinterpret_cast<const Access<From>*>(address_of<From>(lines, shares[i], step));
        }
      }
      // Keeps the compiler from waiting for the first loads before it starts the last.
      team.warp_barrier();
      LONGSTRIDE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int place = first_place + shares[i].place + shares[i].column * held_bytes;
        LONGSTRIDE_UNROLL
        for (int step = 0; step < steps; ++step) {
          const int swizzled = plan_.swizzled(place + step * columns_apart * held_bytes);
          if (is_whole(lines, shares[i], step)) {
            *reinterpret_cast<Access<Held>*>(scratch.box + swizzled) =
                static_cast<Access<Held>>(loaded[i][step]);
          }
        }
      }
    }
  }

  /// Finds the elements of an output line in scratch memory, from a given column on.
  class Gatherer {
   public:
    LONGSTRIDE_INLINE Gatherer(const Permutation& plan, const Scratch& scratch, int line_place,
                               int column)
        : plan_(plan), box_(scratch.box) {
      const BoxLines& lines = plan.writes();
      int segments = column + lines.lead_segments * lines.segment.value();
      places_ = scratch.column_places + lines.segment.take_digit(segments);
      segment_place_ = line_place + (segments - lines.lead_segments) * lines.segment_scratch_stride;
    }

    /// A column outside the line gives some other element, which spares the lanes a branch.
    LONGSTRIDE_INLINE Held operator()(int further) const {
      const auto place =
          smaller<unsigned>(segment_place_ + places_[further], room_bytes - held_bytes);
      return *reinterpret_cast<const Held*>(box_ + plan_.swizzled(static_cast<int>(place)));
    }

    [[nodiscard]] LONGSTRIDE_INLINE Access<Held> access(int further) const {
      if constexpr (pack == 1) {
        return (*this)(further);
      } else {
        std::uint32_t word = 0;
        LONGSTRIDE_UNROLL
        for (int i = 0; i < pack; ++i)
          word += std::uint32_t{(*this)(further + i)} << 8 * held_bytes * i;
        return word;
      }
    }

   private:
    const Permutation& plan_;
    const std::byte* box_;
    const std::uint16_t* places_;
    int segment_place_;
  };

  LONGSTRIDE_INLINE void write(const Scratch& scratch, int thread, std::byte* corner,
                               int first_place) const {
    const BoxLines& lines = plan_.writes();
    LONGSTRIDE_NO_UNROLL
    for (int which = thread / group; which < lines.count * lines.pieces.value(); which += groups) {
      const auto share = share_of<To>(lines, scratch.write_lines, corner, which, thread);
      const Gatherer gather(plan_, scratch, first_place + share.place, share.column);
      Access<Held> held[steps];
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step) {
        held[step] = gather.access(step * columns_apart);
      }
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step) {
        auto* to = reinterpret_cast<Access<To>*>(address_of<To>(lines, share, step));
        if (is_whole(lines, share, step)) *to = static_cast<Access<To>>(held[step]);
      }
    }
  }

  /// The elements at one end of a line that share their word with strangers.
  struct End {
    int column;
    int count;
  };

  LONGSTRIDE_INLINE static End end_of(const BoxLines& lines, const std::byte* line, int side) {
    const int head = smaller((-low_bits(line) & 3) / held_bytes, lines.length);
    const int tail = (lines.length - head) & (pack - 1);
    return side == 0 ? End{0, head} : End{lines.length - tail, tail};
  }

  LONGSTRIDE_INLINE void read_ends(Scratch& scratch, int thread, const std::byte* corner,
                                   int first_place) const {
    if (thread >= plan_.reads().count) return;
    const Position position = scratch.read_lines[thread];
    const std::byte* line = corner + position.offset();
    Held loaded[2][pack - 1]{};
    LONGSTRIDE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const End end = end_of(plan_.reads(), line, side);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < pack - 1; ++i) {
        if (i < end.count) loaded[side][i] = (reinterpret_cast<const Held*>(line) + end.column)[i];
      }
    }
    LONGSTRIDE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const End end = end_of(plan_.reads(), line, side);
      const int place = plan_.swizzled(first_place + position.place() + end.column * held_bytes);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < pack - 1; ++i) {
        if (i < end.count) reinterpret_cast<Held*>(scratch.box + place)[i] = loaded[side][i];
      }
    }
  }

  LONGSTRIDE_INLINE void write_ends(const Scratch& scratch, int thread, std::byte* corner,
                                    int first_place) const {
    if (thread >= plan_.writes().count) return;
    const Position position = scratch.write_lines[thread];
    std::byte* line = corner + position.offset();
    LONGSTRIDE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const End end = end_of(plan_.writes(), line, side);
      const Gatherer gather(plan_, scratch, first_place + position.place(), end.column);
      Held held[pack - 1];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < pack - 1; ++i) held[i] = gather(i);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < pack - 1; ++i) {
        if (i < end.count) (reinterpret_cast<Held*>(line) + end.column)[i] = held[i];
      }
    }
  }

  Permutation plan_;
};

template <class T>
inline constexpr bool fits_boxes = sizeof(T) <= sizeof(Chunk) && std::has_single_bit(sizeof(T));

template <class Team, class To, class From, bool Dense = false, class Exec>
void permute_boxes(const char* label, const Exec& exec, const Traversal& traversal) {
  const PermuteBoxes<To, From, Dense> kernel(traversal, Team::processors(exec));
  launch_teams<Team>(label, exec, kernel.teams(), kernel);
}

}  // namespace longstride::detail
