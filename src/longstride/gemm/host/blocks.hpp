#pragma once

// One host thread's part of a product: the loops over cache blocks around the micro-kernel.

#include <longstride/gemm/host/micro_kernel.hpp>
#include <longstride/gemm/host/pack.hpp>

namespace longstride::detail {

/// In real numbers, and multiples of every micro-tile's size. A block of A stays in the
/// second-level cache, and a panel of B in the first.
inline constexpr Index block_rows = 192;
inline constexpr Index block_depth = 256;
inline constexpr Index block_columns = 2064;

struct HostTask {
  Product product;
  Span rows;
  Span columns;
  Span depths;
  std::byte* packed_a;
  std::byte* packed_b;
};

template <class Real, bool Complex, arch::InstructionSet Set, int Vectors>
class BlockLoops {
 public:
  static void run(const HostTask& task) {
    const Product& product = task.product;
    auto* a = reinterpret_cast<Real*>(task.packed_a);
    auto* b = reinterpret_cast<Real*>(task.packed_b);
    for_each_tile(task.columns, block_columns, [&](Span columns) {
      for_each_tile(task.depths, block_depth / parts, [&](Span depths) {
        const Parts beta = depths.begin == task.depths.begin ? product.beta : Parts{1, 0};
        PackerB::pack(product.b.transposed(), columns, depths, b);
        for_each_tile(task.rows, block_rows / parts, [&](Span rows) {
          PackerA::pack(product.a, rows, depths, a);
          multiply_block(product, beta, rows, columns, depths.size() * parts, a, b);
        });
      });
    });
  }

 private:
  static constexpr Index parts = Complex ? 2 : 1;
  static constexpr Index height = Vectors * (arch::vector_bytes(Set) / bytes_of<Real>);
  static constexpr Index width = micro_tile_columns(Set);
  using PackerA = PanelPacker<Real, Complex ? Packing::complex_a : Packing::real, height>;
  using PackerB = PanelPacker<Real, Complex ? Packing::complex_b : Packing::real, width>;

  static void multiply_block(const Product& product, const Parts& beta, Span rows, Span columns,
                             Index depth, const Real* a, const Real* b) {
    alignas(arch::cache_line) Real tile[height * width];
    for_each_tile(columns, width, [&](Span tile_columns) {
      const Real* panel = a;
      for_each_tile(rows, height / parts, [&](Span tile_rows) {
        if (depth > 64) {
          prefetch(product.c, tile_rows, tile_columns);
          arch::run_apart<Set, MicroTile<Real, Vectors>>(depth, panel, b, &tile[0]);
        } else {
          multiply_micro_tile<Real, Set, Vectors>(depth, panel, b, tile);
        }
        for (Index j = 0; j < tile_columns.size(); ++j) {
          update_column(product, beta, tile_rows, tile_columns.begin + j, tile + j * height);
        }
        panel += depth * height;
      });
      b += depth * width;
    });
  }

  static void prefetch(const Operand& c, Span rows, Span columns) {
    constexpr Index per_line = static_cast<Index>(arch::cache_line) / (parts * bytes_of<Real>);
    for (Index j = columns.begin; j < columns.end; ++j) {
      for (Index i = rows.begin; i < rows.end; i += per_line) __builtin_prefetch(c.at(i, j), 1);
      __builtin_prefetch(c.at(rows.end - 1, j), 1);
    }
  }

  static void update_column(const Product& product, const Parts& beta, Span rows, Index column,
                            const Real* __restrict sums) {
    const Operand& c = product.c;
    if (!Complex && c.rows.selection == nullptr && c.rows.stride == bytes_of<Real> &&
        rows.size() == height) {
      auto* __restrict to = reinterpret_cast<Real*>(c.at(rows.begin, column));
      const auto alpha = static_cast<Real>(product.alpha.real);
      const auto keep = static_cast<Real>(beta.real);
      if (keep == 0) {
        for (Index i = 0; i < height; ++i) to[i] = alpha * sums[i];
      } else {
        for (Index i = 0; i < height; ++i) to[i] = alpha * sums[i] + keep * to[i];
      }
      return;
    }
    std::byte* start = c.data + c.columns.offset(column);
    for (Index i = 0; i < rows.size(); ++i) {
      auto* to = reinterpret_cast<Real*>(start + c.rows.offset(rows.begin + i));
      Parts value = scaled(product.alpha, sums + i * parts);
      if (!is_zero(beta)) {
        const Parts old = scaled(beta, to);
        value = {value.real + old.real, value.imaginary + old.imaginary};
      }
      to[0] = static_cast<Real>(value.real);
      if (Complex) to[1] = static_cast<Real>(value.imaginary);
    }
  }

  static Parts scaled(const Parts& factor, const Real* value) {
    if (!Complex) return {factor.real * value[0], 0};
    if (factor.imaginary == 0) return {factor.real * value[0], factor.real * value[1]};
    return {factor.real * value[0] - factor.imaginary * value[1],
            factor.real * value[1] + factor.imaginary * value[0]};
  }
};

template <class Real, bool Complex>
struct MultiplyBlocks {
  template <arch::InstructionSet Set>
  static void run(const HostTask& task) {
    if constexpr (!Complex) {
      constexpr Index lanes = arch::vector_bytes(Set) / bytes_of<Real>;
      if (task.rows.size() <= 2 * lanes) return BlockLoops<Real, false, Set, 1>::run(task);
    }
    BlockLoops<Real, Complex, Set, micro_tile_vectors(Set)>::run(task);
  }
};

}  // namespace longstride::detail
