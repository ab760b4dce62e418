#pragma once

#include <optional>

#include <longstride/base/scalar.hpp>
#include "support/device.hpp"
#include "support/placement.hpp"

namespace longstride::tests {

/// Columns of small Gaussian integers with random strides, among guard cells. The type is a
/// run-time value, so that one test body serves all four.
class PlacedColumns {
 public:
  /// Without `count` it has rank 1.
  PlacedColumns(Random& random, detail::ScalarType type, Index rows, std::optional<Index> count)
      : type_(type),
        placement_(
            Placement::random(random, count ? std::vector{rows, *count} : std::vector{rows})),
        cells_(placement_.cell_count(), guard) {
    for (Index i = 0; i < placement_.size(); ++i) cells_[placement_.cell(i)] = draw(random, type);
  }

  static Complex draw(Random& random, detail::ScalarType type) {
    const auto integer = [&] { return static_cast<double>(random.below(7) - 3); };
    return {integer(), is_complex_type(type) ? integer() : 0};
  }

  /// The host's copy, which a test changes to what it expects.
  Complex& operator()(Index row, Index column) {
    return cells_[placement_.cell(row + column * placement_.extents[0])];
  }

  void set_all(const Complex& value) {
    for (Index i = 0; i < placement_.size(); ++i) cells_[placement_.cell(i)] = value;
  }

  /// Makes the device's copy.
  detail::Array upload() {
    detail::with_scalar(type_, [&]<class Scalar>(Scalar) {
      std::vector<Scalar> values;
      values.reserve(cells_.size());
      for (const Complex& cell : cells_) {
        values.push_back(detail::from_parts<Scalar>(detail::to_parts(cell)));
      }
      storage_ = make_vector<std::byte>(std::ssize(values) * detail::bytes_of<Scalar>);
      detail::upload(Exec(), reinterpret_cast<Scalar*>(storage_.data()), values.data(),
                     std::ssize(values));
    });
    return placement_.array_at(storage_.data(), detail::element_bytes(type_));
  }

  /// The cells, guards included, in which the two copies differ by more than a relative tolerance.
  [[nodiscard]] Index count_wrong(double tolerance = 0) const {
    const std::vector<std::byte> bytes = to_vector(storage_);
    Index wrong = 0;
    for (Index i = 0; i < std::ssize(cells_); ++i) {
      const auto found = detail::from_parts<Complex>(
          detail::load_parts(type_, bytes.data() + i * detail::element_bytes(type_)));
      const bool is_right = found == cells_[i] ||
                            Kokkos::abs(found - cells_[i]) <= tolerance * Kokkos::abs(cells_[i]);
      wrong += is_right ? 0 : 1;
    }
    return wrong;
  }

 private:
  static constexpr double guard = 0.5;

  detail::ScalarType type_;
  Placement placement_;
  std::vector<Complex> cells_;
  Vector<std::byte> storage_;
};

inline detail::ScalarType computable_type(Index which) {
  return static_cast<detail::ScalarType>(static_cast<Index>(detail::ScalarType::float32) +
                                         which % 4);
}

}  // namespace longstride::tests
