#pragma once

// How many rows each level has. A plan does not keep its levels, so they are found again.

#include <vector>

#include <longstride/triangular/analysis/analysis.hpp>

namespace longstride::detail::triangular {

/// Neighbouring steps count in different copies, since a few levels may have all the rows.
struct CountLevels {
  IndexArray levels;
  Index level_count;
  Index copies;
  Index* counts;

  KOKKOS_FUNCTION void operator()(Index step) const {
    Kokkos::atomic_add(counts + (step % copies * level_count + levels[step]), Index{1});
  }
};

template <class Form, class Exec>
std::vector<Index> count_level_rows(const Exec& exec, const TriangularPlan& plan,
                                    const Csr& matrix) {
  constexpr const char* label = "longstride::triangular::levels";
  const TriangleRows rows = rows_of(plan, matrix);
  const Index levels = plan.level_count;
  std::vector<Index> sizes(static_cast<std::size_t>(levels));
  if (levels == 0) return sizes;
  const Index copies = std::clamp<Index>(4096 / levels, 1, rows.size);
  Index* counter = nullptr;
  Index* counts = nullptr;
  StepShapes shapes{};
  const auto cut = [&](Arena arena) {
    counter = arena.take<Index>(counter_bytes / bytes_of<Index>);
    shapes.levels = arena.take_indices(rows.size, rows.size);
    if constexpr (TeamForm<Form>) {
      shapes = {shapes.levels,
                arena.take_indices(rows.size, rows.size),
                arena.take<std::uint8_t>(rows.size),
                arena.take<std::uint8_t>(rows.size),
                rows.size,
                Form::lanes_shift};
      counts = arena.take<Index>(copies * levels);
    }
    return arena.bytes();
  };
  const Lease memory = temporary(label, exec, cut(Arena()));
  cut(Arena(memory.data()));

  if constexpr (TeamForm<Form>) {
    const Index longest = summarize_rows(exec, plan, rows, matrix).longest;
    find_levels<Form>(exec, rows, longest, plan.pattern.entry_count, shapes, counter,
                      patience_in_rounds(Form::processors(exec)));
    set_bytes(exec, counts, copies * levels * bytes_of<Index>, 0);
    for_each_index(label, exec, rows.size, CountLevels{shapes.levels, levels, copies, counts});
    std::vector<Index> found(static_cast<std::size_t>(copies * levels));
    download(exec, found.data(), counts, copies * levels);
    for (Index i = 0; i < copies * levels; ++i) sizes[i % levels] += found[i];
  } else {
    exec.fence(label);
    follow_levels(rows, shapes.levels, [&](Index, Index level, Index) { ++sizes[level]; });
  }
  return sizes;
}

}  // namespace longstride::detail::triangular
