#pragma once

#include <longstride/sparse/host_csr.hpp>
#include "peers/peers.hpp"
#include "suite.hpp"

namespace longstride::benchmarks {

/// A generator or a real Matrix Market file. A matrix that is not square is an error.
detail::HostCsr load_square(const std::string& source);

/// With a dominant diagonal.
detail::HostCsr lower_triangle(const detail::HostCsr& matrix);

template <class Matrix>
Matrix on_device(const detail::HostCsr& matrix);

/// The name of a file without its folder and its endings.
std::string matrix_name(const std::string& path);

}  // namespace longstride::benchmarks
