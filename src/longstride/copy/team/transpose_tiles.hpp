#pragma once

#include <bit>
#include <type_traits>

#include <longstride/arch/bytes.hpp>
#include <longstride/copy/team/permutation.hpp>
#include <longstride/core/teams.hpp>

namespace longstride::detail::copy {

/// A team takes one tile through scratch memory, so that both reads and writes coalesce. With
/// Packed, elements are words of one or two bytes, lines have no gaps, and an access moves four
/// bytes.
template <class Team, class To, class From, bool Packed>
class TransposeTiles {
  using Held = std::conditional_t<sizeof(To) <= sizeof(From), To, From>;
  using Position = TileLines::Position;
  static constexpr int held_bytes = sizeof(Held);
  /// Wider elements have enough bytes in flight through registers.
  static constexpr bool is_async = Team::copies_async && std::is_same_v<To, From> &&
                                   (Packed || alignof(To) == 4) && sizeof(To) <= 4;
  /// Loads into registers need the first-level cache that scratch memory leaves.
  static constexpr int room_bytes = (!is_async                   ? 32
                                     : Packed && held_bytes == 1 ? 35
                                     : Packed                    ? 38
                                                                 : 40) *
                                    1024;

  /// A strip of a line is `steps` accesses by each of `group` lanes.
  static constexpr int pack = Packed ? 4 / held_bytes : 1;
  static constexpr int group = sizeof(From) == 16 ? 8 : 16;
  static constexpr int steps = 4;
  static constexpr int columns_apart = group * pack;
  static constexpr int strip = steps * columns_apart;

  /// The strips that a lane loads at once.
  static constexpr int batch = sizeof(From) == 8 ? 4 : 2;

  static constexpr int longest_segment = Packed ? 512 : 256;

  /// Of the elements in one access.
  struct alignas(2 * pack) Places {
    std::uint16_t place[pack];
  };

  struct Scratch {
    std::byte tile[room_bytes];
    Position read_lines[TileLines::most_lines];
    Position write_lines[TileLines::most_lines];
    /// Where the columns of an output line lie, from the start of a segment. There is a
    /// table for each column of a word at which an access may start.
    Places column_places[pack][(longest_segment + strip) / pack + 1];
    Permutation::Corner corner;
  };

 public:
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = 4;
  static constexpr int scratch_bytes = sizeof(Scratch);
  static constexpr bool ignores_warps = true;
  static constexpr TileFormat format{sizeof(To),    sizeof(From), held_bytes, pack,
                                     columns_apart, strip,        room_bytes, longest_segment};

  TransposeTiles(const Traversal& traversal, Index processors)
      : plan_(traversal, format, processors * arch::resident_teams<TransposeTiles>(Team::limits)) {}

  [[nodiscard]] Index teams() const { return plan_.tile_count(); }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Scratch& scratch = *team.template scratch<Scratch>();
    const int thread = team.thread();
    if (thread == threads - 1) scratch.corner = plan_.corner(team.rank());
    fill_tables(scratch, thread);
    team.barrier();

    const std::byte* input = plan_.start().input + scratch.corner.input;
    std::byte* output = plan_.start().output + scratch.corner.output;
    // The tile starts as far into a word of scratch memory as it does in the input.
    const int first_place = Packed ? low_bits(input) & 3 : 0;
    if (!Packed && plan_.reads().stride != bytes_of<From>) {
      read<true, 1>(team, scratch, input, first_place);
    } else if (Packed && plan_.is_outermost(scratch.corner)) {
      if constexpr (Packed) read_elements(scratch, thread, input, first_place);
    } else if constexpr (is_async) {
      start_reading(team, scratch, input, first_place);
    } else {
      read<false, batch>(team, scratch, input, first_place);
    }
    if constexpr (is_async) team.template wait_for_copies<0>();
    team.barrier();
    if (!Packed && plan_.writes().stride != bytes_of<To>) {
      write<true>(scratch, thread, output, first_place);
    } else {
      write<false>(scratch, thread, output, first_place);
    }
    if constexpr (Packed) write_ends(scratch, thread, output, first_place);
  }

 private:
  template <class T>
  using Access = std::conditional_t<Packed, std::uint32_t, T>;

  static constexpr int groups = threads / group;

  /// What a lane takes of a strip. Only its first access may lie before the line. It reads every
  /// word that holds a part of the line, and writes those that hold nothing else.
  template <class T, bool HasGaps>
  struct Share {
    using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    static constexpr bool has_lead = !HasGaps && (Packed || !std::is_const_v<T>);

    Share() = default;

