#include <longstride/primitives/search.hpp>

#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include <longstride/primitives/arena.hpp>
#include <longstride/primitives/divisor.hpp>
#include <longstride/primitives/merge_path.hpp>
#include <longstride/primitives/small_divisor.hpp>
#include "generators/random.hpp"

// The primitives that one thread runs alone.
namespace longstride::detail {
namespace {

std::vector<Index> ascending(generators::Random& random) {
  std::vector<Index> items(random.below(40));
  for (Index& item : items) item = random.below(30);
  std::ranges::sort(items);
  return items;
}

TEST(Search, AgreesWithTheStandardLibrary) {
  generators::Random random(1);
  for (int round = 0; round < 300; ++round) {
    const std::vector<Index> items = ascending(random);
    const Index size = std::ssize(items);
    for (Index wanted = -1; wanted <= 30; ++wanted) {
      const Index lower = std::ranges::lower_bound(items, wanted) - items.begin();
      const Index upper = std::ranges::upper_bound(items, wanted) - items.begin();
      ASSERT_EQ(first_at_least(items, {0, size}, wanted), lower);
      ASSERT_EQ(skip_to(items, {0, size}, wanted), lower);
      ASSERT_EQ(last_at_most(items, Index{0}, size, wanted), std::max<Index>(upper - 1, 0));
    }
  }
}

TEST(Search, ReachesTheEndOfTheIndexType) {
  for (const Index cut : {Index{1}, Index{1} << 32, largest_index - 1, largest_index}) {
    const auto is_before = [cut](Index place) { return place < cut; };
    EXPECT_EQ(first_where_not(Index{0}, largest_index, is_before), cut);
    EXPECT_EQ(last_where(Index{0}, largest_index, is_before), cut - 1);
  }
}

TEST(Search, FindsEveryCommonIndex) {
  generators::Random random(2);
  for (int round = 0; round < 300; ++round) {
    const std::vector<Index> first = ascending(random);
    const std::vector<Index> second = ascending(random);
    std::vector<Index> expected;
    std::ranges::set_intersection(first, second, std::back_inserter(expected));
    std::vector<Index> found;
    Span left{0, std::ssize(first)};
    for (Span right{0, std::ssize(second)}; find_common(first, left, second, right); ++right.begin)
      found.push_back(first[left.begin++]);
    ASSERT_EQ(found, expected);
  }
}

TEST(MergePath, CutsWhereAStableMergeStands) {
  generators::Random random(3);
  for (int round = 0; round < 300; ++round) {
    const std::vector<Index> first = ascending(random);
    const std::vector<Index> second = ascending(random);
    const Span left{0, std::ssize(first)};
    const Span right{0, std::ssize(second)};
    for (Index i = 0, j = 0; i + j <= left.end + right.end;) {
      const MergePlaces places = merge_path(first, left, second, right, i + j);
      ASSERT_EQ(std::pair(places.in_first, places.in_second), std::pair(i, j));
      ++(i < left.end && (j == right.end || first[i] <= second[j]) ? i : j);
    }
  }
}

TEST(MergePath, CountsTheEndOfEachRowAsAnItem) {
  constexpr Index offsets[] = {0, 2, 2, 3};
  constexpr Index rows[] = {0, 0, 0, 1, 2, 2, 3};
  for (Index item = 0; item < std::ssize(rows); ++item)
    EXPECT_EQ(row_of_item([&](Index row) { return offsets[row]; }, 3, item), rows[item]);
}

TEST(Divisors, AgreeWithDivision) {
  generators::Random random(4);
  for (int round = 0; round < 10'000; ++round) {
    const Index by = 1 + random.below(Index{1} << random.below(63));
    const Index whole = largest_index - random.below(Index{1} << random.below(63));
    Index quotient = whole;
    ASSERT_EQ(Divisor(by).take_digit(quotient), whole % by);
    ASSERT_EQ(quotient, whole / by);

    const Index small_by = 1 + random.below(Index{1} << random.below(16));
    const auto small_whole = static_cast<int>(random.below(INT32_MAX / 2 / small_by));
    int small_quotient = small_whole;
    ASSERT_EQ(SmallDivisor(small_by).take_digit(small_quotient), small_whole % small_by);
    ASSERT_EQ(small_quotient, small_whole / small_by);
  }
}

TEST(Arena, CutsAlignedArraysFromTheBytesThatItCounted) {
  std::vector<void*> starts;
  const auto cut = [&](Arena arena) {
    starts = {arena.take<double>(17)};
    arena.overlay([&] { starts.push_back(arena.take(300)); });
    starts.push_back(arena.take_indices(32, UINT32_MAX).data);
    return arena.bytes();
  };
  std::vector<std::byte> memory(cut(Arena()));
  EXPECT_EQ(memory.size(), 256 + 384);
  cut(Arena(memory.data()));
  EXPECT_EQ(starts, (std::vector<void*>{memory.data(), &memory[256], &memory[256]}));
  EXPECT_TRUE(Arena().take_indices(1, Index{1} << 32).wide);
}

}  // namespace
}  // namespace longstride::detail
