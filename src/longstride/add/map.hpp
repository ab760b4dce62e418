#pragma once

// The index map of an AddPlan: two bits for each entry of the sum.

#include <longstride/add/host/mapped.hpp>
#include <longstride/add/phases.hpp>
#include <longstride/add/team/mapped.hpp>
#include <longstride/sparse/offsets.hpp>

namespace longstride::detail::add {

/// Writes the pattern of the sum, and for each entry which terms have it: 1 for M and 2 for N.
struct SumMapper {
  IndexArray offsets;
  IndexArray columns;
  std::uint8_t* sources;

  static constexpr bool counts = false;
  static constexpr bool trusts_sizes = true;

  [[nodiscard]] LONGSTRIDE_INLINE static int value(Index in_m, Index in_n) {
    return (in_m >= 0 ? 1 : 0) + (in_n >= 0 ? 2 : 0);
  }

  LONGSTRIDE_INLINE void entry(Index place, Index column, int terms) const {
    columns.set(place, column);
    sources[place] = static_cast<std::uint8_t>(terms);
  }

  LONGSTRIDE_INLINE void row_end(Index row, Index place) const { offsets.set(row + 1, place); }
  LONGSTRIDE_INLINE static void tile_end(Index, Index) {}
};

struct PackSources {
  const std::uint8_t* sources;
  Index entry_count;
  SourceWord* words;

  KOKKOS_FUNCTION void operator()(Index which) const {
    const Span entries = tile(entry_count, SourceWord::entries, which);
    SourceWord word{};
    for (int bit = 0; bit < entries.size(); ++bit) {
      const std::uint32_t terms = sources[entries.begin + bit];
      word.in_m |= (terms & 1) << bit;
      word.in_n |= (terms >> 1) << bit;
    }
    words[which] = word;
  }
};

struct SourceCounts {
  struct value_type {
    Index of_m = 0;
    Index of_n = 0;

    LONGSTRIDE_INLINE value_type& operator+=(const value_type& more) {
      return *this = {of_m + more.of_m, of_n + more.of_n};
    }
  };

  SourceWord* words;

  [[nodiscard]] LONGSTRIDE_INLINE value_type load(Index which) const {
    return {arch::count_ones(words[which].in_m), arch::count_ones(words[which].in_n)};
  }
  LONGSTRIDE_INLINE void store(Index which, const value_type& before) const {
    words[which].before_in_m = before.of_m;
    words[which].before_in_n = before.of_n;
  }
};

inline Csr pattern_of(const SumMap& map, Index entry_count, ScalarType type) {
  const Pattern& m = map.m.given;
  return {m.row_count,       m.column_count,    m.row_count + 1, entry_count,
          map.offsets.array, map.columns.array, nullptr,         type};
}

template <class Form, class Exec>
SumMap map_addends(const Exec& exec, const Addends& addends) {
  constexpr const char* label = "longstride::add::map";
  SumAnalysis plan = cut_addends<Form>(exec, addends, Lifetime::plan);
  count_tiles<Form>(exec, plan);
  const Index entries = plan.entry_count;
  SumMap map{std::move(plan.m),
             std::move(plan.n),
             {},
             IndexBuffer(Lifetime::plan, label, exec, addends.m.row_count + 1, entries),
             IndexBuffer(Lifetime::plan, label, exec, entries, addends.m.column_count - 1),
             {}};
  const Lease sources = temporary(label, exec, entries);
  set_bytes(exec, map.offsets.array.data, map.offsets.array.width(), 0);
  merge_tiles<Form>(label, exec, plan,
                    SumMapper{map.offsets.array, map.columns.array, sources.data<std::uint8_t>()});

  const auto has_all = [&](const Term& term) {
    return term.merged.in_place_of(Inspection{term.given}).entry_count == entries;
  };
  if (!has_all(map.m) || !has_all(map.n)) {
    const Index count = ceil_div(entries, SourceWord::entries);
    map.words = allocate<SourceWord>(label, exec, count);
    auto* words = map.words.data<SourceWord>();
    for_each_index(label, exec, count, PackSources{sources.data<std::uint8_t>(), entries, words});
    exclusive_sum(label, exec, count, SourceCounts{words});
  }
  map.sum = inspect("AddPlan", "the sum", exec, pattern_of(map, entries, addends.m.type));
  return map;
}

template <class Form, class Exec>
void fill_mapped(const Exec& exec, const SumMap& map, Addends addends, const Csr& given,
                 bool with_pattern) {
  constexpr const char* label = "longstride::add::write";
  const Csr* as_term = is_same_matrix(given, addends.m)   ? &addends.m
                       : is_same_matrix(given, addends.n) ? &addends.n
                                                          : nullptr;
  const Lease offsets[] = {rebase(exec, addends.m, map.m.given),
                           rebase(exec, addends.n, map.n.given)};
  const Csr sum = as_term != nullptr ? *as_term : given;
  require_separate_terms(plan_reuse, sum, map.sum.entry_count, addends, map.m, map.n);
  const Lease values[] = {map.m.merged.apply(exec, map.pool, addends.m),
                          map.n.merged.apply(exec, map.pool, addends.n)};
  if (with_pattern) copy_pattern(label, exec, sum, pattern_of(map, map.sum.entry_count, sum.type));
  with_scalar(sum.type, [&]<class Scalar>(Scalar) {
    const SumWriter<Scalar> writer(addends, sum, false);
    if constexpr (TeamForm<Form>) {
      add_mapped_on_device(label, exec, map, writer);
    } else {
      await_host_kernels(label, exec);
      add_mapped_on_host(label, KokkosHostExecutor<Exec>(exec), map, writer);
    }
  });
}

}  // namespace longstride::detail::add
