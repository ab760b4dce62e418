#include <longstride/copy/team/permutation.hpp>
#include <longstride/copy/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>

namespace longstride::detail::copy {
namespace {

using Lengths = std::array<Index, Traversal::capacity>;

/// The accesses of a warp on which a swizzle is tried.
constexpr int most_samples = 4;

/// The input or the output of a copy.
struct Memory {
  Memory(const Traversal& traversal, Index Loop::* stride, const std::byte* start,
         Index element_bytes, Index strip_alignment)
      : rank(traversal.rank),
        bytes(element_bytes),
        alignment(std::max(strip_alignment, bytes)),
        address(reinterpret_cast<std::intptr_t>(start)) {
    for (int d = 0; d < rank; ++d) {
      extents[d] = traversal.loops[d].extent;
      strides[d] = traversal.loops[d].*stride;
    }
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int d) { return std::tuple(d >= rank, strides[d], d); });
  }

  int rank;
  Index bytes;
  Index alignment;  ///< Of the strips of a line without gaps.
  Index address;
  Lengths extents{};
  Lengths strides{};
  std::array<int, Traversal::capacity> order{};  ///< From the fastest loop to the slowest.
};

/// Loops of a tile that follow one another evenly in memory. They begin with the fastest, unless a
/// gap cuts that short and a later one does better.
struct Line {
  Line(const Memory& memory, const Lengths& lengths, const TileFormat& format) {
    for (int i = 0; i < memory.rank; ++i) {
      if (lengths[memory.order[i]] == 1) continue;
      Index steps = 1;
      int next = i;
      for (; next < memory.rank && steps <= format.longest_segment; ++next) {
        const int d = memory.order[next];
        if (lengths[d] > 1 && memory.strides[d] != steps * memory.strides[memory.order[i]]) break;
        steps *= lengths[d];
      }
      if (steps > length) *this = {i, next, steps};
      const bool has_gap =
          next < memory.rank &&
          lengths[memory.order[next - 1]] == memory.extents[memory.order[next - 1]] &&
          memory.strides[memory.order[next]] != steps * memory.strides[memory.order[i]];
      if (format.pack > 1 || length >= format.strip / 2 || !has_gap) return;
    }
  }

  Line(int first, int last, Index steps) : begin(first), end(last), length(steps) {}

  [[nodiscard]] bool has_gaps(const Memory& memory) const {
    return memory.strides[memory.order[begin]] != memory.bytes;
  }

  /// Places in Memory::order.
  int begin = 0;
  int end = 0;
  Index length = 1;
};

/// The most bytes by which a line of any tile starts after the address that its strips start at.
int largest_lead(const Memory& memory, const Lengths& lengths, const Line& line) {
  if (line.has_gaps(memory)) return 0;
  Index starts = memory.alignment | memory.address;
  for (int i = 0; i < memory.rank; ++i) {
    const int d = memory.order[i];
    if (i < line.begin || i >= line.end) {
      starts |= memory.strides[d];
    } else if (lengths[d] < memory.extents[d]) {
      starts |= lengths[d] * memory.strides[d] | memory.extents[d] * memory.strides[d];
    }
  }
  return static_cast<int>(memory.alignment - (starts & -starts));
}

double real(Index count) { return static_cast<double>(count); }

class Tile {
 public:
  Tile() { lengths.fill(1); }

  /// Lengthens the loops of a side, each to its end before the next, up to `room` elements in all.
  void grow(const Memory& memory, Index room) {
    Index run_bytes = memory.bytes;
    for (int i = 0; i < memory.rank; ++i) {
      const int d = memory.order[i];
      const Index most = room / (size / lengths[d]);
      resize(d, std::max(lengths[d], even_length(memory.extents[d], most, run_bytes)));
      if (lengths[d] < memory.extents[d]) return;
      run_bytes *= lengths[d];
    }
  }

