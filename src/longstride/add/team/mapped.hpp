#pragma once

#include <longstride/add/visitors.hpp>
#include <longstride/arch/bits.hpp>
#include <longstride/core/ranges.hpp>

namespace longstride::detail::add {

/// A thread finds its entries in the terms by counting the bits before theirs. It loads them all
/// before it stores one, so that the loads overlap even though the sum may be a term.
template <class Scalar>
struct AddMappedValues {
  SumWriter<Scalar> writer;
  const SourceWord* words;
  Batches batches;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index first = batches.first(thread);
    Scalar values[Batches::most_steps];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < Batches::most_steps; ++step) {
      const Index place = batches.owns(first, step) ? first + step * Batches::width : -1;
      Index in_m = place;
      Index in_n = place;
      if (words != nullptr) {
        const SourceWord word = place >= 0 ? words[place / SourceWord::entries] : SourceWord{};
        const std::uint32_t bit = 1U << (place & (SourceWord::entries - 1));
        in_m = (word.in_m & bit) != 0 ? word.before_in_m + arch::count_ones(word.in_m & (bit - 1))
                                      : -1;
        in_n = (word.in_n & bit) != 0 ? word.before_in_n + arch::count_ones(word.in_n & (bit - 1))
                                      : -1;
      }
      values[step] = writer.value(in_m, in_n);
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < Batches::most_steps; ++step) {
      if (batches.owns(first, step))
        store_value(values[step], writer.sum.values, first + step * Batches::width);
    }
  }
};

template <class Scalar, class Exec>
void add_mapped_on_device(const char* label, const Exec& exec, const SumMap& map,
                          const SumWriter<Scalar>& writer) {
  const Batches batches(map.sum.entry_count, exec.concurrency());
  launch_range(label, exec, batches.threads(),
               AddMappedValues<Scalar>{writer, map.words.data<SourceWord>(), batches});
}

}  // namespace longstride::detail::add
