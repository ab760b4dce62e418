#include <longstride/loops.hpp>

#include "support/device.hpp"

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

TEST(CoreLoops, RefuseANegativeCount) {
  EXPECT_THAT(message_of<ShapeError>([] { for_each_index("visit", Exec(), -3, Visit<Index>{}); }),
              HasSubstr("negative: -3"));
}

}  // namespace
}  // namespace longstride::tests
