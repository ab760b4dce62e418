#include <complex>
#include <cstring>
#include <set>

#include <longstride/gemm/host/batch.hpp>
#include "support/placement.hpp"

// The host's loops on every instruction set, with small integers, whose products are exact.
namespace longstride::tests {
namespace {

using detail::ScalarType;
using detail::gemm::Operand;
using detail::gemm::Product;
using enum ScalarType;
using Number = std::complex<double>;

enum class Layout : std::uint8_t { by_matrix, side_by_side, any };

struct Shape {
  Index count;
  Index m;
  Index n;
  Index k;
};

/// The cells around the elements are NaN.
class Matrices {
 public:
  Matrices(Random& random, ScalarType type, Index count, Index rows, Index columns, Layout layout)
      : order_(rows) {
    const Index step = layout == Layout::side_by_side ? count : 1;
    const bool by_rows = random.below(2) == 0;
    Placement place{{rows, columns, count},
                    {step * (by_rows ? columns : 1), step * (by_rows ? 1 : rows),
                     layout == Layout::side_by_side ? 1 : rows * columns}};
    if (layout == Layout::any) place = Placement::random(random, place.extents);
    const Index bytes = detail::element_bytes(type);
    cells.assign(place.cell_count() * bytes, std::byte{0xff});
    const detail::Array array = place.array_at(cells.data(), bytes);
    operand = {array.data,
               type,
               false,
               {rows, array.stride[0]},
               {columns, array.stride[1]},
               {count, array.stride[2]}};
    if (layout == Layout::any && random.below(3) == 0) {
      std::iota(order_.rbegin(), order_.rend(), 0);
      operand.rows.selection = order_.data();
    }
    const auto digit = [&] { return static_cast<double>(random.below(7) - 3); };
    for (Index i = 0; i < place.size(); ++i) set(&cells[place.cell(i) * bytes], {digit(), digit()});
  }

  [[nodiscard]] Number at(Index matrix, Index row, Index column) const {
    const auto value = detail::load_parts(operand.type, operand.matrix(matrix).at(row, column));
    return {value.real, operand.conjugate ? -value.imaginary : value.imaginary};
  }

  void set(std::byte* element, Number value) const {
    const std::complex<float> narrow(value);
    const bool is_narrow = operand.type == float32 || operand.type == complex64;
    std::memcpy(element, is_narrow ? static_cast<const void*>(&narrow) : &value,
                detail::element_bytes(operand.type));
  }

  std::vector<std::byte> cells;
  Operand operand;

