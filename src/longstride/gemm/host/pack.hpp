#pragma once

// Copies blocks of an operand into the panels that the micro-kernel reads. Strides, gathers,
// conjugation and conversion all end here. The operand's columns are k.

#include <algorithm>
#include <cstdint>

#include <longstride/gemm/product.hpp>

namespace longstride::detail {

/// A complex product runs on the real kernel: each element of A becomes [re -im; im re], each of B
/// becomes [re; im], and their product is [re; im] of C.
enum class Packing : std::uint8_t { real, complex_a, complex_b };

template <class Real>
inline constexpr ScalarType real_type =
    sizeof(Real) == 4 ? ScalarType::float32 : ScalarType::float64;

/// Panels are Width real rows wide. Rows beyond the operand's are set to zero.
template <class Real, Packing Kind, Index Width>
class PanelPacker {
 public:
  static constexpr Index rows_per_panel = Kind == Packing::complex_a ? Width / 2 : Width;
  static constexpr Index per_depth = Kind == Packing::real ? Width : 2 * Width;

  static void pack(const Operand& operand, Span rows, Span depths, Real* panels) {
    const Index panel_size = depths.size() * per_depth;
    if (rows.size() % rows_per_panel != 0) {
      std::fill_n(panels + rows.size() / rows_per_panel * panel_size, panel_size, Real{});
    }
    const bool plain = Kind == Packing::real && operand.type == real_type<Real>;
    if (plain && is_contiguous(operand.rows) && rows.size() >= Width) {
      return pack_contiguous_rows(operand, rows, depths, panels);
    }
    for_each_tile(rows, rows_per_panel, [&](Span panel_rows) {
      if (plain && operand.columns.selection == nullptr) {
        pack_strided(operand, panel_rows, depths, panels);
      } else {
        pack_any(operand, panel_rows, depths, panels);
      }
      panels += panel_size;
    });
  }

 private:
  static bool is_contiguous(const Axis& axis) {
    return axis.selection == nullptr && axis.stride == bytes_of<Real>;
  }

  static void pack_contiguous_rows(const Operand& operand, Span rows, Span depths, Real* panels) {
    for (Index d = 0; d < depths.size(); ++d) {
      const auto* from = reinterpret_cast<const Real*>(operand.at(rows.begin, depths.begin + d));
      Real* to = panels + d * Width;
      Index left = rows.size();
      for (; left >= Width; left -= Width, from += Width, to += depths.size() * Width) {
        __builtin_memcpy(to, from, Width * sizeof(Real));
      }
      for (Index r = 0; r < left; ++r) to[r] = from[r];
    }
  }

  static void pack_strided(const Operand& operand, Span rows, Span depths, Real* panel) {
    const Index stride = operand.columns.stride / bytes_of<Real>;
    constexpr Index together = 4;
    const Real* from[together];
    for_each_tile(rows, together, [&](Span group) {
      for (Index r = 0; r < group.size(); ++r) {
        from[r] = reinterpret_cast<const Real*>(operand.at(group.begin + r, depths.begin));
      }
      Real* to = panel + (group.begin - rows.begin);
      if (group.size() == together) {
        for (Index d = 0; d < depths.size(); ++d) {
          for (Index r = 0; r < together; ++r) to[d * Width + r] = from[r][d * stride];
        }
        return;
      }
      for (Index r = 0; r < group.size(); ++r) {
        for (Index d = 0; d < depths.size(); ++d) to[d * Width + r] = from[r][d * stride];
      }
    });
  }

  static void pack_any(const Operand& operand, Span rows, Span depths, Real* panel) {
    for (Index d = depths.begin; d < depths.end; ++d, panel += per_depth) {
      for (Index r = 0; r < rows.size(); ++r) {
        const Parts value = load_parts(operand.type, operand.at(rows.begin + r, d));
        const auto real = static_cast<Real>(value.real);
        const auto imaginary =
            static_cast<Real>(operand.conjugate ? -value.imaginary : value.imaginary);
        if constexpr (Kind == Packing::complex_a) {
          panel[2 * r] = panel[Width + 2 * r + 1] = real;
          panel[2 * r + 1] = imaginary;
          panel[Width + 2 * r] = -imaginary;
        } else {
          panel[r] = real;
          if (Kind == Packing::complex_b) panel[Width + r] = imaginary;
        }
      }
    }
  }
};

}  // namespace longstride::detail
