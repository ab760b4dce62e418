#pragma once

#include <longstride/core/forms.hpp>
#include <longstride/sparse/host/marked_sums.hpp>
#include <longstride/sparse/load_indices.hpp>
#include <longstride/sparse/team/marked_sums.hpp>

namespace longstride::detail::assembly {

/// The values of the triplets, in the order of their entries.
struct SortedValues {
  IndexArray sources;
  const void* given;
  Index stride;
};

template <class Scalar>
struct TeamTerms : SortedValues {
  using value_type = Scalar;

  template <int N, class Place>
  LONGSTRIDE_INLINE void load(Index first, Scalar (&loaded)[N], const Place& place) const {
    Index triplets[N];
    load_indices(sources, triplets, [&](int i) { return first + place(i); });
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i) loaded[i] = load_value<Scalar>(given, triplets[i] * stride);
  }
};

template <class Scalar, class Source>
struct HostTerms : SortedValues {
  LONGSTRIDE_INLINE Scalar operator[](Index place) const {
    return load_value<Scalar>(given,
                              Index{static_cast<const Source*>(sources.data)[place]} * stride);
  }
};

template <class Form, class Scalar, class Exec>
void sum_sorted(const Exec& exec, const SortedValues& sorted, const Marks& marks, void* values) {
  constexpr const char* label = "longstride::assembly::values";
  if constexpr (TeamForm<Form>) {
    sum_marked_on_teams<Form>(label, exec, MarkedSums<TeamTerms<Scalar>>{{sorted}, marks, values});
  } else if (sorted.sources.wide) {
    sum_marked_on_threads(label, exec,
                          MarkedSums<HostTerms<Scalar, Index>>{{sorted}, marks, values});
  } else {
    sum_marked_on_threads(label, exec,
                          MarkedSums<HostTerms<Scalar, std::uint32_t>>{{sorted}, marks, values});
  }
}

}  // namespace longstride::detail::assembly
