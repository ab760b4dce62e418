#pragma once

#include <longstride/assembly/sums.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail::assembly {

/// Sums the entries that begin in a piece of the triplets.
template <class Scalar, class Source>
struct SumPiece {
  static constexpr Index words = 8;

  Sums job;

  KOKKOS_FUNCTION void operator()(Index piece) const {
    const Marks marks = job.marks;
    const auto* sources = static_cast<const Source*>(job.sources.data);
    Index word = piece * words;
    Index entry = marks.before[word];
    const Index end = marks.rank(smaller(32 * (word + words), marks.entry_count));
    if (entry == end) return;
    std::uint32_t bits = marks.words[word];
    const auto next_mark = [&] {
      while (bits == 0) bits = marks.words[++word];
      const Index place = 32 * word + arch::lowest_one(bits);
      bits &= bits - 1;
      return place;
    };
    const auto value = [&](Index place) {
      return load_value<Scalar>(job.given, static_cast<Index>(sources[place]) * job.stride);
    };
    for (Index place = next_mark(); entry < end; ++entry) {
      Scalar sum = value(place);
      for (const Index last = next_mark(); ++place < last;) sum += value(place);
      store_value(sum, job.values, entry);
    }
  }
};

template <class Scalar, class Exec>
void sum_on_threads(const Exec& exec, const Sums& job) {
  const auto sum = [&]<class Kernel>(const Kernel& kernel) {
    for_each_index(sum_label, exec, ceil_div(job.marks.entry_count, 32 * Kernel::words), kernel);
  };
  job.sources.wide ? sum(SumPiece<Scalar, Index>{job}) : sum(SumPiece<Scalar, std::uint32_t>{job});
}

}  // namespace longstride::detail::assembly
