#include <longstride/copy/team/permutation.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace longstride::detail {
Knobs knobs;
namespace {

constexpr Index sector_bytes = 32;
constexpr int bank_bytes = 4;
constexpr int bank_row_bytes = 128;

using Lengths = std::array<Index, Traversal::capacity>;

/// The input or the output of a copy.
struct Memory {
  Memory(const Traversal& traversal, Index Loop::* stride, Index element_bytes)
      : rank(traversal.rank), bytes(element_bytes) {
    for (int d = 0; d < rank; ++d) {
      extents[d] = traversal.loops[d].extent;
      strides[d] = traversal.loops[d].*stride;
    }
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int d) { return std::tuple(d >= rank, strides[d], d); });
  }

  int rank;
  Index bytes;
  Lengths extents{};
  Lengths strides{};
  std::array<int, Traversal::capacity> order{};  ///< From the fastest loop to the slowest.
};

/// Loops of a box that follow one another evenly in memory. They begin with the fastest, unless a
/// gap cuts that short and a later one does better.
struct Line {
  Line(const Memory& memory, const Lengths& lengths, const BoxFormat& format) {
    for (int i = 0; i < memory.rank; ++i) {
      if (lengths[memory.order[i]] == 1) continue;
      Index steps = 1;
      int next = i;
      for (; next < memory.rank && steps <= BoxLines::longest_segment; ++next) {
        const int d = memory.order[next];
        if (lengths[d] > 1 && memory.strides[d] != steps * memory.strides[memory.order[i]]) break;
        steps *= lengths[d];
      }
      if (steps > length) *this = {i, next, steps};
      const bool has_gap =
          next < memory.rank &&
          lengths[memory.order[next - 1]] == memory.extents[memory.order[next - 1]] &&
          memory.strides[memory.order[next]] != steps * memory.strides[memory.order[i]];
      if (format.is_dense || length >= format.piece / 2 || !has_gap) return;
    }
  }

  Line(int first, int last, Index steps) : begin(first), end(last), length(steps) {}

  /// Places in Memory::order.
  int begin = 0;
  int end = 0;
  Index length = 1;
};

class Box {
 public:
  explicit Box(const Traversal& traversal) : traversal_(&traversal) { lengths.fill(1); }

  /// Lengthens the loops of a side, each to its end before the next, up to `room` elements in all.
  void grow(const Memory& memory, Index room) {
    Index run_bytes = memory.bytes;
    for (int i = 0; i < memory.rank; ++i) {
      const Index extent = traversal_->loops[memory.order[i]].extent;
      Index& length = lengths[memory.order[i]];
      size /= length;
      length = std::max(length, even_length(extent, room / size, run_bytes));
      size *= length;
      if (length < extent) return;
      run_bytes *= length;
    }
  }

  /// The share of the work that is useful, times a rough share of the memory's speed.
  [[nodiscard]] double merit(const Memory& input, const Memory& output) const {
    auto useful = static_cast<double>(size);
    for (int d = 0; d < traversal_->rank; ++d) {
      const Index extent = traversal_->loops[d].extent;
      useful *= static_cast<double>(extent) / static_cast<double>(round_up(extent, lengths[d]));
    }
    return std::sqrt(useful) * run_efficiency(input) * run_efficiency(output);
  }

  Lengths lengths{};
  Index size = 1;

 private:
  /// Whole sectors where the last box repeats little, and otherwise equal parts.
  static Index even_length(Index extent, Index most, Index step_bytes) {
    if (most >= extent) return extent;
    const Index granule = knobs.granule / std::gcd(knobs.granule, step_bytes);
    if (most >= 4 * granule && extent >= 16 * most) return most / granule * granule;
    return ceil_div(extent, ceil_div(extent, most));
  }

  /// Each run wastes a little, and more if it begins or ends inside a sector.
  [[nodiscard]] double run_efficiency(const Memory& memory) const {
    Index run_bytes = memory.bytes;
    Index starts = 0;
    bool continues = true;
    for (int i = 0; i < memory.rank; ++i) {
      const int d = memory.order[i];
      if (continues) run_bytes *= lengths[d];
      starts |= continues ? 0 : memory.strides[d];
      continues &= lengths[d] == traversal_->loops[d].extent;
    }
    const Index waste = (starts | run_bytes) % sector_bytes == 0 ? 16 : 48;
    return static_cast<double>(run_bytes) / static_cast<double>(run_bytes + waste);
  }

