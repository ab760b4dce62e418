#include <map>

#include <longstride/sparse/traits.hpp>
#include "krylov/forms.hpp"
#include "support/placed_columns.hpp"
#include "support/sparse.hpp"

// Seeded random cases of spmv, add, dot, norm2 and axpby against serial references, in every form.
// All values are small Gaussian integers, so the results are exact.
namespace longstride::tests {
namespace {

using detail::ScalarType;
using detail::to_parts;
const Complex not_a_number(std::nan(""), std::nan(""));

/// A matrix on the device whose types are run-time values.
struct AnyMatrix {
  AnyMatrix(Index which_type, const Rows& rows, bool is_block = false) {
    with_matrix_type(which_type, [&]<class Matrix>(const Matrix&) {
      const auto matrix = is_block ? rows.as_block<Matrix>() : rows.as<Matrix>();
      csr = detail::lower_sparse(matrix);
      download = [matrix] { return Rows::of(matrix); };
    });
  }

  detail::Csr csr;
  std::function<Rows()> download;
};

bool is_complex_type(Index which_type) { return which_type % 4 >= 2; }

/// One of the types that hold every value of `type`.
ScalarType as_wide_as(Random& random, ScalarType type) {
  using enum ScalarType;
  return type == float32 ? computable_type(random.below(4)) : one_of(random, {type, complex128});
}

void redraw_values(Random& random, Rows& rows, bool is_complex) {
  for (auto& row : rows.rows) {
    for (auto& entry : row) {
      entry.value =
          PlacedColumns::draw(random, is_complex ? ScalarType::complex128 : ScalarType::float64);
    }
  }
}

/// Rows of nearly one length, whose columns stray from their diagonals by up to `spread`.
Rows banded(Random& random, Index size, Index length, Index spread) {
  Rows band{size + length * (spread + 1), std::vector<std::vector<Rows::Entry>>(size)};
  for (Index row = 0; row < size; ++row) {
    for (Index j = random.below(100) == 0 ? 1 : 0; j < length; ++j) {
      band.rows[row].push_back({row + j * (spread + 1) + random.below(spread + 1), 1});
    }
  }
  return band;
}

Rows random_pattern(Random& random, Index kind) {
  if (kind == 0) return banded(random, 64 * (1 + random.below(4)), 3 + random.below(9), 0);
  if (kind == 1) return banded(random, 128, 20 + random.below(50), one_of<Index>(random, {0, 9}));
  if (kind == 2) return banded(random, 255, 5, one_of<Index>(random, {100, 3000, 70'000}));
  const auto size = [&] { return random.below(one_of<Index>(random, {2, 40, 500, 500})); };
  Rows rows = Rows::random(random, size(), size() * one_of<Index>(random, {1, 1, 90}),
                           one_of<Index>(random, {0, 1, 5}), kind == 3 ? 30 : 600, false);
  if (random.below(2) == 0) rows.drop_duplicates();
  return rows;
}

class Krylov : public testing::TestWithParam<Form> {
 protected:
  static Index rounds(Index native) { return GetParam() == Form::native ? native : native / 4; }

  /// Multiplies random vectors through `multiply`, and counts the wrong cells of y.
  static Index count_wrong_products(
      Random& random, const Rows& rows, ScalarType type, detail::spmv::Orientation orientation,
      std::optional<Index> count, const std::function<void(detail::spmv::SpmvOperands)>& multiply) {
    Index x_rows = rows.column_count;
    Index y_rows = std::ssize(rows.rows);
    if (orientation.transposes) std::swap(x_rows, y_rows);
    PlacedColumns x(random, type, x_rows, count);
    PlacedColumns y(random, type, y_rows, count);
    const Complex alpha = PlacedColumns::draw(random, type);
    const Complex beta = random.below(2) == 0 ? Complex() : PlacedColumns::draw(random, type);
    if (beta == Complex()) y.set_all(not_a_number);
    multiply({to_parts(alpha), x.upload(), to_parts(beta), y.upload(), type});

    for (Index j = 0; j < count.value_or(1); ++j) {
      for (Index i = 0; i < y_rows; ++i) y(i, j) = beta == Complex() ? beta : beta * y(i, j);
      for (Index row = 0; row < std::ssize(rows.rows); ++row) {
        for (const auto& [column, value] : rows.rows[row]) {
          const Complex factor = alpha * detail::conjugate_if(orientation.conjugates, value);
          y(orientation.transposes ? column : row, j) +=
              factor * x(orientation.transposes ? row : column, j);
        }
      }
    }
    return y.count_wrong();
  }
};
INSTANTIATE_TEST_SUITE_P(, Krylov, testing::ValuesIn(all_forms(team_widths)),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(Krylov, SpmvMatchesASerialLoop) {
  const SpmvForm form = spmv_in(GetParam());
  Index sliced = 0;
  for (Index seed = 0; seed < rounds(80); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Rows rows = random_pattern(random, seed % 5);
    redraw_values(random, rows, is_complex_type(seed));
    const bool is_wide = rows.column_count > 5000;
    const bool transposes = !is_wide && random.below(3) == 0;
    const detail::spmv::Orientation orientation{transposes, transposes && random.below(2) == 0};
    const bool is_block = random.below(3) == 0;
    const AnyMatrix matrix(seed, rows, is_block);
    const auto expect_right = [&](const std::function<void(detail::spmv::SpmvOperands)>& multiply) {
      const auto count = one_of<std::optional<Index>>(random, {{}, 0, 1, 2, 5, 8, 9, 12});
      const ScalarType type =
          random.below(2) == 0 ? matrix.csr.type : as_wide_as(random, matrix.csr.type);
      EXPECT_EQ(count_wrong_products(random, rows, type, orientation,
                                     is_wide ? std::nullopt : count, multiply),
                0);
    };
    detail::Csr given = matrix.csr;
    given.is_vouched_for = random.below(2) == 0;
    expect_right([&](auto operands) { form.multiply_once(Exec(), given, orientation, operands); });

    const bool shares = seed % 7 == 3;
    detail::spmv::SpmvFormat format = form.make(
        Exec(), shares ? given : AnyMatrix(seed, rows, is_block).csr, orientation, shares);
    sliced += format.stored.slices.count > 0 ? 1 : 0;
    expect_right([&](auto operands) { form.multiply(Exec(), format, operands); });
    format.stored.packs_x = !format.stored.packs_x;
    redraw_values(random, rows, is_complex_type(seed));
    AnyMatrix changed(seed, rows, is_block);
    changed.csr.is_vouched_for = given.is_vouched_for;
    form.update(Exec(), format, changed.csr);
    expect_right([&](auto operands) { form.multiply(Exec(), format, operands); });
  }
  if (GetParam() != Form::native || !on_host) {
    EXPECT_GE(sliced, rounds(80) / 4);
  }
}

TEST_P(Krylov, SpmvJoinsRowsOfEveryLength) {
  const SpmvForm form = spmv_in(GetParam());
  Random random(1);
  Rows rows{70'000, {}};
  for (const Index length : {0,   100, 2,   0,   1,   0, 3, 0,    0,      1, 223, 224,
                             225, 33,  112, 113, 447, 0, 0, 5000, 70'000, 1, 2049}) {
    auto& row = rows.rows.emplace_back();
    for (Index column = 0; column < length; ++column) row.push_back({column, 1});
  }
  redraw_values(random, rows, false);
  detail::spmv::SpmvFormat format = form.make(Exec(), AnyMatrix(0, rows).csr, {}, false);
  for (const Index count : {1, 2}) {
    EXPECT_EQ(count_wrong_products(random, rows, ScalarType::float64, {}, count,
                                   [&](auto operands) { form.multiply(Exec(), format, operands); }),
              0);
  }
}

// A share has several tiles, and stretches of empty rows make a tile end before its entries do.
TEST_P(Krylov, SpmvWalksRowsOfChangingLength) {
  Random random(4);
  Rows rows{400, {}};
  for (Index items = 0; items < (on_host ? 60'000 : 6'000'000);) {
    const auto length = one_of<Index>(random, {0, 0, 1, 3, 9, 130, 400});
    for (Index count = 1 + random.below(600 / (length + 1) + 1); count > 0;
         --count, items += length + 1) {
      auto& row = rows.rows.emplace_back();
      for (Index column = 0; column < length; ++column) row.push_back({column, 1});
    }
  }
  redraw_values(random, rows, false);
  const AnyMatrix matrix(0, rows);
  for (const Index count : {1, 4}) {
    EXPECT_EQ(
        count_wrong_products(random, rows, ScalarType::float64, {}, count,
                             [&](auto operands) {
                               spmv_in(GetParam()).multiply_once(Exec(), matrix.csr, {}, operands);
                             }),
        0);
  }
}

// Aligned rows of an even width move in pairs. The first matrix is sliced, and the second split.
TEST_P(Krylov, SpmvTakesRowsOfEitherAlignment) {
  const SpmvForm form = spmv_in(GetParam());
  Random random(3);
  for (Rows rows : {banded(random, 127, 21, 0), Rows::random(random, 40, 300, 5, 600, false)}) {
    redraw_values(random, rows, false);
    const Index size = std::ssize(rows.rows);
    detail::spmv::SpmvFormat format = form.make(Exec(), AnyMatrix(0, rows).csr, {}, false);
    for (Index which = 0; which < 6; ++which) {
      const Index count = which < 3 ? 8 : 6;
      const Index x_shift = which % 3 == 1 ? 1 : 0;
      const Index y_shift = which % 3 == 2 ? 1 : 0;
      std::vector<double> x(rows.column_count * 10);
      std::vector<double> y(size * 10, 1);
      for (double& value : x) value = static_cast<double>(random.below(9));
      const auto x_cells = to_device(x);
      const auto y_cells = to_device(y);
      form.multiply(
          Exec(), format,
          {{2, 0},
           detail::lower(strided(x_cells.data() + x_shift, rows.column_count, 10, count, 1)),
           {3, 0},
           detail::lower(strided(y_cells.data() + y_shift, size, 10, count, 1)),
           ScalarType::float64});
      for (Index i = 0; i < size * count; ++i) {
        double& expected = y[i / count * 10 + i % count + y_shift];
        expected = 3;
        for (const auto& [column, value] : rows.rows[i / count]) {
          expected += 2 * value.real() * x[column * 10 + i % count + x_shift];
        }
      }
      EXPECT_EQ(to_vector(y_cells), y) << which;
    }
  }
}

TEST_P(Krylov, SpmvPaddingMeetsNoInfinity) {
  const SpmvForm form = spmv_in(GetParam());
  Random random(2);
  Rows rows = banded(random, 250, 6, 0);
  rows.rows[70].resize(2);
  for (auto& row : rows.rows)
    std::erase_if(row, [](const auto& entry) { return entry.column == 0; });
  detail::spmv::SpmvFormat format = form.make(Exec(), AnyMatrix(0, rows).csr, {}, false);
  PlacedColumns x(random, ScalarType::float64, rows.column_count, {});
  PlacedColumns y(random, ScalarType::float64, 250, {});
  x.set_all(1);
  x(0, 0) = x(74, 0) = HUGE_VAL;
  form.multiply(Exec(), format, {{1, 0}, x.upload(), {0, 0}, y.upload(), ScalarType::float64});
  for (Index row = 0; row < 250; ++row) {
    y(row, 0) = 0;
    for (const auto& entry : rows.rows[row]) y(row, 0) += x(entry.column, 0);
  }
  EXPECT_EQ(y.count_wrong(), 0);
}

Rows serial_sum(const Complex& alpha, const Rows& m, const Complex& beta, const Rows& n) {
  Rows sum{m.column_count, {}};
  for (std::size_t row = 0; row < m.rows.size(); ++row) {
    std::map<Index, Complex> merged;
    for (const auto& [column, value] : m.rows[row]) merged[column] += alpha * value;
    for (const auto& [column, value] : n.rows[row]) merged[column] += beta * value;
    auto& entries = sum.rows.emplace_back();
    for (const auto& [column, value] : merged) entries.push_back({column, value});
  }
  return sum;
}

TEST_P(Krylov, AddMatchesASerialMerge) {
  const AddForm form = add_in(GetParam());
  for (Index seed = 0; seed < rounds(120); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Index row_count = random.below(one_of<Index>(random, {3, 30, 30, 1500}));
    const Index column_count = random.below(one_of<Index>(random, {3, 40, 3000, 3000}));
    const auto draw = [&] {
      const Rows rows =
          Rows::random(random, row_count, column_count, one_of<Index>(random, {0, 1, 3}),
                       row_count < 30 ? 6000 : 20, is_complex_type(seed));
      return random.below(2) == 0 ? rows : serial_sum(1, rows, 0, rows);
    };
    const Rows m = draw();
    const Rows n = random.below(5) == 0 ? m : draw();
    const AnyMatrix left(seed, m, seed % 5 == 0);
    const AnyMatrix right(seed, n, seed % 3 == 0);
    const Complex alpha = PlacedColumns::draw(random, left.csr.type);
    const Complex beta = PlacedColumns::draw(random, left.csr.type);
    const detail::add::Addends addends{to_parts(alpha), left.csr, to_parts(beta), right.csr};

    Rows expected = serial_sum(alpha, m, beta, n);
    Rows poison{column_count, std::vector<std::vector<Rows::Entry>>(row_count)};
    for (const auto& row : expected.rows) poison.rows[0].resize(poison.rows[0].size() + row.size());
    const AnyMatrix sum(seed, poison);
    const detail::add::SumAnalysis plan = form.analyse(Exec(), addends);
    ASSERT_EQ(plan.entry_count, sum.csr.capacity);
    form.write(Exec(), plan, sum.csr);
    EXPECT_TRUE(sum.download() == expected);
    form.refresh(Exec(), {addends.beta, left.csr, addends.alpha, right.csr}, sum.csr);
    EXPECT_TRUE(sum.download() == serial_sum(beta, m, alpha, n));

    const AnyMatrix mapped(seed, poison);
    form.write_mapped(Exec(), form.map(Exec(), addends), addends, mapped.csr, true);
    EXPECT_TRUE(mapped.download() == expected);

    if (row_count == 0) continue;
    auto& row = expected.rows[random.below(row_count)];
    const Index fault = random.below(row.empty() ? 2 : 4);
    if (fault == 0) row.push_back({0, 1});
    if (fault == 1) expected.rows[0].insert(expected.rows[0].begin(), {0, 1});
    if (fault == 2) ++row[random.below(std::ssize(row))].column;
    if (fault == 3) row.erase(row.begin() + random.below(std::ssize(row)));
    const AnyMatrix other(seed, expected);
    EXPECT_THROW(form.refresh(Exec(), addends, other.csr), StructureError);
    EXPECT_TRUE(other.download() == expected);
  }
}

// Rows {0, 1} and {2} have the same list of columns as rows {0} and {1, 2}.
TEST_P(Krylov, AddTellsPatternsApartByTheirOffsets) {
  const AddForm form = add_in(GetParam());
  const Rows m{3, {{{0, 1}, {1, 2}}, {{2, 3}}}};
  const Rows n{3, {{{0, 4}}, {{1, 5}, {2, 6}}}};
  const AnyMatrix left(0, m);
  const AnyMatrix right(0, n);
  const AnyMatrix other(0, n);
  const detail::add::Addends addends{{1, 0}, left.csr, {1, 0}, right.csr};
  EXPECT_EQ(form.analyse(Exec(), addends).entry_count, 4);
  EXPECT_THROW(form.refresh(Exec(), addends, other.csr), StructureError);
  EXPECT_THROW(form.refresh(Exec(), {{1, 0}, left.csr, {1, 0}, left.csr}, other.csr),
               StructureError);
  EXPECT_TRUE(other.download() == n);
}

struct Shape {
  Index rows;
  std::optional<Index> count;
};

Shape random_shape(Random& random) {
  const auto count = one_of<std::optional<Index>>(random, {{}, {}, 0, 1, 2, 3, 8, 17, 300});
  const auto most = one_of<Index>(random, {3, 600, 9000, 70'000});
  return {random.below(most / std::max<Index>(count.value_or(1), 1) + 2), count};
}

TEST_P(Krylov, DotAndNormMatchSerialSums) {
  const SumForm sum = sum_in(GetParam());
  const detail::SharedPool& pool = detail::library_pool();
  for (Index seed = 0; seed < rounds(100); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const ScalarType type = computable_type(seed);
    const auto [rows, count] = random_shape(random);
    PlacedColumns x(random, type, rows, count);
    const ScalarType y_type = seed % 3 == 0 ? as_wide_as(random, type) : type;
    PlacedColumns y(random, y_type, rows, count);
    PlacedColumns dots(random, y_type, count.value_or(1), {});
    PlacedColumns norms(random, computable_type(seed % 2), count.value_or(1), {});
    const bool swaps = seed % 9 == 0;
    sum(Exec(), dots.upload(),
        swaps ? detail::vector::SumOperands{y_type, y.upload(), x.upload(), y_type, type}
              : detail::vector::SumOperands{y_type, x.upload(), y.upload(), type, y_type},
        pool);

    // Each column has a scale at which plain squares may overflow or vanish.
    dots.set_all(0);
    const int reach = seed % 2 == 0 ? 110 : 1000;
    std::vector<double> expected;
    for (Index j = 0; j < count.value_or(1); ++j) {
      const int exponent = one_of(
          random, {0, reach, -reach, static_cast<int>(random.below(Index{2} * reach)) - reach});
      double squares = 0;
      for (Index i = 0; i < rows; ++i) {
        dots(j, 0) += detail::conjugate_if(swaps, Kokkos::conj(x(i, j)) * y(i, j));
        squares += (Kokkos::conj(x(i, j)) * x(i, j)).real();
        x(i, j) *= std::ldexp(1.0, exponent);
      }
      expected.push_back(std::ldexp(std::sqrt(squares), exponent));
    }
    EXPECT_EQ(dots.count_wrong(), 0);
    sum(Exec(), norms.upload(), {type, x.upload(), {}}, pool);
    for (Index j = 0; j < std::ssize(expected); ++j) norms(j, 0) = expected[j];
    EXPECT_EQ(norms.count_wrong(seed % 2 == 0 ? 2e-7 : 4e-16), 0);
  }
}

TEST_P(Krylov, AxpbyTakesColumnsOfEveryAlignment) {
  for (Index which = 0; which < 24; ++which) {
    const Index shift = which % 4;
    const Index rows = 1 + which / 4 * 2;
    std::vector<float> y(45, 1);
    const auto x_cells = to_device(std::vector<float>(45, 2));
    const auto y_cells = to_device(y);
    const auto columns = [&](float* cells) {
      return detail::lower(strided(cells + shift, rows, 1, 3, 13));
    };
    axpby_in(GetParam())(Exec(), {ScalarType::float32,
                                  {{5, 0}, {}},
                                  columns(x_cells.data()),
                                  {{3, 0}, {}},
                                  columns(y_cells.data())});
    for (Index i = 0; i < 3 * rows; ++i) y[shift + i / rows * 13 + i % rows] = 13;
    EXPECT_EQ(to_vector(y_cells), y) << which;
  }
}

TEST_P(Krylov, AxpbyMatchesASerialLoop) {
  const AxpbyForm combine = axpby_in(GetParam());
  for (Index seed = 0; seed < rounds(160); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const ScalarType type = computable_type(seed);
    const auto [rows, count] = random_shape(random);
    const ScalarType x_type = seed % 3 > 0                     ? type
                              : type == ScalarType::complex128 ? computable_type(random.below(4))
                                                               : ScalarType::float32;
    PlacedColumns x(random, x_type, rows, count);
    PlacedColumns y(random, type, rows, count);

    // A number, a View of rank 0 or one of rank 1, which may be real.
    std::vector<PlacedColumns> values;
    std::vector<detail::vector::Coefficient> factors;
    for (int i = 0; i < 2; ++i) {
      auto& drawn =
          values.emplace_back(random, computable_type(random.below(2) == 0 ? seed : seed % 2),
                              std::max<Index>(count.value_or(1), 1), std::nullopt);
      const Index kind = random.below(count == 0 ? 2 : 3);
      if (kind < 2) drawn.set_all(Complex(drawn(0, 0)));
      detail::Array view = drawn.upload();
      if (kind == 1) view = {view.data, view.element_bytes};
      factors.push_back({to_parts(drawn(0, 0)), kind == 0 ? std::nullopt : std::optional(view)});
    }
    const bool in_place = random.below(6) == 0;
    for (Index j = 0; j < count.value_or(1) && !in_place; ++j) {
      for (Index i = 0; i < rows; ++i) {
        if (values[0](j, 0) == Complex()) x(i, j) = not_a_number;
        if (values[1](j, 0) == Complex()) y(i, j) = not_a_number;
      }
    }
    const detail::Array output = y.upload();
    combine(Exec(), {type, factors[0], in_place ? output : x.upload(), factors[1], output,
                     in_place ? type : x_type});

    for (Index j = 0; j < count.value_or(1); ++j) {
      const auto term = [&](const Complex& factor, const Complex& value) {
        return factor == Complex() ? factor : factor * value;
      };
      for (Index i = 0; i < rows; ++i) {
        y(i, j) = term(values[0](j, 0), (in_place ? y : x)(i, j)) + term(values[1](j, 0), y(i, j));
      }
    }
    EXPECT_EQ(y.count_wrong(), 0);
  }
}

}  // namespace
}  // namespace longstride::tests
