#pragma once

#include <longstride/core/allocate.hpp>
#include <longstride/triangular/plan.hpp>

namespace longstride::detail::triangular {

/// Cuts arrays from one allocation. Without one, it only adds up their sizes.
class Arena {
 public:
  explicit Arena(std::byte* memory = nullptr) : memory_(memory) {}

  template <class T = std::byte>
  T* take(Index count) {
    constexpr Index alignment = 128;
    const Index begin = used_;
    used_ += round_up(count * bytes_of<T>, alignment);
    most_ = larger(most_, used_);
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + begin);
  }

  IndexArray take_indices(Index count, Index largest_value) {
    IndexArray array{nullptr, largest_value > Index{UINT32_MAX}};
    array.data = take(count * array.width());
    return array;
  }

  /// What body() takes shares its memory with all that is taken later.
  template <class Body>
  void borrow(const Body& body) {
    const Index before = used_;
    body();
    used_ = before;
  }

  [[nodiscard]] Index bytes() const { return most_; }

 private:
  std::byte* memory_;
  Index used_ = 0;
  Index most_ = 0;
};

/// Allocates the storage of `plan`, for its triangle and for what take_more(layout) takes. That
/// may borrow the memory of the values.
template <class Exec, class TakeMore>
void allocate_plan(const Exec& exec, TriangularPlan& plan, const TakeMore& take_more) {
  const Index size = plan.pattern.row_count;
  const Index value_bytes = element_bytes(plan.type);
  const auto lay_out = [&](Arena arena) {
    OrderedTriangle& triangle = plan.triangle;
    triangle.row_at_position = arena.take_indices(size, size - 1);
    triangle.offsets = arena.take_indices(size + 1, plan.entry_count);
    triangle.keys = arena.take_indices(plan.entry_count, size - 1);
    take_more(arena);
    triangle.values = arena.take(plan.entry_count * value_bytes);
    if (plan.options.diagonal == Diagonal::stored)
      triangle.diagonal = arena.take(size * value_bytes);
    return arena.bytes();
  };
  plan.storage = allocate("longstride::triangular::plan", exec, lay_out(Arena()));
  lay_out(Arena(plan.storage.data()));
}

}  // namespace longstride::detail::triangular
