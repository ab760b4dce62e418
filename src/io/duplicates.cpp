#include "io/duplicates.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <longstride/base/message.hpp>
#include "io/entries.hpp"

namespace longstride::io {
namespace {

bool is_sum_exact(std::span<const double> terms) {
  double sum = 0;
  for (const double term : terms) {
    const double next = sum + term;
    if (next - sum != term || next - term != sum) return false;
    sum = next;
  }
  return true;
}

}  // namespace

void DuplicateSums::check(detail::EntryList::Place place, std::span<const double> terms,
                          double sum) {
  if (!std::isfinite(sum) || (for_float_ && std::abs(sum) >= rounds_to_infinite_float)) {
    if (std::ranges::all_of(terms, [](double term) { return std::isfinite(term); })) {
      note(overflowed, place, std::ssize(terms), "is beyond the range of");
    }
  } else if (are_integers_ &&
             (!is_sum_exact(terms) || (for_float_ && static_cast<float>(sum) != sum))) {
    note(rounded, place, std::ssize(terms), "is rounded in");
  }
}

void DuplicateSums::note(Finding& first, detail::EntryList::Place place, Index count,
                         const char* fault) {
  const std::lock_guard lock(mutex_);
  if (std::tie(place.row, place.column) >= std::tie(first.place.row, first.place.column)) return;
  first = {place,
           detail::concatenate("the sum of the ", count, " values of (", place.row + 1, ", ",
                               place.column + 1, ") ", fault, for_float_ ? " float" : " double")};
}

}  // namespace longstride::io
