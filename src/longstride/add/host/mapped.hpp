#pragma once

#include <bit>

#include <longstride/add/tuning.hpp>
#include <longstride/add/visitors.hpp>
#include <longstride/core/host_executor.hpp>

namespace longstride::detail::add {

/// Adds a term's values from `next` on into the places that `mask` names.
template <class Scalar>
void add_term(Scalar* sums, std::uint32_t mask, Scalar coefficient, const void* values,
              Index next) {
  if (coefficient == Scalar{}) return;
  if (mask == UINT32_MAX) {
    for (int i = 0; i < SourceWord::entries; ++i)
      sums[i] += times(coefficient, load_value<Scalar>(values, next + i));
    return;
  }
  for (; mask != 0; mask &= mask - 1)
    sums[std::countr_zero(mask)] += times(coefficient, load_value<Scalar>(values, next++));
}

template <class Scalar>
void add_mapped_on_host(const char* label, const HostExecutor& host, const SumMap& map,
                        const SumWriter<Scalar>& given) {
  const Index entries = map.sum.entry_count;
  const Index workers = host.workers_for(entries, tuning::host_tile_items);
  host.run(label, workers, [&](Index worker) {
    const SumWriter<Scalar> writer = given;  // A local copy stays in registers.
    const SourceWord* words = map.words.data<SourceWord>();
    const Span mine = granular_share(entries, SourceWord::entries, workers, worker);
    if (words == nullptr) {
      for (Index i = mine.begin; i < mine.end; ++i)
        store_value(writer.value(i, i), writer.sum.values, i);
      return;
    }
    for_each_tile(mine, SourceWord::entries, [&](Span places) {
      const SourceWord& word = words[places.begin / SourceWord::entries];
      Scalar sums[SourceWord::entries] = {};
      add_term(sums, word.in_m, writer.alpha, writer.m_values, word.before_in_m);
      add_term(sums, word.in_n, writer.beta, writer.n_values, word.before_in_n);
      for (Index i = 0; i < places.size(); ++i)
        store_value(sums[i], writer.sum.values, places.begin + i);
    });
  });
}

}  // namespace longstride::detail::add
