#pragma once

#include <longstride/triangular/sorted_entries.hpp>
#include <longstride/triangular/triangle_rows.hpp>

namespace longstride::detail::triangular {

/// The values of a triangle's terms, as a plan stores them.
template <class Scalar>
struct ValueSource {
  TriangleRows rows;
  SourceValues<Scalar> values;
  bool conjugates;

  /// `first` is the row's first_entry(). Its diagonal entry counts as the term after its last.
  LONGSTRIDE_INLINE Scalar operator()(Index first, Index term) const {
    return conjugate_if(conjugates, values[rows.entry(first, term)]);
  }

  /// Whether plain() gives the same, with less work.
  [[nodiscard]] LONGSTRIDE_INLINE bool is_plain() const { return values.sources.data == nullptr; }

  [[nodiscard]] LONGSTRIDE_INLINE Scalar plain(Index first, Index term) const {
    return load_value<Scalar>(values.stored, rows.entry(first, term));
  }
};

}  // namespace longstride::detail::triangular
