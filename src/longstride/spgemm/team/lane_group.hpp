#pragma once

#include <longstride/spgemm/team/row_products.hpp>

namespace longstride::detail {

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

  /// A bitonic sort of four consecutive keys a lane. `exchange` has room for all of them.
  LONGSTRIDE_INLINE void sort(Chunk& keys, Chunk* exchange) const {
    auto& k = keys.word;
    order(k[0], k[1]);
    order(k[2], k[3]);
    order(k[0], k[3]);
    order(k[1], k[2]);
    order(k[0], k[1]);
    order(k[2], k[3]);
    for (int half = 1; half < size(); half *= 2) {
      const Chunk mirror = from_partner(keys, 2 * half - 1, exchange);
      keep(keys, {{mirror.word[3], mirror.word[2], mirror.word[1], mirror.word[0]}}, half);
      for (int distance = half / 2; distance > 0; distance /= 2) {
        keep(keys, from_partner(keys, distance, exchange), distance);
      }
      order(k[0], k[2]);
      order(k[1], k[3]);
      order(k[0], k[1]);
      order(k[2], k[3]);
    }
  }

 private:
  LONGSTRIDE_INLINE static void order(Key& low, Key& high) {
    const Key least = smaller(low, high);
    high = larger(low, high);
    low = least;
  }

  /// The lane with `bit` set keeps the larger of each pair.
  LONGSTRIDE_INLINE void keep(Chunk& mine, const Chunk& theirs, int bit) const {
    LONGSTRIDE_UNROLL
    for (int i = 0; i < 4; ++i) {
      mine.word[i] = (lane() & bit) != 0 ? larger(mine.word[i], theirs.word[i])
                                         : smaller(mine.word[i], theirs.word[i]);
    }
  }

  LONGSTRIDE_INLINE Chunk from_partner(const Chunk& keys, int lane_bits, Chunk* exchange) const {
    if (lane_bits < Team::lanes) return team_.shuffle(keys, team_.lane() ^ lane_bits);
    exchange[lane()] = keys;
    team_.barrier();
    const Chunk theirs = exchange[lane() ^ lane_bits];
    team_.barrier();
    return theirs;
  }

  const Team& team_;
  int shift_;
};

}  // namespace longstride::detail
