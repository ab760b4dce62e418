#pragma once

#include <longstride/core/array.hpp>
#include <longstride/sparse/group_marks.hpp>

namespace longstride::detail::assembly {

inline constexpr const char* plan_reuse = "AssemblyPlan::assemble";

struct GivenIndices {
  Array array;
  bool is_signed;
  Index extent;
};

struct Triplets {
  GivenIndices rows;
  GivenIndices columns;
};

struct SortedTriplets {
  /// The offsets count entries, while keys and sources are still those of all triplets.
  Groups rows;
  MarkedRepeats repeats;

  [[nodiscard]] Index entry_count() const { return repeats.merged_count; }
};

/// What an AssemblyPlan keeps besides the pattern's Views.
struct TripletMap {
  Index triplet_count = 0;
  SortedTriplets entries;  ///< Without offsets and keys.
  Csr shared;              ///< Those Views.
  Pattern pattern;
};

/// Throws ShapeError unless there is one of `array` for each triplet.
void require_length(const char* function, const char* name, const Array& array, Index triplets);

/// Waits for `exec`.
template <class Exec>
SortedTriplets group_triplets(const char* function, Lifetime lifetime, const Exec& exec,
                              const Triplets& triplets);

template <class Exec>
void write_pattern(const Exec& exec, const SortedTriplets& entries, const Csr& result);

template <class Exec>
void sum_triplets(const Exec& exec, const SortedTriplets& entries, const Array& values,
                  const Csr& result);

/// Writes the pattern into `shared`, and waits for `exec`.
template <class Exec>
TripletMap map_triplets(const Exec& exec, SortedTriplets entries, Index triplet_count,
                        const Csr& shared);

template <class Exec>
void assemble_mapped(const Exec& exec, const TripletMap& map, const Array& values, Csr result);

}  // namespace longstride::detail::assembly