  /// Shortens the lines of a side by their last strip, which may be nearly empty.
  void trim(const Memory& memory, const TileFormat& format) {
    const Line line(memory, lengths, format);
    const Index lead = largest_lead(memory, lengths, line) / memory.bytes;
    const Index kept = (line.length + lead) / format.strip * format.strip - lead;
    int last = line.end - 1;
    while (last > line.begin && lengths[memory.order[last]] == 1) --last;
    if (kept <= 0 || kept == line.length) return;
    const int d = memory.order[last];
    const Index segment = line.length / lengths[d];
    if (kept >= segment)
      resize(d, even_length(memory.extents[d], kept / segment, segment * memory.bytes));
  }

  /// A rough time for the copy, in units of a contiguous one. Infinite if a side has too many
  /// lines, or lines with gaps where an access takes several elements.
  [[nodiscard]] double cost(const Memory& input, const Memory& output,
                            const TileFormat& format) const {
    const double moved_bytes = real(size * (input.bytes + output.bytes));
    double time = 1 + tuning::tile_start_bytes / moved_bytes;
    for (const Memory* memory : {&input, &output}) {
      const Line line(*memory, lengths, format);
      if (size > line.length * TileLines::most_lines) return HUGE_VAL;
      if (format.pack > 1 && line.has_gaps(*memory)) return HUGE_VAL;
      const Index lead = largest_lead(*memory, lengths, line) / memory->bytes;
      const Index slots = size / line.length * round_up(line.length + lead, format.strip);
      time += run_waste(*memory) + tuning::idle_slot_bytes * real(slots - size) / moved_bytes;
      if (memory == &output && format.pack > 1 && (lead * memory->bytes) % tuning::bank_bytes != 0)
        time += tuning::split_word_line_bytes * real(size / line.length) / moved_bytes;
    }
    for (int d = 0; d < input.rank; ++d)
      time *= real(round_up(input.extents[d], lengths[d])) / real(input.extents[d]);
    return time;
  }

  Lengths lengths{};
  Index size = 1;

 private:
  void resize(int d, Index length) {
    size = size / lengths[d] * length;
    lengths[d] = length;
  }

  /// Whole sectors where the last tile repeats little, and otherwise equal parts.
  static Index even_length(Index extent, Index most, Index step_bytes) {
    if (most >= extent) return extent;
    const Index granule = tuning::sector_bytes / std::gcd(tuning::sector_bytes, step_bytes);
    if (most >= 4 * granule && extent >= 16 * most) return most / granule * granule;
    return ceil_div(extent, ceil_div(extent, most));
  }

  /// Each run wastes a little, and more if it begins or ends inside a sector.
  [[nodiscard]] double run_waste(const Memory& memory) const {
    Index run_bytes = memory.bytes;
    Index starts = 0;
    bool continues = true;
    for (int i = 0; i < memory.rank; ++i) {
      const int d = memory.order[i];
      if (continues) run_bytes *= lengths[d];
      starts |= continues ? 0 : memory.strides[d];
      continues &= lengths[d] == memory.extents[d];
    }
    const bool is_aligned = (starts | run_bytes) % tuning::sector_bytes == 0;
    return (is_aligned ? tuning::aligned_run_bytes : tuning::ragged_run_bytes) / real(run_bytes);
  }
};

/// Tries several proportions, unless that would take longer than it can save.
Tile best_tile(const Memory& input, const Memory& output, Index capacity, const TileFormat& format,
               bool is_large) {
  Tile best;
  double least = HUGE_VAL;
  const auto consider = [&](const Tile& tile) {
    if (const double cost = tile.cost(input, output, format); cost < least) {
      best = tile;
      least = cost;
    }
  };
  for (; least == HUGE_VAL; capacity = capacity * 3 / 4) {
    const auto side = static_cast<Index>(std::sqrt(real(capacity)));
    for (const Index eighths : {8, 4, 5, 6, 7, 10, 12, 16, 24, 32}) {
      Tile tile;
      tile.grow(input, side * eighths / 8);
      tile.grow(output, capacity);
      tile.grow(input, capacity);
      consider(tile);
      if (!is_large && least < HUGE_VAL) break;
      for (const auto& [first, second] : {std::pair(&input, &output), {&output, &input}}) {
        Tile trimmed = tile;
        trimmed.trim(*first, format);
        trimmed.grow(*second, capacity);
        consider(trimmed);
        trimmed.trim(*second, format);
        consider(trimmed);
      }
    }
  }
  return best;
}

