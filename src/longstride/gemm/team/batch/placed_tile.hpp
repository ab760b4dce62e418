#pragma once

// Moves one tile of a batched operand between memory and scratch memory.

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/batch/layout.hpp>

namespace longstride::detail::gemm {

/// `steps` is not negative, which saves the instructions for a sign.
LONGSTRIDE_INLINE Index times(int steps, Index stride) {
  return Index{static_cast<std::uint32_t>(steps)} * stride;
}

/// The Update with alpha = 1 and beta = 0.
template <class Scalar>
struct Store {
  [[nodiscard]] LONGSTRIDE_INLINE static bool reads_c() { return false; }
  LONGSTRIDE_INLINE void operator()(std::byte* element, const Scalar& sum) const {
    store_value(sum, element);
  }
};

template <class Team, class Scalar>
class PlacedTile {
 public:
  /// `present` is the part of the tile that is within the operand.
  LONGSTRIDE_INLINE PlacedTile(const OperandTile& tile, std::byte* first,
                               const TileExtents& present, std::byte* room)
      : tile_(tile),
        first_(first),
        present_(present),
        room_(room),
        lead_(tile.moves_chunks ? lead_of(first) : 0) {}

  /// The place of the first element in scratch memory.
  [[nodiscard]] LONGSTRIDE_INLINE std::byte* held() const { return room_ + lead_; }

  /// Its copies may still be under way at the return. A chunk at the end of a line also holds its
  /// neighbours, which a tile that is `outermost` may not have.
  LONGSTRIDE_INLINE void load(const Team& team, bool is_outermost) const {
    if (tile_.moves_chunks && (tile_.has_aligned_ends || !is_outermost)) {
      for_each_chunk(team.thread(), [&](std::byte* chunk, std::byte* place, int, int) {
        move(team, reinterpret_cast<Chunk*>(place), reinterpret_cast<const Chunk*>(chunk));
      });
    } else if (tile_.operand.type == scalar_type_of<Scalar>) {
      for_each_element<1>(team.thread(), [&](const auto& from, const auto& to, const auto&) {
        move(team, to[0], reinterpret_cast<const Scalar*>(from[0]));
      });
    } else {
      with_narrower_type<Scalar>(tile_.operand.type,
                                 [&]<class Stored>(Stored) { widen<Stored>(team.thread()); });
    }
  }

  template <class Updater>
  LONGSTRIDE_INLINE void store(int thread, const Updater& update) const {
    if (!tile_.moves_chunks) {
      return for_each_element<1>(
          thread, [&](const auto& to, const auto& from, const auto&) { update(to[0], *from[0]); });
    }
    for_each_chunk(thread, [&](std::byte* chunk, std::byte* place, int before, int left) {
      const Values sums = *reinterpret_cast<const Values*>(place);
      if (before <= 0 && left >= chunk_bytes) {
        Values values{};
        if (update.reads_c()) values = *reinterpret_cast<const Values*>(chunk);
        LONGSTRIDE_UNROLL
        for (int i = 0; i < per_chunk; ++i)
          update(reinterpret_cast<std::byte*>(&values.value[i]), sums.value[i]);
        *reinterpret_cast<Chunk*>(chunk) = detail::bit_cast<Chunk>(values);
      } else if constexpr (per_chunk > 1) {
        LONGSTRIDE_UNROLL
        for (int i = 0; i < per_chunk; ++i) {
          const int at = i * static_cast<int>(sizeof(Scalar));
          if (at >= before && at < left) update(chunk + at, sums.value[i]);
        }
      }
    });
  }

 private:
  static constexpr int per_chunk = chunk_bytes / sizeof(Scalar);
  struct alignas(chunk_bytes) Values {
    Scalar value[per_chunk];
  };

