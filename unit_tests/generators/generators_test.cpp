#include "generators/generators.hpp"

#include <map>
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

using Pattern = std::vector<std::set<Index>>;

Pattern pattern_of(const char* name) {
  const HostCsr matrix = generate(name);
  Pattern rows;
  for (Index row = 0; row < matrix.row_count; ++row) {
    const std::vector<Index> columns = columns_of(matrix, row);
    rows.emplace_back(columns.begin(), columns.end());
  }
  return rows;
}

Pattern product(const Pattern& a, const Pattern& b) {
  Pattern c(a.size());
  for (std::size_t row = 0; row < a.size(); ++row) {
    for (const Index inner : a[row]) c[row].insert(b[inner].begin(), b[inner].end());
  }
  return c;
}

/// Gaussian elimination that keeps entries up to a level of fill.
Pattern eliminated(const Pattern& matrix, Index highest_level) {
  std::vector<std::map<Index, Index>> levels(matrix.size());
  Pattern factors(matrix.size());
  for (Index row = 0; row < std::ssize(matrix); ++row) {
    for (const Index column : matrix[row]) levels[row][column] = 0;
    for (const auto& [pivot, level] : levels[row]) {
      factors[row].insert(pivot);
      if (pivot >= row) continue;
      for (const auto& [column, other] : levels[pivot]) {
        if (column <= pivot || level + other >= highest_level) continue;
        Index& known = levels[row].try_emplace(column, highest_level).first->second;
        known = std::min(known, level + other + 1);
      }
    }
  }
  return factors;
}

std::multiset<std::size_t> row_lengths(const char* name) {
  std::multiset<std::size_t> lengths;
  for (const auto& row : pattern_of(name)) lengths.insert(row.size());
  return lengths;
}

TEST(Generators, MakeStencils) {
  EXPECT_THAT(columns_of(generate("chain:5"), 4), ElementsAre(3, 4));
  EXPECT_THAT(columns_of(generate("stencil5:3"), 4), ElementsAre(1, 3, 4, 5, 7));
  EXPECT_THAT(columns_of(generate("stencil7:3"), 13), ElementsAre(4, 10, 12, 13, 14, 16, 22));
  EXPECT_EQ(generate("stencil27:10").entry_count(), 28 * 28 * 28);
  EXPECT_EQ(generate("nodes:4:3").entry_count(), 10 * 10 * 10 * 9);
}

bool is_symmetric(const Pattern& rows) {
  for (Index row = 0; row < std::ssize(rows); ++row) {
    for (const Index column : rows[row]) {
      if (!rows[column].contains(row)) return false;
    }
  }
  return true;
}

TEST(Generators, MakeThePatternsOfFiniteElements) {
  EXPECT_EQ(pattern_of("stencil125:6"),
            product(pattern_of("stencil27:6"), pattern_of("stencil27:6")));
  EXPECT_EQ(pattern_of("elements7:4:1"), pattern_of("stencil7:4"));
  EXPECT_THAT(columns_of(generate("elements5:2:2"), 7), ElementsAre(2, 3, 4, 5, 6, 7));

  const HostCsr saddle = generate("saddle5:2");
  EXPECT_THAT(columns_of(saddle, 2), ElementsAre(0, 2, 6, 8, 9));
  EXPECT_THAT(columns_of(saddle, 8), ElementsAre(0, 1, 2, 5));
  EXPECT_THAT(columns_of(generate("saddle7:2"), 24), ElementsAre(0, 1, 2, 3, 7, 14));
  EXPECT_TRUE(is_symmetric(pattern_of("saddle7:3")));
}

