#pragma once

// Batcher's bitonic network, in the form in which every comparison ascends, so that no length needs
// padding. A step orders each place that lacks `bit` with the one that differs in `partner_bits`.

#include <type_traits>

#include <longstride/arch/bits.hpp>
#include <longstride/base/index.hpp>
#include <longstride/primitives/lane_group.hpp>

namespace longstride::detail {

/// Calls step(bit, partner_bits) for the steps that follow the first of a merge of runs of `half`.
template <class Place, class Step>
LONGSTRIDE_INLINE void finish_bitonic_merge(Place half, Place least_bit, const Step& step) {
  LONGSTRIDE_NO_UNROLL
  for (Place bit = half / 2; bit >= least_bit; bit /= 2) step(bit, bit);
}

/// The steps of a whole merge, down to `least_bit`.
template <class Place, class Step>
LONGSTRIDE_INLINE void bitonic_merge(Place half, Place least_bit, const Step& step) {
  step(half, 2 * half - 1);
  finish_bitonic_merge(half, least_bit, step);
}

/// One step on `count` items in scratch memory, by a team of Threads. It ends with a barrier.
template <int Threads, class Team, class Item, class Precedes>
LONGSTRIDE_INLINE void order_in_scratch(const Team& team, Item* items, int count, int bit,
                                        int partner_bits, const Precedes& precedes) {
  for (int pair = team.thread();; pair += Threads) {
    const int low = 2 * pair - (pair & (bit - 1));
    if (low >= count) break;
    const int high = low ^ partner_bits;
    if (high >= count) continue;
    const Item first = items[low];
    const Item second = items[high];
    if (precedes(second, first)) {
      items[low] = second;
      items[high] = first;
    }
  }
  team.barrier();
}

template <class Key>
struct alignas(16) FourKeys {
  Key word[4];
};

/// A GPU has no minimum of 64 bits, and compares anew for each one that its compiler recognizes.
template <class Key>
LONGSTRIDE_INLINE bool is_less_unrecognized(Key a, Key b) {
  if constexpr (std::is_integral_v<Key>)
    a = static_cast<Key>(arch::kept_in_registers(static_cast<std::int64_t>(a)));
  return a < b;
}

template <class Key>
LONGSTRIDE_INLINE void order_pair(Key& low, Key& high) {
  const Key first = low;
  const Key second = high;
  if constexpr (sizeof(Key) == 8) {
    const bool swaps = is_less_unrecognized(second, first);
    low = swaps ? second : first;
    high = swaps ? first : second;
  } else {
    low = smaller(first, second);
    high = larger(first, second);
  }
}

/// Sorts each block of Size keys within a lane. With Mirrors its halves are sorted, and otherwise
/// it is bitonic. Size is a power of two, or three times one.
template <int Size, bool Mirrors = false, class Key, int N>
LONGSTRIDE_INLINE void merge_within_lane(Key (&keys)[N]) {
  if constexpr (Size == 3) {
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; i += 3) {
      order_pair(keys[i], keys[i + 1]);
      order_pair(keys[i + 1], keys[i + 2]);
      order_pair(keys[i], keys[i + 1]);
    }
  } else if constexpr (Size > 1) {
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i) {
      const int place = i % Size;
      if (place < Size / 2)
        order_pair(keys[i], keys[i + (Mirrors ? Size - 1 - 2 * place : Size / 2)]);
    }
    merge_within_lane<Size / 2>(keys);
  }
}

template <int Size, class Key, int N>
LONGSTRIDE_INLINE void sort_within_lane(Key (&keys)[N]) {
  if constexpr (Size > 3) sort_within_lane<Size / 2>(keys);
  merge_within_lane<Size, true>(keys);
}

/// One step whose bits number lanes. The first step of a merge Mirrors the keys within a lane too.
template <bool Mirrors, class Team, class Key, int N>
LONGSTRIDE_INLINE void order_across_lanes(const LaneGroup<Team>& group, Key (&keys)[N], int bit,
                                          int partner_bits, FourKeys<Key>* exchange) {
  const Team& team = group.team();
  const bool leaves_warp = partner_bits >= Team::lanes;
  FourKeys<Key> theirs[N / 4];
  LONGSTRIDE_UNROLL
  for (int c = 0; c < N / 4; ++c) {
    const FourKeys<Key> mine{{keys[4 * c], keys[4 * c + 1], keys[4 * c + 2], keys[4 * c + 3]}};
    if (leaves_warp) {
      exchange[c * group.size() + group.lane()] = mine;
    } else {
      theirs[c] = team.shuffle(mine, team.lane() ^ partner_bits);
    }
  }
  if (leaves_warp) {
    team.barrier();
    LONGSTRIDE_UNROLL
    for (int c = 0; c < N / 4; ++c)
      theirs[c] = exchange[c * group.size() + (group.lane() ^ partner_bits)];
    team.barrier();
  }
  LONGSTRIDE_UNROLL
  for (int i = 0; i < N; ++i) {
    const int place = Mirrors ? N - 1 - i : i;
    const Key other = theirs[place / 4].word[place % 4];
    const bool is_upper = (group.lane() & bit) != 0;
    if constexpr (sizeof(Key) == 8) {
      keys[i] = (other < keys[i]) != is_upper ? other : keys[i];
    } else {
      keys[i] = is_upper ? larger(keys[i], other) : smaller(keys[i], other);
    }
  }
}

/// Sorts the keys of a group, N consecutive ones a lane. `exchange` is scratch memory with room for
/// all of them. Every thread of the team must call this.
template <class Team, class Key, int N>
LONGSTRIDE_INLINE void sort_in_registers(const LaneGroup<Team>& group, Key (&keys)[N],
                                         FourKeys<Key>* exchange) {
  sort_within_lane<N>(keys);
  LONGSTRIDE_NO_UNROLL
  for (int half = 1; half < group.size(); half *= 2) {
    order_across_lanes<true>(group, keys, half, 2 * half - 1, exchange);
    finish_bitonic_merge(half, 1, [&](int bit, int partner_bits) {
      order_across_lanes<false>(group, keys, bit, partner_bits, exchange);
    });
    merge_within_lane<N>(keys);
  }
}

}  // namespace longstride::detail
