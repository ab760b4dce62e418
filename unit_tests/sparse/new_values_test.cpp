#include <longstride/longstride.hpp>

#include <longstride/matrix_io/host_transfer.hpp>
#include "support/sparse.hpp"

// Plans whose values change, unchecked matrices, and blocks of rows, through the public calls.
namespace longstride::tests {
namespace {

using Matrix = CsrMatrix<double, int, int>;
using Doubles = std::vector<double>;

/// [[2, 1, 0], [4, 4, 0], [0, 2, 8]], unsorted and with a duplicate; and sorted.
const Rows unsorted{3, {{{1, 1}, {0, 2}}, {{0, 4}, {1, 1}, {1, 3}}, {{1, 2}, {2, 8}}}};
const Rows sorted{3, {{{0, 2}, {1, 1}}, {{0, 4}, {1, 4}}, {{1, 2}, {2, 8}}}};
const Rows other_pattern{3, {{{0, 2}, {2, 1}}, {{0, 4}, {1, 4}}, {{1, 2}, {2, 8}}}};

void double_values(const Matrix& m) { axpby(Exec(), 1, m.values(), 1, m.values()); }

Matrix without_values(const Matrix& m) {
  return {m.row_count(), m.column_count(), m.offsets(), m.columns(), {}};
}

template <class Apply>
Doubles result_of(const Doubles& input, const Apply& apply) {
  const auto output = to_device(Doubles(input.size()));
  apply(to_device(input), output);
  return to_vector(output);
}

/// Runs on one matrix as it is stored in four ways.
class NewValues : public testing::TestWithParam<int> {
 protected:
  const Rows& rows = GetParam() % 2 == 0 ? sorted : unsorted;
  const Matrix m = GetParam() < 2 ? rows.as<Matrix>() : rows.as_block<Matrix>();
};
INSTANTIATE_TEST_SUITE_P(, NewValues, testing::Range(0, 4));

TEST_P(NewValues, AreSeenByAPlanThatSharesThem) {
  for (const Operation operation : {Operation::none, Operation::transpose}) {
    const Doubles expected =
        operation == Operation::none ? Doubles{6, 16, 20} : Doubles{12, 14, 16};
    Matrix own(3, 3, m.offsets(), m.columns(), to_device(to_vector(m.values())));
    SpmvPlan plan(Exec(), own, {operation, Values::shared});
    const auto multiply = [&](const auto& x, const auto& y) { plan.multiply(Exec(), 1, x, 0, y); };
    EXPECT_THROW(
        multiply(to_device<double>({1, 1, 1}), Kokkos::subview(own.values(), std::pair(3, 6))),
        OverlapError);
    double_values(own);
    own = {};
    EXPECT_EQ(result_of({1, 1, 1}, multiply), expected);
    plan.update_values(Exec(), m);
    EXPECT_EQ(result_of({2, 2, 2}, multiply), expected);
  }
}

TEST_P(NewValues, AreNotNeededForThePatternOfASum) {
  const AddPlan plan(Exec(), without_values(m), without_values(other_pattern.as<Matrix>()));
  EXPECT_THAT(to_vector(plan.offsets()), testing::ElementsAre(0, 3, 5, 7));
  const auto room = make_vector<int>(7);
  plan.columns(Exec(), room);
  EXPECT_EQ(to_vector(room), to_vector(plan.columns()));
  EXPECT_THROW(plan.columns(Exec(), Vector<int>(room.data(), 6)), ShapeError);
  plan.offsets(Exec(), room);
  EXPECT_THAT(to_vector(Vector<int>(room.data(), 4)), testing::ElementsAre(0, 3, 5, 7));
  EXPECT_THAT(to_vector(plan.columns()), testing::ElementsAre(0, 1, 2, 0, 1, 1, 2));
}

TEST_P(NewValues, ReachSolversAndFactorsCheckedOrNot) {
  TriangularSolver solver(Exec(), m);
  IncompleteLu ilu(Exec(), m);
  const auto expect_solutions = [&](double scale) {
    EXPECT_THAT(
        result_of({2, 8, 10}, [&](const auto& b, const auto& x) { solver.solve(Exec(), b, x); }),
        testing::Each(1 / scale));
    EXPECT_THAT(
        result_of({3, 8, 10}, [&](const auto& b, const auto& x) { ilu.solve(Exec(), b, x); }),
        testing::Each(1 / scale));
  };
  expect_solutions(1);
  double_values(m);
  solver.update_values(Exec(), m);
  ilu.update_values(Exec(), m);
  expect_solutions(2);
  double_values(m);
  solver.update_values(Exec(), unchecked(m));
  ilu.update_values(Exec(), unchecked(m));
  expect_solutions(4);

  const Matrix broken(3, 3, to_device<int>({0, 1 << 30, -9, 7}), m.columns(), m.values());
  for (const Matrix& wrong : {other_pattern.as<Matrix>(), broken}) {
    EXPECT_THROW(solver.update_values(Exec(), wrong), StructureError);
    EXPECT_THROW(ilu.update_values(Exec(), wrong), StructureError);
  }
  EXPECT_THAT(
      message_of<StructureError>([&] { ilu.update_values(Exec(), unchecked(without_values(m))); }),
      HasSubstr("is 3 x 3 with room for 0 entries"));
  expect_solutions(4);

  fill(Exec(), m.values(), 0);
  solver.update_values(Exec(), unchecked(m));
  ilu.update_values(Exec(), unchecked(m));
  EXPECT_EQ(
      result_of({1, 1, 1}, [&](const auto& b, const auto& x) { solver.solve(Exec(), b, x); })[0],
      HUGE_VAL);
  EXPECT_FALSE(std::isfinite(
      result_of({1, 1, 1}, [&](const auto& b, const auto& x) { ilu.solve(Exec(), b, x); })[0]));
}

TEST_P(NewValues, FillEarlierSumsTransposesAndProducts) {
  const auto n = other_pattern.as<Matrix>();
  const AddPlan sum(Exec(), without_values(m), without_values(n));
  const TransposePlan flip(Exec(), without_values(m));
  const SpgemmPlan product(Exec(), without_values(m), without_values(m));
  EXPECT_THAT(to_vector(product.offsets()), ElementsAre(0, 2, 4, 7));
  EXPECT_EQ(sum.entry_count(), 7);
  const Matrix s = sum.add(Exec(), 1, m, -1, unchecked(n));
  const Matrix t = flip.transpose(Exec(), m);
  const Matrix c = product.multiply(Exec(), m, unchecked(m));
  const auto expect_current = [&] {
    const auto plain = Rows::of(m).as<Matrix>();
    for (const Matrix& given : {plain, m}) {
      EXPECT_EQ(Rows::of(s), Rows::of(add(Exec(), 1, given, -1, n)));
      EXPECT_EQ(Rows::of(t), Rows::of(transpose(Exec(), given)));
      EXPECT_EQ(Rows::of(c), Rows::of(spgemm(Exec(), given, given)));
    }
  };
  expect_current();
  double_values(m);
  sum.add(Exec(), 1, m, -1, n, s);
  flip.transpose(Exec(), m, t);
  product.multiply(Exec(), m, m, c);
  expect_current();
  double_values(m);
  sum.add(Exec(), 1, unchecked(m), -1, unchecked(n), s);
  flip.transpose(Exec(), unchecked(m), t);
  product.multiply(Exec(), unchecked(m), unchecked(m), c);
  expect_current();
  transpose(Exec(), m, t);

  EXPECT_THROW(sum.add(Exec(), 1, n, 1, n, s), StructureError);
  EXPECT_THROW(sum.add(Exec(), 1, m, 1, unchecked(n), c), StructureError);
  EXPECT_THROW(flip.transpose(Exec(), n, t), StructureError);
  EXPECT_THROW(flip.transpose(Exec(), m, s), StructureError);
  EXPECT_THROW(product.multiply(Exec(), unchecked(m), n, c), StructureError);
  EXPECT_THROW(
      flip.transpose(Exec(), unchecked(m), Matrix(3, 3, t.offsets(), t.columns(), m.values())),
      OverlapError);
  expect_current();
}

TEST(RowBlocks, CountAndExportTheirOwnEntries) {
  const auto block = sorted.as_block<Matrix>();
  EXPECT_EQ(block.entry_count(), 6);
  const detail::HostCsr host = detail::matrix_io::to_host("test", Exec(), block);
  EXPECT_THAT(host.offsets, ElementsAre(0, 2, 4, 6));
  EXPECT_EQ(host.values[0], 2);
}

TEST(Plans, TakeMatricesWithoutRowsOrEntries) {
  for (const Matrix& m : {Matrix(), Matrix(0, 2, {}, {}, {}), Rows{2, {{}, {}}}.as<Matrix>()}) {
    const Matrix s = AddPlan(Exec(), m, m).add(Exec(), 1, m, 1, m);
    AddPlan(Exec(), m, m).add(Exec(), 1, m, 1, m, s);
    const Matrix t = TransposePlan(Exec(), m).transpose(Exec(), unchecked(m));
    TransposePlan(Exec(), m).transpose(Exec(), m, t);
    EXPECT_EQ(s.entry_count() + t.entry_count(), 0);
    EXPECT_THAT(to_vector(SpgemmPlan(Exec(), m, t).offsets(Exec())), testing::Each(0));
    const auto y = to_device(Doubles(m.column_count(), 1));
    const auto x = to_device(Doubles(m.row_count()));
    spmv(Exec(), 1, unchecked(m), x, 2, y, {Operation::transpose});
    SpmvPlan(Exec(), m, {Operation::transpose, Values::shared}).multiply(Exec(), 1, x, 2, y);
    EXPECT_THAT(to_vector(y), testing::Each(4));
  }
}

TEST(SpgemmPlan, WritesItsOffsetsIntoAView) {
  const auto m = Rows{2, {{{0, 1}}, {{0, 1}, {1, 1}}}}.as<CsrMatrix<double, int, int>>();
  const SpgemmPlan plan(Exec(), m, m);
  const auto room = to_device<int>({9, 9, 9, 9});
  EXPECT_THROW(plan.offsets(Exec(), Vector<int>(room.data(), 2)), ShapeError);
  EXPECT_THAT(to_vector(room), testing::Each(9));
  plan.offsets(Exec(), room);
  EXPECT_THAT(to_vector(room), testing::ElementsAre(0, 1, 3, 9));
}

}  // namespace
}  // namespace longstride::tests
