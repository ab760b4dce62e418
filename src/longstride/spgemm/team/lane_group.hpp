#pragma once

#include <longstride/spgemm/team/row_products.hpp>

namespace longstride::detail::spgemm {

/// The 2^shift neighbouring threads of a team that share a row, its hash table and its sort.
template <class Team>
class LaneGroup {
 public:
  LONGSTRIDE_INLINE LaneGroup(const Team& team, int shift) : team_(team), shift_(shift) {}

  [[nodiscard]] LONGSTRIDE_INLINE int size() const { return 1 << shift_; }
  [[nodiscard]] LONGSTRIDE_INLINE int lane() const { return team_.thread() & (size() - 1); }
  [[nodiscard]] LONGSTRIDE_INLINE int number() const { return team_.thread() >> shift_; }
  [[nodiscard]] LONGSTRIDE_INLINE int first_thread() const { return team_.thread() - lane(); }

  /// Every thread of the team must call this.
  LONGSTRIDE_INLINE void barrier() const {
    if (size() > Team::lanes) {
      team_.barrier();
    } else {
      team_.warp_barrier();
    }
  }

  /// A bitonic sort of N consecutive keys a lane. `exchange` has room for all of them.
  template <int N>
  LONGSTRIDE_INLINE void sort(Key (&keys)[N], Chunk* exchange) const {
    LONGSTRIDE_UNROLL
    for (int half = 1; half < N; half *= 2) {
      order_within_lane(keys, half, 2 * half - 1);
      finish_within_lane(keys, half);
    }
    LONGSTRIDE_NO_UNROLL
    for (int half = 1; half < size(); half *= 2) {
      order_across_lanes<true>(keys, half, 2 * half - 1, exchange);
      LONGSTRIDE_NO_UNROLL
      for (int distance = half / 2; distance > 0; distance /= 2) {
        order_across_lanes<false>(keys, distance, distance, exchange);
      }
      finish_within_lane(keys, N);
    }
  }

 private:
  /// Orders each key whose place lacks `bit` with the one that differs in `partner_bits`.
  template <int N>
  LONGSTRIDE_INLINE static void order_within_lane(Key (&keys)[N], int bit, int partner_bits) {
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i) {
      if ((i & bit) != 0) continue;
      const Key least = smaller(keys[i], keys[i ^ partner_bits]);
      keys[i ^ partner_bits] = larger(keys[i], keys[i ^ partner_bits]);
      keys[i] = least;
    }
  }

  template <int N>
  LONGSTRIDE_INLINE static void finish_within_lane(Key (&keys)[N], int run) {
    LONGSTRIDE_UNROLL
    for (int distance = N / 2; distance > 0; distance /= 2) {
      if (distance < run) order_within_lane(keys, distance, distance);
    }
  }

  /// The same for lanes. The one with `bit` set keeps the larger of each pair.
  template <bool Mirrors, int N>
  LONGSTRIDE_INLINE void order_across_lanes(Key (&keys)[N], int bit, int partner_bits,
                                            Chunk* exchange) const {
    const bool leaves_warp = partner_bits >= Team::lanes;
    Chunk theirs[N / 4];
    LONGSTRIDE_UNROLL
    for (int c = 0; c < N / 4; ++c) {
      const Chunk mine{{keys[4 * c], keys[4 * c + 1], keys[4 * c + 2], keys[4 * c + 3]}};
      if (leaves_warp) {
        exchange[c * size() + lane()] = mine;
      } else {
        theirs[c] = team_.shuffle(mine, team_.lane() ^ partner_bits);
      }
    }
    if (leaves_warp) {
      team_.barrier();
      LONGSTRIDE_UNROLL
      for (int c = 0; c < N / 4; ++c) theirs[c] = exchange[c * size() + (lane() ^ partner_bits)];
      team_.barrier();
    }
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i) {
      const int place = Mirrors ? N - 1 - i : i;
      const Key other = theirs[place / 4].word[place % 4];
      keys[i] = (lane() & bit) != 0 ? larger(keys[i], other) : smaller(keys[i], other);
    }
  }

  const Team& team_;
  int shift_;
};

}  // namespace longstride::detail::spgemm
