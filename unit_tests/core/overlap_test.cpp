#include <longstride/core/overlap.hpp>

#include <set>

#include "support/placement.hpp"

namespace longstride::tests {
namespace {

using detail::Overlap;

Placement any_strides(Random& random) {
  Placement placement{{}, {}, random.below(60)};
  for (Index rank = 1 + random.below(3); rank > 0; --rank) {
    placement.extents.push_back(1 + random.below(6));
    placement.strides.push_back(1 + random.below(24));
  }
  return placement;
}

std::set<Index> bytes_of(const Placement& placement, Index element_bytes) {
  std::set<Index> bytes;
  for (Index i = 0; i < placement.size() * element_bytes; ++i) {
    bytes.insert(placement.cell(i / element_bytes) * element_bytes + i % element_bytes);
  }
  return bytes;
}

TEST(CoreOverlap, AgreesWithListingEveryByte) {
  std::vector<char> memory(4096);
  for (Index seed = 0; seed < 5000; ++seed) {
    Random random(seed);
    const Placement a = any_strides(random);
    const Placement b = any_strides(random);
    const auto b_bytes = one_of<Index>(random, {4, 4, 8});
    const auto first = bytes_of(a, 4);
    const bool shared =
        std::ranges::any_of(bytes_of(b, b_bytes), [&](Index byte) { return first.contains(byte); });
    const Overlap found =
        detail::overlap(a.array_at(memory.data(), 4), b.array_at(memory.data(), b_bytes));
    ASSERT_NE(found, Overlap::unknown) << seed;
    ASSERT_EQ(found != Overlap::disjoint, shared) << seed;

    const auto refusal = message_of<OverlapError>(
        [&] { detail::require_distinct_elements("f", a.array_at(memory.data(), 4)); });
    ASSERT_EQ(refusal == "no error", std::ssize(first) == 4 * a.size()) << seed;
  }
}

TEST(CoreOverlap, ColumnBlocksOfAHugeRowMajorArrayAreDisjoint) {
  std::vector<float> row(128);
  const auto block = [&](Index first, Index width) {
    return Placement{{10'000'000'000, width}, {40, 1}, first}.array_at(row.data(), 4);
  };
  EXPECT_EQ(detail::overlap(block(0, 30), block(30, 2)), Overlap::disjoint);
  EXPECT_EQ(detail::overlap(block(0, 30), block(29, 2)), Overlap::partial);
  EXPECT_EQ(detail::overlap(block(0, 30), block(0, 30)), Overlap::identical);
}

}  // namespace
}  // namespace longstride::tests
