#pragma once

#include <longstride/gemm/product.hpp>
#include "peers/peers.hpp"

namespace longstride::peers {

/// C = A B by cublasGemmEx, or by its strided batch. Each matrix is row- or column-major, and A and
/// B have C's type or one half type.
Call cublas_general_gemm(const detail::gemm::Operands& product);

}  // namespace longstride::peers
