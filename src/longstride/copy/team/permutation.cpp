#include <longstride/copy/team/permutation.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace longstride::detail {
namespace {

/// The loops of a traversal from one side's fastest to its slowest.
using Order = std::array<int, Traversal::capacity>;

class Box {
 public:
  Box(const Traversal& traversal, Index word_bytes)
      : traversal_(&traversal), word_bytes_(word_bytes) {
    lengths.fill(1);
  }

  /// Lengthens the loops in `order`, each to its end before the next, up to `room` words in all.
  void grow(const Order& order, Index room) {
    for (int i = 0; i < traversal_->rank; ++i) {
      const Index extent = traversal_->loops[order[i]].extent;
      Index& length = lengths[order[i]];
      size /= length;
      length = std::max(length, even_length(extent, room / size));
      size *= length;
      if (length < extent) return;
    }
  }

  /// The share of the work that is useful, times a rough share of the memory's speed.
  [[nodiscard]] double merit(const Order& reads, const Order& writes) const {
    auto useful = static_cast<double>(size);
    for (int d = 0; d < traversal_->rank; ++d) {
      const Index extent = traversal_->loops[d].extent;
      useful *= static_cast<double>(extent) / static_cast<double>(round_up(extent, lengths[d]));
    }
    return std::sqrt(useful) * run_efficiency(reads, &Loop::input_stride) *
           run_efficiency(writes, &Loop::output_stride);
  }

  std::array<Index, Traversal::capacity> lengths{};
  Index size = 1;

 private:
  static constexpr Index sector_bytes = 32;

  /// Whole sectors where the last box repeats little, and otherwise equal parts.
  [[nodiscard]] Index even_length(Index extent, Index most) const {
    const Index granule = (most >= 256 ? 4 : 1) * sector_bytes / word_bytes_;
    if (most >= granule && extent >= 16 * most) return most / granule * granule;
    return ceil_div(extent, ceil_div(extent, most));
  }

  /// Each run wastes a little, and more if it begins or ends inside a sector.
  [[nodiscard]] double run_efficiency(const Order& order, Index Loop::* stride) const {
    Index run_bytes = word_bytes_;
    Index starts = 0;
    bool continues = true;
    for (int i = 0; i < traversal_->rank; ++i) {
      const Loop& loop = traversal_->loops[order[i]];
      if (continues) run_bytes *= lengths[order[i]];
      starts |= continues ? 0 : loop.*stride;
      continues &= lengths[order[i]] == loop.extent;
    }
    const Index waste = (starts | run_bytes) % sector_bytes == 0 ? 16 : 48;
    return static_cast<double>(run_bytes) / static_cast<double>(run_bytes + waste);
  }

  const Traversal* traversal_;
  Index word_bytes_;
};

Box best_box(const Traversal& traversal, Index word_bytes, Index capacity, const Order& reads,
             const Order& writes) {
  const auto side = Index{1} << arch::ceil_log2(capacity) / 2;
  Box best(traversal, word_bytes);
  double best_merit = 0;
  for (const Index eighths : {8, 4, 5, 6, 10, 12, 16, 24, 32}) {
    Box box(traversal, word_bytes);
    box.grow(reads, side * eighths / 8);
    box.grow(writes, capacity);
    box.grow(reads, capacity);
    if (const double merit = box.merit(reads, writes); merit > best_merit) {
      best = box;
      best_merit = merit;
    }
  }
  return best;
}

}  // namespace

Permutation::Permutation(const Traversal& traversal, Index word_bytes, int capacity)
    : start_{traversal.output, traversal.input} {
  const auto& loops = traversal.loops;
  const int rank = traversal.rank;
  Order writes{};
  std::iota(writes.begin(), writes.end(), 0);
  Order reads = writes;
  std::ranges::sort(reads, {}, [&](int d) {
    return std::pair(d < rank ? loops[d].input_stride : largest_index, d);
  });
  const Box box = best_box(traversal, word_bytes, capacity, reads, writes);
  box_size_ = static_cast<int>(box.size);

  // Scratch memory is in the order of the reads. An odd number of banks between the elements that
  // a warp writes together spreads them, and costs little once a row has eight banks.
  const Index per_bank = std::max<Index>(1, 4 / word_bytes);
  std::array<Index, Traversal::capacity> in_scratch{};
  Index pitch = 1;
  bool is_padded = false;
  for (int i = 0; i < rank; ++i) {
    if (!is_padded && pitch >= 8 * per_bank) {
      pitch = (ceil_div(pitch, per_bank) | 1) * per_bank;
      is_padded = true;
    }
    in_scratch[reads[i]] = pitch;
    pitch *= box.lengths[reads[i]];
  }

  const auto describe = [&](Side& side, const Order& order, Index Loop::* stride) {
    Index reach = 0;
    for (int i = 0; i < rank; ++i) {
      const int d = order[i];
      if (box.lengths[d] == 1) continue;
      const auto length = static_cast<std::uint32_t>(box.lengths[d]);
      side.edges_[side.count_++] = {static_cast<std::uint32_t>(loops[d].*stride / word_bytes),
                                    length, UINT32_MAX / length + 1,
                                    static_cast<std::uint32_t>(in_scratch[d])};
      reach += (length - 1) * (loops[d].*stride / word_bytes);
    }
    reach_ = std::max(reach_, reach);
  };
  describe(reads_, reads, &Loop::input_stride);
  describe(writes_, writes, &Loop::output_stride);

  // Boxes follow the output's memory, which keeps the pages in use at one time few.
  for (int d = 0; d < rank; ++d) {
    const Loop& loop = loops[d];
    const Index length = box.lengths[d];
    if (length == loop.extent) continue;
    const Index boxes = ceil_div(loop.extent, length);
    cuts_[cut_count_++] = {Divisor(boxes), length, loop.extent - length, loop.output_stride,
                           loop.input_stride};
    box_count_ *= boxes;
  }
}

}  // namespace longstride::detail
