#pragma once

#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/sparse/duplicates.hpp>
#include <longstride/spmv/plan.hpp>
#include <longstride/transpose.hpp>

namespace longstride::detail::spmv {

template <class Real>
struct NegateImaginaryParts {
  Real* parts;

  KOKKOS_FUNCTION void operator()(Index i) const { parts[2 * i + 1] = -parts[2 * i + 1]; }
};

/// The rows of op(M), without duplicates. They are M's own unless that takes a copy.
class AppliedRows {
 public:
  /// `matrix` has been inspected. Waits for `exec` if it makes a copy.
  template <class Exec>
  AppliedRows(const Exec& exec, const Csr& matrix, const Pattern& pattern, Orientation orientation,
              bool may_have_duplicates)
      : rows_(matrix), entry_count_(pattern.entry_count) {
    if (may_have_duplicates && entry_count_ > 0) merge(exec, pattern);
    if (orientation.transposes) transpose(exec);
    if (orientation.conjugates && matrix.type == ScalarType::complex64) conjugate<float>(exec);
    if (orientation.conjugates && matrix.type == ScalarType::complex128) conjugate<double>(exec);
  }

  [[nodiscard]] const Csr& rows() const { return rows_; }
  [[nodiscard]] Index entry_count() const { return entry_count_; }
  [[nodiscard]] bool had_duplicates() const { return merged_.rows.entry_count > 0; }

 private:
  static constexpr const char* label = "longstride::spmv::rows";

  template <class Exec>
  void merge(const Exec& exec, const Pattern& pattern) {
    const Buffer findings = allocate<Index>(label, exec, 1);
    set_bytes(exec, findings.data(), findings.bytes(), 0);
    look_for_duplicates(exec, rows_, pattern, findings.data<Index>(), 0);
    merged_ = merge_duplicates(exec, rows_, pattern, download_one(exec, findings.data<Index>()));
    rows_ = merged_.apply(exec, rows_);
    if (had_duplicates()) entry_count_ = merged_.rows.entry_count;
  }

  template <class Exec>
  void transpose(const Exec& exec) {
    const Csr given = rows_;
    const Index offset_count = saturating_sum(given.column_count, 1);
    offsets_ = IndexBuffer(label, exec, offset_count, entry_count_);
    columns_ = IndexBuffer(label, exec, entry_count_, given.row_count - 1);
    values_ = allocate(label, exec, entry_count_ * element_bytes(given.type));
    rows_ = {given.column_count, given.row_count, offset_count,   entry_count_,
             offsets_.array,     columns_.array,  values_.data(), given.type};
    transpose::write_transpose(exec, given, entry_count_, rows_);
  }

  template <class Real, class Exec>
  void conjugate(const Exec& exec) {
    for_each_index(label, exec, entry_count_, NegateImaginaryParts<Real>{values_.data<Real>()});
  }

  Csr rows_;
  Index entry_count_;
  MergedRows merged_;
  IndexBuffer offsets_;
  IndexBuffer columns_;
  Buffer values_;
};

}  // namespace longstride::detail::spmv
