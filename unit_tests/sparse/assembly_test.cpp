#include <longstride/assembly.hpp>

#include <map>

#include <longstride/assembly/sums.hpp>
#include <longstride/assembly/team/group.hpp>
#include <longstride/diagonal.hpp>
#include <longstride/sparse/team/sort_groups.hpp>
#include "support/forms.hpp"
#include "support/sparse.hpp"

namespace longstride::tests {
namespace {

using Matrix = CsrMatrix<double, int, int>;

TEST(Assembly, SumsRepeatsAndDropsNegativeIndices) {
  const auto rows = to_device<int>({2, 0, -1, 2, 0, 1});
  const auto columns = to_device<Index>({0, 1, 9, 0, 0, -3});
  const auto m =
      from_triplets<Matrix>(Exec(), 3, 3, rows, columns, to_device<double>({1, 2, 7, 3, 4, 7}));
  EXPECT_THAT(to_vector(m.offsets()), ElementsAre(0, 2, 2, 3));
  EXPECT_THAT(to_vector(m.columns()), ElementsAre(0, 1, 0));
  EXPECT_THAT(to_vector(m.values()), ElementsAre(4, 2, 4));

  for (const Index size : {0, 3}) {
    const Vector<int> none;
    const Rows empty{size, std::vector<std::vector<Rows::Entry>>(size)};
    EXPECT_EQ(Rows::of(from_triplets<Matrix>(Exec(), size, size, none, none, Vector<double>())),
              empty);
    EXPECT_EQ(Rows::of(AssemblyPlan<Matrix>(Exec(), size, size, none, none)
                           .assemble(Exec(), Vector<double>())),
              empty);
  }
}

TEST(Assembly, GivesTheBitsOfASerialLoop) {
  for (Index seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    with_matrix_type(seed, [&]<class Sparse>(const Sparse&) {
      using Value = typename Sparse::value_type;
      Random random(seed);
      const Index row_count = seed == 0 ? 1 : 1 + random.below(one_of<Index>(random, {3, 3000}));
      const Index column_count = seed == 0 ? 1 : 1 + random.below(one_of<Index>(random, {3, 3000}));
      const Index count = seed == 0 ? 1'000'000 : random.below(30'000);
      std::vector<Index> pairs;
      std::vector<Value> values;
      std::vector<std::map<Index, Value>> sums(row_count);
      for (Index i = 0; i < count; ++i) {
        const Index row = random.below(50) == 0 ? -1 : random.below(row_count);
        const Index column = random.below(column_count);
        const double size =
            std::ldexp(random.signed_fraction(), static_cast<int>(random.below(60)));
        const auto value = detail::from_parts<Value>({size, 1 / size});
        pairs.insert(pairs.end(), {row, column});
        values.insert(values.end(), {value, -value});
        if (row >= 0) sums[row][column] += value;
      }
      Rows expected{column_count, {}};
      for (const auto& row : sums) {
        auto& entries = expected.rows.emplace_back();
        for (const auto& [column, sum] : row) entries.push_back({column, Complex(sum)});
      }

      const auto index_cells = to_device(pairs);
      const auto value_cells = to_device(values);
      const auto part = [count](const auto& cells, int which) {
        return Kokkos::subview(strided(cells.data(), count, 2, 2, 1), Kokkos::ALL, which);
      };
      const auto rows = part(index_cells, 0);
      const auto columns = part(index_cells, 1);
      EXPECT_EQ(Rows::of(from_triplets<Sparse>(Exec(), row_count, column_count, rows, columns,
                                               part(value_cells, 0))),
                expected);
      const AssemblyPlan<Sparse> plan(Exec(), row_count, column_count, rows, columns);
      const Sparse matrix = plan.assemble(Exec(), part(value_cells, 1));
      plan.assemble(Exec(), part(value_cells, 0), matrix);
      EXPECT_EQ(Rows::of(matrix), expected);
    });
  }
}

/// Runs of one row that cross warps, dropped triplets, and an entry that fills several windows.
template <class Team>
void expect_teams_to_assemble() {
  namespace assembly = detail::assembly;
  constexpr int size = 40;
  Random random(Team::lanes);
  std::vector<int> rows(2500, 7);
  std::vector<int> columns(rows.size(), 3);
  while (rows.size() < 5000) {
    const auto row = static_cast<int>(random.below(size + 2) - 2);
    for (Index run = random.below(one_of<Index>(random, {3, 90})); run >= 0; --run) {
      rows.push_back(row);
      columns.push_back(static_cast<int>(random.below(size + 1) - 1));
    }
  }
  std::vector<double> values;
  std::map<std::pair<int, int>, double> sums;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    values.push_back(std::ldexp(random.signed_fraction(), static_cast<int>(random.below(60))));
    if (rows[i] >= 0 && columns[i] >= 0) sums[{rows[i], columns[i]}] += values[i];
  }
  const auto group = [&] {
    const auto row_cells = to_device(rows);
    const auto column_cells = to_device(columns);
    const auto given = assembly::lower_triplets(size, size, row_cells, column_cells);
    return assembly::group_on_teams<Team>(
        Exec(), {assembly::StridedIndices(given.rows), assembly::StridedIndices(given.columns)},
        std::ssize(rows), detail::Lifetime::call);
  };
  const detail::Groups entries = group().value_or(detail::Groups{});
  detail::sort_groups_by_team<Team>(Exec(), entries, size);
  const auto repeats = detail::mark_repeats(detail::Lifetime::call, "test", Exec(), entries);
  const auto given = to_device(values);
  const auto found = make_vector<double>(repeats.merged_count);
  assembly::sum_sorted<Team, double>(Exec(), {entries.sources.array, given.data(), 1},
                                     repeats.marks, found.data());
  std::vector<double> expected;
  expected.reserve(sums.size());
  for (const auto& [place, sum] : sums) expected.push_back(sum);
  EXPECT_EQ(to_vector(found), expected);

  rows[4000] = 0;
  columns[4000] = size;
  EXPECT_FALSE(group().has_value());
}

TEST(Assembly, TeamsGroupAndSumTriplets) {
  expect_teams_to_assemble<std::conditional_t<on_host, EmulatedTeam<32, true>, arch::DeviceTeam>>();
  expect_teams_to_assemble<
      std::conditional_t<on_host, EmulatedTeam<64, false>, arch::DeviceTeam>>();
}

TEST(Assembly, NamesWhatIsWrong) {
  const auto indices = to_device<int>({0, 1, 1});
  const auto values = to_device<double>({1, 2, 3});
  const auto refusal = [&](Index size, const auto& columns) {
    return message_of<Error>(
        [&] { from_triplets<Matrix>(Exec(), 2, size, indices, columns, values); });
  };
  EXPECT_THAT(
      refusal(1, indices),
      HasSubstr("triplet 1 (counted from 0) has row 1 and column 1, but the matrix is 2 x 1"));
  EXPECT_THAT(refusal(2, to_device<std::uint64_t>({0, 0, UINT64_MAX})),
              HasSubstr("triplet 2 (counted from 0) has row 1 and column 18446744073709551615"));
  EXPECT_THAT(refusal(2, to_device<int>({0})), HasSubstr("3 row indices but 1 column indices"));
  EXPECT_THAT(refusal(-2, indices), HasSubstr("negative"));
  EXPECT_THAT(refusal(Index{1} << 40, indices), HasSubstr("use 64-bit columns"));

  EXPECT_THROW(from_triplets<Matrix>(Exec(), INT64_MAX, 2, indices, indices, values), MemoryError);

  const AssemblyPlan<Matrix> plan(Exec(), 2, 2, indices, indices);
  const auto same = Rows{2, {{{0, 0}}, {{1, 0}}}}.as<Matrix>();
  const auto other = Rows{2, {{{1, 0}}, {{1, 0}}}}.as<Matrix>();
  EXPECT_THROW(plan.assemble(Exec(), values, other), StructureError);
  EXPECT_THAT(to_vector(other.values()), ElementsAre(0, 0));
  EXPECT_THROW(plan.assemble(Exec(), other.values(), same), ShapeError);
  EXPECT_THROW(plan.assemble(Exec(), values, Matrix(2, 2, same.offsets(), same.columns(), values)),
               OverlapError);
  plan.assemble(Exec(), values, same);
  EXPECT_THAT(to_vector(same.values()), ElementsAre(1, 5));
  EXPECT_THROW(AssemblyPlan<Matrix>().assemble(Exec(), values, same), Error);
}

TEST(Diagonal, CopiesEntriesAndBlocks) {
  for (Index seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    with_matrix_type(seed, [&]<class Sparse>(const Sparse&) {
      using Value = typename Sparse::value_type;
      Random random(seed);
      const Index width = 1 + random.below(5);
      const Index count = random.below(12);
      const Index size = count * width;
      const Index more = random.below(4);
      const Rows rows =
          Rows::random(random, size + (seed % 3 == 0 ? more : 0), size + (seed % 3 == 1 ? more : 0),
                       20, 2000, detail::is_complex<Value>);
      std::vector<Value> entries(size);
      std::vector<Value> blocks(size * width);
      for (Index i = 0; i < size; ++i) {
        for (const auto& [j, value] : rows.rows[i]) {
          const auto added = detail::from_parts<Value>(detail::to_parts(value));
          if (j == i) entries[i] += added;
          if (j / width == i / width)
            blocks[i / width + count * (i % width + width * (j % width))] += added;
        }
      }
      const auto matrix = seed % 8 < 4 ? rows.as<Sparse>() : rows.as_block<Sparse>();
      const auto line = to_device(std::vector<Value>(size, 9));
      const auto cells = to_device(std::vector<Value>(size * width, 9));
      diagonal(Exec(), matrix, line);
      diagonal(
          Exec(), matrix,
          Kokkos::View<Value***, Kokkos::LayoutLeft, Memory>(cells.data(), count, width, width));
      EXPECT_EQ(to_vector(line), entries);
      EXPECT_EQ(to_vector(cells), blocks);
    });
  }
}

TEST(Diagonal, RefusesWhatDoesNotFit) {
  const auto matrix = Rows{3, {{{0, 1}}, {{1, 2}}, {{2, 3}}}}.as<Matrix>();
  using Blocks = Kokkos::View<double***, Memory>;
  EXPECT_THAT(message_of<ShapeError>([&] { diagonal(Exec(), matrix, Blocks("blocks", 2, 2, 2)); }),
              HasSubstr("2 x 2 x 2, but must be square blocks that span the diagonal of 3"));
  EXPECT_THROW(diagonal(Exec(), matrix, Blocks("blocks", 1, 3, 2)), ShapeError);
  EXPECT_THROW(diagonal(Exec(), matrix, matrix.values()), OverlapError);
  const auto kept = to_device<double>({7});
  EXPECT_THROW(diagonal(Exec(), Rows{1, {{{1, 1}}}}.as<Matrix>(), kept), StructureError);
  EXPECT_THAT(to_vector(kept), ElementsAre(7));
}

}  // namespace
}  // namespace longstride::tests
