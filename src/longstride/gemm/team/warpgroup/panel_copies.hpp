#pragma once

// Brings panels of A, or of the transpose of B, to scratch memory: in bulk, or by the threads of
// the team. Both ways give the same panels, so the result does not depend on addresses.

#include <longstride/arch/teams.hpp>
#include <longstride/arch/warpgroups.hpp>
#include <longstride/gemm/team/warpgroup/choice.hpp>

namespace longstride::detail::gemm {

/// Has one box after another copied in bulk, along k.
template <class Team>
struct BoxCursor {
  const typename Team::BoxMap* map;
  int position;
  int line;
  int matrix;
  int position_step;
  int line_step;

  /// For a whole warp.
  LONGSTRIDE_INLINE void copy_next(const Team& team, std::uint16_t* to, int size,
                                   typename Team::Arrivals* arrivals) {
    if (team.is_elected()) team.copy_box(to, 2 * size, *map, position, line, matrix, arrivals);
    position += position_step;
    line += line_step;
  }
};

/// A thread takes the same 16 bytes of every few lines. This is its first chunk of the next panel.
struct ChunkCursor {
  const std::byte* from;  ///< Without the offset of a gathered line.
  const Index* selection;
  int place;  ///< In the panel, in chunks.
  int lines_left;
  int positions_left;
};

/// The operand has contiguous rows or columns, and its columns are the steps of k.
template <class Team, int Boxes, int Depth>
class PanelCopies {
  static constexpr int chunk_size = sizeof(Chunk) / 2;
  static constexpr int width = Boxes * arch::box_side;
  static constexpr int box_size = arch::box_side * Depth;
  static constexpr int rounds = width * Depth / chunk_size / arch::warpgroup_threads;

