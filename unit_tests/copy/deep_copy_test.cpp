#include <longstride/deep_copy.hpp>

#include <numeric>

#include "support/device.hpp"
#include "support/recorder.hpp"

namespace longstride::tests {

struct Colour {
  unsigned char red, green, blue;
  bool operator==(const Colour&) const = default;
};

namespace {

using Kokkos::HostSpace;
using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;
using Part = std::pair<int, int>;

template <class T>
Vector<T> counting(Index count) {
  std::vector<T> values(count);
  for (Index i = 0; i < count; ++i) values[i] = static_cast<T>(static_cast<double>(i));
  return to_device(values);
}

TEST(CopyViews, FillKeepsTheSignOfZero) {
  const auto view = counting<double>(100);
  fill(Exec(), view, -0.0);
  EXPECT_TRUE(same_bits(to_vector(view), std::vector(100, -0.0)));
}

TEST(CopyViews, TakeScalarsStructsAndEmptyViews) {
  const Kokkos::View<Colour, Memory> single("single");
  Colour colour{};
  deep_copy(single, Colour{1, 2, 3});
  deep_copy(colour, single);
  EXPECT_EQ(colour, (Colour{1, 2, 3}));
  deep_copy(Exec(), single, Colour{4, 5, 6});
  deep_copy(Exec(), colour, single);
  Exec().fence();
  EXPECT_EQ(colour, (Colour{4, 5, 6}));

  const auto cells = counting<int>(3);
  deep_copy(Kokkos::subview(cells, Part(1, 1)), Vector<const int>());
  deep_copy(Vector<int>(), 7);
  deep_copy(Kokkos::subview(cells, Part(1, 1)), 7);
  EXPECT_THAT(to_vector(cells), ElementsAre(0, 1, 2));
}

TEST(CopyViews, ConvertElements) {
  const Vector<double> wide("wide", 3);
  deep_copy(Exec(), wide, Vector<const float>(to_device<float>({0.1F, -2, 3e38F})));
  EXPECT_THAT(to_vector(wide), ElementsAre(0.1F, -2, 3e38F));
}

TEST(CopyViews, OverlapAsInMemmove) {
  const auto line = counting<int>(10);
  deep_copy(Kokkos::subview(line, Part(1, 10)), Kokkos::subview(line, Part(0, 9)));
  EXPECT_THAT(to_vector(line), ElementsAre(0, 0, 1, 2, 3, 4, 5, 6, 7, 8));

  constexpr int side = 70;
  const auto square = counting<int>(Index{side} * side);
  deep_copy(strided(square.data(), side, 1, side, side),
            strided(square.data(), side, side, side, 1));
  const auto found = to_vector(square);
  for (int i = 0; i < side * side; ++i) ASSERT_EQ(found[i], i % side * side + i / side);
}

TEST(CopyViews, BadArgumentsWriteNothing) {
  const auto cells = counting<int>(6);
  const auto other = to_device(std::vector(6, 9));
  EXPECT_THAT(message_of<ShapeError>([&] {
                deep_copy(strided(cells.data(), 2, 1, 3, 2), strided(other.data(), 3, 1, 2, 3));
              }),
              testing::AllOf(HasSubstr("deep_copy"), HasSubstr("2 x 3"), HasSubstr("3 x 2")));
  EXPECT_THROW(deep_copy(strided(cells.data(), 2, 1, 3, 1), strided(other.data(), 2, 1, 3, 2)),
               OverlapError);
  EXPECT_THAT(to_vector(cells), ElementsAre(0, 1, 2, 3, 4, 5));
}

template <class T, class From = T>
void expect_layout_change(const std::array<Index, 4>& n) {
  const Index size = n[0] * n[1] * n[2] * n[3];
  const auto from = counting<From>(size);
  const auto to = make_vector<T>(size);
  deep_copy(Kokkos::View<T****, LayoutRight, Memory>(to.data(), n[0], n[1], n[2], n[3]),
            Kokkos::View<From****, LayoutLeft, Memory>(from.data(), n[0], n[1], n[2], n[3]));
  const auto found = to_vector(to);
  const T* next = found.data();
  Index wrong = 0;
  for (Index i = 0; i < n[0]; ++i) {
    for (Index j = 0; j < n[1]; ++j) {
      for (Index k = 0; k < n[2]; ++k) {
        for (Index l = 0; l < n[3]; ++l) {
          wrong +=
              *next++ != static_cast<T>(static_cast<double>(i + n[0] * (j + n[1] * (k + n[2] * l))))
                  ? 1
                  : 0;
        }
      }
    }
  }
  EXPECT_EQ(wrong, 0) << testing::PrintToString(n);
}

TEST(CopyViews, ChangeLayoutWithTheLongExtentAnywhere) {
  expect_layout_change<Complex>({3, 30, 1, 1});
  expect_layout_change<int>({2, 131'072, 1, 1});
  expect_layout_change<int>({131'072, 2, 1, 1});
  for (int position = 0; position < 4; ++position) {
    std::array<Index, 4> extents{2, 2, 2, 2};
    extents[position] = 4'194'305;
    expect_layout_change<int>(extents);
  }
}

// This kernel is compiled here, without the library's flags.
TEST(CopyViews, ConvertWhileTheyChangeLayout) {
  expect_layout_change<float, double>({700, 700, 1, 1});
}

TEST(Permuted, ReordersAxesAsNumPyDoes) {
  const auto cells = counting<int>(24);
  const Kokkos::View<const int** [4], LayoutRight, Memory> cube(cells.data(), 2, 3);
  const auto turned = permuted(cube, {2, 0, std::size_t{1}});
  static_assert(std::is_same_v<decltype(turned)::data_type, const int***> &&
                std::is_same_v<decltype(turned)::memory_space, Memory>);
  EXPECT_EQ(turned.data(), cube.data());
  const Vector<double> found("found", 24);
  deep_copy(Exec(), Kokkos::View<double***, LayoutRight, Memory>(found.data(), 4, 2, 3), turned);
  EXPECT_THAT(to_vector(found), ElementsAre(0, 4, 8, 12, 16, 20, 1, 5, 9, 13, 17, 21, 2, 6, 10, 14,
                                            18, 22, 3, 7, 11, 15, 19, 23));

  const auto restored = permuted(turned, std::vector<Index>{1, 2, 0});
  for (int d = 0; d < 3; ++d) {
    EXPECT_EQ(restored.extent(d), cube.extent(d));
    EXPECT_EQ(restored.stride(d), cube.stride(d));
  }
}

TEST(Permuted, SharesTheAllocationAndMayBeWritten) {
  Kokkos::View<int**, LayoutLeft, HostSpace> owner("owner", 3, 3);
  const auto turned = permuted(owner, std::array{1, 0});
  owner(0, 2) = 7;
  deep_copy(turned, owner);
  EXPECT_THAT((std::array{owner(0, 2), owner(2, 0)}), ElementsAre(0, 7));
  owner = {};
  EXPECT_EQ(turned.use_count(), 1);
  EXPECT_EQ(turned.label(), "owner");
  EXPECT_EQ(turned(0, 2), 7);
}

TEST(Permuted, TakesEmptyAndUnmanagedViewsAndRankZero) {
  const Kokkos::View<int**, HostSpace> empty("empty", 0, 5);
  EXPECT_EQ(permuted(empty, {1, 0}).extent(0), 5);
  EXPECT_EQ(permuted(empty, {1, 0}).size(), 0);
  EXPECT_EQ(permuted(decltype(empty)(), {1, 0}).data(), nullptr);
  int value = 3;
  EXPECT_EQ(permuted(Kokkos::View<int, HostSpace, Kokkos::MemoryUnmanaged>(&value), {})(), 3);
}

TEST(Permuted, RefusesAnOrderThatIsNoPermutation) {
  const Kokkos::View<int***, HostSpace> cube("cube", 2, 2, 2);
  for (const auto& order : std::vector<std::vector<Index>>{
           {}, {1, 0}, {0, 1, 1}, {0, 1, 3}, {0, 1, -1}, {0, 1, 2, 2}, {0, 1, 4'294'967'298}}) {
    EXPECT_THROW((void)permuted(cube, order), ShapeError) << testing::PrintToString(order);
  }
  EXPECT_THAT(message_of<ShapeError>([&] { (void)permuted(cube, {2, 0, 2}); }),
              testing::AllOf(HasSubstr("permuted"), HasSubstr("{2, 0, 2}"), HasSubstr("3 axes")));
}

TEST(CopyViews, TakeRankEight) {
  const auto from = counting<int>(256);
  const Kokkos::View<int********, LayoutRight, HostSpace> to("to", 2, 2, 2, 2, 2, 2, 2, 2);
  deep_copy(
      to, Kokkos::View<const int********, LayoutLeft, Memory>(from.data(), 2, 2, 2, 2, 2, 2, 2, 2));
  EXPECT_EQ(to(1, 0, 1, 0, 0, 0, 0, 0), 5);
  EXPECT_EQ(to(0, 1, 0, 0, 0, 0, 1, 1), 194);
}

template <class Space, class... Where>
void expect_round_trip(const Where&... exec) {
  const auto cells = counting<float>(40);
  const Kokkos::View<double**, LayoutLeft, Space> padded(
      Kokkos::view_alloc("padded", Kokkos::AllowPadding), 300, 4);
  const auto part = Kokkos::subview(padded, Part(1, 4), Kokkos::ALL);
  deep_copy(exec..., padded, -1.0);
  deep_copy(exec..., part, strided(cells.data() + 1, 3, 10, 4, 2));
  deep_copy(exec..., strided(cells.data(), 3, 2, 4, 10), part);
  Kokkos::fence();
  EXPECT_EQ(padded(3, 1), 23);
  EXPECT_EQ(padded(4, 1), -1);
  EXPECT_EQ(to_vector(cells)[14], 23);
}

TEST(CopyViews, CrossMemorySpacesOnAnyExecutionSpace) {
  expect_round_trip<HostSpace>();
  expect_round_trip<HostSpace>(Exec());
  expect_round_trip<HostSpace>(Kokkos::DefaultHostExecutionSpace());
  expect_round_trip<Kokkos::SharedHostPinnedSpace>(Exec());
  expect_round_trip<Kokkos::SharedSpace>(Exec());
}

TEST(CopyViews, ContiguousTransfersNeitherWaitNorAllocate) {
  const auto on_device = counting<int>(1000);
  const Kokkos::View<int*, HostSpace> paged("paged", 1000);
  const Recorder recorder;
  deep_copy(Exec(), paged, on_device);
  deep_copy(Exec(), on_device, paged);
  EXPECT_THAT(recorder.fences, ElementsAre());
  EXPECT_THAT(recorder.allocations, ElementsAre());
  Exec().fence();
  EXPECT_EQ(paged(999), 999);
}

}  // namespace
}  // namespace longstride::tests