/// The loops of a tile, with those of its lines first.
template <class Body>
void for_each_edge(const Memory& memory, const Tile& tile, const Line& line, const Body& body) {
  for (const bool in_line : {true, false}) {
    for (int i = 0; i < memory.rank; ++i) {
      const int d = memory.order[i];
      if (tile.lengths[d] > 1 && (i >= line.begin && i < line.end) == in_line) body(d, in_line);
    }
  }
}

TileLines lines_of(const Memory& memory, const Tile& tile, const Lengths& in_scratch,
                   const TileFormat& format) {
  TileLines lines;
  const Line line(memory, tile.lengths, format);
  for_each_edge(memory, tile, line, [&](int d, bool in_line) {
    lines.edges[lines.edge_count++] = {SmallDivisor(tile.lengths[d]),
                                       static_cast<int>(in_scratch[d]), memory.strides[d]};
    if (in_line) lines.line_edges = lines.edge_count;
  });
  lines.length = static_cast<int>(line.length);
  lines.count = static_cast<int>(tile.size / line.length);
  const TileLines::Edge& last = lines.edges[std::max(lines.line_edges - 1, 0)];
  lines.segment = SmallDivisor(line.length / last.length.value());
  lines.segment_scratch_stride = last.scratch_stride;
  lines.stride = lines.edges[0].stride;
  lines.lead_mask = largest_lead(memory, tile.lengths, line);
  const Index lead = lines.lead_mask / memory.bytes;
  lines.lead_segments = static_cast<int>(ceil_div(lead, lines.segment.value()));
  lines.strips = SmallDivisor(ceil_div(line.length + lead, format.strip));
  lines.strip_count = lines.count * lines.strips.value();
  return lines;
}

/// Scratch memory is in the order of the input. A word that is aligned in one is so in the other,
/// and no word holds parts of two lines.
Lengths scratch_strides(const Memory& input, const Tile& tile, const TileFormat& format) {
  Lengths strides{};
  Index pitch = format.held_bytes;
  bool was_in_line = true;
  for_each_edge(input, tile, Line(input, tile.lengths, format), [&](int d, bool in_line) {
    if (format.pack > 1) {
      if (was_in_line && !in_line) pitch += tuning::bank_bytes - format.held_bytes;
      pitch += (input.strides[d] - pitch) & (tuning::bank_bytes - 1);
    }
    was_in_line = in_line;
    strides[d] = pitch;
    pitch *= tile.lengths[d];
  });
  return strides;
}

}  // namespace

bool is_worth_tiles(const Traversal& traversal, Index processors) {
  const auto* loops = traversal.loops.data();
  return !std::ranges::is_sorted(loops, loops + traversal.rank, {}, &Loop::input_stride) &&
         traversal.size() >= tuning::least_tiled_steps * processors;
}

bool has_dense_lines(const Traversal& traversal, Index word_bytes) {
  return traversal.loops[0].output_stride == word_bytes &&
         traversal.loops[traversal.fastest_input_loop()].input_stride == word_bytes;
}

