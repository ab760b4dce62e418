#pragma once

#include <longstride/core/pool.hpp>
#include <longstride/sparse/groups.hpp>
#include <longstride/spmv/stored_rows.hpp>

namespace longstride::detail::spmv {

struct Orientation {
  bool transposes = false;
  bool conjugates = false;
};

struct SpmvFormat {
  Pattern given;
  Orientation orientation;
  /// Where the entries of op(M) lie in M. Empty if they are M's own, in their order.
  Groups applied;
  bool shares_values = false;
  void* shared_values = nullptr;  ///< M's, from its first entry on.
  StoredRows stored;

  Buffer row_storage;
  Buffer column_storage;
  Buffer near_storage;
  Buffer value_storage;
  SharedPool pool = std::make_shared<Pool>();  ///< For what each product writes.
};

template <class Exec>
SpmvFormat make_spmv_format(const Exec& exec, const Csr& matrix, Orientation orientation,
                            bool shares_values);

template <class Exec>
void update_spmv_format(const Exec& exec, SpmvFormat& format, const Csr& matrix);

template <class Exec>
void multiply_by_format(const Exec& exec, const SpmvFormat& format, const SpmvOperands& operands);

template <class Exec>
void multiply_once(const Exec& exec, const Csr& matrix, Orientation orientation,
                   const SpmvOperands& operands);

}  // namespace longstride::detail::spmv
