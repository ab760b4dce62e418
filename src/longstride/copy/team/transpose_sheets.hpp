#pragma once

#include <longstride/arch/bytes.hpp>
#include <longstride/base/bits.hpp>
#include <longstride/copy/team/sheets.hpp>
#include <longstride/copy/tuning.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/primitives/small_divisor.hpp>

namespace longstride::detail::copy {

/// A team transposes one tile of a sheet of elements of one or two bytes. It touches only whole
/// words: a thread shifts those of a few rows into line and transposes them in its registers, and
/// another shifts a column's words into the alignment of the output.
template <class Team, class Element>
class TransposeSheets {
  using Word = std::uint32_t;
  static constexpr int element_bytes = sizeof(Element);
  static constexpr int word_bytes = sizeof(Word);
  static constexpr int chunk_bytes = sizeof(Chunk);
  static constexpr int sector_bytes = tuning::sector_bytes;
  /// A patch, which a thread transposes, has `pack` rows of `span` elements.
  static constexpr int pack = word_bytes / element_bytes;
  static constexpr int patch_words = 2;
  static constexpr int span = patch_words * pack;
  /// The patches that a thread loads at once.
  static constexpr int batch = 2 * element_bytes;

 public:
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = 4;
  /// Loads into registers need the first-level cache that scratch memory leaves.
  static constexpr int scratch_bytes = 39 * 1024;
  static constexpr SheetFormat format{element_bytes, span, 256, scratch_bytes};

  explicit TransposeSheets(const Sheets& sheets)
      : across_(sheets.across),
        down_(sheets.down),
        others_(sheets.others),
        start_{sheets.others.output, sheets.others.input},
        input_end_(sheets.input_end),
        width_(sheets.across.size()),
        height_(sheets.down.size()),
        tile_(sheets, format),
        patches_(ceil_div(tile_.columns, span)),
        chunks_(tile_.rows * element_bytes / chunk_bytes),
        band_(tile_.band),
        tiles_down_(ceil_div(height_ + tile_.margin, tile_.rows)),
        bands_(ceil_div(ceil_div(width_, tile_.columns), tile_.band)),
        sheets_(sheets.others.size()) {}

  [[nodiscard]] Index teams() const {
    return band_.value() * tiles_down_.value() * bands_.value() * sheets_;
  }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Index rest = team.rank();
    const Index in_band = band_.take_digit(rest);
    const Index top = tiles_down_.take_digit(rest) * tile_.rows;
    const Index left = (bands_.take_digit(rest) * band_.value() + in_band) * tile_.columns;
    if (left >= width_) return;
    const Index first_row = larger<Index>(top - tile_.margin, 0);
    auto* scratch = team.template scratch<std::byte>();
    auto* rows = reinterpret_cast<Index*>(scratch + chunk_bytes);
    Index* columns = rows + tile_.held_rows;
    const Held held{rows,
                    columns,
                    reinterpret_cast<Word*>(columns + tile_.columns),
                    static_cast<int>(smaller<Index>(top + tile_.rows, height_) - first_row),
                    static_cast<int>(smaller<Index>(width_ - left, tile_.columns)),
                    static_cast<int>(top - first_row) * element_bytes};

    const bool meets_end = locate(team.thread(), held, others_(rest), first_row, left);
    const bool warp_meets_end = team.ballot(meets_end) != 0;
    if (team.lane() == 0) scratch[team.warp()] = std::byte{warp_meets_end};
    team.barrier();
    const auto* votes = reinterpret_cast<const std::uint32_t*>(scratch);
    std::uint32_t any = 0;
    LONGSTRIDE_UNROLL
    for (int i = 0; i < threads / Team::lanes / 4; ++i) any |= votes[i];
    if (any == 0) {
      read_patches(team, held);
    } else {
      read_elements(team.thread(), held);
    }
    team.barrier();
    write_chunks(team.thread(), held);
    if (top == 0 || top + tile_.rows > height_) write_ends(team.thread(), held);
  }

 private:
  /// A team's tile, with its margin.
  struct Held {
    // Where each starts. With pointers, the compiler would not know into which memory they point.
    Index* rows;
    Index* columns;
    Word* words;
    int row_count;
    int column_count;
    int margin_bytes;
  };

