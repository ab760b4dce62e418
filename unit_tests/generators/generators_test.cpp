#include "generators/generators.hpp"

#include <set>
#include <span>

#include "support/testing.hpp"

namespace longstride::tests {
namespace {

using detail::HostCsr;

HostCsr generate(const char* name, Index threads = 3) {
  return generators::generate(PretendThreads(threads), name);
}

std::vector<Index> columns_of(const HostCsr& matrix, Index row) {
  return {&matrix.columns[matrix.offsets[row]], &matrix.columns[matrix.offsets[row + 1]]};
}

TEST(Generators, MakeStencils) {
  EXPECT_THAT(columns_of(generate("chain:5"), 4), ElementsAre(3, 4));
  EXPECT_THAT(columns_of(generate("stencil5:3"), 4), ElementsAre(1, 3, 4, 5, 7));
  EXPECT_THAT(columns_of(generate("stencil7:3"), 13), ElementsAre(4, 10, 12, 13, 14, 16, 22));
  EXPECT_EQ(generate("stencil27:10").entry_count(), 28 * 28 * 28);
}

TEST(Generators, MakeSymmetricGraphs) {
  for (const char* name : {"rmat:8", "cliques:300"}) {
    const HostCsr matrix = generate(name);
    EXPECT_GT(matrix.entry_count(), 2000);
    for (Index row = 0; row < matrix.row_count; ++row) {
      for (const Index column : columns_of(matrix, row))
        ASSERT_TRUE(std::ranges::binary_search(columns_of(matrix, column), row));
    }
  }
}

TEST(Generators, DoNotDependOnTheThreads) {
  for (const char* name : {"uniform:200:9", "rmat:7", "cliques:100"}) {
    const HostCsr one = generate(name, 1);
    const HostCsr many = generate(name, 7);
    const auto entries = static_cast<std::size_t>(one.entry_count());
    ASSERT_EQ(one.offsets, many.offsets);
    EXPECT_TRUE(std::ranges::equal(std::span(one.columns.get(), entries),
                                   std::span(many.columns.get(), entries)));
    const std::set<double> values(one.values.get(), one.values.get() + entries);
    EXPECT_EQ(values, std::set<double>(many.values.get(), many.values.get() + entries));
    EXPECT_TRUE(values.size() == entries && !values.contains(0));
  }
}

TEST(Generators, RefuseBadParameters) {
  for (const char* name : {"chain:", "chain:0", "chain:-4", "chain:4x", "chain:4:4", "uniform:4",
                           "rmat:99999999999999999999"}) {
    EXPECT_THAT(message_of<Error>([&] { generate(name); }), HasSubstr("must be")) << name;
  }
  for (const char* name : {"rmat:70", "stencil7:3000000", "uniform:9:9223372036854775807"}) {
    EXPECT_THAT(message_of<MemoryError>([&] { generate(name); }), HasSubstr("needs")) << name;
  }
}

}  // namespace
}  // namespace longstride::tests