  const Traversal* traversal_;
};

Box best_box(const Traversal& traversal, const Memory& input, const Memory& output, Index capacity,
             const BoxFormat& format) {
  Box best(traversal);
  double best_merit = 0;
  for (; best_merit == 0; capacity = capacity * 3 / 4) {
    const auto side = static_cast<Index>(std::sqrt(static_cast<double>(capacity)));
    for (const Index eighths : {8, 4, 5, 6, 10, 12, 16, 24, 32}) {
      Box box(traversal);
      box.grow(input, knobs.run >= 32 ? knobs.run
                      : knobs.run     ? side * knobs.run / 16
                                      : side * eighths / 8);
      box.grow(output, capacity);
      box.grow(input, capacity);
      const Index shorter = std::min(Line(input, box.lengths, format).length,
                                     Line(output, box.lengths, format).length);
      if (box.size > shorter * BoxLines::most_lines) continue;
      if (const double merit = box.merit(input, output); merit > best_merit) {
        best = box;
        best_merit = merit;
      }
      if (knobs.run) break;
    }
  }
  return best;
}

/// The loops of a box, with those of its lines first.
template <class Body>
void for_each_edge(const Memory& memory, const Box& box, const Line& line, const Body& body) {
  for (const bool in_line : {true, false}) {
    for (int i = 0; i < memory.rank; ++i) {
      const int d = memory.order[i];
      if (box.lengths[d] > 1 && (i >= line.begin && i < line.end) == in_line) body(d, in_line);
    }
  }
}

BoxLines lines_of(const Memory& memory, const Box& box, const Lengths& in_scratch,
                  const BoxFormat& format, Index alignment) {
  BoxLines lines;
  const Line line(memory, box.lengths, format);
  for_each_edge(memory, box, line, [&](int d, bool in_line) {
    lines.edges[lines.edge_count++] = {SmallDivisor(box.lengths[d]),
                                       static_cast<int>(in_scratch[d]), memory.strides[d]};
    if (in_line) lines.line_edges = lines.edge_count;
  });
  lines.length = static_cast<int>(line.length);
  lines.count = static_cast<int>(box.size / line.length);
  const BoxLines::Edge& last = lines.edges[std::max(lines.line_edges - 1, 0)];
  lines.segment = SmallDivisor(line.length / last.length.value());
  lines.segment_scratch_stride = last.scratch_stride;
  if (lines.edges[0].stride == memory.bytes) {
    alignment = std::max(alignment, memory.bytes * format.pack);
    lines.lead_mask = static_cast<int>(alignment - memory.bytes);
  }
  const Index lead = lines.lead_mask / memory.bytes;
  lines.lead_segments = static_cast<int>(ceil_div(lead, lines.segment.value()));
  lines.pieces = SmallDivisor(ceil_div(line.length + lead, format.piece));
  return lines;
}

/// Widens `groups`, which count boxes, until a group's runs in `memory` have `bytes` bytes.
void widen_groups(Lengths& groups, const Traversal& traversal, const Box& box, const Memory& memory,
                  Index bytes) {
  Index run_bytes = memory.bytes;
  for (int i = 0; i < memory.rank; ++i) {
    const int d = memory.order[i];
    const Index extent = traversal.loops[d].extent;
    const Index boxes = ceil_div(extent, box.lengths[d]);
    const Index wanted = std::max<Index>(1, bytes / (run_bytes * box.lengths[d]));
    groups[d] = std::max(groups[d], ceil_div(boxes, ceil_div(boxes, wanted)));
    if (groups[d] < boxes) return;
    run_bytes *= extent;
  }
}

}  // namespace

bool is_worth_boxes(const Traversal& traversal, Index processors) {
  const auto* loops = traversal.loops.data();
  return !std::ranges::is_sorted(loops, loops + traversal.rank, {}, &Loop::input_stride) &&
         traversal.size() >= 256 * processors;
}

bool has_dense_lines(const Traversal& traversal, Index word_bytes) {
  return traversal.loops[0].output_stride == word_bytes &&
         traversal.loops[traversal.fastest_input_loop()].input_stride == word_bytes;
}

