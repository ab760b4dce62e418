#include <longstride/add.hpp>
#include <longstride/spmv.hpp>
#include <longstride/vector.hpp>
#include "checks/memory_meter.hpp"
#include "support/sparse.hpp"

// The public calls of spmv, add, dot, norm2 and axpby: their types, their errors and their limits.
namespace longstride::tests {
namespace {

using Matrix = CsrMatrix<double, int, int>;
using Doubles = std::vector<double>;
using Number = Kokkos::View<double, Memory>;

/// [[1, 0, 2], [0, 3, 0]], unsorted.
const Rows two_by_three{3, {{{2, 2}, {0, 1}}, {{1, 3}}}};

Vector<double> vector_of(const Doubles& values) { return to_device(values); }

template <class X, class Y>
constexpr bool multiplies = requires(Matrix m, X x, Y y) { spmv(Exec(), 1, m, x, 0, y); };
static_assert(multiplies<Vector<const double>, Vector<double>>);
static_assert(!multiplies<Vector<double>, Vector<const double>>);
static_assert(!multiplies<Vector<float>, Vector<float>>);
static_assert(multiplies<Vector<Complex>, Vector<Complex>>);
static_assert(!multiplies<Strided<double>, Vector<double>>);
static_assert(!std::is_copy_constructible_v<SpmvPlan<Matrix>>);

TEST(Spmv, PlanOutlivesItsMatrixAndFollowsUpdates) {
  SpmvPlan<Matrix> plan;
  const auto y = vector_of({1, 1, 1});
  const Vector<const double> x = vector_of({1, 10});
  EXPECT_THAT(message_of<Error>([&] { plan.multiply(Exec(), 1, x, 0, y); }), HasSubstr("empty"));
  plan = SpmvPlan(Exec(), two_by_three.as<Matrix>(), {.operation = Operation::transpose});
  plan.multiply(Exec(), 2, x, 1, y);
  EXPECT_THAT(to_vector(y), ElementsAre(3, 61, 5));

  Rows changed = two_by_three;
  changed.rows[1][0].value = 4;
  plan.update_values(Exec(), CsrMatrix<const double, const Index, const Index>(
                                 changed.as<CsrMatrix<double, Index, Index>>()));
  changed.rows[1][0] = {0, 5};
  EXPECT_THROW(plan.update_values(Exec(), changed.as<Matrix>()), StructureError);
  plan.multiply(Exec(), 1, x, 0, y);
  EXPECT_THAT(to_vector(y), ElementsAre(1, 40, 2));
}

TEST(Spmv, RefusesBadArgumentsBeforeWriting) {
  const auto m = two_by_three.as<Matrix>();
  const auto x = vector_of({1, 2, 3});
  const auto y = vector_of({7, 7});
  EXPECT_THAT(message_of<ShapeError>([&] { spmv(Exec(), 1, m, y, 0, x); }),
              HasSubstr("is 2 x 3, but x is 2 and y is 3"));
  EXPECT_THROW(spmv(Exec(), 1, m, strided(x.data(), 3, 1, 1, 3), 0, strided(y.data(), 2, 1, 0, 2)),
               ShapeError);
  EXPECT_THROW(spmv(Exec(), 1, m, x, 0, Vector<double>(x.data() + 1, 2)), OverlapError);
  EXPECT_THROW(spmv(Exec(), 1, m, x, 0, Vector<double>(m.values().data(), 2)), OverlapError);
  EXPECT_THROW(spmv(Exec(), 1, m, strided(x.data(), 3, 1, 1, 3), 0, strided(y.data(), 2, 0, 1, 2)),
               OverlapError);
  EXPECT_THROW(spmv(Exec(), 1, Rows{3, {{{3, 1}}, {}}}.as<Matrix>(), x, 0, y), StructureError);
  EXPECT_THROW(SpmvPlan(Exec(), Rows{2, {{}, {}}}.as<Matrix>()).multiply(Exec(), 1, y, 0, y),
               OverlapError);
  EXPECT_THAT(to_vector(x), ElementsAre(1, 2, 3));
  EXPECT_THAT(to_vector(y), ElementsAre(7, 7));
  spmv(Exec(), 1, Matrix(), Vector<double>(), 0, Vector<double>());
}

TEST(Spmv, DuplicatesAreSummedFirst) {
  const auto m = Rows{2, {{{0, 1e30}, {1, 1}, {0, -1e30}}}}.as<Matrix>();
  const auto y = vector_of({0});
  spmv(Exec(), 1, m, vector_of({1, 5}), 0, y);
  EXPECT_THAT(to_vector(y), ElementsAre(5));
  SpmvPlan(Exec(), m).multiply(Exec(), 1, vector_of({1, 6}), 0, y);
  EXPECT_THAT(to_vector(y), ElementsAre(6));
}

TEST(Spmv, PlanIsNoLargerThanItsMatrixAndRepeatsItsBits) {
  Random random(3);
  Rows rows = Rows::random(random, 3000, 40'000, 6, 6, false);
  for (Index column = 0; column < 9000; ++column)
    rows.rows[7].push_back({column, random.fraction()});
  const auto m = rows.as<Matrix>();
  Doubles values(40'000);
  for (double& value : values) value = random.signed_fraction();
  const auto x = to_device(values);
  const Vector<double> first("first", 3000);
  const Vector<double> second("second", 3000);
  SpmvPlan(Exec(), m).multiply(Exec(), 1, x, 0, first);
  SpmvPlan<Matrix> plan;
  release_memory();
  const MemoryUse use = measure_memory([&] {
    plan = SpmvPlan(Exec(), m);
    plan.multiply(Exec(), 1, x, 0, second);
    release_memory();
  });
  const Index for_split_rows = m.entry_count() / 8;
  EXPECT_LE(use.kept_bytes, 12 * m.entry_count() + 4 * m.row_count() + for_split_rows);
  EXPECT_TRUE(same_bits(to_vector(first), to_vector(second)));
}

TEST(Vectors, NormNeitherOverflowsNorUnderflows) {
  EXPECT_DOUBLE_EQ(norm2(Exec(), vector_of({3e200, 4e200})), 5e200);
  EXPECT_DOUBLE_EQ(norm2(Exec(), vector_of({3e-200, 4e-200})), 5e-200);
  EXPECT_EQ(norm2(Exec(), vector_of({0x3p-1074, 0x4p-1074})), 0x5p-1074);
  EXPECT_EQ(norm2(Exec(), to_device<Kokkos::complex<float>>({{0x3p-149F, 0x4p-149F}})), 0x5p-149F);
  EXPECT_EQ(norm2(Exec(), vector_of({1, -HUGE_VAL})), HUGE_VAL);
  EXPECT_TRUE(std::isnan(norm2(Exec(), vector_of({1e300, std::nan("")}))));
  EXPECT_EQ(norm2(Exec(), Vector<double>()), 0);
  // The two are in different batches, on either side of a limit of the plain range.
  for (const int exponent : {448, -452}) {
    Doubles far_apart(20'000);
    far_apart.front() = std::ldexp(3, exponent);
    far_apart.back() = std::ldexp(4.0 + 0x1p-48, exponent);
    EXPECT_DOUBLE_EQ(norm2(Exec(), to_device(far_apart)), std::ldexp(5, exponent));
  }
}

TEST(Vectors, ResultsFeedAxpbyWithoutLeavingTheDevice) {
  const Vector<const Complex> x = to_device<Complex>({{0, 3}, {4, 0}});
  const auto y = to_device<Complex>({1, 2});
  EXPECT_EQ(dot(Exec(), x, y), Complex(8, -3));
  const Kokkos::View<Complex, Memory> product("product");
  const Number norm("norm");
  Workspace workspace;
  dot(Exec(), product, x, y);
  norm2(Exec(), norm, x, workspace);
  axpby(Exec(), norm, x, product, y);
  axpby(Exec(), 1, y, Complex(1, 0), y);
  EXPECT_THAT(to_vector(y), ElementsAre(Complex(16, 24), Complex(72, -12)));
}

TEST(Vectors, SumsDoNotDependOnAlignmentOrStride) {
  constexpr Index count = 50'001;
  Random random(4);
  Doubles values(3 * count + 1);
  for (Index i = 0; i < count; ++i)
    values[count + 1 + 2 * i] = values[i] = random.signed_fraction();
  const auto cells = to_device(values);
  const Vector<double> packed(cells.data(), count);
  const auto spread =
      Kokkos::subview(strided(cells.data() + count + 1, count, 2, 1, 1), Kokkos::ALL, 0);
  EXPECT_EQ(dot(Exec(), packed, packed), dot(Exec(), spread, packed));
  EXPECT_EQ(norm2(Exec(), packed), norm2(Exec(), spread));
}

TEST(Vectors, RefuseBadArgumentsBeforeWriting) {
  const auto x = vector_of({1, 2, 3, 4});
  const auto pair = vector_of({7, 7});
  const auto square = strided(x.data(), 2, 1, 2, 2);
  Workspace workspace;
  EXPECT_THAT(message_of<ShapeError>([&] { return dot(Exec(), x, pair); }),
              HasSubstr("dot: x is 4 but y is 2"));
  EXPECT_THAT(message_of<ShapeError>([&] { norm2(Exec(), x, square, workspace); }),
              HasSubstr("the result has 4 values but x (2 x 2) has 2 columns"));
  EXPECT_THROW(norm2(Exec(), Number(), x, workspace), ShapeError);
  EXPECT_THROW(dot(Exec(), Number(x.data()), x, x, workspace), OverlapError);
  EXPECT_THROW(axpby(Exec(), 1, x, 1, pair), ShapeError);
  EXPECT_THROW(axpby(Exec(), pair, x, 1, x), ShapeError);
  EXPECT_THROW(axpby(Exec(), 1, x, Number(x.data() + 3), x), OverlapError);
  EXPECT_THROW(axpby(Exec(), 1, strided(x.data(), 2, 2, 2, 1), 1, square), OverlapError);
  EXPECT_THAT(to_vector(x), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(to_vector(pair), ElementsAre(7, 7));
}

TEST(Add, MixesIndexTypesAndKeepsZeros) {
  const auto m = two_by_three.as<Matrix>();
  const auto n = Rows{3, {{{0, 1}}, {{2, 5}}}}.as<CsrMatrix<double, Index, std::size_t>>();
  const Matrix sum = add(Exec(), 1, m, -1, n);
  EXPECT_EQ(Rows::of(sum), (Rows{3, {{{0, 0}, {2, 2}}, {{1, 3}, {2, -5}}}}));
  add(Exec(), 0, m, 2, n, sum);
  EXPECT_EQ(Rows::of(sum), (Rows{3, {{{0, 2}, {2, 0}}, {{1, 0}, {2, 10}}}}));
  EXPECT_EQ(add(Exec(), 1, Matrix(), 1, Matrix()).entry_count(), 0);
}

TEST(Add, RefusesBadArgumentsBeforeWriting) {
  const auto m = two_by_three.as<Matrix>();
  const Matrix sum = add(Exec(), 1, m, 1, m);
  const Rows before = Rows::of(sum);
  EXPECT_THAT(message_of<ShapeError>([&] { add(Exec(), 1, m, 1, Matrix()); }),
              HasSubstr("M is 2 x 3 but N is 0 x 0"));
  EXPECT_THROW(add(Exec(), 1, m, 1, m, Matrix()), ShapeError);
  EXPECT_THROW(add(Exec(), 1, m, 1, Rows{3, {{{-1, 1}}, {}}}.as<Matrix>()), StructureError);
  EXPECT_THROW(add(Exec(), 1, m, 1, Rows{3, {{{1, 1}}, {}}}.as<Matrix>(), sum), StructureError);
  const Matrix on_values_of_m(2, 3, sum.offsets(), sum.columns(), m.values());
  EXPECT_THROW(add(Exec(), 1, m, 1, sum, on_values_of_m), OverlapError);
  for (const auto& offsets : {std::vector{0, INT32_MAX, 3}, {0, -5, 3}, {1, 2, 3}, {0, 2, 9}}) {
    const Matrix broken(2, 3, to_device(offsets), sum.columns(), sum.values());
    EXPECT_THROW(add(Exec(), 1, m, 5, m, broken), StructureError);
  }
  EXPECT_EQ(Rows::of(sum), before);

  constexpr Index far = Index{1} << 40;
  using Widest = CsrMatrix<double, Index, Index>;
  const auto narrow = Rows{far + 1, {{{5, 1}}}}.as<Matrix>();
  const auto wide = Rows{far + 1, {{{far, 2}}}}.as<Widest>();
  EXPECT_THROW(add(Exec(), 1, narrow, 1, wide), OverflowError);
  EXPECT_EQ(Rows::of(add<Widest>(Exec(), 1, narrow, 1, wide)),
            (Rows{far + 1, {{{5, 1}, {far, 2}}}}));
}

TEST(Add, WritesIntoATermThatHasThePattern) {
  const Rows laplacian{2, {{{0, 2}, {1, -1}}, {{0, -1}, {1, 2}}}};
  const auto identity = Rows{2, {{{0, 1}}, {{1, 1}}}}.as<Matrix>();
  for (const Matrix& m : {laplacian.as<Matrix>(), laplacian.as_block<Matrix>()}) {
    add(Exec(), 1, m, 3, identity, m);
    EXPECT_EQ(Rows::of(m), (Rows{2, {{{0, 5}, {1, -1}}, {{0, -1}, {1, 5}}}}));
    const AddPlan plan(Exec(), identity, m);
    plan.add(Exec(), 1, identity, 2, m, m);
    plan.add(Exec(), 1, unchecked(identity), -1, unchecked(m), m);
    EXPECT_EQ(Rows::of(m), (Rows{2, {{{0, -10}, {1, 2}}, {{0, 2}, {1, -10}}}}));
    EXPECT_THROW(add(Exec(), 1, identity, 1, m, identity), StructureError);
    EXPECT_THROW(plan.add(Exec(), 1, identity, 1, m, identity), StructureError);
    EXPECT_THROW(plan.add(Exec(), 1, unchecked(identity), 1, unchecked(m), identity),
                 StructureError);
  }
}

TEST(MixedTypes, AreComputedInTheWiderOne) {
  const auto narrow = Rows{2, {{{0, 1}, {1, 0x1p-30}}}}.as<CsrMatrix<float>>();
  const auto ones = vector_of({1, 1});
  const auto y = vector_of({0});
  spmv(Exec(), 1, narrow, ones, 0, y);
  EXPECT_THAT(to_vector(y), ElementsAre(1 + 0x1p-30));
  EXPECT_EQ(dot(Exec(), narrow.values(), ones), 1 + 0x1p-30);
  axpby(Exec(), 1, narrow.values(), 1, ones);
  EXPECT_THAT(to_vector(ones), ElementsAre(2, 1 + 0x1p-30));

  const auto two = Rows{1, {{{0, 2}}}}.as<Matrix>();
  const auto z = to_device<Complex>({0});
  SpmvPlan(Exec(), two).multiply(Exec(), 1, to_device<Complex>({{1, 1}}), 0, z);
  EXPECT_THAT(to_vector(z), ElementsAre(Complex(2, 2)));
  EXPECT_EQ(dot(Exec(), to_device<Kokkos::complex<float>>({{1, 1}}), vector_of({1 + 0x1p-30})),
            Complex(1 + 0x1p-30, -1 - 0x1p-30));
  EXPECT_EQ(dot(Exec(), two.values(), to_device<Complex>({{HUGE_VAL, 1}})), Complex(HUGE_VAL, 2));
}

TEST(Vectors, StdComplexWorksOnTheHost) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  using Value = std::complex<double>;
  using Values = Kokkos::View<Value*, Kokkos::HostSpace>;
  using Indices = Kokkos::View<int*, Kokkos::HostSpace>;
  struct alignas(16) {
    double shift = 0;
    Value cells[3] = {{0, 2}, {3, 4}, {}};
    int indices[2] = {0, 1};
  } data;
  const CsrMatrix m(1, 1, Indices(data.indices, 2), Indices(data.indices, 1),
                    Values(data.cells, 1));
  const Values x(data.cells + 1, 1);
  const Values y(data.cells + 2, 1);
  SpmvPlan(Host(), add(Host(), 2, m, -1, m), {Operation::conjugate_transpose})
      .multiply(Host(), 1, x, 0, y);
  spmv(Host(), 2, m, x, 1, y);
  axpby(Host(), Value(0, 1), x, 1, y);
  EXPECT_EQ(y(0), Value(-12, 9));
  EXPECT_EQ(dot(Host(), x, y), Value(0, 75));
  EXPECT_EQ(norm2(Host(), y), 15);
}

}  // namespace
}  // namespace longstride::tests
