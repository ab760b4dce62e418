#pragma once

#include <algorithm>
#include <array>

#include <longstride/core/geometry.hpp>
#include <longstride/elementwise/traversal.hpp>

namespace longstride::detail::copy {

/// Several loops that count as one, so that short loops make long sides of a tile.
class LoopGroup {
 public:
  void add(const Loop& loop) {
    loops_[count_++] = loop;
    extent_ *= loop.extent;
  }

  [[nodiscard]] Index extent() const { return extent_; }
  [[nodiscard]] bool is_one_loop() const { return count_ == 1; }
  [[nodiscard]] const Loop& first() const { return loops_[0]; }

  /// The stride that a loop needs to carry on where the group ends.
  [[nodiscard]] Index next_stride(Index Loop::* stride) const { return first().*stride * extent_; }

  /// Whether all steps lie equally far apart on one side.
  [[nodiscard]] bool is_even(Index Loop::* stride) const {
    for (int d = 1; d < count_; ++d) {
      if (loops_[d].*stride != loops_[d - 1].*stride * loops_[d - 1].extent) return false;
    }
    return true;
  }

  void list_offsets(Span steps, Index Loop::* stride, Index* offsets) const {
    std::array<Index, Traversal::capacity> digits{};
    Index start = 0;
    Index rest = steps.begin;
    for (int d = 0; d < count_; rest /= loops_[d++].extent) {
      digits[d] = rest % loops_[d].extent;
      if (d > 0) start += digits[d] * loops_[d].*stride;
    }
    const Index step = first().*stride;
    for (Index left = steps.size(); left > 0; digits[0] = 0) {
      const Index size = std::min(left, first().extent - digits[0]);
      for (Index i = 0; i < size; ++i) *offsets++ = start + (digits[0] + i) * step;
      left -= size;
      for (int d = 1; d < count_; digits[d++] = 0) {
        start += loops_[d].*stride;
        if (++digits[d] < loops_[d].extent) break;
        start -= loops_[d].extent * loops_[d].*stride;
      }
    }
  }

 private:
  std::array<Loop, Traversal::capacity> loops_{};
  int count_ = 0;
  Index extent_ = 1;
};

/// Where some steps of a group lie on one side. Only uneven ones need a list.
class StepOffsets {
 public:
  static constexpr Index longest_list = 512;

  void describe(const LoopGroup& group, Span steps, Index Loop::* stride) {
    is_even_ = group.is_even(stride);
    stride_ = group.first().*stride;
    first_ = steps.begin * stride_;
    if (!is_even_) group.list_offsets(steps, stride, list_.data());
  }

  [[nodiscard]] bool is_even() const { return is_even_; }
  [[nodiscard]] Index stride() const { return stride_; }
  [[nodiscard]] const Index* list() const { return list_.data(); }
  Index operator[](Index step) const { return is_even_ ? first_ + step * stride_ : list_[step]; }

 private:
  bool is_even_;
  Index stride_;
  Index first_;
  std::array<Index, longest_list> list_;
};

/// Cuts a change of layout into tiles that are long in both the output's fastest loops (`across`)
/// and the input's (`down`). If one side is short, the other takes up the room.
class LayoutTiles {
 public:
  struct Tile {
    Odometer::Place plane;
    Index across;
    Index down;
    StepOffsets across_inputs;
    StepOffsets down_inputs;
    StepOffsets down_outputs;
  };

  /// `side` is the width of a tile when both groups are long.
  LayoutTiles(Traversal traversal, Index capacity, Index side) : planes_(traversal) {
    down_.add(traversal.take(traversal.fastest_input_loop()));
    across_.add(traversal.take(0));
    while (traversal.rank > 0 && lengthen(traversal, side)) {
    }
    planes_ = Odometer(traversal);
    plane_count_ = traversal.size();
    // With a short side, lines are long anyway, and small tiles mix reading and writing better.
    if (std::min(across_.extent(), down_.extent()) < std::min<Index>(8, side)) capacity /= 2;
    tile_down_ = fit(down_, capacity / std::min(across_.extent(), side), side);
    tile_across_ = fit(across_, capacity / tile_down_, side);
    tiles_across_ = ceil_div(across_.extent(), tile_across_);
  }

  [[nodiscard]] Index count() const {
    return tiles_across_ * plane_count_ * ceil_div(down_.extent(), tile_down_);
  }
  [[nodiscard]] const LoopGroup& across() const { return across_; }
  [[nodiscard]] const LoopGroup& down() const { return down_; }

  /// Tiles follow the output's memory, which keeps the pages in use at one time few.
  void describe(Index which, Tile& found) const {
    const Span across = tile(across_.extent(), tile_across_, which % tiles_across_);
    which /= tiles_across_;
    const Span down = tile(down_.extent(), tile_down_, which / plane_count_);
    found.plane = planes_(which % plane_count_);
    found.plane.output += across.begin * across_.first().output_stride;
    found.across = across.size();
    found.down = down.size();
    found.across_inputs.describe(across_, across, &Loop::input_stride);
    found.down_inputs.describe(down_, down, &Loop::input_stride);
    found.down_outputs.describe(down_, down, &Loop::output_stride);
  }

 private:
  /// Gives one more loop to a group that is still short, if one carries it on in memory.
  bool lengthen(Traversal& rest, Index side) {
    const int next_input = rest.fastest_input_loop();
    const bool across_can =
        across_.extent() < 4 * side &&
        rest.loops[0].output_stride == across_.next_stride(&Loop::output_stride);
    const bool down_can = down_.extent() < 4 * side && rest.loops[next_input].input_stride ==
                                                           down_.next_stride(&Loop::input_stride);
    // Short lines cost more to write than to read.
    if (across_can && (!down_can || across_.extent() < std::max(side, down_.extent()))) {
      across_.add(rest.take(0));
    } else if (down_can || across_.extent() * down_.extent() < side * side / 16) {
      // Rather a gap in the input than a tiny tile.
      down_.add(rest.take(next_input));
    } else {
      return false;
    }
    return true;
  }

  /// A whole group if it fits, and otherwise a length that keeps the tiles aligned.
  static Index fit(const LoopGroup& group, Index room, Index side) {
    const Index extent = group.extent();
    if (!group.is_one_loop()) room = std::min(room, StepOffsets::longest_list);
    return extent <= room ? extent : room < side ? room : room / side * side;
  }

  LoopGroup down_;
  LoopGroup across_;
  Odometer planes_;
  Index plane_count_;
  Index tile_down_;
  Index tile_across_;
  Index tiles_across_;
};

}  // namespace longstride::detail::copy
