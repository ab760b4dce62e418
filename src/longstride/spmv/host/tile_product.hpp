#pragma once

#include <longstride/core/host_executor.hpp>
#include <longstride/spmv/stored_rows.hpp>
#include <longstride/spmv/tuning.hpp>

namespace longstride::detail::spmv {

inline Index host_tile_count(const Csr& rows) {
  return ceil_div(RowSequence(rows.offsets, rows.row_count).size(), tuning::host_tile_items);
}

/// The marks before consecutive tiles. Neighbours have about as many rows, so each search starts
/// from that guess.
class TileMarks {
 public:
  TileMarks(const Csr& rows, Index first_tile);

  Mark next();

 private:
  RowSequence sequence_;
  Index row_count_;
  Index item_count_;
  Index item_;
  Index row_;
  Index rows_of_a_tile_ = 0;
};

/// One pass. `carries` has room for two sums of each tile and column. If `stored` has offsets, its
/// tiles have only room for their marks, which this finds on the way.
void multiply_tiles_on_host(const HostExecutor& host, const StoredRows& stored,
                            const SpmvOperands& pass, std::byte* carries);

}  // namespace longstride::detail::spmv
