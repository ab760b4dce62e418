// The triplets are grouped and sorted as the entries of a matrix of one row would be.

#include <longstride/assembly/plan.hpp>

#include <longstride/base/message.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/sparse/group_entries.hpp>
#include <longstride/sparse/pattern_checks.hpp>

namespace longstride::detail::assembly {
namespace {

constexpr const char* label = "longstride::assembly::entries";

}  // namespace

struct StridedIndices {
  IndexArray first;
  Index stride;
  Index extent;

  explicit StridedIndices(const GivenIndices& given)
      : first{given.array.data, given.array.element_bytes == 8, given.is_signed},
        stride(given.array.stride[0] / given.array.element_bytes),
        extent(given.extent) {}

  LONGSTRIDE_INLINE Index operator[](Index i) const { return first.unchecked(i * stride); }

  /// An unsigned index that looks negative is past every extent.
  [[nodiscard]] LONGSTRIDE_INLINE bool drops(Index index) const {
    return first.is_signed && index < 0;
  }
  [[nodiscard]] LONGSTRIDE_INLINE bool holds(Index index) const {
    return index >= 0 && index < extent;
  }

  [[nodiscard]] std::string text(Index index) const {
    return first.is_signed ? std::to_string(index)
                           : std::to_string(static_cast<std::uint64_t>(index));
  }
};

struct PlaceTriplet {
  StridedIndices rows;
  StridedIndices columns;

  LONGSTRIDE_INLINE Destination operator()(Index, IndexArray, Index triplet) const {
    const Index column = columns[triplet];
    return {column < 0 ? -1 : rows[triplet], column};
  }
};

struct FindStrayTriplet {
  StridedIndices rows;
  StridedIndices columns;

  KOKKOS_FUNCTION void operator()(Index triplet, Index& first) const {
    const Index row = rows[triplet];
    const Index column = columns[triplet];
    if ((rows.holds(row) && columns.holds(column)) || rows.drops(row) || columns.drops(column))
      return;
    first = smaller(first, triplet);
  }
};

struct ReadTriplet {
  PlaceTriplet given;
  Index triplet;
  Index* indices;

  KOKKOS_FUNCTION void operator()(Index which) const {
    indices[which] = which == 0 ? given.rows[triplet] : given.columns[triplet];
  }
};

template <class Scalar>
struct SumTriplets {
  IndexArray sources;
  IndexArray first_sources;
  const void* given;
  Index stride;
  void* values;

  KOKKOS_FUNCTION void operator()(Index entry) const {
    Index next = first_sources[entry];
    const Index end = first_sources[entry + 1];
    auto sum = load_value<Scalar>(given, sources[next] * stride);
    while (++next < end) sum += load_value<Scalar>(given, sources[next] * stride);
    store_value(sum, values, entry);
  }
};

void require_length(const char* function, const char* name, const Array& array, Index triplets) {
  require_allocated(function, name, array);
  if (array.extent[0] != triplets) {
    throw ShapeError(
        message(function, "there are ", triplets, " row indices but ", array.extent[0], " ", name));
  }
}

template <class Exec>
Groups group_triplets(const char* function, Lifetime lifetime, const Exec& exec,
                      const Triplets& triplets) {
  const Index count = triplets.rows.array.extent[0];
  require_allocated(function, "row indices", triplets.rows.array);
  require_length(function, "column indices", triplets.columns.array, count);
  const PlaceTriplet place{StridedIndices(triplets.rows), StridedIndices(triplets.columns)};
  const auto& [rows, columns] = place;
  if (rows.extent < 0 || columns.extent < 0)
    throw ShapeError(
        message(function, "the size is negative: ", rows.extent, " x ", columns.extent));

  const Lease words = temporary<Index>("longstride::assembly::words", exec, 2);

  Index stray = largest_index;
  reduce_indices("longstride::assembly::check", exec, count, FindStrayTriplet{rows, columns},
                 Kokkos::Min<Index>(stray));
  if (stray < count) {
    for_each_index(label, exec, 2, ReadTriplet{place, stray, words.data<Index>()});
    Index pair[2];
    download(exec, pair, words.data<Index>(), 2);
    throw ShapeError(message(function, "triplet ", stray, " (counted from 0) has row ",
                             rows.text(pair[0]), " and column ", columns.text(pair[1]),
                             ", but the matrix is ", rows.extent, " x ", columns.extent));
  }

  const Index offsets[] = {0, count};
  upload(exec, words.data<Index>(), offsets, 2);
  Csr one_row;
  one_row.row_count = 1;
  one_row.offsets = IndexArray::of(words.data<Index>());
  Groups entries =
      group_entries(label, exec, one_row, count, {rows.extent, columns.extent, lifetime}, place);
  merge_repeats(lifetime, label, exec, entries);
  return entries;
}

template <class Exec>
void write_pattern(const Exec& exec, const Groups& entries, const Csr& result) {
  copy_pattern(label, exec, result, entries.as_rows(result.column_count, result.type));
}

template <class Exec>
void sum_triplets(const Exec& exec, const Groups& entries, const Array& values, const Csr& result) {
  with_scalar(result.type, [&]<class Scalar>(Scalar) {
    for_each_index(
        "longstride::assembly::values", exec, entries.entry_count,
        SumTriplets<Scalar>{entries.sources.array, entries.first_sources.array, values.data,
                            values.stride[0] / bytes_of<Scalar>, result.values});
  });
}

template <class Exec>
TripletMap map_triplets(const Exec& exec, Groups entries, Index triplet_count, const Csr& shared) {
  write_pattern(exec, entries, shared);
  const Pattern pattern = inspect("AssemblyPlan", "the pattern", exec, shared);
  entries.offsets = {};
  entries.keys = {};
  return {triplet_count, std::move(entries), shared, pattern};
}

template <class Exec>
void assemble_mapped(const Exec& exec, const TripletMap& map, const Array& values, Csr result) {
  require_length(plan_reuse, "values", values, map.triplet_count);
  result.is_vouched_for =
      result.offsets == map.shared.offsets && result.columns == map.shared.columns;
  require_planned(plan_reuse, exec, result, map.pattern);
  if (shares_memory(values, result, map.pattern.entry_count)) {
    throw OverlapError(
        message(plan_reuse, "the ", map.triplet_count, " values share memory with the matrix"));
  }
  sum_triplets(exec, map.entries, values, result);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                   \
  template Groups group_triplets(const char*, Lifetime, const Exec&, const Triplets&); \
  template void write_pattern(const Exec&, const Groups&, const Csr&);                 \
  template void sum_triplets(const Exec&, const Groups&, const Array&, const Csr&);    \
  template TripletMap map_triplets(const Exec&, Groups, Index, const Csr&);            \
  template void assemble_mapped(const Exec&, const TripletMap&, const Array&, Csr);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::assembly
