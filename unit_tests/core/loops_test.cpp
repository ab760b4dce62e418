#include <longstride/loops.hpp>

#include "support/device.hpp"
#include "support/recorder.hpp"

namespace longstride::tests {

template <class Parameter>
struct Visit {
  int* visits;
  KOKKOS_FUNCTION void operator()(Parameter i) const { Kokkos::atomic_inc(visits + i); }
};

template <class Parameter>
struct SumIndices {
  KOKKOS_FUNCTION void operator()(Parameter i, Index& sum) const { sum += i; }
};

/// Counts the visits to every 2^28th index.
struct SampleVisits {
  int* visits;
  KOKKOS_FUNCTION void operator()(Index i) const {
    if (i % (1 << 28) == 0) Kokkos::atomic_inc(visits + (i >> 28));
  }
};

/// Too large for Kokkos to pass as an argument without a hint, or with one.
template <int Count>
struct LargeBody {
  int* sum;
  int terms[Count];
  KOKKOS_FUNCTION void operator()(Index i) const { Kokkos::atomic_add(sum, terms[i]); }
};

template <class Parameter>
concept LoopsOver = requires(Visit<Parameter> visit) { for_each_index("", Exec(), 1, visit); };
template <class Parameter>
concept ReducesOver =
    requires(Index sum) { reduce_indices("", Exec(), 1, SumIndices<Parameter>(), sum); };

static_assert(LoopsOver<Index> && LoopsOver<const Index&> && LoopsOver<std::size_t>);
static_assert(!LoopsOver<int> && !LoopsOver<unsigned> && !LoopsOver<const int&> &&
              !LoopsOver<short>);
static_assert(ReducesOver<Index> && !ReducesOver<int>);

namespace {

TEST(CoreLoops, VisitEachIndexOnce) {
  for (const Index count : {0, 1, 255, 256, 257, 1025, (1 << 21) - 1, 1 << 21, (1 << 21) + 1027}) {
    const Vector<int> visits("visits", count + 2048);
    for_each_index("visit", Exec(), count, Visit<Index>{visits.data()});
    std::vector<int> expected(count + 2048);
    std::fill_n(expected.begin(), count, 1);
    EXPECT_TRUE(to_vector(visits) == expected) << count;
  }
}

TEST(CoreLoops, ReduceIntoAScalarAViewOrAReducer) {
  Index sum = -1;
  reduce_indices("sum", Exec(), 100'000, SumIndices<Index>(), sum);
  EXPECT_EQ(sum, 4'999'950'000);
  reduce_indices("sum", Exec(), 0, SumIndices<Index>(), Kokkos::Sum<Index>(sum));
  EXPECT_EQ(sum, 0);
  const Kokkos::View<Index, Memory> result("result");
  reduce_indices("sum", Exec(), 5, SumIndices<Index>(), result);
  EXPECT_THAT(to_vector(result), ElementsAre(10));
}

TEST(CoreLoops, TakeSeveralLaunchesBeyond32BitsOfThreads) {
  if (on_host) GTEST_SKIP() << "only a device has a thread for each few indices";
  const Vector<int> visits("visits", 65);
  const Recorder recorder;
  for_each_index("sample", Exec(), (Index{1} << 34) + 1, SampleVisits{visits.data()});
  EXPECT_EQ(std::ranges::count(recorder.kernels, "sample"), 5);
  EXPECT_THAT(to_vector(visits), testing::Each(1));
}

TEST(CoreLoops, TakeLargeBodies) {
  static_assert(std::is_same_v<detail::Range<Exec>::work_item_property, arch::ByArgument>);
  const Vector<int> sum("sum", 1);
  for_each_index("add", Exec(), 200, LargeBody<200>{sum.data(), {1, 2}});
  for_each_index("add", Exec(), 2000, LargeBody<2000>{sum.data(), {4, 8}});
  EXPECT_THAT(to_vector(sum), ElementsAre(15));
}

TEST(CoreLoops, WaitForAResultInPinnedMemory) {
  using Pinned = Kokkos::View<Index, Kokkos::SharedHostPinnedSpace>;
  constexpr Index count = on_host ? 1000 : 1'000'000'000;
  const Pinned first("first");
  const Pinned second("second");
  reduce_indices("sum", Exec(), count, SumIndices<Index>(), first);
  EXPECT_EQ(first(), count * (count - 1) / 2);
  reduce_indices("sum", Exec(), count, SumIndices<Index>(),
                 Kokkos::Sum<Index, Kokkos::SharedHostPinnedSpace>(second));
  EXPECT_EQ(second(), first());
}

TEST(CoreLoops, RefuseANegativeCount) {
  EXPECT_THAT(message_of<ShapeError>([] { for_each_index("visit", Exec(), -3, Visit<Index>{}); }),
              HasSubstr("negative: -3"));
}

}  // namespace
}  // namespace longstride::tests
