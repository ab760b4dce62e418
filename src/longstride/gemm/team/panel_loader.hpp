#pragma once

// Fills panels from an operand whose columns are k. Threads stand side by side along the axis that
// is closer in memory, and each takes its place in every few lines of the other axis.

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/panel.hpp>

namespace longstride::detail::gemm {

/// What a loop over whole stages knows of both operands. A chunk is 16 aligned bytes, and what is
/// gathered comes in chunks.
enum class StageCopies : std::uint8_t {
  plain,
  all_chunks,
  all_elements,
  gathered_rows,
  gathered_k
};

/// How the threads of all teams share the panels of one operand.
template <class Team, class PanelType, int Threads>
struct PanelSource {
  static_assert(PanelType::width <= Threads && PanelType::tile_k <= Threads);

  /// `tile_rows` rows lie between tiles.
  PanelSource(const Operand& operand, Index tile_rows, bool may_take_chunks = true)
      : data(operand.data),
        matrix_stride(operand.matrices.stride),
        type(operand.type),
        along_k(!operand.rows.is_closer_than(operand.columns)),
        k_major(along_k && PanelType::may_be_k_major),
        along(along_k ? operand.columns : operand.rows),
        across(along_k ? operand.rows : operand.columns),
        copy_bytes(static_cast<int>(element_bytes(type))) {
    is_selected = operand.columns.selection != nullptr || across.selection != nullptr;
    stage_stride = is_selected ? 0 : PanelType::tile_k * operand.columns.stride;
    if constexpr (PanelType::bytes > 2)
      is_narrow = type != scalar_type_of<typename PanelType::Element>;
    if (Team::copies_async && may_take_chunks && !is_narrow && k_major == along_k) {
      const Index tile_stride = along_k ? 0 : tile_rows * along.stride;
      const auto offsets = reinterpret_cast<std::uintptr_t>(data) | along.extent * along.stride |
                           across.stride | matrix_stride | tile_stride;
      if (along.selection == nullptr && along.stride == PanelType::bytes) {
        if (offsets % 4 == 0) copy_bytes = larger(copy_bytes, 4);
        if (offsets % 16 == 0) copy_bytes = 16;
      }
      per_copy = copy_bytes / PanelType::bytes;
    }
    is_plain =
        !is_selected && !is_narrow && (copy_bytes == 16 || (per_copy == 1 && copy_bytes > 2));
    line_shift = arch::ceil_log2((along_k ? PanelType::tile_k : PanelType::width) / per_copy);
    const int lines_apart = Threads >> line_shift;
    lines_shift = arch::ceil_log2(lines_apart);
    line_stride = lines_apart * across.stride;
    place_stride = along_k ? PanelType::place(k_major, lines_apart, 0)
                           : PanelType::place(k_major, 0, lines_apart);
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool is_in_chunks() const {
    return per_copy > 1 && copy_bytes == 16;
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool is_in_elements() const { return is_plain && per_copy == 1; }

  [[nodiscard]] LONGSTRIDE_INLINE bool gathers_k() const { return is_selected && !along_k; }

  const std::byte* data;
  Index matrix_stride;
  Index stage_stride;
  ScalarType type;
  bool is_selected;  ///< Apart from rows that each thread can look up once.
  bool is_narrow = false;
  bool is_plain;  ///< Its whole stages take the shortest way.
  bool along_k;
  bool k_major;
  Axis along;
  Axis across;
  int copy_bytes;
  int per_copy = 1;
  int line_shift;   ///< A line takes 2^line_shift threads,
  int lines_shift;  ///< and all of them take 2^lines_shift lines at once.
  int place_stride;
  Index line_stride;
};

/// One thread's part. Steps of k past the end are zero up to a multiple of Step; rows past the end
/// are left as they are, since they reach no element of C.
template <class Team, class PanelType, int Threads, int Step>
class PanelLoader {
  using Element = typename PanelType::Element;
  static constexpr int most_copies = larger(1, PanelType::width* PanelType::tile_k / Threads);
  static constexpr int most_chunks = larger(1, most_copies* PanelType::bytes / 16);

 public:
  using Source = PanelSource<Team, PanelType, Threads>;

  LONGSTRIDE_INLINE PanelLoader(const Source& source, int thread, Index matrix, Index first_row,
                                int rows, Index first_k)
      : source_(source),
        first_row_(first_row),
        rows_(rows),
        position_((thread & ((1 << source.line_shift) - 1)) * source.per_copy),
        line_(thread >> source.line_shift),
        place_(arch::kept_in_registers(source.along_k
                                           ? PanelType::place(source.k_major, line_, position_)
                                           : PanelType::place(false, position_, line_))),
        next_(source.data + matrix * source.matrix_stride) {
    if (!source.is_selected) {
      next_ += source.along_k ? (first_k + position_) * source.along.stride +
                                    (first_row + line_) * source.across.stride
                              : source.along.clamped_offset(first_row + position_) +
                                    (first_k + line_) * source.across.stride;
    }
    whole_copies_ = arch::kept_in_registers(source.along_k     ? copies_below(rows)
                                            : position_ < rows ? copies_below(PanelType::tile_k)
                                                               : 0);
  }

  /// Starts to load the next stage, which has `steps of k` steps of k from `first_k` on.
  LONGSTRIDE_INLINE void load([[maybe_unused]] const Team& team, Index first_k, int k_count,
                              Element* panel) {
    if (source_.is_plain && k_count == PanelType::tile_k) {
      load_whole(team, panel + place_);
      next_ += source_.stage_stride;
      return;
    }
    Lines lines = lines_of(first_k, k_count);
    next_ += source_.stage_stride;
    if constexpr (Team::copies_async) {
      if (source_.copy_bytes > 2) return copy(team, lines, panel + place_);
    } else {
      if (!source_.is_narrow) return hold(lines);
    }
    if constexpr (PanelType::bytes == 2) {
      load_at_once<HalfBits, 16>(lines, panel + place_);
    } else if constexpr (Team::copies_async) {
      load_at_once<HalfBits, 8>(lines, panel + place_);
    } else {
      with_narrower_type<Element>(source_.type, [&]<class Stored>(Stored) {
        load_at_once<Stored, 4>(lines, panel + place_);
      });
    }
  }

  /// Comes before the first copy_share() of gathered chunks. Only the lines can be selected, since
  /// the elements of a chunk are neighbours.
  template <StageCopies Copies>
  LONGSTRIDE_INLINE void start_gathering(Index first_k) {
    static_assert(PanelType::width * PanelType::tile_k * PanelType::bytes >= 16 * Threads);
    const bool along_k = source_.along_k;
    const Index first_line = (along_k ? first_row_ : first_k) + line_;
    const int apart = source_.gathers_k() ? 1 << source_.lines_shift : 0;
    gathered_ = {next_, source_.stage_stride, nullptr, arch::kept_in_registers(apart), {}};
    LONGSTRIDE_UNROLL
    for (int i = 0; i < most_chunks; ++i) {
      Index& line = gathered_.lines[i];
      line = i << source_.lines_shift;
      if (source_.is_selected)
        line = source_.across.selection[smaller(first_line + line, source_.across.extent - 1)];
      if constexpr (Copies == StageCopies::gathered_rows)
        line = arch::kept_in_registers(line * source_.across.stride);
    }
    if (!source_.is_selected) return;
    gathered_.start += ((along_k ? first_k : first_row_) + position_) * PanelType::bytes;
    if (along_k) {
      gathered_.stage_stride = PanelType::tile_k * PanelType::bytes;
    } else {
      gathered_.selection = source_.across.selection + first_line;
    }
  }

  /// Starts share `which` of `shares` of the copies of a whole stage.
  template <StageCopies Copies>
  LONGSTRIDE_INLINE void copy_share(const Team& team, Element* panel, int which, int shares,
                                    [[maybe_unused]] bool next_is_whole) {
    if constexpr (Copies >= StageCopies::gathered_rows) {
      copy_gathered<Copies == StageCopies::gathered_k>(team, panel + place_, which, shares,
                                                       next_is_whole);
    } else {
      constexpr bool only_elements = Copies == StageCopies::all_elements;
      constexpr bool only_chunks = Copies == StageCopies::all_chunks || PanelType::bytes == 2;
      constexpr bool takes_all =
          Copies != StageCopies::plain &&
          PanelType::width * PanelType::tile_k * PanelType::bytes >= 16 * Threads;
      constexpr int count = only_chunks ? most_chunks : most_copies;
      const bool in_chunks =
          only_chunks || (!only_elements && PanelType::bytes < 16 && source_.per_copy > 1);
      LONGSTRIDE_UNROLL
      for (int i = count * which / shares; i < count * (which + 1) / shares; ++i) {
        Element* to = panel + (place_ + i * source_.place_stride);
        const std::byte* from = next_ + i * source_.line_stride;
        const bool wanted = takes_all || i < whole_copies_;
        if constexpr (!only_chunks) {
          team.copy_async(to, reinterpret_cast<const Element*>(from), true, !in_chunks && wanted);
        }
        if (!only_elements && PanelType::bytes < 16 && i < most_chunks)
          copy_chunk(team, to, from, in_chunks && wanted);
      }
    }
    if (which == shares - 1) next_ += source_.stage_stride;
  }

  /// Stores what load() has kept in registers, if anything.
  LONGSTRIDE_INLINE void deliver([[maybe_unused]] Element* panel) const {
    if constexpr (!Team::copies_async) {
      if (source_.is_narrow || !has_line()) return;
      LONGSTRIDE_UNROLL
      for (int i = 0; i < most_copies; ++i) panel[place_ + i * source_.place_stride] = held_[i];
    }
  }

  /// Narrow elements are copied to the start of their places. Call this once they have arrived.
  LONGSTRIDE_INLINE void widen([[maybe_unused]] Element* panel) const {
    if constexpr (Team::copies_async && PanelType::bytes > 4) {
      if (!source_.is_narrow || source_.copy_bytes == 2 || !has_line()) return;
      with_narrower_type<Element>(source_.type, [&]<class Stored>(Stored) {
        if constexpr (sizeof(Stored) > 2) widen_from<Stored>(panel + place_);
      });
    }
  }

 private:
  /// What is left of a thread's work in a stage.
  struct Lines {
    const std::byte* start;
    Index index;  ///< Of the next line, if the operand is selected.
    int copies;
    int present;  ///< The rest are zeros.
  };

  /// Where the next stage's chunks lie.
  struct Gathered {
    const std::byte* start;
    Index stage_stride;
    const Index* selection;    ///< Of its first line, if steps of k are selected.
    int apart;                 ///< Its lines in that selection, or 0.
    Index lines[most_chunks];  ///< In bytes, for gathered_rows.
  };

  [[nodiscard]] LONGSTRIDE_INLINE bool has_line() const {
    return PanelType::width * PanelType::tile_k >= Threads ||
           line_ < (source_.along_k ? PanelType::width : PanelType::tile_k);
  }

  [[nodiscard]] LONGSTRIDE_INLINE int copies_below(int end) const {
    return ((end - line_ - 1) >> source_.lines_shift) + 1;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Lines lines_of(Index first_k, int k_count) const {
    const int padded = (k_count + Step - 1) & -Step;
    Lines lines{next_, 0, 0, 0};
    if (source_.along_k) {
      lines.copies = position_ < padded ? copies_below(rows_) : 0;
      lines.present = position_ < k_count ? lines.copies : 0;
    } else if (position_ < rows_) {
      lines.copies = copies_below(padded);
      lines.present = copies_below(k_count);
    }
    if (source_.is_selected) {
      const bool along_k = source_.along_k;
      lines.start += source_.along.clamped_offset((along_k ? first_k : first_row_) + position_);
      lines.index = (along_k ? first_row_ : first_k) + line_;
    }
    return lines;
  }

  template <int Count>
  LONGSTRIDE_INLINE void take_addresses(Lines& lines, const std::byte* (&from)[Count]) const {
    if (source_.is_selected) {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i, lines.index += Index{1} << source_.lines_shift) {
        from[i] = lines.start + source_.across.clamped_offset(lines.index);
      }
    } else {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i, lines.start += source_.line_stride) from[i] = lines.start;
    }
  }

  /// Calls body(to, from) for Count copies at a time, while `lines` counts down.
  template <int Count, class Body>
  LONGSTRIDE_INLINE void in_groups(Lines& lines, Element* to, const Body& body) const {
    LONGSTRIDE_NO_UNROLL
    for (; lines.copies > 0; lines.copies -= Count, lines.present -= Count) {
      const std::byte* from[Count];
      take_addresses(lines, from);
      body(to, from);
      to += Count * source_.place_stride;
    }
  }

  LONGSTRIDE_INLINE static void copy_chunk(const Team& team, Element* to, const std::byte* from,
                                           bool wanted) {
    team.copy_async(reinterpret_cast<Chunk*>(to), reinterpret_cast<const Chunk*>(from), true,
                    wanted);
  }

  /// Selected steps of k are looked up a stage early, so that no warp waits for them.
  template <bool MayLookUp>
  LONGSTRIDE_INLINE void copy_gathered(const Team& team, Element* to, int which, int shares,
                                       bool next_is_whole) {
    const bool looks_up = MayLookUp && next_is_whole && gathered_.apart > 0;
    LONGSTRIDE_UNROLL
    for (int i = most_chunks * which / shares; i < most_chunks * (which + 1) / shares; ++i) {
      Index& line = gathered_.lines[i];
      copy_chunk(team, to + i * source_.place_stride,
                 gathered_.start + (MayLookUp ? line * source_.across.stride : line),
                 i < whole_copies_);
      if (looks_up) line = gathered_.selection[PanelType::tile_k + i * gathered_.apart];
    }
    if (which < shares - 1) return;
    gathered_.start += gathered_.stage_stride;
    gathered_.selection += looks_up ? PanelType::tile_k : 0;
  }

  LONGSTRIDE_INLINE void load_whole([[maybe_unused]] const Team& team,
                                    [[maybe_unused]] Element* to) {
    const std::byte* from = next_;
    if constexpr (Team::copies_async) {
      const auto copy_as = [&]<class Word>(Word) {
        constexpr int count =
            larger(1, most_copies * PanelType::bytes / static_cast<int>(sizeof(Word)));
        LONGSTRIDE_UNROLL
        for (int i = 0; i < count; ++i, from += source_.line_stride, to += source_.place_stride) {
          if (i >= whole_copies_) continue;
          team.copy_async(reinterpret_cast<Word*>(to), reinterpret_cast<const Word*>(from), true);
        }
      };
      if constexpr (PanelType::bytes > 2) {
        if (PanelType::bytes == 16 || source_.per_copy == 1) return copy_as(Element{});
      }
      copy_as(Chunk{});
    } else {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < most_copies; ++i, from += source_.line_stride) {
        if (i < whole_copies_) held_[i] = *reinterpret_cast<const Element*>(from);
      }
    }
  }

