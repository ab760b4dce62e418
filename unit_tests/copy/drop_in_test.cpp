#include <longstride/deep_copy.hpp>

// After the library, which must not depend on seeing them first.
#include <Kokkos_Bitset.hpp>
#include <Kokkos_DualView.hpp>
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_DynamicView.hpp>
#include <Kokkos_OffsetView.hpp>
#include <Kokkos_UnorderedMap.hpp>

#include "support/device.hpp"

// The same calls through Kokkos::deep_copy and through ours.
namespace longstride::tests {

/// It can be assigned an int, but not made from one.
struct Counter {
  int total;
  KOKKOS_FUNCTION Counter& operator=(int more) {
    total += more;
    return *this;
  }
};

struct Tagged {
  int value;
  int tag;
  Tagged() = default;
  Tagged(const Tagged&) = default;
  KOKKOS_FUNCTION Tagged(int first, int second) : value(first), tag(second) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  KOKKOS_FUNCTION Tagged& operator=(const Tagged& other) {
    value = other.value;
    return *this;
  }
};

struct DerivedView : Vector<int> {};

using Map = Kokkos::UnorderedMap<int, int, Exec>;

// nvcc takes no device lambda in a generic one, or in a test's body.
void mark(const Kokkos::Bitset<Exec>& bits, const Map& map) {
  for_all(1, KOKKOS_LAMBDA(Index) { bits.set(7), map.insert(3, 30); });
}

namespace {

using Kokkos::HostSpace;
using Part = std::pair<int, int>;

template <class Scenario>
void with_both_libraries(const Scenario& scenario) {
  {
    SCOPED_TRACE("Kokkos");
    scenario([](auto&&... arguments) { Kokkos::deep_copy(arguments...); });
  }
  SCOPED_TRACE("Longstride");
  scenario(deep_copy);
}

TEST(CopyLikeKokkos, ScalarsAndViewsOfEveryKind) {
  with_both_libraries([](const auto& copy) {
    const Kokkos::View<int, Memory> single("single");
    const Kokkos::View<int, HostSpace> on_the_host("host");
    int first = 0;
    int second = 0;
    copy(single, 3);
    copy(first, single);
    copy(on_the_host, single);
    EXPECT_EQ(on_the_host(), 3);
    copy(Exec(), on_the_host, 4);
    copy(Exec(), single, on_the_host);
    copy(Exec(), second, single);
    Exec().fence();
    EXPECT_EQ(std::pair(first, second), std::pair(3, 4));

    const DerivedView derived{to_device<int>({0, 0})};
    copy(derived, to_device<int>({1, 2}));
    EXPECT_THAT(to_vector(derived), ElementsAre(1, 2));
    EXPECT_THROW(copy(derived, to_device<int>({1})), std::runtime_error);
  });
}

TEST(CopyLikeKokkos, UnallocatedViewsAreLeftAlone) {
  with_both_libraries([](const auto& copy) {
    using Three = Kokkos::View<int[3], Memory>;
    const auto cells = to_device<int>({1, 2, 3});
    int value = 5;
    copy(Three(), Three());
    copy(Three(), Three(cells));
    copy(Exec(), Three(cells), Three());
    copy(Kokkos::View<int, Memory>(), 4);
    copy(value, Kokkos::View<int, Memory>());
    EXPECT_EQ(value, 5);
    EXPECT_THAT(to_vector(cells), ElementsAre(1, 2, 3));
  });
  fill(Exec(), Kokkos::View<Tagged[3], Memory>(), Tagged(1, 2));
}

TEST(CopyLikeKokkos, FillsGoThroughAStrideOfZero) {
  const auto cells = to_device<int>({1, 2, 3});
  deep_copy(strided(cells.data(), 2, 2, 100, 0), 9);
  EXPECT_THAT(to_vector(cells), ElementsAre(9, 2, 9));
}

TEST(CopyLikeKokkos, DualViewsCopyTheirNewerSide) {
  std::vector<std::vector<int>> outcomes;
  with_both_libraries([&](const auto& copy) {
    std::vector<int>& outcome = outcomes.emplace_back();
    for (const bool host_is_newer : {false, true}) {
      Kokkos::DualView<int*, Exec> from("from", 1);
      Kokkos::DualView<int*, Exec> to("to", 1);
      if (host_is_newer) {
        from.view_host()(0) = 6;
        from.modify_host();
        copy(to, from);
      } else {
        fill(Exec(), from.view_device(), 5);
        from.modify_device();
        copy(Exec(), to, from);
      }
      outcome.insert(outcome.end(), {to.need_sync_host(), to.need_sync_device()});
      to.sync_host();
      Kokkos::fence();
      EXPECT_EQ(to.view_host()(0), host_is_newer ? 6 : 5);
    }
  });
  EXPECT_EQ(outcomes[0], outcomes[1]);
}

TEST(CopyLikeKokkos, DynRankViews) {
  using Dynamic = Kokkos::DynRankView<int, Kokkos::LayoutRight, Memory>;
  const auto cells = to_device<int>({1, 2, 3, 4, 5, 6});
  with_both_libraries([&](const auto& copy) {
    const Dynamic matrix("matrix", 2, 3);
    copy(matrix, Dynamic(cells.data(), 2, 3));
    EXPECT_THAT(to_vector(matrix), ElementsAre(1, 2, 3, 4, 5, 6));
    int value = 0;
    copy(value, Dynamic(cells.data() + 4));
    EXPECT_EQ(value, 5);
  });

  // Kokkos compiles each further form for eight ranks, which takes too long.
  const Dynamic matrix("matrix", 2, 3);
  deep_copy(Exec(), matrix, strided(cells.data(), 2, 1, 3, 2));
  deep_copy(Kokkos::subdynrankview(matrix, Kokkos::ALL, 1), 0);
  EXPECT_THAT(to_vector(matrix), ElementsAre(1, 0, 5, 2, 0, 6));
  const Kokkos::View<double**, Kokkos::LayoutLeft, HostSpace> converted("converted", 2, 3);
  deep_copy(converted, matrix);
  EXPECT_EQ(converted(0, 2), 5);
  int value = 0;
  EXPECT_THROW(deep_copy(value, matrix), ShapeError);
  EXPECT_THROW(deep_copy(cells, matrix), ShapeError);
}

TEST(CopyLikeKokkos, OffsetViews) {
  with_both_libraries([](const auto& copy) {
    using Offset = Kokkos::Experimental::OffsetView<int*, Memory>;
    const Offset first("first", std::pair<std::int64_t, std::int64_t>(-1, 0));
    const Offset second("second", std::pair<std::int64_t, std::int64_t>(5, 6));
    const auto plain = to_device<int>({1, 2});
    copy(first, plain);
    copy(second, first);
    copy(first, 7);
    copy(plain, first);
    EXPECT_THAT(to_vector(second), ElementsAre(1, 2));
    EXPECT_THAT(to_vector(plain), ElementsAre(7, 7));
  });
}

TEST(CopyLikeKokkos, DynamicViews) {
  with_both_libraries([](const auto& copy) {
    Kokkos::Experimental::DynamicView<int*, Exec> first("first", 2, 8);
    Kokkos::Experimental::DynamicView<int*, Exec> second("second", 2, 8);
    first.resize_serial(5);
    second.resize_serial(5);
    const auto result = make_vector<int>(5);
    copy(first, to_device<int>({1, 2, 3, 4, 5}));
    copy(Exec(), second, first);
    copy(result, second);
    EXPECT_THAT(to_vector(result), ElementsAre(1, 2, 3, 4, 5));
  });
}

TEST(CopyLikeKokkos, BitsetsAndMaps) {
  const Kokkos::Bitset<Exec> bits(40);
  const Map map(10);
  mark(bits, map);
  with_both_libraries([&](const auto& copy) {
    Kokkos::Bitset<Kokkos::DefaultHostExecutionSpace> host_bits(40);
    Kokkos::UnorderedMap<int, int, Kokkos::DefaultHostExecutionSpace> host_map(10);
    copy(host_bits, bits);
    copy(host_map, map);
    EXPECT_TRUE(host_bits.test(7) && !host_bits.test(8));
    EXPECT_EQ(host_map.value_at(host_map.find(3)), 30);
  });
}

TEST(CopyElements, MayBeAssignableWithoutBeingConstructible) {
  const auto totals = to_device<int>({10, 20});
  deep_copy(Vector<Counter>(reinterpret_cast<Counter*>(totals.data()), 2), to_device<int>({1, 2}));
  EXPECT_THAT(to_vector(totals), ElementsAre(11, 22));
}

template <class Space>
void expect_own_assignment() {
  const auto cells = to_device<int>({1, -1, 2, -2, 3, -3});
  const Vector<Tagged> tagged(reinterpret_cast<Tagged*>(cells.data()), 3);
  const Kokkos::View<Tagged*, Space> other("other", 3);
  other(2).tag = 8;
  deep_copy(Exec(), other, tagged);
  Exec().fence();
  EXPECT_EQ(std::pair(other(2).value, other(2).tag), std::pair(3, 8));

  fill(Exec(), tagged, Tagged(7, 0));
  EXPECT_THAT(to_vector(cells), ElementsAre(7, -1, 7, -2, 7, -3));
  deep_copy(Exec(), tagged, other);
  deep_copy(Kokkos::subview(tagged, Part(1, 3)), Kokkos::subview(tagged, Part(0, 2)));
  EXPECT_THAT(to_vector(cells), ElementsAre(1, -1, 1, -2, 2, -3));
  Tagged single(0, 9);
  deep_copy(single, Kokkos::subview(tagged, 2));
  EXPECT_EQ(std::pair(single.value, single.tag), std::pair(2, 9));
}

TEST(CopyElements, GetTheirOwnAssignment) {
  expect_own_assignment<HostSpace>();
  expect_own_assignment<Kokkos::SharedHostPinnedSpace>();
}

// Only a device takes this route by itself.
TEST(CopyElements, AreAssignedOnTheHostAfterADownload) {
  const auto cells = to_device<int>({1, -1, 2, -2});
  std::vector<Tagged> tagged{{0, 5}, {0, 6}, {0, 7}};
  detail::copy::download_and_assign(
      Exec(), {reinterpret_cast<std::byte*>(tagged.data()), 8, 1, {2}, {16}},
      {{reinterpret_cast<std::byte*>(cells.data()), 8, 1, {2}, {8}},
       detail::copy::Residence::local},
      detail::copy::convert<Tagged, Tagged, Kokkos::DefaultHostExecutionSpace>);
  EXPECT_EQ(std::tuple(tagged[0].value, tagged[1].value, tagged[2].value, tagged[2].tag),
            std::tuple(1, 0, 2, 7));
}

TEST(CopyElements, MayOwnMemory) {
  using Strings = Kokkos::View<std::string*, HostSpace>;
  const std::string a(100, 'a');
  const std::string b(200, 'b');
  std::vector<std::string> from{a, b, "c"};
  std::vector<std::string> to(3);
  deep_copy(Exec(), Strings(to.data(), 3), b);
  EXPECT_THAT(to, ElementsAre(b, b, b));
  deep_copy(Strings(to.data(), 3), Strings(from.data(), 3));
  from.clear();
  deep_copy(Strings(to.data() + 1, 2), Strings(to.data(), 2));
  EXPECT_THAT(to, ElementsAre(a, a, b));
}

TEST(CopyElements, MayBeViews) {
  using Views = Kokkos::View<Vector<int>*, HostSpace>;
  const auto inner = to_device<int>({4});
  // The copies free what these hold.
  std::vector<Vector<int>> from(10'000, to_device<int>({0}));
  std::vector<Vector<int>> to(from.size(), to_device<int>({0}));
  deep_copy(Views(from.data(), from.size()), inner);
  deep_copy(Views(to.data(), to.size()), Views(from.data(), from.size()));
  EXPECT_EQ(inner.use_count(), 1 + 2 * std::ssize(from));

  const Vector<Vector<int>> outer("outer", 2);
  std::vector<Vector<int>> back(2);
  deep_copy(outer, Views(to.data(), 2));
  deep_copy(Views(back.data(), 2), outer);
  EXPECT_THAT(to_vector(back[1]), ElementsAre(4));
}

}  // namespace
}  // namespace longstride::tests
