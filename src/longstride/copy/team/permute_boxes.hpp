#pragma once

#include <longstride/copy/team/permutation.hpp>
#include <longstride/core/teams.hpp>

namespace longstride::detail {

/// Takes boxes through scratch memory, so that both reads and writes coalesce. All boxes have one
/// shape, so a thread locates its elements once, and a team takes several boxes to pay for that.
template <class Word>
class PermuteBoxes {
  static constexpr int bytes = sizeof(Word);
  static constexpr int steps = bytes == 16 ? 4 : bytes == 4 ? 16 : 8;
  /// More let the teams drift apart, and then neighbouring boxes no longer meet in the cache.
  static constexpr Index most_boxes_per_team = bytes >= 8 ? 2 : 8;

 public:
  static constexpr int threads = bytes == 16 ? 256 : 512;
  static constexpr int teams_per_processor = (steps == 16 ? 512 : 1024) / threads;
  static constexpr int scratch_bytes = threads * steps * 5 / 4 * bytes;

  PermuteBoxes(const Traversal& traversal, Index processors)
      : permutation_(traversal, bytes, threads * steps),
        teams_(larger(smaller(permutation_.box_count(), processors * teams_per_processor),
                      ceil_div(permutation_.box_count(), most_boxes_per_team))) {}

  [[nodiscard]] Index teams() const { return teams_; }
  /// Places within a box are held in 32 bits.
  [[nodiscard]] bool is_within_reach() const { return permutation_.reach() <= Index{UINT32_MAX}; }

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    // Each lane finds the corner of one of the team's boxes.
    const Index last_box = permutation_.box_count() - 1;
    const auto lane_corner =
        permutation_.corner(smaller(team.rank() + team.lane() * teams_, last_box));
    const int own_steps = (permutation_.box_size() - team.thread() + threads - 1) / threads;

    // Each word of `places` has the place in scratch of a read, and above it that of a write.
    std::uint32_t from[steps]{};
    std::uint32_t to[steps]{};
    std::uint32_t places[steps]{};
    Word held[steps]{};
    const auto load = [&](int turn) {
      const auto* input = reinterpret_cast<const Word*>(team.shuffle(lane_corner.input, turn));
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step) {
        if (step < own_steps) held[step] = input[from[step]];
      }
    };
    permutation_.reads().template locate<threads>(team.thread(), from, places, 0);
    load(0);
    permutation_.writes().template locate<threads>(team.thread(), to, places, 16);

    Word* scratch = team.template scratch<Word>();
    int turn = 0;
    LONGSTRIDE_NO_UNROLL
    for (Index left = last_box - team.rank(); left >= 0; left -= teams_) {
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step) {
        if (step < own_steps) scratch[places[step] & 0xffffU] = held[step];
      }
      team.barrier();
      auto* output = reinterpret_cast<Word*>(team.shuffle(lane_corner.output, turn++));
      if (left >= teams_) load(turn);
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step) {
        if (step < own_steps) output[to[step]] = scratch[places[step] >> 16];
      }
      team.barrier();
    }
  }

 private:
  Permutation permutation_;
  Index teams_;
};

}  // namespace longstride::detail
