// The large cases of DenseLu and invert, and their sweeps.

#include <longstride/dense_lu.hpp>
#include "large/cases.hpp"

namespace longstride::tests {
namespace {

constexpr Index giga = Index{1} << 30;
constexpr float poison = 0.75F;

/// Row i has a power of two in one column, which differs between matrices and needs pivoting.
struct Shift {
  Index width;

  [[nodiscard]] KOKKOS_FUNCTION Index column(Index matrix, Index row) const {
    return (row + mark(matrix)) % width;
  }
  [[nodiscard]] KOKKOS_FUNCTION float value(Index matrix, Index row) const {
    return static_cast<float>(1 << (mark(matrix * width + row) & 7));
  }
  [[nodiscard]] KOKKOS_FUNCTION float at(Index matrix, Index i, Index j) const {
    return j == column(matrix, i) ? value(matrix, i) : 0;
  }
};

Index count_wrong_blocks(const Exec& exec, Index count, Index width, Index spacing) {
  const Shift shift{width};
  const auto cells = make_vector<float>(count * spacing);
  const auto sides = make_vector<float>(count * width);
  const Kokkos::View<float***, Kokkos::LayoutStride, Memory> blocks(
      cells.data(), Kokkos::LayoutStride(count, spacing, width, width, width, 1));
  const Kokkos::View<float**, Kokkos::LayoutRight, Memory> x(sides.data(), count, width);
  const Index size = width * width;
  const Index touched = std::min(spacing, size + 8);
  for_all(
      count * touched,
      KOKKOS_LAMBDA(Index e) {
        const Index m = e / touched;
        const Index place = e % touched;
        cells.data()[m * spacing + place] =
            place < size ? shift.at(m, place / width, place % width) : poison;
      },
      exec);
  for_all(count * width, KOKKOS_LAMBDA(Index e) { sides.data()[e] = small_mark(e); }, exec);

  DenseLu(exec, blocks).solve(exec, x, x);
  invert(exec, blocks, blocks);
  return count_if(
             count * width,
             KOKKOS_LAMBDA(Index e) {
               const Index m = e / width;
               return sides.data()[m * width + shift.column(m, e % width)] *
                          shift.value(m, e % width) !=
                      small_mark(e);
             },
             exec) +
         count_if(
             count * touched,
             KOKKOS_LAMBDA(Index e) {
               const Index m = e / touched;
               const Index place = e % touched;
               const float mirrored = place < size ? shift.at(m, place % width, place / width) : 0;
               const float found = cells.data()[m * spacing + place];
               return found != (place >= size ? poison : mirrored == 0 ? 0 : 1 / mirrored);
             },
             exec);
}

using DenseBlocks = CaseTest<BlocksCase>;
TEST_P(DenseBlocks, Sweep) { expect_right(); }
INSTANTIATE_TEST_SUITE_P(
    , DenseBlocks,
    DenseBlocks::chosen({{"span_beyond_2_31", {130, 5, (Index{1} << 24) + 1}, true},
                         {"elements_1_5e9", {6'000'000, 16, 256}, false},
                         {"elements_beyond_2_31", {(2 * giga >> 6) + 9, 8, 64}, false},
                         {"elements_beyond_2_32", {(4 * giga >> 10) + 9, 32, 1025}, false},
                         {"count_beyond_2_31", {2 * giga + 9, 1, 1}, false},
                         {"unstaged_beyond_2_31", {2 * giga / 10'000 + 9, 100, 10'001}, false},
                         {"wide", {20, 700, 490'000}, false}}),
    DenseBlocks::name);

}  // namespace

Index BlocksCase::bytes() const { return 4 * count * (spacing + width * (width + 2)); }

Index BlocksCase::count_wrong(const Exec& exec) const {
  return count_wrong_blocks(exec, count, width, spacing);
}

}  // namespace longstride::tests
