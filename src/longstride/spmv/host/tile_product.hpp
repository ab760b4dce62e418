#pragma once

#include <longstride/core/host_executor.hpp>
#include <longstride/spmv/plan.hpp>
#include <longstride/spmv/tuning.hpp>

namespace longstride::detail::spmv {

template <class Body>
void for_each_row_tile(const char* label, const HostExecutor& host, const RowTiles& tiles,
                       Index width, const Body& body) {
  const Index workers = host.workers_for(tiles.count * width, tuning::host_grain_tiles);
  host.run_shares(label, tiles.count, workers, [&](Span mine) {
    for (Index tile = mine.begin; tile < mine.end; ++tile) body(tile);
  });
}

/// One pass. Its vectors have rank 2, and `carries` has room for those of their columns.
void multiply_tiles_on_host(const HostExecutor& host, const SpmvFormat& format,
                            const SpmvOperands& pass, std::byte* carries);

}  // namespace longstride::detail::spmv