    LONGSTRIDE_INLINE Share(const TileLines& lines, const Position* positions, Byte* corner,
                            int which, int thread)
        : stride(HasGaps ? lines.stride : bytes_of<T>) {
      column = lines.strips.take_digit(which) * strip + (thread & (group - 1)) * pack;
      const Position position = positions[which];
      Byte* line = corner + position.offset();
      if constexpr (has_lead) column -= (low_bits(line) & lines.lead_mask) >> size_shift<T>;
      first = line + column * stride;
      line_place = position.place();
      left = lines.length - (std::is_const_v<T> ? 0 : pack - 1) - column;
    }

    [[nodiscard]] LONGSTRIDE_INLINE bool has(int step) const {
      return step * columns_apart < left &&
             (!has_lead || std::is_const_v<T> || step > 0 || column >= 0);
    }

    [[nodiscard]] LONGSTRIDE_INLINE auto* at(int step) const {
      using Word = std::conditional_t<std::is_const_v<T>, const Access<T>, Access<T>>;
      return reinterpret_cast<Word*>(first + stride * step * columns_apart);
    }

    Byte* first;
    Index stride;
    int line_place;
    int column;
    int left;  ///< Columns from this lane's first one at which an access can start.
  };

  template <class T>
  static constexpr int size_shift = std::countr_zero(sizeof(T));

