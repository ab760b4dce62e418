#pragma once

// Which consecutive rows form bundles. schedule.hpp says what those are for.

#include <longstride/primitives/warp.hpp>
#include <longstride/triangular/analysis/team/step_shapes.hpp>

namespace longstride::detail::triangular {

/// How the steps of a warp need each other.
template <class Mask>
struct WarpNeeds {
  Mask lanes;      ///< That this lane needs.
  Mask followers;  ///< The lanes that need the lane before.
};

/// The nearest lane, from this one down, that is not among `followers`.
template <class Mask>
LONGSTRIDE_INLINE int head_of(int lane, Mask followers) {
  if ((followers >> lane & 1) == 0) return lane;
  const Mask heads = ~followers & ((Mask{1} << lane) - 1);
  return arch::ceil_log2(static_cast<Index>(heads >> 1) + 1);
}

/// Returns the `candidates` that join the bundle before them: those whose other needs all lie in
/// levels below the bundle's. `outer_level` is what earlier warps allow the lane.
template <class Team, class Mask, class Level>
LONGSTRIDE_INLINE Mask join_bundles(const Team& team, Mask candidates, Mask needed_lanes,
                                    Level level, Level outer_level) {
  Mask joined = 0;
  Level least = outer_level;             // That the lanes before `next` allow.
  Level least_for_bundle = outer_level;  // That those before `head` allow.
  Level bundle_level = 0;
  for (int next = 0, head = 0; next < Team::lanes && candidates >> next != 0; ++next) {
    const Level next_level = team.shuffle(level, next);
    const Mask joins = candidates & team.ballot(least_for_bundle <= bundle_level) & Mask{1} << next;
    if (joins != 0 && next - head < largest_bundle) {
      joined |= joins;
    } else {
      head = next;
      bundle_level = next_level;
      least_for_bundle = least;
    }
    if ((needed_lanes >> next & 1) != 0) least = larger<Level>(least, next_level + 1);
  }
  return joined;
}

/// Forms the bundles of a warp's steps, and sets their shapes. Steps from `size` on are no rows.
template <class Team, class Mask, class Level>
LONGSTRIDE_INLINE void shape_bundles(const Team& team, const StepShapes& shapes, Index step,
                                     Index size, WarpNeeds<Mask> needs, Level level,
                                     Level outer_level) {
  const int lane = team.lane();
  const Index terms = step < size ? shapes.term_counts[step] : 0;
  const Mask whole = team.ballot(terms <= shapes.longest_whole);
  const Mask candidates = needs.followers & whole & whole << 1 & team.ballot(outer_level < level);
  const Mask joined = join_bundles(team, candidates, needs.lanes, level, outer_level);

  const int head = head_of(lane, joined);
  const auto inner_needs = static_cast<std::uint32_t>(needs.lanes >> head);
  int kind = shapes.sync_free_kind_for(terms - arch::count_ones(inner_needs));
  if (joined != 0) {
    // All rows of a bundle get the lanes of its longest, which the scan leaves in its last.
    kind = scan_over_segments<largest_bundle>(
        team, kind, head, [](int& own, int earlier, int) { own = larger(own, earlier); });
    kind = team.shuffle(kind, lane + arch::lowest_one(static_cast<Mask>(~(joined >> lane >> 1))));
  }
  if (step < size) shapes.set(step, terms, kind, inner_needs);
}

}  // namespace longstride::detail::triangular