Permutation::Permutation(const Traversal& traversal, const TileFormat& format, Index teams_wanted)
    : start_{traversal.output, traversal.input} {
  const Memory input(traversal, &Loop::input_stride, traversal.input, format.input_bytes,
                     Index{format.pack} * format.input_bytes);
  // Small elements would leave too many lanes idle before a line.
  const Index write_alignment = format.pack > 1 ? tuning::sector_bytes : 2 * tuning::sector_bytes;
  const Memory output(traversal, &Loop::output_stride, traversal.output, format.output_bytes,
                      std::min(write_alignment, Index{format.step} * format.output_bytes));
  const Index padding_bytes =
      format.pack > 1 ? 3 * TileLines::most_lines * (tuning::bank_bytes - 1) : 0;
  const Index room = (format.room_bytes - padding_bytes) / format.held_bytes;
  const Index capacity = std::min(room, std::max(room / 8, traversal.size() / teams_wanted));
  const bool is_large = traversal.size() / capacity >= 2 * teams_wanted;
  const Tile tile = best_tile(input, output, capacity, format, is_large);

  const Lengths in_scratch = scratch_strides(input, tile, format);
  reads_ = lines_of(input, tile, in_scratch, format);
  writes_ = lines_of(output, tile, in_scratch, format);
  // Only packed elements are bound by the banks.
  choose_swizzle(format, format.pack > 1 && is_large ? most_samples : 1);

  Index last_corner = 0;
  Index end = input.address + input.bytes;
  for (int d = 0; d < traversal.rank; ++d) {
    last_corner += (input.extents[d] - tile.lengths[d]) * input.strides[d];
    end += (input.extents[d] - 1) * input.strides[d];
  }
  inner_corners_ = {-input.address & (tuning::bank_bytes - 1),
                    last_corner + 1 - end % tuning::bank_bytes};

  // Tiles follow the output's memory, so that two that share a sector meet in the cache.
  for (int d = 0; d < traversal.rank; ++d) {
    const Loop& loop = traversal.loops[d];
    const Index length = tile.lengths[d];
    if (length == loop.extent) continue;
    const Index tiles = ceil_div(loop.extent, length);
    cuts_[cut_count_++] = {Divisor(tiles), length, loop.extent - length, loop.output_stride,
                           loop.input_stride};
    tile_count_ *= tiles;
  }
}

/// Tries each swizzle on the lanes that share one cycle of the banks.
void Permutation::choose_swizzle(const TileFormat& format, int samples) {
  constexpr int banks = tuning::bank_row_bytes / tuning::bank_bytes;
  // The first shifts every place to nothing.
  constexpr std::array shifts{16, 5, 6, 4, 7, 3, 8, 2, 9};
  const int unit_shift = arch::ceil_log2(std::max(format.held_bytes, tuning::bank_bytes));
  const int lanes = tuning::bank_row_bytes >> unit_shift;
  const int group = format.step / format.pack;
  swizzle_mask_ = (lanes - 1) << unit_shift;
  std::array<int, shifts.size()> cycles{};
  for (int sample = 0; sample < samples; ++sample) {
    std::array<int, banks> units{};
    for (int lane = 0; lane < lanes; ++lane) {
      int line = std::min(sample * writes_.strip_count / (2 * samples + 1) * 2 + lane / group,
                          writes_.strip_count - 1);
      const int column = writes_.strips.take_digit(line) * format.strip + sample % 2 * format.step +
                         lane % group * format.pack + sample % format.pack;
      const auto lead =
          static_cast<int>(
              sample == 0 ? 0
                          : writes_.locate(line, writes_.line_edges, writes_.edge_count).offset() &
                                writes_.lead_mask) /
          format.output_bytes;
      const int element = line * writes_.length + std::clamp(column - lead, 0, writes_.length - 1);
      units[lane] = writes_.locate(element, 0, writes_.edge_count).place() >> unit_shift;
    }
    // Lanes that read one word do not conflict.
    std::sort(units.begin(), units.begin() + lanes);
    const std::span distinct(units.begin(), std::unique(units.begin(), units.begin() + lanes));
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      swizzle_shift_ = shifts[i];
      std::array<std::uint8_t, banks> conflicts{};
      for (const int unit : distinct)
        ++conflicts[swizzled(unit << unit_shift) >> unit_shift & (lanes - 1)];
      cycles[i] += std::ranges::max(conflicts);
    }
  }
  const auto best = std::ranges::min_element(cycles) - cycles.begin();
  swizzle_shift_ = shifts[best];
  if (best == 0) swizzle_mask_ = 0;
}

}  // namespace longstride::detail::copy
