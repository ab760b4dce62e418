#pragma once

// Into and out of the layouts that the micro-kernels need. Strides, gathers, scatters and
// conversion all end here.

#include <algorithm>

#include <longstride/elementwise/host/widen.hpp>
#include <longstride/gemm/host/micro_kernel.hpp>

namespace longstride::detail::gemm {

template <class Real, int PartCount>
struct PackPanels {
  static constexpr Index element = PartCount * bytes_of<Real>;
  static constexpr ScalarType type =
      PartCount == 1 ? (sizeof(Real) == 4 ? ScalarType::float32 : ScalarType::float64)
                     : (sizeof(Real) == 4 ? ScalarType::complex64 : ScalarType::complex128);

  template <arch::InstructionSet Set>
  LONGSTRIDE_INLINE static void run(const Packing& packing) {
    const Operand& operand = packing.operand;
    if (operand.type == type && is_contiguous(operand.rows, element)) return copy<Set>(packing);
    const Index stored = element_bytes(operand.type);
    if (is_contiguous(operand.rows, stored) && packing.rows.size() >= 4) return widen(packing);
    const bool turns = is_contiguous(operand.columns, stored) &&
                       4 * packing.columns.size() * element > arch::vector_bytes(Set);
    std::byte* panel = packing.panels;
    for (Index row = packing.rows.begin; row < packing.rows.end; row += packing.width) {
      const Packing one{operand,
                        {row, std::min(row + packing.width, packing.rows.end)},
                        packing.columns,
                        packing.width,
                        panel};
      if (!turns) {
        gather(one);
      } else if (operand.type == type) {
        transpose<Set>(one);
      } else {
        widen_and_transpose<Set>(one);
      }
      panel += packing.width * packing.columns.size() * element;
    }
  }

 private:
  /// Takes each column whole, because memory is fastest in long runs.
  template <arch::InstructionSet Set>
  LONGSTRIDE_INLINE static void copy(const Packing& packing) {
    constexpr Index bytes = arch::vector_bytes(Set);
    const Span columns = packing.columns;
    const Index width_bytes = packing.width * element;
    const Index column_bytes = packing.rows.size() * element;
    const Index panel_bytes = width_bytes * columns.size();
    const Index ahead = std::max<Index>(1, 2048 / column_bytes) * packing.operand.columns.stride;
    for (Index j = columns.begin; j < columns.end; ++j) {
      const std::byte* from = packing.operand.at(packing.rows.begin, j);
      std::byte* to = packing.panels + (j - columns.begin) * width_bytes;
      for (Index done = 0; done < column_bytes; done += width_bytes, to += panel_bytes) {
        const Index size = std::min(width_bytes, column_bytes - done);
        arch::Vector<Real, bytes> lanes;
        Index at = 0;
        for (; size - at >= bytes; at += bytes) {
          arch::prefetch_far(from, done + at + ahead);
          arch::load_lanes(lanes, from + done + at);
          arch::store_lanes(to + at, lanes);
        }
        if (at == size) continue;
        arch::prefetch_far(from, done + at + ahead);
        const arch::FirstLanes<Real, Set> rest(static_cast<int>((size - at) / bytes_of<Real>));
        rest.load(lanes, from + done + at);
        rest.store(to + at, lanes);
      }
    }
  }

  template <arch::InstructionSet Set>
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
        const First loaded(count * PartCount);
        arch::Vector<Real, arch::vector_bytes(Set)> lines[side];
        LONGSTRIDE_EACH(i, side) {
          arch::prefetch_far(from[i], j * element + ahead);
          loaded.load(lines[i], from[i] + j * element);
        }
        if constexpr (side > 1) arch::transpose_lines<PartCount>(lines);
        LONGSTRIDE_EACH(i, side) {
          if (i < count) stored.store(to + (j + i) * width_bytes, lines[i]);
        }
      }
    }
  }

  LONGSTRIDE_INLINE static void widen(const Packing& packing) {
    const Operand& operand = packing.operand;
    const Index columns = packing.columns.size();
    const Index ahead = std::max<Index>(1, 512 / packing.rows.size()) * operand.columns.stride;
    for (Index j = 0; j < columns; ++j) {
      auto* to = reinterpret_cast<Real*>(packing.panels + j * packing.width * element);
      for (Index row = packing.rows.begin; row < packing.rows.end; row += packing.width) {
        const std::byte* from = operand.at(row, packing.columns.begin + j);
        arch::prefetch_far(from, ahead);
        widen_line<Real, PartCount>(operand.type, from,
                                    std::min(packing.width, packing.rows.end - row), to);
        to += packing.width * columns * PartCount;
      }
    }
  }

  /// Through a block that stays in the nearest cache.
  template <arch::InstructionSet Set>
  LONGSTRIDE_INLINE static void widen_and_transpose(const Packing& panel) {
    constexpr Index side = arch::vector_bytes(Set) / element;
    constexpr Index length = 1024 / element;
    alignas(64) Real block[side][length * PartCount];
    const Operand widened{reinterpret_cast<std::byte*>(block),
                          type,
                          false,
                          {side, sizeof(block[0])},
                          {length, element}};
    for (Index row = 0; row < panel.rows.size(); row += side) {
      const Index rows = std::min(side, panel.rows.size() - row);
      for (Index j = 0; j < panel.columns.size(); j += length) {
        const Index columns = std::min(length, panel.columns.size() - j);
        for (Index i = 0; i < rows; ++i) {
          widen_line<Real, PartCount>(
              panel.operand.type,
              panel.operand.at(panel.rows.begin + row + i, panel.columns.begin + j), columns,
              block[i]);
        }
        transpose<Set>({widened,
                        {0, rows},
                        {0, columns},
                        panel.width,
                        panel.panels + (j * panel.width + row) * element});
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