  LONGSTRIDE_INLINE static int low_bits(const std::byte* address) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) & 0xffffU);
  }

  /// Neighbouring patches are an odd number of words apart, so they meet in no bank.
  [[nodiscard]] LONGSTRIDE_INLINE Word* column_at(const Held& held, unsigned column) const {
    return held.words + (column % span * patches_.value() + column / span) * tile_.pitch;
  }

  /// Fills the tables. Returns whether the words of a row's patches reach outside the input.
  LONGSTRIDE_INLINE bool locate(int thread, const Held& held, Odometer::Place sheet,
                                Index first_row, Index left) const {
    const int reach = (patches_.value() * patch_words + 1) * word_bytes;
    bool meets_end = false;
    LONGSTRIDE_NO_UNROLL
    for (int row = thread; row < tile_.held_rows; row += threads) {
      const std::byte* start = down_(first_row + smaller(row, held.row_count - 1)).input +
                               (sheet.input - start_.input + left * element_bytes);
      meets_end |= start - start_.input < (low_bits(start) & 3) || input_end_ - start < reach;
      held.rows[row] = start - start_.input;
    }
    LONGSTRIDE_NO_UNROLL
    for (int column = threads - 1 - thread; column < held.column_count; column += threads) {
      held.columns[column] = (across_(left + column).output - start_.output) +
                             (sheet.output - start_.output) + first_row * element_bytes;
    }
    return meets_end;
  }

  LONGSTRIDE_INLINE void read_patches(const Team& team, const Held& held) const {
    const int count = patches_.value() * ((held.row_count + pack - 1) / pack);
    LONGSTRIDE_NO_UNROLL
    for (int done = team.thread() - team.lane(); done < count; done += batch * threads) {
      const int first = done + team.lane();
      Word loaded[batch][pack][patch_words + 1];
      Word leads[batch][pack];
      int places[batch];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < batch; ++i) {
        int down = smaller(first + i * threads, count - 1);
        const int across = patches_.take_digit(down);
        const int byte = across * patch_words * word_bytes;
        places[i] = across * tile_.pitch + down;
        LONGSTRIDE_UNROLL
        for (int r = 0; r < pack; ++r) {
          const std::byte* row = start_.input + byte + held.rows[down * pack + r];
          leads[i][r] = low_bits(row) & 3;
          const Word* words = reinterpret_cast<const Word*>(row - leads[i][r]);
          LONGSTRIDE_UNROLL
          for (int w = 0; w <= patch_words; ++w) loaded[i][r][w] = words[w];
        }
      }
      // Keeps the compiler from waiting for the first loads before it starts the last.
      team.warp_barrier();
      LONGSTRIDE_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * threads >= count) break;
        LONGSTRIDE_UNROLL
        for (int w = 0; w < patch_words; ++w) {
          Word square[pack];
          LONGSTRIDE_UNROLL
          for (int r = 0; r < pack; ++r)
            square[r] = arch::word_from(loaded[i][r][w], loaded[i][r][w + 1], leads[i][r]);
          transpose(square);
          LONGSTRIDE_UNROLL
          for (int j = 0; j < pack; ++j) column_at(held, w * pack + j)[places[i]] = square[j];
        }
      }
    }
  }

  LONGSTRIDE_INLINE static void transpose(Word (&square)[pack]) {
    const auto zip = [](Word& first, Word& second, Word lows, Word highs) {
      const Word low = arch::pick_bytes(first, second, lows);
      second = arch::pick_bytes(first, second, highs);
      first = low;
    };
    LONGSTRIDE_UNROLL
    for (int r = 0; r < pack / 2; ++r) zip(square[r], square[r + pack / 2], 0x5410, 0x7632);
    if constexpr (pack == 4) {
      zip(square[0], square[1], 0x6240, 0x7351);
      zip(square[2], square[3], 0x6240, 0x7351);
    }
  }

  LONGSTRIDE_INLINE void read_elements(int thread, const Held& held) const {
    LONGSTRIDE_NO_UNROLL
    for (int number = thread; number < patches_.value() * held.row_count; number += threads) {
      int row = number;
      const int first = patches_.take_digit(row) * span;
      const auto* from = reinterpret_cast<const Element*>(start_.input + held.rows[row]);
      Element loaded[span];
      LONGSTRIDE_UNROLL
      for (int j = 0; j < span; ++j) loaded[j] = from[smaller(first + j, held.column_count - 1)];
      LONGSTRIDE_UNROLL
      for (int j = 0; j < span; ++j)
        memcpy(reinterpret_cast<Element*>(column_at(held, first + j)) + row, &loaded[j],
               element_bytes);
    }
  }

  /// Count words from any byte of a column on.
  template <int Count>
  LONGSTRIDE_INLINE static void take_words(const Word* column, int byte, Word (&words)[Count]) {
    Word aligned[Count + 1];
    LONGSTRIDE_UNROLL
    for (int w = 0; w <= Count; ++w) aligned[w] = column[(byte >> 2) + w];
    LONGSTRIDE_UNROLL
    for (int w = 0; w < Count; ++w) words[w] = arch::word_from(aligned[w], aligned[w + 1], byte);
  }

  /// The first byte of a column that this team writes. It may lie before the sheet.
  [[nodiscard]] LONGSTRIDE_INLINE int first_byte(const Held& held, const std::byte* column) const {
    return held.margin_bytes - ((low_bits(column) + held.margin_bytes) & (sector_bytes - 1));
  }

  LONGSTRIDE_INLINE void write_chunks(int thread, const Held& held) const {
    const int last_byte = held.row_count * element_bytes - chunk_bytes;
    LONGSTRIDE_NO_UNROLL
    for (int number = thread; number < chunks_.value() * held.column_count; number += threads) {
      int column = number;
      const int chunk = chunks_.take_digit(column);
      std::byte* start = start_.output + held.columns[column];
      const int byte = first_byte(held, start) + chunk * chunk_bytes;
      if (byte < 0 || byte > last_byte) continue;
      Chunk words;
      take_words(column_at(held, column), byte, words.word);
      *reinterpret_cast<Chunk*>(start + static_cast<unsigned>(byte)) = words;
    }
  }

  /// The parts of chunks at the top and the bottom of the sheet.
  LONGSTRIDE_INLINE void write_ends(int thread, const Held& held) const {
    LONGSTRIDE_NO_UNROLL
    for (int number = thread; number < 2 * held.column_count; number += threads) {
      const int column = number >> 1;
      std::byte* start = start_.output + held.columns[column];
      const int first = first_byte(held, start);
      const int begin = larger(first, 0);
      const int end = smaller(first + tile_.rows * element_bytes, held.row_count * element_bytes);
      const int head_end = smaller(begin + ((first - begin) & (chunk_bytes - 1)), end);
      const int tail = larger(end - ((end - first) & (chunk_bytes - 1)), head_end);
      int byte = (number & 1) == 0 ? begin : tail;
      const int stop = (number & 1) == 0 ? head_end : end;
      const auto write = [&]<class Part>(Part, bool wanted) {
        if (!wanted || stop - byte < static_cast<int>(sizeof(Part))) return;
        Word words[1];
        take_words(column_at(held, column), byte, words);
        *reinterpret_cast<Part*>(start + byte) = static_cast<Part>(words[0]);
        byte += sizeof(Part);
      };
      if constexpr (element_bytes == 1) write(std::uint8_t{}, ((byte - first) & 1) != 0);
      write(std::uint16_t{}, ((byte - first) & 2) != 0);
      LONGSTRIDE_UNROLL
      for (int w = 1; w < chunk_bytes / word_bytes; ++w) write(Word{}, true);
      write(std::uint16_t{}, true);
      if constexpr (element_bytes == 1) write(std::uint8_t{}, true);
    }
  }

  Odometer across_;
  Odometer down_;
  Odometer others_;
  Odometer::Place start_;
  const std::byte* input_end_;
  Index width_;
  Index height_;
  SheetTile tile_;
  SmallDivisor patches_;
  SmallDivisor chunks_;
  Divisor band_;
  Divisor tiles_down_;
  Divisor bands_;
  Index sheets_;
};

template <class Team, class Element, class Exec>
void transpose_sheets(const Exec& exec, const Sheets& sheets) {
  const TransposeSheets<Team, Element> kernel(sheets);
  launch_teams<Team>("longstride::deep_copy::sheets", exec, kernel.teams(), kernel);
}

}  // namespace longstride::detail::copy
