#pragma once

#include <longstride/sparse/csr.hpp>

namespace longstride::detail {

/// Checks the offsets and columns in one pass, and throws StructureError about the first bad one.
/// `name` is what the message calls the matrix. Waits for `exec`.
template <class Exec>
Pattern inspect(const char* function, const char* name, const Exec& exec, const Csr& matrix,
                bool notes_order = false);

}  // namespace longstride::detail
