#include <longstride/deep_copy.hpp>
#include <longstride/exp.hpp>
#include "large/cases.hpp"

namespace longstride::tests {
namespace {

using Byte = std::uint8_t;
using Sizes = std::vector<Index>;
constexpr Index guard = 4097;

/// Cells at their usual value, from `guard` before the first to `guard` after the last. Checking
/// them restores that value, so the next size starts from poison.
template <class T, class Usual>
struct Cells {
  Cells(const Exec& instance, Index count, const Usual& value)
      : exec(instance),
        storage(make_vector<T>(count + 2 * guard)),
        data(storage.data() + guard),
        usual(value) {
    static_cast<void>(count_wrong_of(count, value));
  }

  template <class Expected>
  [[nodiscard]] Index count_wrong_of(Index span, const Expected& expected) const {
    return count_if(span + 2 * guard, Check<Expected>{data, span, usual, expected}, exec);
  }

  template <class Expected>
  struct Check {
    T* data;
    Index span;
    Usual usual;
    Expected expected;

    KOKKOS_FUNCTION bool operator()(Index shifted) const {
      const Index i = shifted - guard;
      const T found = data[i];
      data[i] = usual(i);
      return found != (i >= 0 && i < span ? expected(i) : usual(i));
    }
  };

  Exec exec;
  Vector<T> storage;
  T* data;
  Usual usual;
};

struct Poison {
  KOKKOS_FUNCTION Byte operator()(Index) const { return 255; }
};

/// Never the poison.
struct Marks {
  KOKKOS_FUNCTION Byte operator()(Index i) const { return mark(i) >> 1; }
};

template <class T>
auto every(Index stride, T* data, Index count) {
  return Kokkos::View<T*, Kokkos::LayoutStride, Memory>(data, Kokkos::LayoutStride(count, stride));
}

Index most_cells(const Sizes& sizes, Index stride) { return std::ranges::max(sizes) * stride; }

Sizes wrong_fills(const Exec& exec, const Sizes& sizes, Index stride) {
  const Cells<Byte, Poison> cells(exec, most_cells(sizes, stride), {});
  Sizes wrong;
  for (const Index size : sizes) {
    fill(exec, every(stride, cells.data, size), Byte{4});
    wrong.push_back(cells.count_wrong_of(
        size * stride,
        KOKKOS_LAMBDA(Index i)->Byte { return stride == 1 || i % stride == 0 ? 4 : 255; }));
  }
  return wrong;
}

Sizes wrong_copies(const Exec& exec, const Sizes& sizes, Index stride) {
  const Cells<Byte, Marks> from(exec, most_cells(sizes, stride), {});
  const Cells<Byte, Poison> to(exec, most_cells(sizes, 1), {});
  Sizes wrong;
  for (const Index size : sizes) {
    const Index shift = size % 3;
    deep_copy(exec, every(1, to.data, size), every(stride, from.data + shift, size));
    wrong.push_back(
        to.count_wrong_of(size, KOKKOS_LAMBDA(Index i) { return Marks()(i * stride + shift); }));
  }
  return wrong;
}

/// Column-major to row-major, with as many whole rows as cover the size.
Sizes wrong_layout_changes(const Exec& exec, const Sizes& sizes, Index stride) {
  constexpr int widest_shift = 15;
  const Cells<Byte, Marks> from(exec, most_cells(sizes, stride) + (stride << widest_shift), {});
  const Cells<Byte, Poison> to(exec, most_cells(sizes, 1) + (1 << widest_shift), {});
  Sizes wrong;
  for (const Index size : sizes) {
    const int shift = 1 + mark(size) % widest_shift;
    const Index width = Index{1} << shift;
    const Index rows = (size + width - 1) / width;
    deep_copy(exec, strided(to.data, rows, width, width, 1),
              strided(from.data, rows, stride, width, rows * stride));
    wrong.push_back(to.count_wrong_of(
        rows * width, KOKKOS_LAMBDA(Index i) {
          return Marks()(((i >> shift) + (i & (width - 1)) * rows) * stride);
        }));
  }
  return wrong;
}

/// Four axes into another order. About half of the sizes also convert.
Sizes wrong_permutations(const Exec& exec, const Sizes& sizes, Index stride) {
  constexpr Index slab = 96;
  const Cells<Byte, Marks> from(exec, most_cells(sizes, stride) + slab * stride, {});
  const Cells<Byte, Poison> to(exec, most_cells(sizes, 1) + slab, {});
  Sizes wrong;
  for (const Index size : sizes) {
    const Index slabs = (size + slab - 1) / slab;
    const auto copy_from = [&]<class T>(const T* data) {
      const Kokkos::View<const T****, Kokkos::LayoutStride, Memory> source(
          data, Kokkos::LayoutStride(3, slabs * 32 * stride, slabs, 32 * stride, 8, 4 * stride, 4,
                                     stride));
      deep_copy(exec, Kokkos::View<Byte****, Kokkos::LayoutRight, Memory>(to.data, slabs, 4, 8, 3),
                permuted(source, {1, 3, 2, 0}));
    };
    if (mark(size) % 2 == 0) {
      copy_from(from.data);
    } else {
      copy_from(reinterpret_cast<const std::int8_t*>(from.data));
    }
    wrong.push_back(to.count_wrong_of(
        slabs * slab, KOKKOS_LAMBDA(Index i) {
          const Index rest = i / 3;
          const Index in_slab = (rest & 7) * 4 + (rest >> 3 & 3);
          return Marks()(((i % 3 * slabs + (rest >> 5)) * 32 + in_slab) * stride);
        }));
  }
  return wrong;
}

using Number = Kokkos::complex<float>;

struct Arguments {
  KOKKOS_FUNCTION static Number of(Index byte) {
    return {static_cast<float>(byte) / 256, static_cast<float>(byte)};
  }
  KOKKOS_FUNCTION Number operator()(Index i) const { return of(mark(i)); }
};

/// In place, so that a second visit shows. A short run, checked against Kokkos, gives the values.
Sizes wrong_exps(const Exec& exec, const Sizes& sizes, Index stride) {
  const auto table = make_vector<Number>(256);
  const Number* results = table.data();
  for_all(256, KOKKOS_LAMBDA(Index i) { table(i) = Arguments::of(i); }, exec);
  longstride::exp(exec, table, table);
  const Index inaccurate = count_if(
      256,
      KOKKOS_LAMBDA(Index i) {
        return !(Kokkos::abs(results[i] - Kokkos::exp(Arguments::of(i))) < 1e-5);
      },
      exec);

  const Cells<Number, Arguments> cells(exec, most_cells(sizes, stride), {});
  Sizes wrong;
  for (const Index size : sizes) {
    longstride::exp(exec, every(stride, cells.data, size), every(stride, cells.data, size));
    wrong.push_back(inaccurate + cells.count_wrong_of(
                                     size * stride, KOKKOS_LAMBDA(Index i) {
                                       return stride == 1 || i % stride == 0 ? results[mark(i)]
                                                                             : Arguments()(i);
                                     }));
  }
  return wrong;
}

Sizes wrong_visits(const Exec& exec, const Sizes& sizes, Index) {
  const Cells<Byte, Marks> cells(exec, most_cells(sizes, 1), {});
  Byte* data = cells.data;
  Sizes wrong;
  for (const Index size : sizes) {
    for_each_index("visit", exec, size, KOKKOS_LAMBDA(Index i) { ++data[i]; });
    wrong.push_back(cells.count_wrong_of(
        size, KOKKOS_LAMBDA(Index i) { return static_cast<Byte>(Marks()(i) + 1); }));
  }
  return wrong;
}

/// The odd numbers up to 2n add up to n squared. Each is read from memory to make its last byte.
Sizes wrong_sums(const Exec& exec, const Sizes& sizes, Index) {
  const Cells<Byte, Marks> cells(exec, most_cells(sizes, 1), {});
  const Byte* data = cells.data;
  Sizes wrong;
  for (const Index size : sizes) {
    std::uint64_t sum = 0;
    reduce_indices(
        "sum", exec, size,
        KOKKOS_LAMBDA(Index i, std::uint64_t& partial) {
          partial += static_cast<std::uint64_t>(2 * i + 1 + data[i] - Marks()(i));
        },
        sum);
    wrong.push_back(sum == static_cast<std::uint64_t>(size) * static_cast<std::uint64_t>(size) ? 0
                                                                                               : 1);
  }
  return wrong;
}

}  // namespace

std::vector<ElementwiseKernel> elementwise_kernels() {
  return {{"fill", 1, wrong_fills},
          {"copy", 2, wrong_copies},
          {"layout_change", 2, wrong_layout_changes},
          {"permutation", 2, wrong_permutations, true},
          {"exp", 8, wrong_exps},
          {"axpby_dot_norm2", 4, wrong_vector_results, true},
          {"for_each_index", 1, wrong_visits},
          {"reduce_indices", 1, wrong_sums}};
}

}  // namespace longstride::tests
