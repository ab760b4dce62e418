#pragma once

#include <longstride/sparse/groups.hpp>

namespace longstride::detail::transpose {

inline constexpr const char* plan_reuse = "TransposePlan::transpose";

/// The pattern of a transpose, and where each of its entries lies in the matrix.
struct TransposeMap {
  Pattern given;
  Pattern transposed;
  Groups columns;
};

/// Into a new result, from a checked matrix.
template <class Exec>
void write_transpose(const Exec& exec, Csr matrix, const Pattern& pattern, const Csr& result);

template <class Exec>
void refresh_transpose(const Exec& exec, Csr matrix, const Csr& result);

template <class Exec>
TransposeMap map_transpose(const Exec& exec, Csr matrix);

/// Into a new result, from a checked matrix.
template <class Exec>
void write_mapped(const Exec& exec, const TransposeMap& map, Csr matrix, const Csr& result);

template <class Exec>
void refresh_mapped(const Exec& exec, const TransposeMap& map, Csr matrix, Csr result);

}  // namespace longstride::detail::transpose
