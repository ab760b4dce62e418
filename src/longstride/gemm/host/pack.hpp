#pragma once

// Into and out of the layouts that the micro-kernels need. Strides, gathers, scatters and
// conversion all end here.

#include <algorithm>

#include <longstride/gemm/host/micro_kernel.hpp>
#include <longstride/gemm/host/widening_load.hpp>

namespace longstride::detail::gemm {

template <class Real, int PartCount>
struct PackPanels {
  static constexpr Index element = PartCount * bytes_of<Real>;
  static constexpr ScalarType type =
      PartCount == 1 ? (sizeof(Real) == 4 ? ScalarType::float32 : ScalarType::float64)
                     : (sizeof(Real) == 4 ? ScalarType::complex64 : ScalarType::complex128);

  template <arch::InstructionSet Set>
  LONGSTRIDE_INLINE static void run(const Packing& packing) {
    using enum ScalarType;
    const ScalarType stored = packing.operand.type;
    if (stored == type) return pack<Set, type>(packing);
    if constexpr (element == 16) {
      if (stored == complex64) return pack<Set, complex64>(packing);
      if (stored == float64) return pack<Set, float64>(packing);
    }
    if constexpr (element > 4) {
      if (stored == float32) return pack<Set, float32>(packing);
    }
    pack<Set, float16>(packing);
  }

 private:
  template <arch::InstructionSet Set, ScalarType Stored>
  LONGSTRIDE_INLINE static void pack(const Packing& packing) {
    const Operand& operand = packing.operand;
    if (is_contiguous(operand.rows, element_bytes(Stored))) return copy<Set, Stored>(packing);
    const bool turns = is_contiguous(operand.columns, element_bytes(Stored)) &&
                       4 * packing.columns.size() * element > arch::vector_bytes(Set);
    std::byte* panel = packing.panels;
    for (Index row = packing.rows.begin; row < packing.rows.end; row += packing.width) {
      const Packing one{operand,
                        {row, std::min(row + packing.width, packing.rows.end)},
                        packing.columns,
                        packing.width,
                        panel};
      turns ? transpose<Set, Stored>(one) : gather(one);
      panel += packing.width * packing.columns.size() * element;
    }
  }

  /// Takes each column whole, because memory is fastest in long runs.
  template <arch::InstructionSet Set, ScalarType Stored>
  LONGSTRIDE_INLINE static void copy(const Packing& packing) {
    using Load = WideningLoad<Real, PartCount, Set, Stored>;
    constexpr Index stored = element_bytes(Stored);
    const ScalarType stored_type = packing.operand.type;
    const Index rows = packing.rows.size();
    const Index columns = packing.columns.size();
    const Index width = packing.width;
    const Axis across = packing.operand.columns;
    const std::byte* first = packing.operand.data + packing.rows.begin * stored;
    const Index first_column = packing.columns.begin;
    std::byte* panels = packing.panels;
    const Index ahead = packing.goes_down
                            ? 2 * rows * stored
                            : std::max<Index>(1, 2048 / (rows * stored)) * across.stride;
    const Load whole(stored_type, Load::elements);
    for (Index j = 0; j < columns; ++j) {
      const std::byte* from = first + across.offset(first_column + j);
      std::byte* to = panels + j * width * element;
      for (Index done = 0; done < rows; done += width, to += width * columns * element) {
        const Index size = std::min(width, rows - done);
        typename Load::Lanes lanes;
        Index at = 0;
        for (; size - at >= Load::elements; at += Load::elements) {
          arch::prefetch_far(from, (done + at) * stored + ahead);
          if constexpr (Stored == type) {
            arch::load_lanes(lanes, from + (done + at) * stored);
          } else {
            whole(lanes, from + (done + at) * stored);
          }
          arch::store_lanes(to + at * element, lanes);
        }
        if (at == size) continue;
        arch::prefetch_far(from, (done + at) * stored + ahead);
        const auto rest = static_cast<int>(size - at);
        Load(stored_type, rest)(lanes, from + (done + at) * stored);
        arch::FirstLanes<Real, Set>(rest * PartCount).store(to + at * element, lanes);
      }
    }
  }

