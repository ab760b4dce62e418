#pragma once

#include <longstride/complex_exp.hpp>
#include <longstride/elementwise/team/map_elements.hpp>

namespace longstride::detail::exp {

struct alignas(16) FloatPair {
  Kokkos::complex<float> first;
  Kokkos::complex<float> second;
};

struct ExpOperation {
  LONGSTRIDE_INLINE FloatPair operator()(const FloatPair& z) const {
    return {complex_exp(z.first), complex_exp(z.second)};
  }

  template <class Complex>
  LONGSTRIDE_INLINE Complex operator()(const Complex& z) const {
    return complex_exp(z);
  }
};

template <class Complex, class Exec>
void exp_on_device(const Exec& exec, Traversal traversal) {
  constexpr const char* label = "longstride::exp::elements";
  if constexpr (sizeof(Complex) < sizeof(FloatPair)) {
    // Eight bytes at a time do not keep the memory busy, so long aligned runs go in pairs.
    Traversal pairs = traversal;
    const Index run_bytes = pairs.take_run(bytes_of<Complex>);
    if (run_bytes >= Index{1} << 20 && pairs.word_bytes(0) == bytes_of<FloatPair>) {
      const Index count = run_bytes / bytes_of<FloatPair>;
      traversal = pairs;
      pairs.add_innermost({count, bytes_of<FloatPair>, bytes_of<FloatPair>});
      map_elements<FloatPair, FloatPair, ExpOperation>(label, exec, pairs);
      if (run_bytes % bytes_of<FloatPair> == 0) return;
      traversal.output += count * bytes_of<FloatPair>;
      traversal.input += count * bytes_of<FloatPair>;
    }
  }
  map_elements<Complex, Complex, ExpOperation>(label, exec, traversal);
}

}  // namespace longstride::detail::exp
