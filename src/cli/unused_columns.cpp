#include "cli/unused_columns.hpp"

#include <algorithm>
#include <span>

namespace longstride::cli {

void drop_unused_columns(const std::vector<detail::HostCsr*>& matrices) {
  const auto columns_of = [](const detail::HostCsr* matrix) {
    return std::span(matrix->columns.get(), static_cast<std::size_t>(matrix->entry_count()));
  };
  const Index column_count = matrices.front()->column_count;
  Index entry_count = 0;
  for (const detail::HostCsr* matrix : matrices) {
    if (matrix->column_count != column_count) return;
    entry_count += matrix->entry_count();
  }
  if (column_count <= entry_count) return;

  std::vector<Index> used;
  for (const detail::HostCsr* matrix : matrices) {
    used.insert(used.end(), columns_of(matrix).begin(), columns_of(matrix).end());
  }
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  for (detail::HostCsr* matrix : matrices) {
    for (Index& column : columns_of(matrix)) {
      column = std::lower_bound(used.begin(), used.end(), column) - used.begin();
    }
    matrix->column_count = std::ssize(used);
  }
}

}  // namespace longstride::cli
