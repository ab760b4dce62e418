#include <longstride/assembly/plan.hpp>

#include <longstride/assembly/sums.hpp>
#include <longstride/assembly/team/group.hpp>
#include <longstride/base/message.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/sparse/group_entries.hpp>
#include <longstride/sparse/pattern_checks.hpp>

namespace longstride::detail::assembly {
namespace {

constexpr const char* label = "longstride::assembly::entries";

}  // namespace

struct FindStrayTriplet {
  PlaceTriplet given;

  KOKKOS_FUNCTION void operator()(Index triplet, Index& first) const {
    if (given.strays(given.rows[triplet], given.columns[triplet])) first = smaller(first, triplet);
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

/// Throws ShapeError for the first triplet that strays. Waits for `exec`.
template <class Exec>
void require_no_stray(const char* function, const Exec& exec, const PlaceTriplet& given,
                      Index count) {
  Index stray = largest_index;
  reduce_indices("longstride::assembly::check", exec, count, FindStrayTriplet{given},
                 Kokkos::Min<Index>(stray));
  if (stray >= count) return;
  const Lease words = temporary<Index>("longstride::assembly::words", exec, 2);
  for_each_index(label, exec, 2, ReadTriplet{given, stray, words.data<Index>()});
  Index pair[2];
  download(exec, pair, words.data<Index>(), 2);
  const auto& [rows, columns] = given;
  throw ShapeError(message(function, "triplet ", stray, " (counted from 0) has row ",
                           rows.text(pair[0]), " and column ", columns.text(pair[1]),
                           ", but the matrix is ", rows.extent, " x ", columns.extent));
}

/// The triplets are grouped as the entries of a matrix of one row would be.
template <class Exec>
Groups group_on_threads(const Exec& exec, const PlaceTriplet& given, Index count,
                        Lifetime lifetime) {
  const Index offsets[] = {0, count};
  Csr one_row;
  one_row.row_count = 1;
  one_row.offsets = IndexArray::of(offsets);
  return group_by_counting(label, exec, one_row, count,
                           {given.rows.extent, given.columns.extent, lifetime}, given);
}

void require_length(const char* function, const char* name, const Array& array, Index triplets) {
  require_allocated(function, name, array);
  if (array.extent[0] != triplets) {
    throw ShapeError(
        message(function, "there are ", triplets, " row indices but ", array.extent[0], " ", name));
  }
}

template <class Exec>
SortedTriplets group_triplets(const char* function, Lifetime lifetime, const Exec& exec,
                              const Triplets& triplets) {
  const Index count = triplets.rows.array.extent[0];
  require_allocated(function, "row indices", triplets.rows.array);
  require_length(function, "column indices", triplets.columns.array, count);
  const PlaceTriplet place{StridedIndices(triplets.rows), StridedIndices(triplets.columns)};
  const auto& [rows, columns] = place;
  if (rows.extent < 0 || columns.extent < 0)
    throw ShapeError(
        message(function, "the size is negative: ", rows.extent, " x ", columns.extent));

  Groups entries;
  if constexpr (runs_on_host<Exec>) {
    require_no_stray(function, exec, place, count);
    entries = group_on_threads(exec, place, count, lifetime);
  } else if (auto grouped = group_on_teams<FormOf<Exec>>(exec, place, count, lifetime)) {
    entries = std::move(*grouped);
  } else {
    require_no_stray(function, exec, place, count);
  }
  sort_groups(exec, entries, columns.extent);
  MarkedRepeats repeats = mark_repeats(lifetime, label, exec, entries);
  return {std::move(entries), std::move(repeats)};
}

template <class Exec>
void write_pattern(const Exec& exec, const SortedTriplets& entries, const Csr& result) {
  const Groups& rows = entries.rows;
  for_each_index(label, exec, rows.group_count + 1,
                 CopyIndices{result.offsets, rows.offsets.array});
  keep_marked(label, exec, entries.repeats.marks, rows.keys.array, result.columns);
}

template <class Exec>
void sum_triplets(const Exec& exec, const SortedTriplets& entries, const Array& values,
                  const Csr& result) {
  with_scalar(result.type, [&]<class Scalar>(Scalar) {
    sum_sorted<FormOf<Exec>, Scalar>(
        exec, {entries.rows.sources.array, values.data, values.stride[0] / bytes_of<Scalar>},
        entries.repeats.marks, result.values);
  });
}

template <class Exec>
TripletMap map_triplets(const Exec& exec, SortedTriplets entries, Index triplet_count,
                        const Csr& shared) {
  write_pattern(exec, entries, shared);
  const Pattern pattern = inspect("AssemblyPlan", "the pattern", exec, shared);
  entries.rows.offsets = {};
  entries.rows.keys = {};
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

#define LONGSTRIDE_INSTANTIATE(Exec)                                                           \
  template SortedTriplets group_triplets(const char*, Lifetime, const Exec&, const Triplets&); \
  template void write_pattern(const Exec&, const SortedTriplets&, const Csr&);                 \
  template void sum_triplets(const Exec&, const SortedTriplets&, const Array&, const Csr&);    \
  template TripletMap map_triplets(const Exec&, SortedTriplets, Index, const Csr&);            \
  template void assemble_mapped(const Exec&, const TripletMap&, const Array&, Csr);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::assembly
