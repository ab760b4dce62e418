#pragma once

#include <complex>

#include <longstride/gemm/selected.hpp>
#include "support/device.hpp"
#include "support/placement.hpp"

namespace longstride::tests {

using Exact = std::complex<long double>;

enum class Arrangement : std::uint8_t {
  any,
  strided,         ///< Any strides, but no gathers.
  packed,          ///< Aligned, with no gaps or gathers, and a matrix's elements together.
  interleaved,     ///< The same, with the batch index as the fastest.
  gathered_lines,  ///< Packed, with whole rows or columns in another order.
  shifted,         ///< Packed, from one element past an aligned address.
};

/// A matrix or a batch of a type chosen at run time, with random strides, gathers and conjugation.
/// The cells around its elements are NaN.
class RandomOperand {
 public:
  /// With 0 `matrices` it is no batch.
  RandomOperand(Random& random, detail::ScalarType type, Index matrices, Index rows, Index columns,
                bool may_conjugate, Arrangement arrangement)
      : type_(type),
        bytes_(detail::element_bytes(type)),
        conjugate_(may_conjugate && is_complex() && random.below(2) == 0),
        is_batch_(matrices > 0),
        by_rows_(random.below(2) == 0),
        rows_(random, rows, arrangement, by_rows_),
        columns_(random, columns, arrangement, !by_rows_),
        place_(placement(random, std::max<Index>(matrices, 1), arrangement)),
        cells(place_.cell_count() * bytes_, std::byte{0xff}) {
    for (Index i = 0; i < rows * columns * place_.extents[2]; ++i)
      randomize(random, &cells[offset(i / rows / columns, i % rows, i / rows % columns)]);
  }

  [[nodiscard]] bool is_complex() const { return is_complex_type(type_); }
  [[nodiscard]] Index offset(Index matrix, Index row, Index column) const {
    const std::vector<Index>& strides = place_.strides;
    return bytes_ * (place_.first + rows_.chosen[row] * strides[0] +
                     columns_.chosen[column] * strides[1] + (is_batch_ ? matrix * strides[2] : 0));
  }
  [[nodiscard]] Exact at(const std::vector<std::byte>& in, Index matrix, Index row,
                         Index column) const {
    const auto [real, imaginary] = detail::load_parts(type_, &in[offset(matrix, row, column)]);
    return {real, conjugate_ ? -imaginary : imaginary};
  }

  /// Copies the cells to the device.
  detail::gemm::SelectedOperand upload() {
    on_device = to_device(cells);
    const detail::Array array = place_.array_at(on_device.data(), bytes_);
    detail::gemm::SelectedOperand operand{{array.data,
                                           type_,
                                           conjugate_,
                                           {array.extent[0], array.stride[0]},
                                           {array.extent[1], array.stride[1]},
                                           {array.extent[2], array.stride[2]}},
                                          {},
                                          {},
                                          is_batch_};
    return columns_.select(rows_.select(operand).transposed()).transposed();
  }

 private:
  struct Side {
    Side(Random& random, Index count, Arrangement arrangement, bool counts_lines)
        : is_gathered(arrangement == Arrangement::any
                          ? random.below(4) == 0
                          : arrangement == Arrangement::gathered_lines && counts_lines &&
                                random.below(4) > 0),
          extent(count + (is_gathered ? random.below(5) : 0)),
          chosen(extent) {
      std::iota(chosen.begin(), chosen.end(), 0);
      for (Index i = extent; is_gathered && i > 1; --i)
        std::swap(chosen[i - 1], chosen[random.below(i)]);
      chosen.resize(count);
    }

    [[nodiscard]] detail::gemm::SelectedOperand select(
        const detail::gemm::SelectedOperand& operand) const {
      if (!is_gathered) return operand;
      return operand.with_rows("rows", detail::gemm::select_indices(
                                           Exec(), detail::IndexArray::of(to_device(chosen).data()),
                                           1, std::ssize(chosen), extent));
    }

    bool is_gathered;
    Index extent;
    std::vector<Index> chosen;
  };

  Placement placement(Random& random, Index matrices, Arrangement arrangement) const {
    const Index rows = rows_.extent;
    const Index columns = columns_.extent;
    if (arrangement <= Arrangement::strided)
      return Placement::random(random, {rows, columns, matrices});
    const Index step = arrangement == Arrangement::interleaved ? matrices : 1;
    return {{rows, columns, matrices},
            {step * (by_rows_ ? columns : 1), step * (by_rows_ ? 1 : rows),
             arrangement == Arrangement::interleaved ? 1 : rows * columns},
            Placement::guard_cells + (arrangement == Arrangement::shifted ? 1 : 0)};
  }

  void randomize(Random& random, std::byte* element) const {
    const double doubles[] = {random.signed_fraction(), random.signed_fraction()};
    const float floats[] = {static_cast<float>(doubles[0]), static_cast<float>(doubles[1])};
    // As either half type, this is between 2^-15 and 2.
    const auto half = static_cast<std::uint16_t>((random.bits() & 0x87ffU) | 0x3800U);
    const bool is_double = bytes_ == (is_complex() ? 16 : 8);
    std::memcpy(element,
                bytes_ == 2 ? static_cast<const void*>(&half)
                : is_double ? static_cast<const void*>(doubles)
                            : floats,
                bytes_);
  }

  detail::ScalarType type_;
  Index bytes_;
  bool conjugate_;
  bool is_batch_;
  bool by_rows_;
  Side rows_;
  Side columns_;
  Placement place_;

 public:
  std::vector<std::byte> cells;
  Vector<std::byte> on_device;
};

}  // namespace longstride::tests
