#pragma once

// A product into complex numbers with a real A or B, as real products that add to the parts of C.
// With a real alpha they take a half or a quarter of the arithmetic, and convert nothing.

#include <longstride/gemm/product.hpp>

namespace longstride::detail::gemm {

/// Part 0 is the real one, and part 1 the imaginary one as it is stored.
inline Operand part_of(Operand operand, Index part) {
  if (has_imaginary_part(operand)) {
    operand.type =
        operand.type == ScalarType::complex64 ? ScalarType::float32 : ScalarType::float64;
  }
  if (part > 0) operand.data += element_bytes(operand.type);
  operand.conjugate = false;
  return operand;
}

class RealProducts {
 public:
  explicit RealProducts(const Product& product) : product_(product) {}

  /// Zero if there is no such way. C in place would be scaled before it is read.
  [[nodiscard]] int count() const {
    const bool has_real_operand =
        !has_imaginary_part(product_.a) || !has_imaginary_part(product_.b);
    if (!has_imaginary_part(product_.c) || !has_real_operand || product_.in_place) return 0;
    return operand_parts() * (int{product_.alpha.real != 0} + int{product_.alpha.imaginary != 0});
  }

  /// They all have its extents, strides and types.
  [[nodiscard]] Product model() const { return of_parts(0, 0, 1); }

  /// Together they add alpha A B to C.
  template <class Visit>
  void for_each(const Visit& visit) const {
    const Operand& widest = has_imaginary_part(product_.a) ? product_.a : product_.b;
    const double sign = widest.conjugate ? -1 : 1;
    const auto [real, imaginary] = product_.alpha;
    const double weights[2][2] = {{real, imaginary}, {-sign * imaginary, sign * real}};
    for (int from = 0; from < operand_parts(); ++from) {
      for (int to = 0; to < 2; ++to) {
        if (weights[from][to] != 0) visit(of_parts(from, to, weights[from][to]));
      }
    }
  }

 private:
  [[nodiscard]] int operand_parts() const {
    return has_imaginary_part(product_.a) || has_imaginary_part(product_.b) ? 2 : 1;
  }

  [[nodiscard]] Product of_parts(int from, int to, double weight) const {
    const auto real_operand = [&](const Operand& operand) {
      return part_of(operand, has_imaginary_part(operand) ? from : 0);
    };
    return {real_operand(product_.a),
            real_operand(product_.b),
            part_of(product_.c, to),
            {weight, 0},
            {1, 0}};
  }

  Product product_;
};

}  // namespace longstride::detail::gemm