Permutation::Permutation(const Traversal& traversal, const BoxFormat& format, Index teams_wanted)
    : start_{traversal.output, traversal.input} {
  const Memory input(traversal, &Loop::input_stride, format.input_bytes);
  const Memory output(traversal, &Loop::output_stride, format.output_bytes);
  const Index padding_bytes = format.pack > 1 ? 2 * BoxLines::most_lines * (bank_bytes - 1) : 0;
  const Index room =
      ((knobs.capacity ? knobs.capacity : format.room_bytes) - padding_bytes) / format.held_bytes;
  const Index capacity = std::min(room, std::max(room / 8, traversal.size() / teams_wanted));
  const Box box = best_box(traversal, input, output, capacity, format);

  // Scratch memory is in the order of the input. A word that is aligned in one is so in the other.
  Lengths in_scratch{};
  Index pitch = format.held_bytes;
  for_each_edge(input, box, Line(input, box.lengths, format), [&](int d, bool) {
    if (format.pack > 1) pitch += (input.strides[d] - pitch) & (bank_bytes - 1);
    in_scratch[d] = pitch;
    pitch *= box.lengths[d];
  });
  reads_ = lines_of(input, box, in_scratch, format, knobs.read_align);
  writes_ = lines_of(output, box, in_scratch, format, knobs.write_align);
  if (knobs.swizzle) choose_swizzle(format);

  Lengths groups{};
  groups.fill(1);
  widen_groups(groups, traversal, box, input, knobs.in_group);
  widen_groups(groups, traversal, box, output, knobs.out_group);
  Index group = 1;
  {
    double useful = 1;
    for (int d = 0; d < traversal.rank; ++d)
      useful *= double(input.extents[d]) / round_up(input.extents[d], box.lengths[d]);
    knobs.f[0] = useful;
    int o = 1;
    for (const Memory* memory : {&input, &output}) {
      Index run = memory->bytes, starts = 128;
      bool continues = true;
      for (int i = 0; i < memory->rank; ++i) {
        const int d = memory->order[i];
        if (continues) run *= box.lengths[d];
        starts |= continues ? 0 : memory->strides[d];
        continues &= box.lengths[d] == memory->extents[d];
      }
      starts |= run;
      knobs.f[o++] = run;
      knobs.f[o++] = starts & -starts;
    }
  }
  for (int i = 0; i < traversal.rank; ++i) {
    const int d = (knobs.by_input ? input : output).order[i];
    const Loop& loop = traversal.loops[d];
    const Index length = box.lengths[d];
    if (length == loop.extent) continue;
    const Index count = ceil_div(loop.extent, length * groups[d]);
    cuts_[cut_count_++] = {Divisor(count),       SmallDivisor(groups[d]), length,
                           loop.extent - length, loop.output_stride,      loop.input_stride};
    group *= groups[d];
    box_count_ *= count * groups[d];
  }
  group_ = Divisor(group);
}

/// Tries each swizzle on the lanes that share one cycle of the banks.
void Permutation::choose_swizzle(const BoxFormat& format) {
  const int unit_shift = arch::ceil_log2(std::max(format.held_bytes, bank_bytes));
  const int lanes = bank_row_bytes >> unit_shift;
  std::array<int, bank_row_bytes / bank_bytes> places{};
  for (int lane = 0; lane < lanes; ++lane) {
    const int element = std::min(lane * format.pack, writes_.count * writes_.length - 1);
    places[lane] = writes_.locate(element, 0, writes_.edge_count).place();
  }
  swizzle_mask_ = (lanes - 1) << unit_shift;
  const int least_shift = arch::ceil_log2(lanes);
  int fewest = lanes + 1;
  int best_shift = 0;
  // The first shifts every place to nothing.
  for (const int shift : {16, least_shift, least_shift + 1, least_shift + 2, least_shift + 3}) {
    swizzle_shift_ = shift;
    std::array<std::uint8_t, bank_row_bytes / bank_bytes> turns{};
    int previous = -1;
    for (int lane = 0; lane < lanes; ++lane) {
      const int unit = swizzled(places[lane]) >> unit_shift;
      if (unit != previous) ++turns[unit & (lanes - 1)];
      previous = unit;
    }
    if (const int most = std::ranges::max(turns); most < fewest) {
      fewest = most;
      best_shift = shift;
    }
  }
  swizzle_shift_ = best_shift;
}

}  // namespace longstride::detail