 public:
  template <class Exec>
  PanelCopies(const Exec& exec, const Operand& operand)
      : along_k_(is_run_of_halves(operand.columns)),
        data_(operand.data),
        length_(along_k_ ? operand.columns.extent : operand.rows.extent),
        lines_(along_k_ ? operand.rows : operand.columns),
        matrix_stride_(operand.matrices.extent > 1 ? operand.matrices.stride : 0),
        misalignment_(static_cast<int>(
            (reinterpret_cast<std::intptr_t>(data_) | lines_.stride | matrix_stride_) %
            bytes_of<Chunk>)),
        lines_apart_(arch::warpgroup_threads * chunk_size / (along_k_ ? Depth : width)),
        places_apart_(lines_apart_ * (along_k_ ? Depth : arch::box_side) / chunk_size),
        bytes_apart_(lines_apart_ * lines_.stride),
        position_step_(along_k_ ? Depth : 0),
        line_step_(Depth - position_step_),
        step_bytes_(Index{2} * position_step_ +
                    (lines_.selection == nullptr ? line_step_ * lines_.stride : 0)) {
    if (lines_.selection != nullptr) return;
    const Index matrices = matrix_stride_ != 0 ? operand.matrices.extent : 1;
    const int length = along_k_ ? Depth : arch::box_side;
    if (const auto map = Team::map_boxes(
            exec, {data_, length_, lines_.extent, lines_.stride, matrices, matrix_stride_}, length,
            box_size / length)) {
      map_ = *map;
      is_mapped_ = true;
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool along_k() const { return along_k_; }
  [[nodiscard]] LONGSTRIDE_INLINE bool is_mapped() const { return is_mapped_; }

  /// The boxes of a mapped operand from `row` and `k` on.
  [[nodiscard]] LONGSTRIDE_INLINE BoxCursor<Team> boxes_from(Index matrix, Index row,
                                                             Index k) const {
    return {&map_,
            static_cast<int>(along_k_ ? k : row),
            static_cast<int>(along_k_ ? row : k),
            matrix_stride_ != 0 ? static_cast<int>(matrix) : 0,
            position_step_,
            line_step_};
  }

  /// A team takes fewer than 2^31 steps of k.
  [[nodiscard]] LONGSTRIDE_INLINE ChunkCursor chunks_from(const Team& team, Index matrix, Index row,
                                                          Index k) const {
    const int first = team.thread() * chunk_size;
    const int line = along_k_ ? first / Depth : first / width;
    const int position = along_k_ ? first % Depth : first % width;
    const int inner = position % arch::box_side;
    const int place = (position - inner) * Depth +
                      arch::place_in_box(along_k_ ? Depth : arch::box_side, line, inner);
    const Index first_line = (along_k_ ? row : k) + line;
    const Index first_position = (along_k_ ? k : row) + position;
    const bool is_gathered = lines_.selection != nullptr;
    return {data_ + matrix * matrix_stride_ + 2 * first_position +
                (is_gathered ? 0 : first_line * lines_.stride),
            lines_.selection + (is_gathered ? first_line : 0), place / chunk_size,
            static_cast<int>(smaller<Index>(lines_.extent - first_line, INT32_MAX)),
            static_cast<int>(smaller<Index>(length_ - first_position, INT32_MAX))};
  }

  /// For all threads of the team.
  LONGSTRIDE_INLINE void copy_next(const Team& team, ChunkCursor& cursor,
                                   std::uint16_t* panel) const {
    Chunk* to = reinterpret_cast<Chunk*>(panel) + cursor.place;
    const int lines = cursor.positions_left > 0 ? cursor.lines_left : 0;
    if (misalignment_ != 0 || (lines > 0 && cursor.positions_left < chunk_size)) {
      copy_in_pieces(team, cursor, to, lines);
    } else if (lines_.selection != nullptr) {
      copy_gathered(team, cursor, to, lines);
    } else {
      const std::byte* from = cursor.from;
      LONGSTRIDE_UNROLL
      for (int i = 0; i < rounds; ++i, to += places_apart_, from += bytes_apart_)
        team.copy_async(to, reinterpret_cast<const Chunk*>(from), i * lines_apart_ < lines);
    }
    cursor.from += step_bytes_;
    if (lines_.selection != nullptr) cursor.selection += line_step_;
    cursor.lines_left -= line_step_;
    cursor.positions_left -= position_step_;
  }

 private:
  LONGSTRIDE_INLINE void copy_gathered(const Team& team, const ChunkCursor& cursor, Chunk* to,
                                       int lines) const {
    constexpr int together = smaller(rounds, 4);
    LONGSTRIDE_NO_UNROLL
    for (int line = 0; line < rounds * lines_apart_; line += together * lines_apart_) {
      Index indices[together]{};
      LONGSTRIDE_UNROLL
      for (int i = 0; i < together; ++i) {
        if (line + i * lines_apart_ < lines) indices[i] = cursor.selection[line + i * lines_apart_];
      }
      LONGSTRIDE_UNROLL
      for (int i = 0; i < together; ++i, to += places_apart_) {
        team.copy_async(to,
                        reinterpret_cast<const Chunk*>(cursor.from + indices[i] * lines_.stride),
                        line + i * lines_apart_ < lines);
      }
    }
  }

  /// For chunks that are misaligned, or that the end of a line cuts.
  LONGSTRIDE_INLINE void copy_in_pieces(const Team& team, const ChunkCursor& cursor, Chunk* to,
                                        int lines) const {
    LONGSTRIDE_NO_UNROLL
    for (int line = 0; line < rounds * lines_apart_; line += lines_apart_, to += places_apart_) {
      const int size = line < lines ? smaller(cursor.positions_left, chunk_size) : 0;
      const Index index = size > 0 && lines_.selection != nullptr ? cursor.selection[line] : line;
      const std::byte* from = cursor.from + index * lines_.stride;
      if (misalignment_ % 4 == 0 && size % 2 == 0) {
        LONGSTRIDE_UNROLL
        for (int i = 0; i < chunk_size / 2; ++i) {
          team.copy_async(reinterpret_cast<std::uint32_t*>(to) + i,
                          reinterpret_cast<const std::uint32_t*>(from) + i, 2 * i < size);
        }
        continue;
      }
      arch::WordsOf<Chunk, std::uint16_t> elements{};
      LONGSTRIDE_UNROLL
      for (int i = 0; i < chunk_size; ++i) {
        if (i < size) elements.word[i] = reinterpret_cast<const std::uint16_t*>(from)[i];
      }
      *to = detail::bit_cast<Chunk>(elements);
    }
  }

  typename Team::BoxMap map_{};
  bool is_mapped_ = false;
  bool along_k_;
  const std::byte* data_;
  Index length_;
  Axis lines_;
  Index matrix_stride_;
  int misalignment_;
  /// From one of a thread's chunks to its next, and from one panel to the next.
  int lines_apart_;
  int places_apart_;
  Index bytes_apart_;
  int position_step_;
  int line_step_;
  Index step_bytes_;
};

}  // namespace longstride::detail::gemm