  LONGSTRIDE_INLINE static int low_bits(const std::byte* address) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) & 0xffffU);
  }

  LONGSTRIDE_INLINE static int group_of(int thread) {
    return static_cast<int>(static_cast<unsigned>(thread) / group);
  }

  LONGSTRIDE_INLINE void fill_tables(Scratch& scratch, int thread) const {
    const TileLines& reads = plan_.reads();
    const TileLines& writes = plan_.writes();
    if (thread < reads.count)
      scratch.read_lines[thread] = reads.locate(thread, reads.line_edges, reads.edge_count);
    if (thread < writes.count)
      scratch.write_lines[thread] = writes.locate(thread, writes.line_edges, writes.edge_count);
    LONGSTRIDE_NO_UNROLL
    for (int column = thread; column < writes.segment.value() + strip; column += threads) {
      const int place = writes.locate(column, 0, writes.line_edges).place();
      LONGSTRIDE_UNROLL
      for (int start = 0; start < pack; ++start) {
        const auto at = static_cast<unsigned>(column - start);
        if (column >= start)
          scratch.column_places[start][at / pack].place[at % pack] =
              static_cast<std::uint16_t>(place);
      }
    }
  }

  template <class Read>
  LONGSTRIDE_INLINE Access<Held>* room_for(Scratch& scratch, int first_place, const Read& share,
                                           int step) const {
    const int place = first_place + share.line_place + share.column * held_bytes;
    std::byte* tile = scratch.tile;
    return reinterpret_cast<Access<Held>*>(
        tile + plan_.swizzled(place + step * columns_apart * held_bytes));
  }

  LONGSTRIDE_INLINE void start_reading(const Team& team, Scratch& scratch, const std::byte* corner,
                                       int first_place) const {
    const int thread = team.thread();
    const TileLines& lines = plan_.reads();
    LONGSTRIDE_NO_UNROLL
    for (int which = group_of(thread); which < lines.strip_count; which += groups) {
      const Share<const From, false> share(lines, scratch.read_lines, corner, which, thread);
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step) {
        team.copy_async(room_for(scratch, first_place, share, step), share.at(step), true,
                        share.has(step));
      }
    }
    team.commit_copies();
  }

  /// Loads Count strips before it stores any, to keep their loads in flight together.
  template <bool HasGaps, int Count>
  LONGSTRIDE_INLINE void read(const Team& team, Scratch& scratch, const std::byte* corner,
                              int first_place) const {
    const int thread = team.thread();
    const TileLines& lines = plan_.reads();
    LONGSTRIDE_NO_UNROLL
    for (int first = 0; first < lines.strip_count; first += Count * groups) {
      Share<const From, HasGaps> shares[Count];
      Access<From> loaded[Count][steps]{};
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i) {
        const int which = first + i * groups + group_of(thread);
        shares[i] = {lines, scratch.read_lines, corner, smaller(which, lines.strip_count - 1),
                     thread};
        if (which >= lines.strip_count) shares[i].left = 0;
        LONGSTRIDE_UNROLL
        for (int step = 0; step < steps; ++step) {
          if (shares[i].has(step)) loaded[i][step] = *shares[i].at(step);
        }
      }
      // Keeps the compiler from waiting for the first loads before it starts the last.
      team.warp_barrier();
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i) {
        LONGSTRIDE_UNROLL
        for (int step = 0; step < steps; ++step) {
          Access<Held>* room = room_for(scratch, first_place, shares[i], step);
          if (shares[i].has(step)) *room = static_cast<Access<Held>>(loaded[i][step]);
        }
      }
    }
  }

  /// Finds the elements of an output line in scratch memory, from a given column on.
  class Gatherer {
   public:
    LONGSTRIDE_INLINE Gatherer(const Permutation& plan, const Scratch& scratch, int line_place,
                               int column)
        : plan_(plan), tile_(scratch.tile) {
      const TileLines& lines = plan.writes();
      int segments = column + lines.lead_segments * lines.segment.value();
      const auto first = static_cast<unsigned>(lines.segment.take_digit(segments));
      places_ = &scratch.column_places[first % pack][first / pack];
      segment_place_ = line_place + (segments - lines.lead_segments) * lines.segment_scratch_stride;
    }

    /// A column outside the line gives some other element, which spares the lanes a branch.
    LONGSTRIDE_INLINE Held operator()(int further) const {
      const auto place = smaller<unsigned>(
          segment_place_ + places_[further / pack].place[further % pack], room_bytes - held_bytes);
      return at(plan_.swizzled(static_cast<int>(place)));
    }

    /// With Packed, the two halves of a word take the arithmetic of two places together.
    [[nodiscard]] LONGSTRIDE_INLINE Access<Held> access(int further,
                                                        [[maybe_unused]] bool is_wanted) const {
      if constexpr (pack == 1) {
        return (*this)(further);
      } else {
        const auto pairs = detail::bit_cast<arch::WordsOf<Places>>(Places(places_[further / pack]));
        std::uint32_t halves[pack / 2];
        LONGSTRIDE_UNROLL
        for (int i = 0; i < pack / 2; ++i) {
          const std::uint32_t pair = plan_.swizzled_pair(
              is_wanted ? pairs.word[i] + static_cast<std::uint32_t>(segment_place_) * 0x10001U
                        : 0);
          halves[i] =
              arch::pick_bytes(at(pair & 0xffffU), at(pair >> 16), pack == 2 ? 0x5410 : 0x40);
        }
        return pack == 2 ? halves[0] : arch::pick_bytes(halves[0], halves[pack / 2 - 1], 0x5410);
      }
    }

   private:
    [[nodiscard]] LONGSTRIDE_INLINE Held at(unsigned place) const {
      return *reinterpret_cast<const Held*>(tile_ + place);
    }

    const Permutation& plan_;
    const std::byte* tile_;
    const Places* places_;
    int segment_place_;
  };

  template <bool HasGaps>
  LONGSTRIDE_INLINE void write(const Scratch& scratch, int thread, std::byte* corner,
                               int first_place) const {
    const TileLines& lines = plan_.writes();
    LONGSTRIDE_NO_UNROLL
    for (int which = group_of(thread); which < lines.strip_count; which += groups) {
      const Share<To, HasGaps> share(lines, scratch.write_lines, corner, which, thread);
      const Gatherer gather(plan_, scratch, first_place + share.line_place, share.column);
      Access<Held> held[steps];
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step)
        held[step] = gather.access(step * columns_apart, share.has(step));
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step) {
        if (share.has(step)) *share.at(step) = static_cast<Access<To>>(held[step]);
      }
    }
  }

  /// The elements at one end of a line that share their word with strangers.
  struct End {
    int column;
    int count;
  };

  LONGSTRIDE_INLINE static End end_of(const TileLines& lines, const std::byte* line, int side) {
    const int head = smaller((-low_bits(line) & 3) / held_bytes, lines.length);
    const int tail = (lines.length - head) & (pack - 1);
    return side == 0 ? End{0, head} : End{lines.length - tail, tail};
  }

  /// The words at the two ends of the input may reach outside it.
  LONGSTRIDE_INLINE void read_elements(Scratch& scratch, int thread, const std::byte* corner,
                                       int first_place) const {
    const TileLines& lines = plan_.reads();
    constexpr int count = 8;
    const int total = lines.count * lines.length;
    LONGSTRIDE_NO_UNROLL
    for (int first = thread; first < total; first += count * threads) {
      Held loaded[count];
      int places[count];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < count; ++i) {
        const int number = smaller(first + i * threads, total - 1);
        const Position line = scratch.read_lines[number / lines.length];
        const int byte = number % lines.length * held_bytes;
        loaded[i] = *reinterpret_cast<const Held*>(corner + line.offset() + byte);
        places[i] = plan_.swizzled(first_place + line.place() + byte);
      }
      LONGSTRIDE_UNROLL
      for (int i = 0; i < count; ++i) {
        if (first + i * threads < total)
          *reinterpret_cast<Held*>(scratch.tile + places[i]) = loaded[i];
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

template <class Team, class To, class From, bool Packed = false, class Exec>
void transpose_tiles(const char* label, const Exec& exec, const Traversal& traversal) {
  const TransposeTiles<Team, To, From, Packed> kernel(traversal, Team::processors(exec));
  launch_teams<Team>(label, exec, kernel.teams(), kernel);
}

}  // namespace longstride::detail::copy
