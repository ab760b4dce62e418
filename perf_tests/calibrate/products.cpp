#include "calibrate/products.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include <longstride/gemm/fold.hpp>
#include <longstride/gemm/real_products.hpp>

namespace longstride::calibration {
namespace {

using detail::ScalarType;
using enum ScalarType;
using generators::Random;

enum class Kind : std::uint8_t {
  small,
  medium,
  any,
  tall,
  deep,
  tiny_batch,
  batch,
  large,
  square,
  narrow,
  halves
};

constexpr Kind cycle[] = {Kind::small,      Kind::any,    Kind::any,   Kind::any,
                          Kind::any,        Kind::tall,   Kind::deep,  Kind::tiny_batch,
                          Kind::tiny_batch, Kind::batch,  Kind::large, Kind::square,
                          Kind::narrow,     Kind::halves, Kind::small, Kind::medium};

/// With a uniform logarithm.
Index between(Random& random, double least, double most) {
  constexpr Index steps = 1 << 30;
  return static_cast<Index>(
      least * std::pow((most + 1) / least, static_cast<double>(random.below(steps)) / steps));
}

struct Shape {
  Index m;
  Index n;
  Index k;
  Index count = 1;

  [[nodiscard]] double elements() const {
    return static_cast<double>(count * (m * n + m * k + k * n));
  }
  [[nodiscard]] double multiply_adds() const {
    return static_cast<double>(count * m * n) * static_cast<double>(k);
  }
};

Shape draw_batch(Random& random, double least_side, double most_side) {
  const Index side = between(random, least_side, most_side);
  Shape shape{side, side, side};
  if (random.below(2) == 0)
    shape = {side, between(random, 2, most_side), between(random, 2, most_side)};
  shape.count = between(random, 2e7, 5e7) /
                std::max({shape.m * shape.n, shape.m * shape.k, shape.k * shape.n});
  return shape;
}

Shape draw_shape(Kind kind, Random& random) {
  const auto up_to = [&](double least, double most) { return between(random, least, most); };
  switch (kind) {
    case Kind::tall:
      return {up_to(1e5, 1e7), up_to(1, 160), up_to(1, 160)};
    case Kind::deep: {
      const Index m = up_to(1, 200);
      return {m, random.below(2) == 0 ? m : up_to(1, 200), up_to(1e5, 1e7)};
    }
    case Kind::medium:
      return {up_to(64, 8000), up_to(32, 2000), up_to(32, 8000)};
    case Kind::tiny_batch:
      return draw_batch(random, 2, 20);
    case Kind::batch:
      return draw_batch(random, 16, 128);
    case Kind::large: {
      // Applications often have round sizes, which take quicker loops.
      const Index unit = random.below(2) == 0 ? 64 : 1;
      const auto side = [&](double least) { return detail::round_up(up_to(least, 8000), unit); };
      return {side(256), side(256), side(32)};
    }
    case Kind::square: {
      const Index side = detail::round_up(up_to(200, 5000), random.below(2) == 0 ? 8 : 1);
      return {side, side, side};
    }
    case Kind::halves: {
      const Index unit = random.below(8) == 0 ? 1 : 8;
      const auto side = [&] { return detail::round_up(up_to(128, 8192), unit); };
      return {side(), side(), side()};
    }
    default:
      return {up_to(1, 1 << 22), up_to(1, 1 << 22), up_to(1, 1 << 22)};
  }
}

/// Long enough to time, and short enough to time many.
Shape draw_timeable_shape(Kind kind, Random& random, ScalarType inputs) {
  const double most_multiply_adds = inputs == float16                             ? 2e11
                                    : inputs >= complex64 && kind != Kind::square ? 2e10
                                                                                  : 7e10;
  while (true) {
    const Shape shape = draw_shape(kind, random);
    const double most_elements = shape.count > 1 ? 1.6e8 : 1.2e8;
    if (shape.elements() > most_elements || shape.multiply_adds() > most_multiply_adds) continue;
    const bool is_small = shape.elements() < 4e6 && shape.multiply_adds() < 3e8;
    if (kind == Kind::medium && (shape.multiply_adds() < 3e7 || shape.multiply_adds() > 2e9))
      continue;
    if (kind == Kind::small
            ? is_small && shape.multiply_adds() > 1e3
            : !is_small || kind == Kind::square || kind == Kind::halves || kind == Kind::medium)
      return shape;
  }
}

enum class Order : std::uint8_t { by_columns, by_rows, interleaved };

detail::gemm::Operand operand(std::byte* data, ScalarType type, Index rows, Index columns,
                              Index count, Order order) {
  const Index bytes = detail::element_bytes(type);
  const Index step = order == Order::interleaved ? bytes * count : bytes;
  const Index matrix_stride = order == Order::interleaved ? bytes : bytes * rows * columns;
  return {data,
          type,
          false,
          {rows, order == Order::by_rows ? step * columns : step},
          {columns, order == Order::by_rows ? step : step * rows},
          {count, count == 1 ? 0 : matrix_stride}};
}

}  // namespace

detail::gemm::Product draw_product(Index number, Random& random, bool has_half_mma,
                                   std::array<std::byte*, 3> starts) {
  constexpr ScalarType results[] = {float32, float64, complex64, complex128};
  constexpr ScalarType narrower[] = {float16, float32, float32, float64};
  const Kind kind = cycle[number / 4 % std::ssize(cycle)];
  ScalarType c = results[number % 4];
  // A quarter of the other single products in a type that has a narrower one are mixed too.
  const bool is_mixed = kind == Kind::narrow || (c != float32 && kind != Kind::tiny_batch &&
                                                 kind != Kind::batch && random.below(4) == 0);
  ScalarType a = is_mixed ? narrower[number % 4] : c;
  if (kind == Kind::halves && has_half_mma) std::tie(a, c) = std::pair(float16, float32);
  const ScalarType b = a == float64 && random.below(2) == 0 ? c : a;

  const Shape shape = draw_timeable_shape(kind, random, a);
  const bool is_batch = shape.count > 1;
  const Order of_c = !is_batch                                          ? Order::by_columns
                     : kind == Kind::tiny_batch && random.below(2) == 0 ? Order::interleaved
                                                                        : Order::by_rows;
  const auto order = [&] {
    return is_batch ? of_c : random.below(2) == 0 ? Order::by_rows : Order::by_columns;
  };
  const Index count_of_a = random.below(4) == 0 ? 1 : shape.count;
  const double beta = !is_batch && random.below(2) == 0 ? 0.5 : 0;
  const detail::gemm::Product product =
      detail::gemm::folded({operand(starts[0], a, shape.m, shape.k, count_of_a, order()),
                            operand(starts[1], b, shape.k, shape.n, shape.count, order()),
                            operand(starts[2], c, shape.m, shape.n, shape.count, of_c),
                            {1e-3, 0},
                            {beta, 0}});
  const detail::gemm::RealProducts parts(product);
  return parts.count() > 0 && random.below(2) == 0 ? parts.model() : product;
}

}  // namespace longstride::calibration
