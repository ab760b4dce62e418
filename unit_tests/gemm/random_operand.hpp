#pragma once

#include <complex>

#include <longstride/gemm/selected.hpp>
#include "support/device.hpp"
#include "support/placement.hpp"

namespace longstride::tests {

using Exact = std::complex<long double>;

/// A matrix of a type chosen at run time, with random strides, gathers and conjugation. The cells
/// around its elements are NaN.
class RandomOperand {
 public:
  RandomOperand(Random& random, detail::ScalarType type, Index rows, Index columns,
                bool may_conjugate)
      : type_(type),
        bytes_(detail::element_bytes(type)),
        conjugate_(may_conjugate && is_complex() && random.below(2) == 0),
        rows_(random, rows),
        columns_(random, columns),
        place_(Placement::random(random, {rows_.extent, columns_.extent})),
        cells(place_.cell_count() * bytes_, std::byte{0xff}) {
    for (Index i = 0; i < rows * columns; ++i)
      randomize(random, &cells[offset(i % rows, i / rows)]);
  }

  [[nodiscard]] bool is_complex() const { return type_ >= detail::ScalarType::complex64; }
  [[nodiscard]] Index offset(Index row, Index column) const {
    return place_.cell(rows_.chosen[row] + rows_.extent * columns_.chosen[column]) * bytes_;
  }
  [[nodiscard]] Exact at(const std::vector<std::byte>& in, Index row, Index column) const {
    const auto [real, imaginary] = detail::load_parts(type_, &in[offset(row, column)]);
    return {real, conjugate_ ? -imaginary : imaginary};
  }

  /// Copies the cells to the device.
  detail::SelectedOperand upload() {
    on_device = to_device(cells);
    const detail::Array array = place_.array_at(on_device.data(), bytes_);
    detail::SelectedOperand operand{{array.data,
                                     type_,
                                     conjugate_,
                                     {array.extent[0], array.stride[0]},
                                     {array.extent[1], array.stride[1]}},
                                    {},
                                    {}};
    return columns_.select(rows_.select(operand).transposed()).transposed();
  }

 private:
  struct Side {
    Side(Random& random, Index count)
        : is_gathered(random.below(4) == 0),
          extent(count + (is_gathered ? random.below(5) : 0)),
          chosen(extent) {
      std::iota(chosen.begin(), chosen.end(), 0);
      for (Index i = extent; is_gathered && i > 1; --i)
        std::swap(chosen[i - 1], chosen[random.below(i)]);
      chosen.resize(count);
    }

    [[nodiscard]] detail::SelectedOperand select(const detail::SelectedOperand& operand) const {
      if (!is_gathered) return operand;
      return operand.with_rows(
          "rows", detail::select_indices(Exec(), detail::IndexArray::of(to_device(chosen).data()),
                                         1, std::ssize(chosen), extent));
    }

    bool is_gathered;
    Index extent;
    std::vector<Index> chosen;
  };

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
  Side rows_;
  Side columns_;
  Placement place_;

 public:
  std::vector<std::byte> cells;
  Vector<std::byte> on_device;
};

}  // namespace longstride::tests