  LONGSTRIDE_INLINE void copy(const Team& team, Lines& lines, Element* first) const {
    constexpr int count = smaller(4, most_copies);
    in_groups<count>(lines, first, [&](Element* to, const auto& from) {
      const auto copy_as = [&]<class Word>(Word) {
        LONGSTRIDE_UNROLL
        for (int i = 0; i < count; ++i) {
          if (i >= lines.copies) continue;
          team.copy_async(reinterpret_cast<Word*>(to + i * source_.place_stride),
                          reinterpret_cast<const Word*>(from[i]), i < lines.present);
        }
      };
      if (source_.copy_bytes == 16) {
        copy_as(std::conditional_t<PanelType::bytes == 16, Element, Chunk>());
      } else if (PanelType::bytes < 8 || source_.copy_bytes == 4) {
        copy_as(std::uint32_t{});
      } else {
        copy_as(std::conditional_t<(PanelType::bytes > 8), Kokkos::complex<float>, Element>());
      }
    });
  }

  LONGSTRIDE_INLINE void hold(Lines& lines) {
    constexpr int count = smaller(4, most_copies);
    LONGSTRIDE_UNROLL
    for (int first = 0; first < most_copies; first += count) {
      const std::byte* from[count];
      take_addresses(lines, from);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < count; ++i) {
        held_[first + i] =
            first + i < lines.present ? *reinterpret_cast<const Element*>(from[i]) : Element{};
      }
    }
  }