 private:
  std::vector<Index> order_;
};

/// Calls multiply(product) on random operands, and checks C and the cells around it.
template <class Multiply>
void expect_product(Random& random, Shape shape, Layout layout, const Multiply& multiply) {
  const auto type = one_of(random, {float32, float64, complex64, complex128});
  const bool in_place = shape.n <= detail::gemm::widest_in_place && random.below(5) == 0;
  if (in_place) shape.k = shape.n;
  const auto factor = [&](Index rows, Index columns) {
    Matrices found(random, random.below(8) == 0 ? float32 : type,
                   random.below(5) == 0 ? 1 : shape.count, rows, columns,
                   random.below(8) == 0 ? Layout::any : layout);
    found.operand.conjugate = found.operand.type >= complex64 && random.below(2) == 0;
    return found;
  };
  Matrices c(random, type, shape.count, shape.m, shape.n, layout);
  const Matrices other = factor(shape.m, shape.k);
  const Matrices& a = in_place ? c : other;
  const Matrices b = factor(shape.k, shape.n);
  const double imaginary = type >= complex64 ? 1 : 0;
  const auto alpha = one_of<Number>(random, {1, {-2, imaginary}});
  const auto beta = one_of<Number>(random, {0, 1, {3, -imaginary}});
  if (beta == Number() && !in_place) std::ranges::fill(c.cells, std::byte{0xff});

  std::vector<Number> expected;
  const auto for_each_element = [&](const auto& body) {
    for (Index i = 0; i < c.operand.size(); ++i)
      body(i / shape.m / shape.n, i % shape.m, i / shape.m % shape.n);
  };
  for_each_element([&](Index matrix, Index i, Index j) {
    Number sum;
    for (Index l = 0; l < shape.k; ++l) sum += a.at(matrix, i, l) * b.at(matrix, l, j);
    expected.push_back(alpha * sum + (beta == Number() ? beta : beta * c.at(matrix, i, j)));
  });
  multiply(Product(a.operand, b.operand, c.operand, {alpha.real(), alpha.imag()},
                   {beta.real(), beta.imag()}, in_place));
  std::vector<Number> found;
  for_each_element([&](Index matrix, Index i, Index j) {
    found.push_back(c.at(matrix, i, j));
    std::memset(c.operand.matrix(matrix).at(i, j), 0xff, detail::element_bytes(type));
  });
  ASSERT_TRUE(found == expected);
  ASSERT_EQ(std::ranges::count(c.cells, std::byte{0xff}), std::ssize(c.cells));
}

/// Calls run(panels) with exactly the room that was asked for.
template <class Run>
void with_panels(Index bytes, const Run& run) {
  constexpr Index guard = 4096;
  std::vector<std::byte> room(bytes + guard, std::byte{0xff});
  run(room.data());
  EXPECT_EQ(std::count(room.end() - guard, room.end(), std::byte{0xff}), guard);
}

arch::InstructionSet set_for(Index seed) {
  return static_cast<arch::InstructionSet>(seed %
                                           (static_cast<int>(arch::best_instruction_set()) + 1));
}

/// One extent may be long, so that it takes several blocks.
Shape random_shape(Random& random, Index count, Index longest) {
  Index extents[3];
  for (Index& extent : extents) extent = 1 + random.below(one_of<Index>(random, {1, 4, 12, 40}));
  const Index area = count * extents[1] * extents[2];
  if (random.below(2) == 0) extents[0] += random.below(1 + std::min(longest, 300'000 / area));
  std::swap(extents[0], extents[random.below(3)]);
  return {count, extents[0], extents[1], extents[2]};
}

TEST(HostGemm, MultipliesThinShapesInEveryWay) {
  std::set<std::array<bool, 4>> ways;
  for (Index seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const PretendThreads threads(1 + random.below(5));
    const auto multiply = [&](const Product& product) {
      const detail::gemm::HostGemm plan(product, threads, set_for(seed));
      const detail::gemm::Blocking& way = plan.blocking();
      ways.insert({way.uses_dots, way.packs_a, way.packs_b, way.buffers_c});
      with_panels(plan.panel_bytes(), [&](std::byte* room) { plan.run(plan.product(), {}, room); });
    };
    ASSERT_NO_FATAL_FAILURE(expect_product(random, random_shape(random, 1, 20'000),
                                           one_of(random, {Layout::by_matrix, Layout::any}),
                                           multiply))
        << seed;
  }
  EXPECT_GE(ways.size(), 11);
}

TEST(HostGemm, MultipliesBatchesInEveryWay) {
  std::set<std::pair<detail::gemm::HostBatch::BatchMethod, arch::InstructionSet>> ways;
  for (Index seed = 0; seed < 600; ++seed) {
    Random random(seed);
    const PretendThreads threads(1 + random.below(5));
    const auto multiply = [&](const Product& product) {
      const detail::gemm::HostBatch plan(product, threads, set_for(seed));
      ways.emplace(plan.way(), set_for(seed));
      with_panels(plan.panel_bytes(), [&](std::byte* room) { plan.run(room); });
    };
    Shape shape = random_shape(random, 2 + random.below(20), 150);
    if (random.below(2) == 0)
      shape.count +=
          random.below(1 + std::min<Index>(3000, 200'000 / (shape.m * shape.n * shape.k)));
    const auto layout = one_of(random, {Layout::by_matrix, Layout::side_by_side, Layout::any});
    ASSERT_NO_FATAL_FAILURE(expect_product(random, shape, layout, multiply)) << seed;
  }
  EXPECT_EQ(std::ssize(ways), 3 * (static_cast<int>(arch::best_instruction_set()) + 1));
}

TEST(HostGemm, GivesEachThreadWholeProductsUnlessTheyAreFewAndLarge) {
  const auto is_balanced = [](Index count, Index side) {
    const Operand matrices{nullptr,   float64,          false,
                           {side, 8}, {side, 8 * side}, {count, 8 * side * side}};
    const PretendThreads threads(16);
    return detail::gemm::HostBatch({matrices, matrices, matrices}, threads, set_for(0))
        .is_balanced();
  };
  EXPECT_TRUE(is_balanced(3, 10));
  EXPECT_TRUE(is_balanced(17, 50));
  EXPECT_TRUE(is_balanced(32, 1000));
  EXPECT_FALSE(is_balanced(3, 1000));
  EXPECT_FALSE(is_balanced(17, 1000));
}

}  // namespace
}  // namespace longstride::tests
