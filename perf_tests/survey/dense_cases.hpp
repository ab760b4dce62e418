#pragma once

#include <longstride/base/scalar.hpp>
#include "survey/cases.hpp"

namespace longstride::benchmarks {

/// Returns open(T()) for the type of that name.
template <class Open>
Entrants with_named_scalar(const std::string& name, const Open& open) {
  if (name == "float") return open(float{});
  if (name == "double") return open(double{});
  if (name == "complex64") return open(Kokkos::complex<float>());
  if (name == "complex128") return open(Kokkos::complex<double>());
  throw Error("unknown type " + name);
}

}  // namespace longstride::benchmarks
