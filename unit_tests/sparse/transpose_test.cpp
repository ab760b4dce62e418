#include <longstride/transpose.hpp>

#include <longstride/sparse/host/sort_groups.hpp>
#include <longstride/sparse/inspect.hpp>
#include <longstride/sparse/team/scan_pattern.hpp>
#include <longstride/sparse/team/sort_groups.hpp>
#include <longstride/transpose/host/refresh.hpp>
#include <longstride/transpose/team/refresh.hpp>
#include "support/forms.hpp"
#include "support/sparse.hpp"

namespace longstride::tests {
namespace {

Rows reference_transpose(const Rows& matrix) {
  Rows result{std::ssize(matrix.rows), std::vector<std::vector<Rows::Entry>>(matrix.column_count)};
  for (Index row = 0; row < result.column_count; ++row) {
    for (const auto& entry : matrix.rows[row])
      result.rows[entry.column].push_back({row, entry.value});
  }
  return result;
}

TEST(Transpose, SortsRowsAndRefreshesValues) {
  for (Index seed = 0; seed < 40; ++seed) {
    with_matrix_type(seed, [&]<class Matrix>(const Matrix&) {
      Random random(seed);
      Rows rows =
          Rows::random(random, random.below(400), random.below(one_of<Index>(random, {4, 400})), 9,
                       200, detail::is_complex<typename Matrix::value_type>);
      if (seed / 4 % 3 > 0) rows.drop_duplicates();
      if (seed / 4 % 3 > 1) rows = reference_transpose(rows);
      const Matrix result = transpose(Exec(), rows.as<Matrix>());
      ASSERT_TRUE(Rows::of(result) == reference_transpose(rows)) << seed;
      for (auto& row : rows.rows) {
        for (auto& entry : row) entry.value += static_cast<double>(entry.column);
      }
      transpose(Exec(), rows.as<Matrix>(), result);
      ASSERT_TRUE(Rows::of(result) == reference_transpose(rows)) << seed;
    });
  }
}

TEST(Transpose, RefusesAnotherPattern) {
  using Matrix = CsrMatrix<double>;
  const Rows rows{2, {{{1, 5}}, {}}};
  const auto result = rows.as<Matrix>();
  EXPECT_THROW(transpose(Exec(), rows.as<Matrix>(), result), StructureError);
  EXPECT_THROW(transpose(Exec(), Rows{3, {{}}}.as<Matrix>(), result), ShapeError);
  EXPECT_EQ(Rows::of(result), rows);
  const auto diagonal = Rows{1, {{{0, 5}}}}.as<Matrix>();
  EXPECT_THROW(transpose(Exec(), diagonal, diagonal), OverlapError);
}

TEST(Transpose, RefusesEveryChangedColumn) {
  using Matrix = CsrMatrix<double>;
  const Rows rows{4, {{{0, 1}, {2, 2}}, {{1, 3}}, {{0, 4}, {3, 5}}}};
  for (Index entry = 0; entry < 5; ++entry) {
    for (const int column : {-1, 0, 1, 2, 3}) {
      const auto result = reference_transpose(rows).as<Matrix>();
      if (to_vector(result.columns())[entry] == column) continue;
      Kokkos::deep_copy(Kokkos::subview(result.columns(), entry), column);
      Kokkos::deep_copy(result.values(), 7);
      EXPECT_THROW(transpose(Exec(), rows.as<Matrix>(), result), StructureError) << entry << column;
      EXPECT_THAT(to_vector(result.values()), testing::Each(7));
    }
  }
}

TEST(Transpose, SharesAFullColumnAndAFullRow) {
  using Matrix = CsrMatrix<double, int, int>;
  constexpr Index size = 40'000;
  Rows rows{size, std::vector<std::vector<Rows::Entry>>(size)};
  for (Index i = 1; i < size; ++i) {
    const auto value = static_cast<double>(i);
    rows.rows[0].push_back({size - i, -value});
    rows.rows[i] = {{0, value}, {i, 2 * value}};
  }
  const Matrix result = transpose(Exec(), rows.as<Matrix>());
  const Rows expected = reference_transpose(rows);
  ASSERT_TRUE(Rows::of(result) == expected);
  Kokkos::deep_copy(result.values(), 0);
  transpose(Exec(), rows.as<Matrix>(), result);
  EXPECT_TRUE(Rows::of(result) == expected);
}

TEST(Transpose, RefreshesInBothFormsWithAnyThreads) {
  using Matrix = CsrMatrix<double, int, int>;
  Random random(0);
  // Few columns are shared by all threads, and very many make them join.
  for (const Index columns : {3000, 400'000}) {
    Rows unsorted = Rows::random(random, 20'000, columns, 6, 60, false);
    for (Index i = 0; i < 40'000; ++i) unsorted.rows[9000].push_back({random.below(columns), 1});
    unsorted.drop_duplicates();
    double value = 0;
    for (auto& row : unsorted.rows) {
      for (auto& entry : row) entry.value = ++value;
    }
    for (const Rows& rows : {unsorted, reference_transpose(unsorted)}) {
      const auto matrix = rows.as<Matrix>();
      const auto result = reference_transpose(rows).as<Matrix>();
      const std::vector<double> expected = to_vector(result.values());
      const detail::Csr from = detail::lower_sparse(matrix);
      const detail::Csr to = detail::lower_sparse(result);
      const detail::Inspection pattern = detail::inspect("test", "M", Exec(), from, true);
      const Index entries = pattern.entry_count;
      EXPECT_TRUE(detail::transpose::has_mirrored_places("test", Exec(), from, to, entries));
      EXPECT_FALSE(detail::transpose::has_mirrored_places("test", Exec(), from, from, entries));
      Kokkos::deep_copy(result.values(), 0);
      detail::transpose::copy_mirrored("test", Exec(), from, pattern, to, entries);
      EXPECT_TRUE(to_vector(result.values()) == expected);
      if (!on_host) continue;

      const PretendThreads threads(7);
      const detail::transpose::CursorRefresh refresh("test", threads, from, to, entries);
      EXPECT_TRUE(refresh.patterns_match());
      Kokkos::deep_copy(result.values(), 0);
      std::vector<Index> cursors(refresh.cursor_count());
      refresh.copy_values(detail::IndexArray::of(cursors.data()));
      EXPECT_TRUE(to_vector(result.values()) == expected);
    }
  }
}

TEST(PatternScan, OfADeviceFindsWhatARowByRowLookDoes) {
  const auto scan = [](const auto& matrix) {
    using Team = std::conditional_t<on_host, EmulatedTeam<64, false>, arch::DeviceTeam>;
    detail::HostResult<detail::PatternScan> result{Exec()};
    detail::scan_pattern_on_teams<Team>("test", Exec(), detail::lower_sparse(matrix), true,
                                        result.data());
    Kokkos::fence();
    return *result.data();
  };
  Random random(0);
  const Rows rows = Rows::random(random, 4097, 500, 3, 50, false);
  Index entries = 0;
  Index descents = 0;
  Index longest = 0;
  for (const auto& row : rows.rows) {
    entries += std::ssize(row);
    longest = std::max<Index>(longest, std::ssize(row));
    for (std::size_t i = 1; i < row.size(); ++i)
      descents += row[i].column <= row[i - 1].column ? 1 : 0;
  }
  const std::uint64_t hash = scan(rows.as<CsrMatrix<double>>()).hash;
  for (Index type = 0; type < 4; ++type) {
    with_matrix_type(type, [&]<class Matrix>(const Matrix&) {
      const detail::PatternScan found = scan(rows.as<Matrix>());
      EXPECT_TRUE(found.is_valid());
      EXPECT_EQ(std::tuple(found.entry_count, found.descents, found.longest_row, found.hash),
                std::tuple(entries, descents, longest, hash));
      const detail::PatternScan of_block = scan(rows.as_block<Matrix>());
      EXPECT_TRUE(of_block.is_valid());
      EXPECT_EQ(std::tuple(of_block.entry_count, of_block.descents), std::tuple(entries, descents));
      for (const Index place : {0, 1, 255, 2048, 4097}) {
        if (on_host && place % 4 != type) continue;  // Emulated teams are slow.
        const auto matrix = rows.as<Matrix>();
        const auto column = Kokkos::subview(matrix.columns(), place);
        Kokkos::deep_copy(column, (to_vector(matrix.columns())[place] + 1) % 500);
        EXPECT_NE(scan(matrix).hash, hash);
        Kokkos::deep_copy(column, place % 2 == 0 ? 500 : -1);
        EXPECT_EQ(scan(matrix).first_bad_column, place);
        Kokkos::deep_copy(Kokkos::subview(matrix.offsets(), place),
                          place % 2 == 0 ? entries + 1 : -1);
        EXPECT_EQ(scan(matrix).first_bad_offset, place);
      }
    });
  }
}

/// `sort` gets groups with repeated keys, whose sources are their places.
template <class Word>
void expect_sorted_groups(const std::vector<Index>& lengths,
                          const std::function<void(const detail::Groups&)>& sort) {
  std::vector<Word> offsets{0};
  for (const Index length : lengths) offsets.push_back(offsets.back() + length);
  std::vector<Word> keys;
  std::vector<Word> sources;
  for (Random random(0); std::ssize(keys) < offsets.back();) {
    sources.push_back(std::ssize(keys));
    keys.push_back(random.below(500));
  }
  const auto buffer = [](const std::vector<Word>& values) {
    detail::IndexBuffer copy(detail::Lifetime::call, "test", Exec(), std::ssize(values),
                             std::numeric_limits<Word>::max());
    detail::upload(Exec(), copy.storage.data<Word>(), values.data(), std::ssize(values));
    return copy;
  };
  std::vector<Word> with_flag = offsets;
  with_flag.push_back(0);
  const detail::Groups groups{std::ssize(lengths), offsets.back(), buffer(with_flag), buffer(keys),
                              buffer(sources)};
  sort(groups);
  for (std::size_t g = 1; g < offsets.size(); ++g) {
    std::stable_sort(sources.begin() + offsets[g - 1], sources.begin() + offsets[g],
                     [&](Index a, Index b) { return keys[a] < keys[b]; });
  }
  std::vector<Word> sorted_keys(keys.size());
  std::ranges::transform(sources, sorted_keys.begin(), [&](Index source) { return keys[source]; });
  EXPECT_TRUE(to_vector(Vector<Word>(groups.keys.storage.data<Word>(), keys.size())) ==
              sorted_keys);
  EXPECT_TRUE(to_vector(Vector<Word>(groups.sources.storage.data<Word>(), keys.size())) == sources);
  EXPECT_EQ(detail::download_one(Exec(), groups.offsets.storage.data<Word>() + offsets.size()), 1);
}

TEST(Transpose, TeamsSortGroupsOfAnyLength) {
  using Team = std::conditional_t<on_host, EmulatedTeam<64, false>, arch::DeviceTeam>;
  const auto sort = [](const auto& groups) {
    detail::sort_groups_by_team<Team>(Exec(), groups, 500);
  };
  expect_sorted_groups<Index>({0, 1, 32, 33, 64, 65, 1000, 2048, 2049, 9000}, sort);
  // Narrow ones go through registers, where only those find the repeats here.
  std::vector<Index> lengths{0,   1,   2,   12,  13,   16,   17,   24,  25,  64, 65,
                             128, 129, 500, 513, 1000, 1025, 2048, 300, 300, 300};
  for (Index length = 33; length < 70; ++length) lengths.insert(lengths.end(), {length, 0, 40, 1});
  expect_sorted_groups<int>(lengths, sort);
  expect_sorted_groups<int>({2049, 32, 2048, 4097}, sort);
}

TEST(Transpose, ThreadsSortGroupsOfAnyLength) {
  if (!on_host) GTEST_SKIP() << "host threads cannot reach the groups";
  expect_sorted_groups<Index>({0, 1, 32, 33, 0, 1000, 45'000, 0, 7, 0}, [](const auto& groups) {
    detail::sort_groups_by_thread(PretendThreads(5), groups);
  });
}

}  // namespace
}  // namespace longstride::tests
