#include "support/device.hpp"
#include "unit.hpp"

namespace longstride::tests {
namespace {

constexpr Index size = 1024;
constexpr Index chosen_count = 240;

KOKKOS_FUNCTION float small_integer(Index i) { return static_cast<float>(i * i % 13 - 6); }

template <class Input, class Output>
Index count_wrong(void (*multiply)(const Operands<Input, Output>&), Index m) {
  std::vector<int> indices(chosen_count);
  for (int i = 0; i < chosen_count; ++i) indices[i] = 4 * i + 1;
  const Operands<Input, Output> operands{decltype(operands.a)("a", m, size),
                                         decltype(operands.b)("b", size, size),
                                         decltype(operands.c)("c", m, size),
                                         {Exec(), to_device(indices), size}};
  const auto a = operands.a;
  const auto b = operands.b;
  const auto c = operands.c;
  for_all(m * size, KOKKOS_LAMBDA(Index i) { a.data()[i] = Input(small_integer(i)); });
  for_all(size * size, KOKKOS_LAMBDA(Index i) { b.data()[i] = Input(small_integer(i + 3)); });
  multiply(operands);
  return count_if(
      m * size, KOKKOS_LAMBDA(Index element) {
        const Index j = element / m;
        float expected = 0;
        for (Index k = 0; k < size && j % 4 == 1 && j < 4 * chosen_count; ++k) {
          expected += static_cast<float>(a(element % m, k)) * static_cast<float>(b(k, j));
        }
        return c(element % m, j) != expected;
      });
}

TEST(LinkOrder, TheUnitThatCallsGetsTheRightProduct) {
  ASSERT_NE(idle().in_double, nullptr);

  EXPECT_EQ(count_wrong(busy().in_double, 248), 0);
  EXPECT_EQ(count_wrong(busy().in_half, 248), 0);
  // Enough rows to get the tiles with the most scratch memory on a device.
  EXPECT_EQ(count_wrong(busy().in_double, on_host ? 8 : 64 * 248), 0);
}

}  // namespace
}  // namespace longstride::tests
