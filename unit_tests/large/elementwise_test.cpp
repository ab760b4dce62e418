#include <longstride/deep_copy.hpp>
#include "large/cases.hpp"

namespace longstride::tests {
namespace {

struct Sweep {
  ElementwiseKernel kernel;
  std::string band;
  std::vector<Index> sizes;
};

std::vector<Index> around(Index boundary) {
  if (!sweeps_everything()) return {boundary + 1};
  const Index grid = on_host ? 4096 : Exec().concurrency();
  std::vector<Index> sizes{boundary};
  // One and two elements, a 16-byte vector, a team, and all the threads of a device.
  for (const Index offset : {Index{1}, Index{2}, Index{16}, Index{256}, grid})
    sizes.insert(sizes.end(), {boundary - offset, boundary + offset});
  return sizes;
}

std::vector<Sweep> all_sweeps() {
  constexpr Index giga = Index{1} << 30;
  std::vector<Sweep> sweeps;
  for (const ElementwiseKernel& kernel : elementwise_kernels()) {
    sweeps.push_back({kernel, "around_2_30", around(giga)});
    sweeps.push_back({kernel, "around_2_31", around(2 * giga)});
    if (kernel.shares_traversal && !sweeps_everything()) continue;
    sweeps.push_back({kernel, "around_2_32", around(4 * giga)});
    if (!sweeps_everything()) continue;
    sweeps.push_back({kernel, "known_sizes", {1'960'173'568, 2'147'483'600}});
    sweeps.push_back({kernel, "5e9", {5'000'000'000}});
    sweeps.push_back({kernel, "1e9_to_2_31", {}});
    for (Index i = 0; i < 64; ++i)
      sweeps.back().sizes.push_back(1'000'000'000 + i * (2 * giga - 1'000'000'000) / 63);
  }
  return sweeps;
}

class Elementwise : public testing::TestWithParam<Sweep> {};
INSTANTIATE_TEST_SUITE_P(, Elementwise, testing::ValuesIn(all_sweeps()), [](const auto& sweep) {
  return concatenate(sweep.param.kernel.name, "_", sweep.param.band);
});

TEST_P(Elementwise, Sweep) {
  const auto& [kernel, band, sizes] = GetParam();
  LONGSTRIDE_NEEDS_MEMORY(std::ranges::max(sizes) * kernel.bytes_per_cell);
  const auto wrong = kernel.count_wrong(Exec(), sizes, 1);
  for (std::size_t i = 0; i < sizes.size(); ++i)
    EXPECT_EQ(wrong[i], 0) << "wrong cells at size " << sizes[i];
  RecordProperty("sizes", static_cast<int>(sizes.size()));
}

Index count_wrong_in_slice(Index slabs, Index length) {
  using Cube = Kokkos::View<std::uint8_t***, Kokkos::LayoutRight, Memory>;
  const auto cells = make_vector<std::uint8_t>(slabs * 33 * length);
  const auto packed = make_vector<std::uint8_t>(slabs * length);
  const auto slice = Kokkos::subview(Cube(cells.data(), slabs, 33, length), Kokkos::ALL,
                                     std::pair(32, 33), Kokkos::ALL);
  for_all(slabs * 33 * length, KOKKOS_LAMBDA(Index i) { cells(i) = mark(i); });
  deep_copy(Cube(packed.data(), slabs, 1, length), slice);
  fill(Exec(), slice, 4);
  return count_if(
      slabs * 33 * length, KOKKOS_LAMBDA(Index i) {
        if (i / length % 33 != 32) return cells(i) != mark(i);
        return cells(i) != 4 || packed(i / length / 33 * length + i % length) != mark(i);
      });
}

/// Neither extent is a multiple of a word.
template <class T>
Index count_wrong_in_transpose(Index rows, Index columns) {
  const auto from = make_vector<T>(rows * columns);
  const auto to = make_vector<T>(rows * columns);
  for_all(rows * columns, KOKKOS_LAMBDA(Index i) { from(i) = mark(i); });
  deep_copy(Kokkos::View<T**, Kokkos::LayoutLeft, Memory>(to.data(), rows, columns),
            Kokkos::View<T**, Kokkos::LayoutRight, Memory>(from.data(), rows, columns));
  return count_if(
      rows * columns,
      KOKKOS_LAMBDA(Index i) { return to(i) != mark(i % rows * columns + i / rows); });
}

TEST(ElementwiseTranspose, OfNarrowElementsBeyond2To32) {
  if (on_host && !sweeps_everything()) GTEST_SKIP() << "a host has no kernel of its own for them";
  LONGSTRIDE_NEEDS_MEMORY(Index{9} << 30);
  EXPECT_EQ(count_wrong_in_transpose<std::uint8_t>(65'539, 65'537), 0);
  EXPECT_EQ(count_wrong_in_transpose<std::uint16_t>(46'341, 46'343), 0);
}

TEST(ElementwiseSlice, OfAnArrayBeyond4GiB) {
  LONGSTRIDE_NEEDS_MEMORY(Index{4096} * 34 * 32768);
  EXPECT_EQ(count_wrong_in_slice(4096, 32768), 0);
}

}  // namespace
}  // namespace longstride::tests
