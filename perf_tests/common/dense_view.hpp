#pragma once

#include "checks/device.hpp"
#include "peers/peers.hpp"

namespace longstride::benchmarks {

/// A peer's operand as Longstride takes it.
template <class T>
checks::Strided<T> view_of(const peers::Dense<T>& m) {
  return checks::strided(m.data, m.rows, m.row_stride(), m.columns, m.column_stride());
}

}  // namespace longstride::benchmarks
