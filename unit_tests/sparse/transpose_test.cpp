#include <longstride/transpose.hpp>

#include <longstride/sparse/sort_groups.hpp>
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

TEST(Transpose, TeamsSortGroupsOfAnyLength) {
  std::vector<Index> offsets{0};
  std::vector<Index> keys;
  Random random(0);
  for (const Index length : {0, 1, 32, 33, 64, 65, 1000})
    offsets.push_back(offsets.back() + length);
  while (std::ssize(keys) < offsets.back()) keys.push_back(random.below(50));
  const auto buffer = [](const std::vector<Index>& values) {
    detail::IndexBuffer copy("test", Exec(), std::ssize(values), detail::largest_index);
    detail::upload(Exec(), copy.storage.data<Index>(), values.data(), std::ssize(values));
    return copy;
  };
  std::vector<Index> with_flag = offsets;
  with_flag.push_back(0);
  const detail::Groups groups{std::ssize(offsets) - 1, offsets.back(), buffer(with_flag),
                              buffer(keys), buffer(keys)};
  detail::sort_groups_by_team(Exec(), groups);
  for (std::size_t g = 1; g < offsets.size(); ++g)
    std::sort(keys.begin() + offsets[g - 1], keys.begin() + offsets[g]);
  EXPECT_EQ(to_vector(Vector<Index>(groups.keys.storage.data<Index>(), keys.size())), keys);
  EXPECT_EQ(detail::download_one(Exec(), groups.offsets.storage.data<Index>() + offsets.size()), 1);
}

}  // namespace
}  // namespace longstride::tests
