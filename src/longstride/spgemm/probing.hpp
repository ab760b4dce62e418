#pragma once

#include <longstride/base/hash.hpp>

namespace longstride::detail::spgemm {

/// The order in which a column tries the slots of a hash table, whose size is a power of two.
///
/// The first slot comes from the golden ratio, which gives neighbouring columns different ones.
/// Columns that do collide there go on in steps of their own, so they form no chain. The steps
/// depend on a seed that is a hash of both operands, so no input can be made to suit them.
template <class Word>
struct Probing {
  static constexpr int bits = 8 * sizeof(Word);

  int slots_shift;  ///< At least 1.
  Word seed;

  [[nodiscard]] LONGSTRIDE_INLINE Word first(Word column) const {
    return column * static_cast<Word>(golden_ratio_bits >> (64 - bits)) >> (bits - slots_shift);
  }

  /// It is odd, so it reaches every slot.
  [[nodiscard]] LONGSTRIDE_INLINE Word step(Word column) const {
    Word mixed = (column ^ seed) * static_cast<Word>(0xbf58476d1ce4e5b9U);
    mixed = (mixed ^ mixed >> bits / 2) * static_cast<Word>(0x94d049bb133111ebU);
    return mixed >> (bits - slots_shift) | 1;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Word wrapped(Word slot) const {
    return slot & ((Word{1} << slots_shift) - 1);
  }

  [[nodiscard]] LONGSTRIDE_INLINE Word after(Word slot, Word column) const {
    return wrapped(slot + step(column));
  }
};

}  // namespace longstride::detail::spgemm
