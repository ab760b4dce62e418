#pragma once

#include <longstride/loops.hpp>
#include <longstride/sparse/group_marks.hpp>

namespace longstride::detail {

/// Sums the entries that begin in a piece of the terms.
template <class Terms>
struct SumMarkedPiece {
  static constexpr Index words = 8;

  MarkedSums<Terms> job;

  KOKKOS_FUNCTION void operator()(Index piece) const {
    const Marks marks = job.marks;
    const Terms terms = job.terms;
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
    for (Index place = next_mark(); entry < end; ++entry) {
      auto sum = terms[place];
      for (const Index last = next_mark(); ++place < last;) sum += terms[place];
      store_value(sum, job.values, entry);
    }
  }
};

template <class Exec, class Terms>
void sum_marked_on_threads(const char* label, const Exec& exec, const MarkedSums<Terms>& job) {
  using Kernel = SumMarkedPiece<Terms>;
  for_each_index(label, exec, ceil_div(job.marks.entry_count, 32 * Kernel::words), Kernel{job});
}

}  // namespace longstride::detail