TEST(Generators, MakeMeshes) {
  const HostCsr mesh = generate("mesh:5000:20:2");
  EXPECT_EQ(mesh.row_count, 10'000);
  // Points near a face have fewer neighbours.
  EXPECT_NEAR(static_cast<double>(mesh.entry_count()) / 20'000, 18.5, 2);
  EXPECT_EQ(columns_of(mesh, 4000), columns_of(mesh, 4001));
  EXPECT_TRUE(is_symmetric(pattern_of("shuffled_mesh:300:12:3")));
  EXPECT_EQ(row_lengths("shuffled_mesh:300:12:3"), row_lengths("mesh:300:12:3"));
  EXPECT_NE(pattern_of("shuffled_mesh:300:12:3"), pattern_of("mesh:300:12:3"));
}

TEST(Generators, RelabelGrids) {
  EXPECT_EQ(row_lengths("shuffled5:9"), row_lengths("stencil5:9"));
  EXPECT_EQ(row_lengths("shuffled7:4"), row_lengths("stencil7:4"));
  EXPECT_NE(pattern_of("shuffled7:4"), pattern_of("stencil7:4"));
  EXPECT_EQ(pattern_of("shuffled5:1"), Pattern{{0}});
  EXPECT_EQ(row_lengths("redblack7:5"), row_lengths("stencil7:5"));
  for (const char* name : {"redblack5:5", "redblack5:6", "redblack7:3", "redblack7:4"}) {
    const Pattern rows = pattern_of(name);
    const Index reds = (std::ssize(rows) + 1) / 2;
    for (Index row = 0; row < std::ssize(rows); ++row) {
      ASSERT_TRUE(rows[row].contains(row)) << name;
      for (const Index column : rows[row])
        ASSERT_TRUE(column == row || (column < reds) != (row < reds)) << name;
    }
  }
}

TEST(Generators, MakeThePatternsOfFactors) {
  EXPECT_EQ(pattern_of("ilu5:7:1"), eliminated(pattern_of("stencil5:7"), 1));
  EXPECT_EQ(pattern_of("ilu5:7:3"), eliminated(pattern_of("stencil5:7"), 3));
  EXPECT_EQ(pattern_of("ilu7:5:2"), eliminated(pattern_of("stencil7:5"), 2));
  // Each side of a 3 x 3 grid is two corners and then their separator; the middle line is last.
  const Pattern dissected{{0, 2, 6},    {1, 2, 8},    {0, 1, 2, 7},    {3, 5, 6},   {4, 5, 8},
                          {3, 4, 5, 7}, {0, 3, 6, 7}, {2, 5, 6, 7, 8}, {1, 4, 7, 8}};
  EXPECT_EQ(pattern_of("cholesky:3"), eliminated(dissected, 9));
  const Pattern larger = pattern_of("cholesky:12");
  EXPECT_EQ(larger, eliminated(larger, 144));
}

TEST(Generators, MakeTheFactorsOfMultigrid) {
  const Pattern a = pattern_of("stencil7:8");
  EXPECT_EQ(generate("multigrid_t:8").column_count, 27);
  EXPECT_EQ(pattern_of("multigrid_p:8"), product(a, pattern_of("multigrid_t:8")));
  EXPECT_EQ(pattern_of("multigrid_ap:8"), product(a, pattern_of("multigrid_p:8")));
  EXPECT_EQ(product(pattern_of("multigrid_r:8"), pattern_of("multigrid_ap:8")),
            pattern_of("stencil27:3"));
}

TEST(Generators, MakeBandsBlocksAndArrows) {
  EXPECT_EQ(pattern_of("diagonal:2"), (Pattern{{0}, {1}}));
  EXPECT_EQ(pattern_of("band:4:2"), (Pattern{{0, 1, 2}, {0, 1, 2, 3}, {0, 1, 2, 3}, {1, 2, 3}}));
  EXPECT_EQ(pattern_of("band:3:9223372036854775807"), pattern_of("dense:3"));
  EXPECT_EQ(pattern_of("blocks:2:2"), (Pattern{{0, 1}, {0, 1}, {2, 3}, {2, 3}}));
  EXPECT_THAT(columns_of(generate("chains:2:4"), 4), ElementsAre(4, 5));
  EXPECT_EQ(pattern_of("arrow:3"), (Pattern{{0, 2}, {1, 2}, {0, 1, 2}}));
  EXPECT_EQ(pattern_of("longrow:3"), (Pattern{{0}, {1}, {0, 1, 2}}));
  EXPECT_EQ(pattern_of("spaced:4:2:3"), (Pattern{{0, 3}, {1, 4}, {2, 5}, {0, 3}}));
  EXPECT_THROW(generate("spaced:1:4:4611686018427387904"), Error);
}

TEST(Generators, MakeNetworks) {
  EXPECT_EQ(generate("tree:500").entry_count(), 500 + 2 * 499);
  EXPECT_EQ(generate("scattered:5000:20").entry_count(), 20);
  const auto roads = row_lengths("roads:500");
  EXPECT_THAT(std::set(roads.begin(), roads.end()), ElementsAre(1, 2, 3));
  const auto circuit = row_lengths("circuit:20000");
  EXPECT_EQ(std::distance(circuit.lower_bound(30), circuit.end()), 16);
  EXPECT_GT(*pattern_of("random:2:50000000000:40")[1].rbegin(), Index{1} << 32);
}

TEST(Generators, MakeSymmetricGraphs) {
  for (const char* name : {"rmat:8", "cliques:300", "tree:700", "circuit:700", "cholesky:12"}) {
    const HostCsr matrix = generate(name);
    EXPECT_GT(matrix.entry_count(), 2000);
    for (Index row = 0; row < matrix.row_count; ++row) {
      for (const Index column : columns_of(matrix, row))
        ASSERT_TRUE(std::ranges::binary_search(columns_of(matrix, column), row));
    }
  }
}

TEST(Generators, DoNotDependOnTheThreads) {
  for (const char* name :
       {"uniform:200:9", "rmat:7", "cliques:100", "circuit:100", "cholesky:9", "multigrid_r:7"}) {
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
                           "rmat:99999999999999999999", "ilu5:9:4", "random:4:4"}) {
    EXPECT_THAT(message_of<Error>([&] { generate(name); }), HasSubstr("must be")) << name;
  }
  for (const char* name :
       {"rmat:70", "stencil7:3000000", "uniform:9:9223372036854775807", "cholesky:3000000",
        "dense:9223372036854775807", "multigrid_r:9000000", "nodes:2:9223372036854775807"}) {
    EXPECT_THAT(message_of<MemoryError>([&] { generate(name); }), HasSubstr("needs")) << name;
  }
}

TEST(Generators, GiveNoDiagonalToARectangle) {
  const HostCsr wide = generate("random:2:90:3");
  EXPECT_THAT(
      message_of<ShapeError>([&] { generators::with_dominant_diagonal(PretendThreads(1), wide); }),
      HasSubstr("2 rows and 90 columns is not square"));
}

}  // namespace
}  // namespace longstride::tests
