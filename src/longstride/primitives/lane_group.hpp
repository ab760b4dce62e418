#pragma once

#include <longstride/base/compiler.hpp>

namespace longstride::detail {

/// The 2^shift neighbouring threads of a team that share a task. It may be part of a warp, or
/// several.
template <class Team>
class LaneGroup {
 public:
  LONGSTRIDE_INLINE LaneGroup(const Team& team, int shift) : team_(team), shift_(shift) {}

  [[nodiscard]] LONGSTRIDE_INLINE int shift() const { return shift_; }
  [[nodiscard]] LONGSTRIDE_INLINE int size() const { return 1 << shift_; }
  [[nodiscard]] LONGSTRIDE_INLINE int lane() const { return team_.thread() & (size() - 1); }
  [[nodiscard]] LONGSTRIDE_INLINE int number() const { return team_.thread() >> shift_; }
  [[nodiscard]] LONGSTRIDE_INLINE int first_thread() const { return team_.thread() - lane(); }

  /// Of a group that is at most a warp.
  [[nodiscard]] LONGSTRIDE_INLINE typename Team::Mask lanes_in_warp() const {
    return Team::all_lanes >> (Team::lanes - size()) << (team_.lane() - lane());
  }

  /// Every thread of the team must call this.
  LONGSTRIDE_INLINE void barrier() const {
    if (size() > Team::lanes) {
      team_.barrier();
    } else {
      team_.warp_barrier();
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE const Team& team() const { return team_; }

 private:
  const Team& team_;
  int shift_;
};

}  // namespace longstride::detail