  template <class Stored, int Wanted>
  LONGSTRIDE_INLINE void load_at_once(Lines& lines, Element* first) const {
    constexpr int count = smaller(Wanted, int{most_copies});
    in_groups<count>(lines, first, [&](Element* to, const auto& from) {
      Element values[count];
      load_widened<Stored>(source_.type, from, [&](int i) { return i < lines.present; }, values);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < count; ++i) {
        if (i < lines.copies) to[i * source_.place_stride] = values[i];
      }
    });
  }

  template <class Stored>
  LONGSTRIDE_INLINE void widen_from(Element* to) const {
    constexpr int count = smaller(8, most_copies);
    LONGSTRIDE_NO_UNROLL
    for (int first = 0; first < most_copies; first += count, to += count * source_.place_stride) {
      Stored stored[count];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < count; ++i) {
        stored[i] = *reinterpret_cast<const Stored*>(to + i * source_.place_stride);
      }
      LONGSTRIDE_UNROLL
      for (int i = 0; i < count; ++i) to[i * source_.place_stride] = Element(stored[i]);
    }
  }

  const Source& source_;
  Index first_row_;
  int rows_;
  int position_;
  int line_;
  int place_;
  const std::byte* next_;
  int whole_copies_;
  Gathered gathered_{};
  Element held_[Team::copies_async ? 1 : most_copies]{};
};

}  // namespace longstride::detail::gemm