  LONGSTRIDE_INLINE static int lead_of(const std::byte* address) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) & (chunk_bytes - 1));
  }

  template <class T>
  LONGSTRIDE_INLINE static void move([[maybe_unused]] const Team& team, T* to, const T* from) {
    if constexpr (Team::copies_async) {
      team.copy_async(to, from, true);
    } else {
      memcpy(static_cast<void*>(to), __builtin_assume_aligned(from, alignof(T)), sizeof(T));
    }
  }

  /// Calls visit(chunk, place, before, left). The line's bytes in it are from `before` to `left`.
  template <class Visit>
  LONGSTRIDE_INLINE void for_each_chunk(int thread, const Visit& visit) const {
    const OperandTile::Walk& walk = tile_.chunks;
    const int line_bytes = walk.sides[0].count(present_) * walk.sides[0].pitch;
    const OperandTile::Side& outer = walk.sides[2];
    if (outer.extent == 1) {
      LONGSTRIDE_NO_UNROLL
      for (int column = thread * chunk_bytes - lead_; column < line_bytes;
           column += batch_threads * chunk_bytes)
        visit(first_ + column, held() + column, -column, line_bytes - column);
      return;
    }
    const int middles = walk.sides[1].count(present_);
    const int end = outer.count(present_) * outer.pitch;
    const int pitch = tile_.planes_at_once * outer.pitch;
    const Index stride = times(tile_.planes_at_once, outer.stride);
    const int places = walk.inner.value() * walk.middle.value() * tile_.planes_at_once;
    LONGSTRIDE_NO_UNROLL
    for (int number = thread; number < places; number += batch_threads) {
      int plane = number;
      const int inner = walk.inner.take_digit(plane) * chunk_bytes;
      const int middle = walk.middle.take_digit(plane);
      if (middle >= middles) continue;
      const int first_place = lead_ + middle * walk.sides[1].pitch + inner;
      std::byte* next =
          first_ + (times(middle, walk.sides[1].stride) + times(plane, outer.stride) + inner);
      LONGSTRIDE_NO_UNROLL
      for (int place = first_place + plane * outer.pitch; place < first_place + end;
           place += pitch, next += stride) {
        const int lead = place & (chunk_bytes - 1);
        if (lead > inner - line_bytes)
          visit(next - lead, room_ + (place - lead), lead - inner, line_bytes - inner + lead);
      }
    }
  }

  /// Calls visit(elements, places, is_present) for Count elements at a time. The first is present
  /// if Count is 1.
  template <int Count, class Visit>
  LONGSTRIDE_INLINE void for_each_element(int thread, const Visit& visit) const {
    const OperandTile::Walk& walk = tile_.elements;
    const int counts[] = {walk.sides[0].count(present_), walk.sides[1].count(present_),
                          walk.sides[2].count(present_)};
    const int count = walk.inner.value() * walk.middle.value() * counts[2];
    LONGSTRIDE_NO_UNROLL
    for (int number = thread; number < count; number += Count * batch_threads) {
      std::byte* elements[Count];
      Scalar* places[Count];
      bool is_present[Count];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i) {
        int outer = number + i * batch_threads;
        const int inner = walk.inner.take_digit(outer);
        const int middle = walk.middle.take_digit(outer);
        is_present[i] = inner < counts[0] && middle < counts[1] && outer < counts[2];
        elements[i] =
            first_ + (times(inner, walk.sides[0].stride) + times(middle, walk.sides[1].stride) +
                      times(outer, walk.sides[2].stride));
        places[i] = reinterpret_cast<Scalar*>(held() + (inner * walk.sides[0].pitch +
                                                        middle * walk.sides[1].pitch +
                                                        outer * walk.sides[2].pitch));
      }
      if (Count > 1 || is_present[0]) visit(elements, places, [&](int i) { return is_present[i]; });
    }
  }

  template <class Stored>
  LONGSTRIDE_INLINE void widen(int thread) const {
    constexpr int count = 4;
    for_each_element<count>(thread, [&](const auto& from, const auto& to, const auto& is_present) {
      Scalar values[count];
      const std::byte* const sources[count] = {from[0], from[1], from[2], from[3]};
      load_widened<Stored>(tile_.operand.type, sources, is_present, values);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < count; ++i) {
        if (is_present(i)) *to[i] = values[i];
      }
    });
  }

  const OperandTile& tile_;
  std::byte* first_;
  TileExtents present_;
  std::byte* room_;
  int lead_;
};

}  // namespace longstride::detail::gemm
