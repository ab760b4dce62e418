#include <longstride/core/overlap.hpp>

#include <algorithm>
#include <numeric>

#include <longstride/base/message.hpp>
#include <longstride/errors.hpp>

namespace longstride::detail {
namespace {

/// Decides whether a distance is a sum of bounded multiples of strides, give or take some slack.
/// That is NP-complete in general, so the search is bounded; subviews of one array need few steps.
class StrideSum {
 public:
  explicit StrideSum(Index slack) : slack_(slack) {}

  void add_strides_of(const Array& array) {
    for (int d = 0; d < array.rank; ++d) {
      if (array.extent[d] > 1 && array.stride[d] > 0) add({array.stride[d], array.extent[d] - 1});
    }
  }

  Overlap reaches(Index distance) {
    for (int t = count_ - 1; t >= 0; --t) {
      reach_[t] = reach_[t + 1] + terms_[t].stride * terms_[t].most;
      divisor_[t] = std::gcd(divisor_[t + 1], terms_[t].stride);
    }
    if (search(0, distance)) return Overlap::partial;
    return budget_ < 0 ? Overlap::unknown : Overlap::disjoint;
  }

 private:
  struct Term {
    Index stride;
    Index most;
  };
  static constexpr int capacity = 2 * largest_rank;

  /// Keeps the terms in descending order of stride, with equal strides merged.
  void add(Term term) {
    int place = 0;
    while (place < count_ && terms_[place].stride > term.stride) ++place;
    if (place < count_ && terms_[place].stride == term.stride) {
      terms_[place].most += term.most;
      return;
    }
    for (int t = count_++; t > place; --t) terms_[t] = terms_[t - 1];
    terms_[place] = term;
  }

  bool search(int t, Index distance) {
    if (distance < 0 || distance > reach_[t] + slack_) return false;
    if (t == count_) return true;
    if (distance % divisor_[t] > slack_) return false;
    const auto [stride, most] = terms_[t];
    const Index least = ceil_div(std::max<Index>(0, distance - reach_[t + 1] - slack_), stride);
    for (Index multiple = std::min(most, distance / stride); multiple >= least; --multiple) {
      if (--budget_ < 0) return false;
      if (search(t + 1, distance - multiple * stride)) return true;
    }
    return false;
  }

  Index slack_;
  int count_ = 0;
  int budget_ = 1 << 14;
  std::array<Term, capacity> terms_{};
  std::array<Index, capacity + 1> reach_{};
  std::array<Index, capacity + 1> divisor_{};
};

Index last_byte(const Array& array) {
  Index offset = array.element_bytes - 1;
  for (int d = 0; d < array.rank; ++d) offset += (array.extent[d] - 1) * array.stride[d];
  return offset;
}

/// `b` starts `offset` bytes after `a`. Counting b's indices down from its last byte makes every
/// term of "a byte of a is a byte of b" positive.
Overlap shares_a_byte(const Array& a, const Array& b, Index offset) {
  if (offset > last_byte(a) || -offset > last_byte(b)) return Overlap::disjoint;
  StrideSum sum(a.element_bytes + b.element_bytes - 2);
  sum.add_strides_of(a);
  sum.add_strides_of(b);
  return sum.reaches(offset + last_byte(b));
}

bool identical(const Array& a, const Array& b) {
  if (a.data != b.data || a.element_bytes != b.element_bytes || a.rank != b.rank) return false;
  for (int d = 0; d < a.rank; ++d) {
    if (a.extent[d] != b.extent[d] || (a.extent[d] > 1 && a.stride[d] != b.stride[d])) return false;
  }
  return true;
}

}  // namespace

Overlap overlap(const Array& a, const Array& b) {
  if (a.size() == 0 || b.size() == 0) return Overlap::disjoint;
  if (identical(a, b)) return Overlap::identical;
  return shares_a_byte(
      a, b, reinterpret_cast<std::intptr_t>(b.data) - reinterpret_cast<std::intptr_t>(a.data));
}

void require_distinct_elements(const char* function, const Array& output) {
  if (output.size() == 0 || (output.rank == 1 && output.stride[0] >= output.element_bytes)) return;
  const auto order = output.dimensions_by_stride();
  Array first_layer{.element_bytes = output.element_bytes};
  for (int d = 0; d < output.rank; ++d) {
    const Index extent = output.extent[order[d]];
    const Index stride = output.stride[order[d]];
    Array later_layers = first_layer;
    later_layers.rank = d + 1;
    later_layers.extent[d] = extent - 1;
    later_layers.stride[d] = stride;
    if (extent > 1 && shares_a_byte(first_layer, later_layers, stride) == Overlap::partial) {
      throw OverlapError(message(function, "the output overlaps itself: dimension ", order[d],
                                 " has stride ", stride / output.element_bytes));
    }
    first_layer = later_layers;
    first_layer.extent[d] = extent;
  }
}

}  // namespace longstride::detail
