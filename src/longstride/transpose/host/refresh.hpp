#pragma once

#include <longstride/core/host_executor.hpp>
#include <longstride/sparse/csr.hpp>
#include <longstride/sparse/host/entry_shares.hpp>

namespace longstride::detail::transpose {

/// New values for a transpose, on host threads. Each walks an equal share of the matrix's entries,
/// with a cursor in each row of the result that those reach.
class CursorRefresh {
 public:
  /// Compares the patterns. Both are checked and have `entry_count` entries, which is not 0, and
  /// the rows of the result ascend strictly.
  CursorRefresh(const char* label, const HostExecutor& host, const Csr& matrix, const Csr& result,
                Index entry_count);

  [[nodiscard]] bool patterns_match() const { return patterns_match_; }
  [[nodiscard]] Index cursor_count() const { return cursor_count_; }

  /// `cursors` is working memory, wide enough for the entry count.
  void copy_values(IndexArray cursors) const;

 private:
  const char* label_;
  const HostExecutor& host_;
  Csr matrix_;
  Csr result_;
  std::vector<EntryShare> shares_;
  Index cursor_count_ = 0;
  bool patterns_match_ = false;
};

}  // namespace longstride::detail::transpose
