#pragma once

#include <longstride/core/array.hpp>
#include <longstride/sparse/groups.hpp>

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

/// What an AssemblyPlan keeps besides the pattern's Views.
struct TripletMap {
  Index triplet_count = 0;
  Groups entries;  ///< Only their sources.
  Csr shared;      ///< Those Views.
  Pattern pattern;
};

/// Throws ShapeError unless there is one of `array` for each triplet.
void require_length(const char* function, const char* name, const Array& array, Index triplets);

/// The merged rows, with the triplets as their sources. Waits for `exec`.
template <class Exec>
Groups group_triplets(const char* function, Lifetime lifetime, const Exec& exec,
                      const Triplets& triplets);

template <class Exec>
void write_pattern(const Exec& exec, const Groups& entries, const Csr& result);

template <class Exec>
void sum_triplets(const Exec& exec, const Groups& entries, const Array& values, const Csr& result);

/// Writes the pattern into `shared`, and waits for `exec`.
template <class Exec>
TripletMap map_triplets(const Exec& exec, Groups entries, Index triplet_count, const Csr& shared);

template <class Exec>
void assemble_mapped(const Exec& exec, const TripletMap& map, const Array& values, Csr result);

}  // namespace longstride::detail::assembly