  template <arch::InstructionSet Set, ScalarType Stored>
  LONGSTRIDE_INLINE static void transpose(const Packing& panel) {
    constexpr int side = arch::vector_bytes(Set) / element;
    using First = arch::FirstLanes<Real, Set>;
    const Index columns = panel.columns.size();
    const Index width_bytes = panel.width * element;
    const Index ahead = side * panel.operand.rows.stride;
    for (Index row = panel.rows.begin; row < panel.rows.end; row += side) {
      const auto rows = static_cast<int>(std::min<Index>(side, panel.rows.end - row));
      const First stored(rows * PartCount);
      const std::byte* from[side];
      LONGSTRIDE_EACH(i, side) {
        from[i] = panel.operand.at(row + std::min(i, rows - 1), panel.columns.begin);
      }
      std::byte* to = panel.panels + (row - panel.rows.begin) * element;
      for (Index j = 0; j < columns; j += side) {
        const auto count = static_cast<int>(std::min<Index>(side, columns - j));
        const WideningLoad<Real, PartCount, Set, Stored> load(panel.operand.type, count);
        arch::Vector<Real, arch::vector_bytes(Set)> lines[side];
        LONGSTRIDE_EACH(i, side) {
          arch::prefetch_far(from[i], j * element_bytes(Stored) + ahead);
          load(lines[i], from[i] + j * element_bytes(Stored));
        }
        if constexpr (side > 1) arch::transpose_lines<PartCount>(lines);
        LONGSTRIDE_EACH(i, side) {
          if (i < count) stored.store(to + (j + i) * width_bytes, lines[i]);
        }
      }
    }
  }

  /// Element by element, along the operand's memory unless that way is very short.
  [[gnu::noinline]] static void gather(const Packing& panel) {
    const Operand& operand = panel.operand;
    const bool down = operand.rows.is_closer_than(operand.columns) ? panel.rows.size() >= 4
                                                                   : panel.columns.size() < 4;
    const Axis inner = down ? operand.rows : operand.columns;
    const Axis outer = down ? operand.columns : operand.rows;
    const Span line = down ? panel.rows : panel.columns;
    const Span lines = down ? panel.columns : panel.rows;
    const Index step = (down ? 1 : panel.width) * PartCount;
    const Index line_step = (down ? panel.width : 1) * PartCount;
    for (Index l = lines.begin; l < lines.end; ++l) {
      const std::byte* from = operand.data + outer.offset(l);
      Real* to = reinterpret_cast<Real*>(panel.panels) + (l - lines.begin) * line_step;
      if (operand.type == type && inner.selection == nullptr) {
        for (Index i = 0; i < line.size(); ++i)
          std::memcpy(to + i * step, from + (line.begin + i) * inner.stride, element);
        continue;
      }
      for (Index i = 0; i < line.size(); ++i) {
        const auto value = load_parts<Real>(operand.type, from + inner.offset(line.begin + i));
        std::memcpy(to + i * step, &value, element);
      }
    }
  }
};

template <class Real, int PartCount>
void scatter_sums(const Scattering& block) {
  const Operand& c = block.product.c;
  const auto narrow = [](const Parts& value) {
    return PartsOf<Real>{static_cast<Real>(value.real), static_cast<Real>(value.imaginary)};
  };
  const auto scaled = [](const PartsOf<Real>& coefficient, const Real* value) -> PartsOf<Real> {
    if (PartCount == 1) return {coefficient.real * value[0], 0};
    if (coefficient.imaginary == 0)
      return {coefficient.real * value[0], coefficient.real * value[1]};
    return {coefficient.real * value[0] - coefficient.imaginary * value[1],
            coefficient.real * value[1] + coefficient.imaginary * value[0]};
  };
  const PartsOf<Real> alpha = narrow(block.product.alpha);
  const PartsOf<Real> beta = narrow(block.product.beta);
  const bool reads = !is_zero(block.product.beta);
  const Axis rows = c.rows;
  // Few rows at a time stay in the cache while all their columns pass, however C lies.
  for_each_tile(block.rows, rows.is_closer_than(c.columns) ? 4096 : 64, [&](Span some) {
    for (Index j = 0; j < block.columns.size(); ++j) {
      std::byte* column = c.data + c.columns.offset(block.columns.begin + j);
      const auto* sums = reinterpret_cast<const Real*>(block.sums + j * block.column_bytes);
      for (Index i = some.begin; i < some.end; ++i) {
        auto* to = reinterpret_cast<Real*>(column + rows.offset(i));
        PartsOf<Real> value = scaled(alpha, sums + (i - block.rows.begin) * PartCount);
        if (reads) {
          const PartsOf<Real> old = scaled(beta, to);
          value = {value.real + old.real, value.imaginary + old.imaginary};
        }
        to[0] = value.real;
        if (PartCount == 2) to[1] = value.imaginary;
      }
    }
  });
}

}  // namespace longstride::detail::gemm
