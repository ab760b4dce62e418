#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <longstride/base/index.hpp>
#include <longstride/core/host_executor.hpp>

// Sparse matrices on the host, in the widest types: what files and generators make.
namespace longstride::detail {

struct HostCsr {
  Index row_count = 0;
  Index column_count = 0;
  Index parts = 1;  ///< Doubles in a value: 2 if it is complex.
  std::vector<Index> offsets{0};
  std::unique_ptr<Index[]> columns;
  std::unique_ptr<double[]> values;

  [[nodiscard]] Index entry_count() const { return offsets.back(); }
  /// Leaves the entries uninitialized.
  void allocate_entries();
};

/// Entries in any order.
struct EntryList {
  struct Place {
    Index row;
    Index column;
  };
  std::vector<Place> places;
  std::vector<double> values;  ///< Empty if every value is 1.
};

/// The memory for lists of this many entries and the matrix assembled from them.
Index assembly_bytes(Index row_count, Index entry_count, Index parts);

/// Sees the terms and the sum of one part of an entry that has duplicates, on any thread. It may
/// throw.
using SumCheck = std::function<void(EntryList::Place, std::span<const double> terms, double sum)>;

/// Sorts each row, and sums duplicates in the order they are listed.
HostCsr assemble(const HostExecutor& host, Index row_count, Index column_count, Index parts,
                 std::vector<EntryList> lists, const SumCheck& check = {});

}  // namespace longstride::detail
