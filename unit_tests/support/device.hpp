#pragma once

#include <span>
#include <vector>

#include <longstride/core/transfer.hpp>
#include "checks/device.hpp"
#include "support/testing.hpp"

// Moving test data to and from the default execution space, without the copy under test.
namespace longstride::tests {

using namespace checks;
using Complex = Kokkos::complex<double>;

template <class T>
Vector<T> to_device(const std::vector<T>& values) {
  const auto vector = make_vector<T>(std::ssize(values));
  detail::upload(Exec(), vector.data(), values.data(), std::ssize(values));
  return vector;
}

template <class View>
auto to_vector(const View& view) {
  std::vector<typename View::non_const_value_type> values(view.size());
  detail::download(Exec(), values.data(), view.data(), std::ssize(values));
  return values;
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

}  // namespace longstride::tests
