#pragma once

#include <cstdint>

#include <longstride/core/geometry.hpp>
#include <longstride/elementwise/traversal.hpp>

namespace longstride::detail {

/// Cuts a copy whose sides run fastest along different loops into boxes of one shape. A box takes
/// as many loops as it needs to have long runs on both sides, so short loops cost nothing.
class Permutation {
 public:
  /// The elements of a box, in the order of one side's memory.
  class Side {
   public:
    /// Adds the offsets in memory, and the shifted places in scratch, of elements first, first +
    /// Apart and so on. Both count words. Those beyond the box are meaningless.
    template <int Apart, int Count>
    LONGSTRIDE_INLINE void locate(int first, std::uint32_t (&offsets)[Count],
                                  std::uint32_t (&places)[Count], int place_shift) const {
      std::uint32_t rest[Count];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i) rest[i] = static_cast<std::uint32_t>(first + i * Apart);
      LONGSTRIDE_NO_UNROLL
      for (int d = 0; d < count_; ++d) {
        const Edge edge = edges_[d];
        LONGSTRIDE_UNROLL
        for (int i = 0; i < Count; ++i) {
          const auto quotient =
              static_cast<std::uint32_t>(std::uint64_t{edge.inverse} * rest[i] >> 32);
          const std::uint32_t digit = rest[i] - quotient * edge.length;
          rest[i] = quotient;
          offsets[i] += digit * edge.stride;
          places[i] += digit * (edge.scratch_stride << place_shift);
        }
      }
    }

   private:
    friend class Permutation;

    struct Edge {
      std::uint32_t stride;
      std::uint32_t length;
      std::uint32_t inverse;  ///< 2^32 / length, rounded up.
      std::uint32_t scratch_stride;
    };

    Edge edges_[Traversal::capacity]{};
    int count_ = 0;
  };

  /// A box has at most `capacity` words, and takes a quarter more than that in scratch memory.
  Permutation(const Traversal& traversal, Index word_bytes, int capacity);

  [[nodiscard]] LONGSTRIDE_INLINE Index box_count() const { return box_count_; }
  [[nodiscard]] LONGSTRIDE_INLINE int box_size() const { return box_size_; }
  [[nodiscard]] LONGSTRIDE_INLINE const Side& reads() const { return reads_; }
  [[nodiscard]] LONGSTRIDE_INLINE const Side& writes() const { return writes_; }
  /// The furthest that an element lies from the corner of its box, in words.
  [[nodiscard]] Index reach() const { return reach_; }

  /// The last box along a loop is moved back to end with it. It repeats a few elements, which
  /// saves every box a test of its bounds.
  [[nodiscard]] LONGSTRIDE_INLINE Odometer::Place corner(Index box) const {
    Odometer::Place place = start_;
    LONGSTRIDE_NO_UNROLL
    for (int d = 0; d < cut_count_; ++d) {
      const Cut& cut = cuts_[d];
      const Index begin = smaller(cut.boxes.take_digit(box) * cut.length, cut.last_begin);
      place.output += begin * cut.output_stride;
      place.input += begin * cut.input_stride;
    }
    return place;
  }

 private:
  /// A loop that takes several boxes.
  struct Cut {
    Divisor boxes;
    Index length;
    Index last_begin;
    Index output_stride;
    Index input_stride;
  };

  Odometer::Place start_;
  Side reads_;
  Side writes_;
  Cut cuts_[Traversal::capacity]{};
  int cut_count_ = 0;
  int box_size_ = 1;
  Index box_count_ = 1;
  Index reach_ = 0;
};

}  // namespace longstride::detail
