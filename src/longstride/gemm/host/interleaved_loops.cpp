#include <longstride/gemm/host/interleaved_loops.hpp>

#include <algorithm>

namespace longstride::detail::gemm {
namespace {

constexpr Index block_side = 24;
/// In place, a block holds whole rows of A.
constexpr Index block_k = widest_in_place;
constexpr Index slab_bytes = Index{512} << 10;
constexpr Index longest_line_bytes = 2048;
/// Each element of a matrix is a stream from memory. More than this are copied, a few at a time.
constexpr Index most_streams = 32;

Index block_elements(const Operand& operand, Index most_columns) {
  return std::min(operand.rows.extent, block_side) * std::min(operand.columns.extent, most_columns);
}

/// The matrices of a batch as rows, against the columns of one of their rows.
Operand row_of_each(const Operand& batch, Index row) {
  return {batch.data + batch.rows.offset(row), batch.type, batch.conjugate, batch.matrices,
          batch.columns};
}

}  // namespace

InterleavedLoops::InterleavedLoops(const HostKernels& kernels, const Product& batch)
    : kernels_(kernels),
      batch_(batch),
      element_(kernels.element_bytes),
      a_{batch.a},
      b_{batch.b.transposed()},
      c_{batch.c} {
  const Index a_elements = block_elements(a_.operand, block_k);
  const Index b_elements = block_elements(b_.operand, block_k);
  const Index c_elements = block_elements(c_.operand, block_side);
  const Index line_bytes =
      std::min({slab_bytes / (a_elements + b_elements + c_elements), longest_line_bytes,
                std::min(batch.count(), longest_line_bytes) * element_});
  slab_ = odd_lines(line_bytes) / element_;

  const auto reserve = [&](Buffered& buffered, Index elements, bool is_needed) {
    const Operand& operand = buffered.operand;
    if (!is_needed && is_plain(operand, batch) && operand.matrices.stride == element_) return;
    buffered.line_bytes = is_shared(operand) ? cache_line_bytes : slab_ * element_;
    buffered.bytes = elements * buffered.line_bytes;
  };
  reserve(a_, a_elements,
          a_elements > most_streams || (batch.in_place && batch.n() > kernels.interleaved_side));
  reserve(b_, b_elements, b_elements > most_streams);
  reserve(c_, c_elements, false);
}

void InterleavedLoops::run(Span matrices, std::byte* room) const {
  const bool a_stays = batch_.m() <= block_side && batch_.k() <= block_k;
  const bool b_stays = batch_.n() <= block_side && batch_.k() <= block_k;
  for_each_tile(matrices, slab_, [&](Span slab) {
    const bool is_later = slab.begin > matrices.begin;
    for_each_tile({0, batch_.m()}, block_side, [&](Span rows) {
      Scaling scaling = scaling_of(batch_);
      for_each_tile({0, batch_.k()}, block_k, [&](Span k_range) {
        const Walk a = read(a_, slab, rows, k_range, is_later && a_stays, room);
        for_each_tile({0, batch_.n()}, block_side, [&](Span columns) {
          const Walk b = read(b_, slab, columns, k_range, is_later && b_stays, room + a_.bytes);
          multiply_block({a, b, {}, slab.size(), k_range.size(), 0, 0, &scaling}, slab, rows,
                         columns, room + a_.bytes + b_.bytes);
        });
        scaling.beta = {1, 0};
      });
    });
  });
}

/// Steps go from column to column, and Walk::column from row to row.
Walk InterleavedLoops::in_memory(const Operand& operand, Span slab, Span rows, Span columns) const {
  return {operand.matrix(slab.begin).at(rows.begin, columns.begin), operand.columns.stride,
          operand.rows.stride, element_, 4 * cache_line_bytes};
}

/// With `is_there`, the buffer of a shared operand still holds this block.
Walk InterleavedLoops::read(const Buffered& input, Span slab, Span rows, Span k_range,
                            bool is_there, std::byte* room) const {
  const Operand& operand = input.operand;
  if (input.bytes == 0) return in_memory(operand, slab, rows, k_range);
  const bool is_one = is_shared(operand);
  const bool by_rows = operand.columns.is_closer_than(operand.rows);
  const Span outer = by_rows ? rows : k_range;
  const Span inner = by_rows ? k_range : rows;
  const Index line = input.line_bytes;
  const Index lines = inner.size() * line;
  for (Index i = outer.begin; i < outer.end && !(is_one && is_there); ++i) {
    Operand side_by_side = row_of_each(by_rows ? operand : operand.transposed(), i);
    if (is_one) side_by_side.rows = {kernels_.lanes, 0};
    kernels_.pack({side_by_side, is_one ? Span{0, kernels_.lanes} : slab, inner, line / element_,
                   room + (i - outer.begin) * lines});
  }
  return {room, by_rows ? line : lines, by_rows ? lines : line, is_one ? 0 : element_, 0};
}

void InterleavedLoops::multiply_block(Tiles first, Span slab, Span rows, Span columns,
                                      std::byte* sums) const {
  if (c_.bytes == 0) {
    first.c = in_memory(batch_.c.transposed(), slab, columns, rows);
    return multiply_tiles(first, rows.size(), columns.size());
  }
  const Scaling scaling = *first.scaling;
  const Scaling plain = scaling.unscaled();
  const Index row_bytes = columns.size() * c_.line_bytes;
  first.c = {sums, row_bytes, c_.line_bytes, element_, 0};
  first.scaling = &plain;
  multiply_tiles(first, rows.size(), columns.size());
  for (Index row = rows.begin; row < rows.end; ++row, sums += row_bytes) {
    const Product target(batch_.a, batch_.b, row_of_each(batch_.c, row), scaling.alpha,
                         scaling.beta);
    kernels_.scatter({target, slab, columns, sums, c_.line_bytes});
  }
}

void InterleavedLoops::multiply_tiles(const Tiles& first, Index rows, Index columns) const {
  Tiles tiles = first;
  for_each_tile({0, columns}, kernels_.interleaved_side, [&](Span across) {
    for_each_tile({0, rows}, kernels_.interleaved_side, [&](Span down) {
      tiles.a.data = first.a.data + down.begin * first.a.column;
      tiles.b.data = first.b.data + across.begin * first.b.column;
      tiles.c.data = first.c.data + down.begin * first.c.step + across.begin * first.c.column;
      tiles.a.ahead = across.begin == 0 ? first.a.ahead : 0;
      tiles.b.ahead = down.begin == 0 ? first.b.ahead : 0;
      tiles.rows = static_cast<int>(down.size());
      tiles.columns = static_cast<int>(across.size());
      kernels_.interleaved_products(tiles);
    });
  });
}

}  // namespace longstride::detail::gemm
