#pragma once

#include <longstride/base/scalar_type.hpp>
#include <longstride/core/array.hpp>
#include <longstride/core/pool.hpp>

namespace longstride::detail::dense_lu {

struct Factors {
  ScalarType type = ScalarType::float64;
  Array shape;  ///< Of the matrices as they were given, whose memory it does not use.
  Buffer current;
  /// New factors are made here, so that a singular matrix leaves the old ones.
  Buffer spare;
  /// Holds the address of `current`. A solve reads it as it runs, so a captured one stays right.
  Buffer address;
  SharedPool pool = std::make_shared<Pool>();
};

template <class Exec>
Factors make_factors(const Exec& exec, ScalarType type, const Array& blocks);

template <class Exec>
void update_factors(const Exec& exec, Factors& factors, const Array& blocks);

template <class Exec>
void solve_with(const Exec& exec, const Factors& factors, const Array& b, const Array& x);

template <class Exec>
void invert_blocks(const Exec& exec, ScalarType type, const Array& blocks, const Array& inverses);

}  // namespace longstride::detail::dense_lu
