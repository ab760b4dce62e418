#include <longstride/fill.hpp>
#include <longstride/triangular_solver.hpp>
#include "support/sparse.hpp"

namespace longstride::tests {
namespace {

using Matrix = CsrMatrix<double, int, int>;

std::vector<double> solve_in_place(const TriangularSolver<Matrix>& solver,
                                   const std::vector<double>& b) {
  const auto x = to_device(b);
  solver.solve(Exec(), x, x);
  return to_vector(x);
}

std::vector<double> solve(const Rows& rows, const std::vector<double>& b,
                          const TriangularOptions& options = {}) {
  return solve_in_place({Exec(), rows.as<Matrix>(), options}, b);
}

TEST(TriangularSolver, TakesTheMatrixAsItIsStored) {
  EXPECT_THAT(solve({2, {{{1, 1}, {0, 2}}, {{1, 4}}}}, {3, 4}, {.triangle = Triangle::upper}),
              ElementsAre(1, 1));
  const Rows full{2, {{{0, 1}, {1, 2}}, {{0, 3}, {1, 4}}}};
  EXPECT_THAT(solve(full, {1, 1}, {.triangle = Triangle::upper}), ElementsAre(0.5, 0.25));
  EXPECT_THAT(solve(full, {1, 1}), ElementsAre(1, -0.5));
  EXPECT_THAT(solve({3, {{}, {{0, 1}}, {{0, 1}, {1, 1}}}}, {1, 2, 3}, {.diagonal = Diagonal::unit}),
              ElementsAre(1, 1, 1));
  EXPECT_THAT(solve({2, {{{0, 2}}, {{0, 1}, {1, 4}}}}, {3, 4}, {.operation = Operation::transpose}),
              ElementsAre(1, 1));
  EXPECT_THAT(solve({1, {{{0, 1}, {0, 1}}}}, {2}), ElementsAre(1));
  EXPECT_THAT(solve({}, {}), ElementsAre());
  EXPECT_THAT(solve_in_place({Exec(), Matrix()}, {}), ElementsAre());
}

TEST(TriangularSolver, TakesConstAndOverlongViews) {
  const CsrMatrix<const double, const int, const int> matrix =
      Matrix(1, 1, to_device<int>({0, 1, -5}), to_device<int>({0, 99}), to_device<double>({4, 0}));
  const auto x = make_vector<double>(1);
  TriangularSolver(Exec(), matrix).solve(Exec(), Vector<const double>(to_device<double>({2})), x);
  EXPECT_THAT(to_vector(x), ElementsAre(0.5));
}

TEST(TriangularSolver, NamesTheFirstSingularRow) {
  const auto singular_row = [](const Rows& rows) -> Index {
    try {
      solve(rows, {1, 1, 1}, {.triangle = Triangle::upper});
    } catch (const SingularError& error) {
      return error.row();
    }
    return -1;
  };
  EXPECT_EQ(singular_row({3, {{{0, 1}, {1, 2}, {2, 3}}, {{1, 4}, {2, 5}}, {}}}), 2);
  EXPECT_EQ(singular_row({3, {{{0, 1}}, {{1, 4}, {1, -4}}, {{2, 0}}}}), 1);
}

TEST(TriangularSolver, RefusesBadStructureAndShapes) {
  const auto refusal = [](const std::vector<int>& offsets, const std::vector<int>& columns) {
    return message_of<StructureError>([&] {
      TriangularSolver(
          Exec(), Matrix(2, 2, to_device(offsets), to_device(columns), to_device<double>({1, 1})));
    });
  };
  EXPECT_THAT(refusal({-1, 1, 2}, {0, 1}), HasSubstr("offset 0"));
  EXPECT_THAT(refusal({0, 2, 1}, {0, 1}), HasSubstr("offset 2"));
  EXPECT_THAT(refusal({0, 1, 3}, {0, 1}), HasSubstr("only 2"));
  EXPECT_THAT(refusal({0, -1, 2}, {0, 1}), HasSubstr("is -1"));
  EXPECT_THAT(refusal({0, 1, 2}, {0, 2}), HasSubstr("column 2"));
  EXPECT_THAT(refusal({0, 1, 2}, {-1, 1}), HasSubstr("column -1"));
  EXPECT_THROW(refusal({0, 1}, {0, 1}), ShapeError);
  EXPECT_THAT(message_of<ShapeError>([] { solve({2, {{{0, 1}}}}, {1}); }), HasSubstr("not square"));
  EXPECT_THAT(message_of<ShapeError>([] { solve({1, {{{0, 1}}}}, {1, 2}); }), HasSubstr("2 rows"));
  EXPECT_THAT(message_of<Error>([] { solve_in_place({}, {1}); }), HasSubstr("empty"));
}

TEST(TriangularSolver, TakesNewValuesAndSurvivesBadOnes) {
  const auto lower = [](double a, Index column, double b, double c) {
    return Rows{2, {{{0, a}}, {{column, b}, {1, c}}}}.as<Matrix>();
  };
  TriangularSolver solver(Exec(), lower(1, 0, 1, 1));
  solver.update_values(Exec(), lower(2, 0, 1, 4));
  EXPECT_THAT(solve_in_place(solver, {2, 5}), ElementsAre(1, 1));
  EXPECT_THROW(solver.update_values(Exec(), lower(7, 1, 7, 7)), StructureError);
  EXPECT_THROW(solver.update_values(Exec(), lower(7, 0, 7, 0)), SingularError);
  EXPECT_THAT(solve_in_place(solver, {2, 5}), ElementsAre(1, 1));

  const auto cells = to_device<double>({1, 2, 3});
  EXPECT_THROW(
      solver.solve(Exec(), Vector<double>(cells.data(), 2), Vector<double>(cells.data() + 1, 2)),
      OverlapError);
  EXPECT_THAT(to_vector(cells), ElementsAre(1, 2, 3));
}

TEST(TriangularSolver, SeesSharedValuesChangeAndKeepsThemAlive) {
  const Rows sorted{2, {{{0, 1}, {1, 2}}, {{0, 3}, {1, 4}}}};
  const Rows unsorted{2, {{{1, 2}, {0, 1}}, {{1, 4}, {0, 3}}}};
  for (const Rows& rows : {sorted, unsorted}) {
    auto matrix = rows.as<Matrix>();
    TriangularSolver lower(Exec(), matrix, {.values = Values::shared});
    const TriangularSolver upper(Exec(), matrix,
                                 {.triangle = Triangle::upper, .values = Values::shared});
    EXPECT_THAT(solve_in_place(lower, {1, 1}), ElementsAre(1, -0.5));
    fill(Exec(), matrix.values(), 2);
    fill(Exec(), matrix.offsets(), -1);
    fill(Exec(), matrix.columns(), -1);
    matrix = {};
    EXPECT_THAT(solve_in_place(lower, {2, 6}), ElementsAre(1, 2));
    EXPECT_THAT(solve_in_place(upper, {2, 6}), ElementsAre(-2, 3));
    lower.update_values(Exec(), rows.as<Matrix>());
    EXPECT_THAT(solve_in_place(lower, {1, 1}), ElementsAre(1, -0.5));
  }
}

TEST(TriangularSolver, SharesTheValuesOfABlockOfRows) {
  const Matrix block(2, 2, to_device<int>({1, 2, 4}), to_device<int>({9, 0, 0, 1}),
                     to_device<double>({9, 2, 1, 4}));
  EXPECT_THAT(solve_in_place(TriangularSolver(Exec(), block, {.values = Values::shared}), {2, 5}),
              ElementsAre(1, 1));
}

TEST(TriangularSolver, MayShareValuesThatComeLater) {
  const auto matrix = Rows{2, {{{0, 2}}, {{0, 1}, {1, 4}}}}.as<Matrix>();
  const Matrix pattern(2, 2, matrix.offsets(), matrix.columns(),
                       Vector<double>(matrix.values().data(), 0));
  EXPECT_THROW(TriangularSolver(Exec(), pattern), StructureError);
  TriangularSolver solver(Exec(), pattern, {.values = Values::shared});
  EXPECT_EQ(solver.level_count(), 2);
  EXPECT_THAT(message_of<Error>([&] { solve_in_place(solver, {2, 5}); }), HasSubstr("no values"));
  solver.update_values(Exec(), unchecked(matrix));
  EXPECT_THAT(solve_in_place(solver, {2, 5}), ElementsAre(1, 1));

  const Vector<double> among_values(matrix.values().data() + 1, 2);
  EXPECT_THROW(solver.solve(Exec(), among_values, among_values), OverlapError);
  EXPECT_THAT(to_vector(matrix.values()), ElementsAre(2, 1, 4));
  EXPECT_THROW(solve({1, {{{0, 0}}}}, {1}, {.values = Values::shared}), SingularError);
}

}  // namespace
}  // namespace longstride::tests
