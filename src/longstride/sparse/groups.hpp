#pragma once

#include <longstride/base/unaligned.hpp>
#include <longstride/core/geometry.hpp>
#include <longstride/sparse/csr.hpp>
#include <longstride/sparse/index_buffer.hpp>

namespace longstride::detail {

/// Where a rule sends an entry. A negative group drops it.
struct Destination {
  Index group = -1;
  Index key = 0;
};

/// Entries of a matrix, regrouped. Each has a key, and its place in the matrix as its source.
struct GroupArrays {
  IndexArray offsets;
  IndexArray keys;
  IndexArray sources;

  [[nodiscard]] LONGSTRIDE_INLINE Span group(Index which) const {
    return {offsets[which], offsets[which + 1]};
  }
};

/// One word in the memory of the execution space, which starts as zero.
struct Flag {
  IndexArray words;
  Index position;

  LONGSTRIDE_INLINE void raise() const { words.set(position, 1); }
};

struct Groups {
  Index group_count = 0;
  Index entry_count = 0;
  IndexBuffer offsets;  ///< And after them, has_repeats().
  IndexBuffer keys;
  IndexBuffer sources;
  /// Once repeats are merged, where the sources of each entry begin.
  IndexBuffer first_sources{};

  [[nodiscard]] GroupArrays arrays() const { return {offsets.array, keys.array, sources.array}; }
  /// The groups as the rows of a matrix that has no values yet.
  [[nodiscard]] Csr as_rows(Index key_count, ScalarType type) const {
    return {group_count,   key_count,  group_count + 1, entry_count,
            offsets.array, keys.array, nullptr,         type};
  }
  /// Sorting raises it if a group has a key twice. It sees that for free.
  [[nodiscard]] Flag has_repeats() const { return {offsets.array, group_count + 1}; }
};

/// Sorts each group by key and then by source, which makes the order the same on every run.
template <class Exec>
void sort_groups(const Exec& exec, const Groups& groups, Index key_count);

/// Whether a sorted group has a key twice. Waits for `exec`.
template <class Exec>
bool any_key_repeats(const Exec& exec, const Groups& groups);

/// Makes one entry of those that have one key in a sorted group. Waits for `exec`.
template <class Exec>
void merge_repeats(Lifetime lifetime, const char* label, const Exec& exec, Groups& groups);

/// The entries of a checked matrix by column, with their rows as keys. Waits for a device.
template <class Exec>
Groups group_by_column(Lifetime lifetime, const char* label, const Exec& exec, const Csr& matrix,
                       Index entry_count);

/// The stored values behind the entries of some groups.
template <class Scalar>
struct SourceValues {
  IndexArray sources;
  IndexArray first_sources;
  const void* stored;

  SourceValues(const Groups& groups, const void* values)
      : sources(groups.sources.array), first_sources(groups.first_sources.array), stored(values) {}

  [[nodiscard]] LONGSTRIDE_INLINE Scalar source(Index i) const {
    return load_value<Scalar>(stored, sources[i]);
  }

  /// Of at least one entry, merged or not, in the stored order.
  [[nodiscard]] LONGSTRIDE_INLINE Scalar sum(Span entries) const {
    if (first_sources.data != nullptr) {
      entries = {first_sources[entries.begin], first_sources[entries.end]};
    }
    Scalar total = source(entries.begin);
    while (++entries.begin < entries.end) total += source(entries.begin);
    return total;
  }

  /// With empty groups, the entries are the stored ones.
  LONGSTRIDE_INLINE Scalar operator[](Index entry) const {
    return sources.data == nullptr ? load_value<Scalar>(stored, entry) : sum({entry, entry + 1});
  }
};

/// Writes the value of each entry: its source's in `matrix`, or the sum of its sources'.
template <class Exec>
void gather_values(const char* label, const Exec& exec, const Groups& groups, const Csr& matrix,
                   void* values, bool conjugate = false);

}  // namespace longstride::detail
